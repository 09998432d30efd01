"""Keeps Python and glibc from holding on to freed memory. Other systems' allocators give it back by themselves."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# Left alone, glibc raises this to 32 MB as large arrays are freed, and the holes that they leave stay in its heap.
_LARGE_BLOCK_BYTES = 4_000_000
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def limit_heaps(count: int) -> None:
    """By default each thread gets a heap that keeps its peak, and every keyword commit brings new threads."""
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(_M_ARENA_MAX, count)
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK_BYTES)


def settle_in() -> None:
    """For a process that stays, once it has started: garbage may no longer pile up, and its imports are none."""
    if gc.get_threshold()[0] != _OBJECTS_BETWEEN_COLLECTIONS:
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


@contextmanager
def collection_put_off() -> Iterator[None]:
    """For work whose objects nearly all stay in use, so that the collector would search them again and again in vain.

    At the end all of them are garbage, and in the youngest generation. From an older one they would take long to go.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.collect(0)
        gc.enable()


def give_back_freed_memory() -> None:
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)
