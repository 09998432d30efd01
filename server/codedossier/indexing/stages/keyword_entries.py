"""What goes into the two BM25 indexes. Workers make it, so that the owner has only to add it."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import msgpack

from codedossier.model import Role
from codedossier.store.database import snapshot
from codedossier.store.files import files_by_id, read_text
from codedossier.store.history.commit_search import messages_in_group
from codedossier.store.keywords import Entry, to_terms
from codedossier.store.packing import compress, decompress
from codedossier.store.symbols import StoredSymbol, symbols_in_file
from codedossier.syntax.passages import searchable_texts
from codedossier.syntax.source import split_lines
from codedossier.syntax.words import ByToken, split_token, tokens

# Each term has a space after it, so that a token without any leaves no gap.
_TERMS = ByToken(lambda token: "".join(f"{term} " for term in to_terms(split_token(token))))
_SPELLINGS = ByToken(lambda token: tuple(filter(_is_listed, map(str.lower, split_token(token)))))

_decode = msgpack.Decoder(tuple[list[tuple[int, str]], str]).decode


def _is_listed(word: str) -> bool:
    return 3 <= len(word) <= 20 and word.isascii() and word.isalpha()


def _terms(found: list[bytes]) -> str:
    return "".join(map(_TERMS.__getitem__, found))[:-1]


def pack_entries(path: str, role: Role, symbols: Sequence[StoredSymbol], lines: Sequence[str]) -> bytes:
    """Those of one file, which may have no id yet."""
    passages = [(key, tokens(text)) for key, text in searchable_texts(path, symbols, lines)]
    spelt = set[bytes]().union(*(found for _, found in passages)) if role == "source" else ()
    vocabulary = " ".join(set[str]().union(*map(_SPELLINGS.__getitem__, spelt)))
    return compress(msgpack.encode(([(key, _terms(found)) for key, found in passages], vocabulary)))


def unpack_entries(file_id: int, packed: bytes) -> list[Entry]:
    passages, vocabulary = _decode(decompress(packed))
    return [Entry(key, file_id, terms, "" if number else vocabulary) for number, (key, terms) in enumerate(passages)]


def pack_stored_entries(database: Path, file_ids: Sequence[int]) -> list[tuple[int, bytes]]:
    with snapshot(database) as db:
        return [
            (id_, pack_entries(file.path, file.role, symbols_in_file(db, id_), split_lines(read_text(db, id_))))
            for id_, file in files_by_id(db, file_ids).items()
        ]


def message_entries(database: Path, group: int, number: int) -> list[Entry]:
    """The subject counts twice."""
    with snapshot(database) as db:
        return [
            Entry(commit, group, _terms(tokens(f"{subject} {subject} {body}")))
            for commit, subject, body in messages_in_group(db, number)
        ]
