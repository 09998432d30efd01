"""A BM25 index in tantivy. It is derived from SQLite, and stamped with the state that it reflects."""

import re
import shutil
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import DecodeError, Struct, msgpack
from tantivy import Document, Filter, Index, Occur, Query, Schema, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

_ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.whitespace())
    .filter(Filter.remove_long(64))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)
_SEAL_FILE, _MANIFEST_FILE = "seal", "meta.json"
_SYSTEMS_WORDS = re.compile(r"""(?<=message: ")[^"]+|[^':]+(?= \(os error)""")
_MAX_TERMS_HELD = 100_000


def _schema(has_phrases: bool) -> Schema:
    builder = SchemaBuilder()
    builder.add_integer_field("key", indexed=True, fast=True)
    builder.add_integer_field("file", indexed=True)
    builder.add_text_field("text", tokenizer_name="whitespace", index_option="position" if has_phrases else "freq")
    builder.add_text_field("vocabulary", tokenizer_name="whitespace", index_option="basic")
    return builder.build()


# A query takes only the fields' numbers from it, so it suits an index without phrases too.
_SCHEMA = _schema(has_phrases=True)


class Entry(NamedTuple):
    """A key may have several."""

    key: int
    # Entries are replaced a file at a time. For a commit's message, it stands for a group of commits.
    file: int
    # Terms, with spaces between them.
    text: str
    # Words to list in `vocabulary`, as they are spelt.
    vocabulary: str = ""


class _Terms(dict[str, str]):
    """Looking a word up is several times quicker than stemming it again. One that is too long has no term."""

    def __missing__(self, word: str) -> str:
        if len(self) >= _MAX_TERMS_HELD:
            self.clear()
        term = self[word] = "".join(_ANALYZER.analyze(word))
        return term


_term_of = _Terms().__getitem__


def to_terms(words: Iterable[str]) -> list[str]:
    return list(filter(None, map(_term_of, words)))


def best_term(boosts: Mapping[str, float]) -> Query:
    """Scores as the best of some weighted terms. No query syntax is involved."""
    terms = [Query.boost_query(Query.term_query(_SCHEMA, "text", term, "freq"), by) for term, by in boosts.items()]
    return terms[0] if len(terms) == 1 else Query.disjunction_max_query(terms)


def phrase(terms: Sequence[str]) -> Query:
    return Query.phrase_query(_SCHEMA, "text", [*terms])


def _any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def entries_of(field: Literal["key", "file"], values: Iterable[int]) -> Query:
    """A term set query would say the same, and take six times as long."""
    return Query.const_score_query(_any_of(Query.term_query(_SCHEMA, field, each, "basic") for each in values), 0)


class _Seal(Struct):
    """The folder as the last commit left it. tantivy opens some damaged folders, and fails only in a later search."""

    stamp: str = ""
    # The files that the entries were made from.
    file_ids: set[int] = set()
    manifest: bytes = b""
    sizes: dict[str, int] = {}
    checksums: dict[str, int] = {}


@contextmanager
def _naming_system_errors() -> Iterator[None]:
    """tantivy reports a full disk as a ValueError with a dump of its own error in it."""
    try:
        yield
    except ValueError as error:
        if cause := _SYSTEMS_WORDS.search(str(error)):
            raise OSError(f"the keyword index cannot be written: {cause[0].strip()}") from error
        raise


class KeywordIndex:
    def __init__(self, folder: Path, has_phrases: bool = True) -> None:
        """Phrases need each term's positions, which take about a third of the disk."""
        self._folder = folder
        self._schema = _schema(has_phrases)
        self._seal = self._intact_seal()
        try:
            self._index = self._open() if self._seal.stamp else self._create()
        except ValueError:
            self._seal, self._index = _Seal(), self._create()

    def _intact_seal(self) -> _Seal:
        folder = self._folder
        try:
            seal = msgpack.decode((folder / _SEAL_FILE).read_bytes(), type=_Seal)
            has_all_files = all((folder / name).stat().st_size == size for name, size in seal.sizes.items())
            return seal if has_all_files and (folder / _MANIFEST_FILE).read_bytes() == seal.manifest else _Seal()
        except (OSError, DecodeError):
            return _Seal()

    def _open(self) -> Index:
        index = Index(self._schema, str(self._folder))
        index.config_reader(reload_policy="manual")
        return index

    def _create(self) -> Index:
        # Windows keeps a file that a search has mapped. The new index does not refer to it.
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True, exist_ok=True)
        return self._open()

    def checked_stamp(self) -> str:
        """Call it before `replace`. Where the folder has been damaged, the index is emptied and has no stamp."""
        if not self._seal.stamp or self._intact_seal() != self._seal:
            self._seal, self._index = _Seal(), self._create()
        return self._seal.stamp

    def file_ids(self) -> set[int]:
        return self._seal.file_ids

    @_naming_system_errors()
    def replace(self, kept: Collection[int], added: Collection[int], entries: Iterable[Entry], stamp: str) -> None:
        """Drops the entries of all but the `kept` files and takes those of the `added` ones, in one commit."""
        writer = self._index.writer(heap_size=48_000_000, num_threads=1)
        try:
            if kept:
                writer.delete_documents_by_query(entries_of("file", self._seal.file_ids.difference(kept)))
            else:
                writer.delete_all_documents()
            for entry in entries:
                document = Document()
                document.add_integer("key", entry.key)
                document.add_integer("file", entry.file)
                document.add_text("text", entry.text)
                if entry.vocabulary:
                    document.add_text("vocabulary", entry.vocabulary)
                writer.add_document(document)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._index.reload()
        sizes = {path.name: path.stat().st_size for path in self._folder.glob("[!.]*.*")}
        # Only the manifest is ever rewritten.
        checksums = {
            name: self._seal.checksums.get(name) or self._checksum(name) for name in sizes.keys() - {_MANIFEST_FILE}
        }
        self._seal = _Seal(stamp, {*kept, *added}, (self._folder / _MANIFEST_FILE).read_bytes(), sizes, checksums)
        (self._folder / _SEAL_FILE).write_bytes(msgpack.encode(self._seal))

    def _checksum(self, name: str) -> int:
        return zlib.crc32((self._folder / name).read_bytes())

    def check(self) -> bool:
        """Reads every file through. A damaged index loses its seal, so that `checked_stamp` empties it."""
        # A file that is missing was merged away meanwhile, or is noticed by `checked_stamp`.
        with suppress(FileNotFoundError):
            if any(self._checksum(name) != checksum for name, checksum in self._seal.checksums.items()):
                (self._folder / _SEAL_FILE).unlink()
                return False
        return True

    def size(self) -> int:
        return self._index.searcher().num_docs

    def frequency(self, term: str) -> int:
        return self._index.searcher().doc_freq("text", term)

    def vocabulary(self, limit: int) -> list[str]:
        """The words that most files have."""
        return [word for word, _ in self._index.searcher().terms_with_prefix("vocabulary", "", limit=limit)]

    def search(self, clauses: Sequence[Query], limit: int, among: Query | None = None) -> list[tuple[int, float]]:
        """Keys with the sum of their clauses' scores, the best first. A key comes once for each entry that matches."""
        query = _any_of(clauses).and_must_match(among) if among else _any_of(clauses)
        searcher = self._index.searcher()
        hits = searcher.search(query, max(limit, 1), count=False).hits
        keys = searcher.fast_field_values("key", [address for _, address in hits])
        return [(int(key), score) for key, (score, _) in zip(keys, hits, strict=True) if key is not None]
