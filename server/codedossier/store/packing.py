"""Compression for the large values in the tables."""

import zstandard


def compress(data: bytes) -> bytes:
    """Nothing stays nothing, so that SQL and callers can tell an empty value without unpacking it.

    Without the checksum, most damage would unpack to other content and raise nothing.
    """
    return data and zstandard.ZstdCompressor(level=2, write_checksum=True).compress(data)


def decompress(packed: bytes) -> bytes:
    return packed and zstandard.decompress(packed)
