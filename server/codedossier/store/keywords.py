"""A BM25 index over symbols, in tantivy. It is derived from SQLite and stamped with the state that it reflects."""

import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tantivy import Document, Filter, Index, Occur, Query, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

_ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.whitespace())
    .filter(Filter.remove_long(64))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)
_builder = SchemaBuilder()
_builder.add_integer_field("key", indexed=True, fast=True)
_builder.add_integer_field("file", indexed=True)
_builder.add_text_field("text", tokenizer_name="words")
_builder.add_text_field("vocabulary", tokenizer_name="whitespace", index_option="basic")
_SCHEMA = _builder.build()


class Entry(NamedTuple):
    """A key may have several. Both texts are words with spaces between them."""

    key: int
    file: int
    text: str
    # Words to list in `vocabulary`, as they are spelt.
    vocabulary: str = ""


def to_terms(words: Iterable[str]) -> list[str]:
    return _ANALYZER.analyze(" ".join(words))


def any_of(choices: Iterable[Mapping[str, float]]) -> Query:
    """Adds up, over the choices, the score of the best weighted term in each. No query syntax is involved."""

    def best_of(choice: Mapping[str, float]) -> Query:
        terms = [
            Query.boost_query(Query.term_query(_SCHEMA, "text", term, "freq"), boost) for term, boost in choice.items()
        ]
        return terms[0] if len(terms) == 1 else Query.disjunction_max_query(terms)

    return Query.boolean_query([(Occur.Should, best_of(choice)) for choice in choices])


def any_phrase(phrases: Iterable[Sequence[str]]) -> Query:
    return Query.boolean_query([(Occur.Should, Query.phrase_query(_SCHEMA, "text", [*terms])) for terms in phrases])


class KeywordIndex:
    def __init__(self, folder: Path) -> None:
        self._stamp_file = folder / "stamp"
        try:
            self._index = self._open(folder)
        except ValueError:
            shutil.rmtree(folder)
            self._index = self._open(folder)

    def _open(self, folder: Path) -> Index:
        folder.mkdir(parents=True, exist_ok=True)
        if not Index.exists(str(folder)):
            self._stamp_file.unlink(missing_ok=True)
        index = Index(_SCHEMA, str(folder))
        index.config_reader(reload_policy="manual")
        index.register_tokenizer("words", _ANALYZER)
        return index

    @property
    def stamp(self) -> str:
        return self._stamp_file.read_text("utf-8", "replace") if self._stamp_file.exists() else ""

    def replace(self, kept_files: Collection[int], entries: Iterable[Entry], stamp: str) -> None:
        """Drops the entries of every other file and adds new ones, in one commit."""
        writer = self._index.writer(heap_size=48_000_000, num_threads=1)
        try:
            kept = Query.term_set_query(_SCHEMA, "file", list(kept_files))
            writer.delete_documents_by_query(Query.all_query().and_must_not_match(kept))
            for entry in entries:
                document = Document()
                document.add_integer("key", entry.key)
                document.add_integer("file", entry.file)
                document.add_text("text", entry.text)
                document.add_text("vocabulary", entry.vocabulary)
                writer.add_document(document)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._index.reload()
        self._stamp_file.write_text(stamp, "utf-8")

    def size(self) -> int:
        return self._index.searcher().num_docs

    def frequency(self, term: str) -> int:
        return self._index.searcher().doc_freq("text", term)

    def vocabulary(self, limit: int) -> list[str]:
        """The words that most files have."""
        return [word for word, _ in self._index.searcher().terms_with_prefix("vocabulary", "", limit=limit)]

    def search(self, query: Query, limit: int, among: Collection[int] | None = None) -> list[tuple[int, float]]:
        """Keys and scores, the best first. A key comes once for each of its entries that matches."""
        if among is not None:
            query = query.and_must_match(Query.const_score_query(Query.term_set_query(_SCHEMA, "key", list(among)), 0))
        searcher = self._index.searcher()
        hits = searcher.search(query, max(limit, 1), count=False).hits
        keys = searcher.fast_field_values("key", [address for _, address in hits])
        return [(int(key), score) for key, (score, _) in zip(keys, hits, strict=True) if key is not None]
