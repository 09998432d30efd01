"""New functions that do what an existing one does."""

from collections.abc import Iterator
from functools import partial

from codedossier.model import CALLABLE_KINDS, DossierError
from codedossier.operations.answers.candidates import function_candidates
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.excerpts import code_of, fingerprint_of
from codedossier.operations.answers.extents import are_overloads
from codedossier.operations.answers.measures import view_of
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import Finding, Location
from codedossier.ranking.duplicates import Candidate, Kinship, are_opposites, kinship
from codedossier.ranking.lexical import Lexicon
from codedossier.ranking.risk import source_functions
from codedossier.store.graph import CALLING, edges_from, implicit_use_of
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.syntax.passages import embedding_text_of
from codedossier.vectors.vector_index import VectorIndex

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
    def cosine(model: VectorIndex) -> float:
        left, right = (model.embed_passage(embedding_text_of(_text(context, each))) for each in (new.symbol, other))
        return float(left @ right)

    return kinship(new.fingerprint, fingerprint_of(context, other), partial(cosine, vectors) if vectors else None)


def _look_alikes(context: Context, symbol: StoredSymbol, added: set[int]) -> Iterator[StoredSymbol]:
    view = view_of(context)
    called = {edge.target for edge in edges_from(context.db, [symbol.key], CALLING)}
    allowed = source_functions(view) & ~view.symbol_table.with_keys(added | called)
    best = Lexicon(context.index.keywords).like(view, _text(context, symbol), allowed, _CANDIDATES)
    for other in symbols_by_key(context.db, view.symbol_table.keys[best].tolist()).values():
        if not (are_overloads(symbol, other) or other.key == symbol.parent or are_opposites(symbol.name, other.name)):
            yield other


def _finding(new: StoredSymbol, twin: StoredSymbol, relation: Kinship, likeness: float) -> Finding:
    return Finding(
        rule="duplicate",
        severity="warning",
        message=f"{new.qualified_name} {_WORDING[relation]} {twin.qualified_name} ({likeness:.0%} alike).",
        path=new.path,
        line=new.line,
        related=[Location(path=twin.path, line=twin.line, text=twin.qualified_name)],
    )


def _new_functions(comparison: Comparison, added: set[int]) -> list[Candidate]:
    symbols = (body.symbol for body in comparison.written)
    functions = [each for each in symbols if each.key in added and each.kind in CALLABLE_KINDS]
    overrides = {each.key for each in functions if implicit_use_of(comparison.context.db, each.key) == "override"}
    return list(function_candidates(comparison.context, functions, overrides))


def find_copies(comparison: Comparison, notes: list[str]) -> Iterator[Finding]:
    context, vectors = comparison.context, comparison.context.index.vectors
    added = {change.body.symbol.key for change in comparison.changes if change.kind == "added"}
    candidates = _new_functions(comparison, added)
    if len(candidates) > MAX_FUNCTIONS_COMPARED:
        notes.append(f"Only the first {MAX_FUNCTIONS_COMPARED} new functions were compared with the existing ones.")
    for new in candidates[:MAX_FUNCTIONS_COMPARED]:
        context.stop_if_cancelled()
        twins: dict[StoredSymbol, tuple[Kinship, float]] = {}
        for other in _look_alikes(context, new.symbol, added):
            try:
                if found := _kinship(context, vectors, new, other):
                    twins[other] = found
            except DossierError as error:
                notes.append(f"Only copies were looked for, not rewritten code: {error}.")
                vectors = None
        if twins:
            closest = max(twins, key=lambda twin: twins[twin][1])
            yield _finding(new.symbol, closest, *twins[closest])
