"""The functions that are worth comparing in a search for copies."""

from collections.abc import Iterator, Sequence

from codedossier.model import CALLABLE_KINDS
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.excerpts import fingerprint_of
from codedossier.ranking.duplicates import Candidate
from codedossier.store.symbols import StoredSymbol

# Anything smaller is an accessor or a one-line delegation, which costs less than sharing it would.
_LEAST_TOKENS = 24
LEAST_LINES = 4


def function_candidates(context: Context, symbols: Sequence[StoredSymbol], overrides: set[int]) -> Iterator[Candidate]:
    """A base class obliges an override to look like its siblings, so none is a candidate."""
    for symbol in symbols:
        is_trivial = symbol.end_line - symbol.start_line + 1 - symbol.docstring_lines < LEAST_LINES
        if symbol.kind in (*CALLABLE_KINDS, "test") and symbol.key not in overrides and not is_trivial:
            found = fingerprint_of(context, symbol)
            if len(found.tokens) >= _LEAST_TOKENS and found.deeds:
                yield Candidate(symbol, found)
