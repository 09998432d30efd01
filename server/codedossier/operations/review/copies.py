"""New functions that do what an existing one does."""

from collections.abc import Iterator

from codedossier.indexing.passages import gist_of_text
from codedossier.indexing.vector_index import VectorIndex
from codedossier.model import CALLABLE_KINDS, DossierError
from codedossier.operations.declaration import Context
from codedossier.operations.duplicates import function_candidates
from codedossier.operations.excerpts import code_of, print_of
from codedossier.operations.measures import view_of
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import Finding, Location
from codedossier.ranking.duplicates import Candidate, Kinship, are_opposites, kinship
from codedossier.ranking.lexical import Lexicon, query_words
from codedossier.ranking.risk import source_functions
from codedossier.store.graph import CALLING, edges_from, exposure_of
from codedossier.store.symbols import StoredSymbol, symbols_by_key

MAX_FUNCTIONS_COMPARED = 300
_CANDIDATES = 20
_WORDING: dict[Kinship, str] = {
    "copied": "is a copy of",
    "edited": "is nearly a copy of",
    "rewritten": "does the job of",
}


def _text(context: Context, symbol: StoredSymbol) -> str:
    return code_of(context, symbol.file, [(symbol.start_line, symbol.end_line)])


def _kinship(
    context: Context, vectors: VectorIndex | None, new: Candidate, other: StoredSymbol
) -> tuple[Kinship, float] | None:
    """Loading the model takes a second, so meaning is compared only where it decides."""
    theirs = print_of(context, other)
    found = kinship(new.print, theirs, cosine=1)
    if not found or found[0] != "rewritten":
        return found
    if not vectors:
        return None
    left, right = (vectors.embed_passage(gist_of_text(_text(context, each))) for each in (new.symbol, other))
    return kinship(new.print, theirs, float(left @ right))


def _look_alikes(context: Context, symbol: StoredSymbol, added: set[int]) -> Iterator[StoredSymbol]:
    view = view_of(context)
    called = {edge.target for edge in edges_from(context.db, [symbol.key], CALLING)}
    allowed = source_functions(view) & ~view.roster.with_keys(added | called)
    code = Lexicon(context.index.keywords)
    best = code.best(view, code.words(list(query_words(_text(context, symbol)))), allowed, _CANDIDATES)
    for other in symbols_by_key(context.db, view.roster.keys[best].tolist()).values():
        is_overload = (other.file, other.qualified_name) == (symbol.file, symbol.qualified_name)
        if not (is_overload or other.key == symbol.parent or are_opposites(symbol.name, other.name)):
            yield other


def find_copies(comparison: Comparison, vectors: VectorIndex | None, notes: list[str]) -> Iterator[Finding]:
    context = comparison.context
    added = {change.body.symbol.key for change in comparison.changes if change.kind == "added"}
    symbols = [body.symbol for body in comparison.written if body.symbol.key in added]
    # A base class obliges an override to look like its siblings.
    overrides = {each.key for each in symbols if exposure_of(context.db, each.key) == "override"}
    candidates = list(
        function_candidates(context, [each for each in symbols if each.kind in CALLABLE_KINDS], overrides)
    )
    if len(candidates) > MAX_FUNCTIONS_COMPARED:
        notes.append(f"Only the first {MAX_FUNCTIONS_COMPARED} new functions were compared with the existing ones.")
    for new in candidates[:MAX_FUNCTIONS_COMPARED]:
        context.stop_if_cancelled()
        twins = []
        for other in _look_alikes(context, new.symbol, added):
            try:
                twins += [(found, other)] if (found := _kinship(context, vectors, new, other)) else []
            except DossierError as error:
                notes.append(f"Only copies were looked for, not rewritten code: {error}.")
                vectors = None
        if twins:
            (relation, likeness), twin = max(twins, key=lambda each: each[0][1])
            claim = f"{new.symbol.qualified_name} {_WORDING[relation]} {twin.qualified_name}"
            yield Finding(
                rule="duplicate",
                severity="warning",
                message=f"{claim} ({likeness:.0%} alike).",
                path=new.symbol.path,
                line=new.symbol.line,
                related=[Location(path=twin.path, line=twin.line, text=twin.qualified_name)],
            )
