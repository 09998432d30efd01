"""A BM25 index over symbols, in tantivy. It is derived from SQLite and stamped with the state that it reflects."""

import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from tantivy import Document, Filter, Index, Occur, Query, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

# A symbol's key, its file's id, and the words of each field with spaces between them.
Entry = tuple[int, int, dict[str, str]]

_ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.whitespace())
    .filter(Filter.remove_long(64))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def to_terms(words: Iterable[str]) -> list[str]:
    return _ANALYZER.analyze(" ".join(words))


class KeywordIndex:
    def __init__(self, folder: Path, fields: Sequence[str]) -> None:
        builder = SchemaBuilder()
        builder.add_integer_field("key", indexed=True, fast=True)
        builder.add_integer_field("file", indexed=True)
        for field in fields:
            builder.add_text_field(field, tokenizer_name="words", index_option="freq")
        self._schema = builder.build()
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
        index = Index(self._schema, str(folder))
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
            kept = Query.term_set_query(self._schema, "file", list(kept_files))
            writer.delete_documents_by_query(Query.all_query().and_must_not_match(kept))
            for key, file, fields in entries:
                document = Document()
                document.add_integer("key", key)
                document.add_integer("file", file)
                for field, words in fields.items():
                    document.add_text(field, words)
                writer.add_document(document)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._index.reload()
        self._stamp_file.write_text(stamp, "utf-8")

    def size(self) -> int:
        return self._index.searcher().num_docs

    def frequency(self, field: str, term: str) -> int:
        return self._index.searcher().doc_freq(field, term)

    def search(
        self, boosts: Mapping[tuple[str, str], float], limit: int, among: Collection[int] | None = None
    ) -> dict[int, float]:
        """The best keys for a weighted set of (field, term), best first. No query syntax is involved."""
        query = Query.boolean_query(
            [
                (Occur.Should, Query.boost_query(Query.term_query(self._schema, field, term, "freq"), boost))
                for (field, term), boost in boosts.items()
            ]
        )
        if among is not None:
            query = query.and_must_match(
                Query.const_score_query(Query.term_set_query(self._schema, "key", list(among)), 0)
            )
        searcher = self._index.searcher()
        hits = searcher.search(query, max(limit, 1), count=False).hits
        keys = searcher.fast_field_values("key", [address for _, address in hits])
        return {int(key): score for key, (score, _) in zip(keys, hits, strict=True) if key is not None}
