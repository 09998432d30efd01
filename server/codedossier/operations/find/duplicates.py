"""Functions and types that do the same job, with the one to keep."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from pydantic import Field

from codedossier.model import CALLABLE_KINDS, DossierError
from codedossier.operations.answers.candidates import LEAST_LINES, function_candidates
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.extents import are_overloads, overlap
from codedossier.operations.answers.lookup import in_scope, scope_prefix
from codedossier.operations.answers.measures import Signals, symbol_signals, view_of
from codedossier.operations.answers.parts import Scope, Symbol
from codedossier.operations.answers.text import Span, Text, faint, row
from codedossier.ranking.duplicates import MAX_COMPARED_BY_MEANING, Candidate, Group, Kinship, Meaning, find_groups
from codedossier.ranking.fingerprints import Fingerprint
from codedossier.ranking.view import View
from codedossier.settings import Inclusion
from codedossier.store.files import read_embedding_texts
from codedossier.store.graph import CALLING, edges_from
from codedossier.store.graph_arrays import overrides_in_file
from codedossier.store.symbols import StoredSymbol, symbols_in_file
from codedossier.store.vectors import Vectors
from codedossier.vectors.vector_index import VectorIndex
from codedossier.wording import counted

# About ten seconds' work.
MAX_LINES_COMPARED = 400_000
_LEAST_FIELDS = 4
_MEMBERS_SHOWN = 8
_SIGNALS = ("lines", "fanIn", "commitCount", "recentChurn", "testCount")


class DuplicatesParameters(Parameters):
    scope: Scope = None
    tests: Inclusion = Field("exclude", description="What to do with tests and their helpers.")
    limit: int = Field(20, ge=1, le=500, description="How many groups to list, the dearest first.")


class Member(Symbol):
    signals: Signals

    def number(self, signal: str) -> float:
        value = self.signals[signal].value
        return value if isinstance(value, int | float) else 0


class DuplicateGroup(Part):
    kinship: Kinship
    # Of the tokens of its least alike members, from 0 to 1.
    similarity: float
    # The lines that merging would save, weighted by how alike they are and how much they change.
    cost: float
    # The id of the member that the most code relies on, and why.
    keep: str
    reason: str
    members: list[Member]


class Duplicates(Answer):
    total: int
    groups: list[DuplicateGroup]

    def is_empty(self) -> bool:
        return not self.groups


def _render(found: Duplicates) -> Text:
    if not found.groups:
        yield row("No duplicates were found.")
    for number, group in enumerate(found.groups, 1):
        if number > 1:
            yield row()
        alike = f"{counted(len(group.members), 'member')}, {group.kinship}, {group.similarity:.0%} alike"
        yield row(faint(f"{number}. "), Span(alike, "heading"), faint(f"  cost {group.cost:g}"))
        for member in group.members[:_MEMBERS_SHOWN]:
            verdict = Span(f"  keep: {group.reason}", "good") if member.id == group.keep else ""
            yield row("   ", *member.title(), faint(f"  {counted(int(member.number('lines')), 'line')}"), verdict)
        if len(group.members) > _MEMBERS_SHOWN:
            yield row(faint(f"   and {len(group.members) - _MEMBERS_SHOWN:,} more"))


def _data_types(symbols: Sequence[StoredSymbol]) -> Iterator[Candidate]:
    """A type that is mostly fields is what they are called, in any order."""
    for symbol in symbols:
        members = [member for member in symbols if member.parent == symbol.key] if symbol.kind == "class" else []
        fields = sorted(member.name.replace("_", "").lower() for member in members if member.kind == "field")
        if len(fields) >= max(_LEAST_FIELDS, len(members) / 2):
            yield Candidate(symbol, Fingerprint(fields, Counter(fields)))


def _files_in_scope(view: View, prefix: str, tests: Inclusion) -> list[int]:
    symbol_table, roles = view.symbol_table, ("source",) if tests == "exclude" else ("source", "test")
    files = [file.id for file in symbol_table.files.values() if in_scope(file.path, prefix) and file.role in roles]
    lengths = symbol_table.rows["lines"][
        symbol_table.in_files(files) & symbol_table.with_kinds([*CALLABLE_KINDS, "test"])
    ]
    if (lines := lengths[lengths >= LEAST_LINES].sum()) > MAX_LINES_COMPARED:
        raise DossierError(
            f"{prefix or 'the workspace'} has {lines:,} lines of functions, and at most {MAX_LINES_COMPARED:,} can be"
            " compared at once. Give a smaller folder as the scope"
        )
    return files


def _meaning(view: View, index: VectorIndex, symbols: Sequence[StoredSymbol], notes: list[str]) -> Meaning:
    keys = view.symbol_table.first_vector_keys(view.rows_of(symbol.key for symbol in symbols))
    vectors, is_estimated = index.store.unit_vectors(keys), index.store.has_only_estimate(keys)

    @cache
    def exact(at: int) -> Vectors:
        if is_estimated[at] and not notes:
            (text,) = read_embedding_texts(view.db, [(symbols[at].file, symbols[at].key, int(keys[at]))]).values()
            try:
                return index.embed_passage(text)
            except DossierError as error:
                notes.append(f"Rewritten code was judged by estimated vectors: {error}.")
        return vectors[at, :]

    return Meaning(vectors, exact)


def _groups(context: Context, prefix: str, tests: Inclusion) -> tuple[list[Group], list[str]]:
    db, view = context.db, view_of(context)
    functions: list[Candidate] = []
    types: list[Candidate] = []
    for file in _files_in_scope(view, prefix, tests):
        context.stop_if_cancelled()
        symbols = [
            symbol for symbol in symbols_in_file(db, file) if tests == "include" or symbol.is_test == (tests == "only")
        ]
        functions += function_candidates(context, symbols, overrides_in_file(db, file))
        types += _data_types(symbols)
    keys = [candidate.symbol.key for candidate in (*functions, *types)]
    uses = {(edge.source, edge.target) for edge in edges_from(db, keys, (*CALLING, "extends", "implements"))}

    def may_pair(left: StoredSymbol, right: StoredSymbol) -> bool:
        are_related = (left.key, right.key) in uses or (right.key, left.key) in uses
        return not (are_related or are_overloads(left, right) or overlap(left, right))

    meaning, notes = None, list[str]()
    if context.index.vectors and len(functions) <= MAX_COMPARED_BY_MEANING:
        meaning = _meaning(view, context.index.vectors, [candidate.symbol for candidate in functions], notes)
    else:
        cause = f"a scope of at most {MAX_COMPARED_BY_MEANING:,} functions" if context.index.vectors else "an embedder"
        notes.append(f"Only copies were looked for. Finding rewritten code needs {cause}.")
    return find_groups(functions, meaning, may_pair) + find_groups(types, None, may_pair), notes


def _describe(group: Group, signals: dict[int, Signals]) -> DuplicateGroup:
    members = [Member.of(symbol, signals=signals[symbol.key]) for symbol in group.members]
    members.sort(key=lambda member: [-member.number(name) for name in ("fanIn", "testCount", "commitCount")])
    keep, rest = members[0], members[1:]
    churn = sum(member.number("recentChurn") for member in members) / len(members)
    cost = sum(member.number("lines") for member in rest) * group.likeness**2 * (1 + np.log1p(churn))
    grounds = [counted(int(keep.number(name)), noun) for name, noun in (("fanIn", "caller"), ("commitCount", "commit"))]
    return DuplicateGroup(
        kinship=group.kinship,
        similarity=round(group.likeness, 3),
        cost=round(cost),
        keep=keep.id,
        reason=", ".join(grounds),
        members=members,
    )


@operation(needs=["graph"], uses=["history", "vectors", "signals"], render=_render)
def duplicates(context: Context, asked: DuplicatesParameters) -> Duplicates:
    """Find groups of functions or types that do the same job, dearest first, each with the member to keep.

    Use it to plan a clean-up. To see whether something like one function exists, use similar.
    """
    groups, notes = _groups(context, scope_prefix(context, asked.scope), asked.tests)
    signals = symbol_signals(context, [symbol for group in groups for symbol in group.members], _SIGNALS)
    described = sorted((_describe(group, signals) for group in groups), key=lambda group: (-group.cost, group.keep))
    if len(described) > asked.limit:
        notes.append(f"{counted(len(described) - asked.limit, 'cheaper group')} not listed. Raise `limit` to see them.")
    return Duplicates(total=len(described), groups=described[: asked.limit], notes=notes)
