"""Methods that a change parts from those that they overrode."""

from collections import defaultdict
from collections.abc import Iterator

from codedossier.linking.mentions import Mention
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.contracts.leftovers import Breach, Leftover
from codedossier.store.graph import edges_from
from codedossier.store.symbols import symbols_by_key

_REDECLARED = ("renamed", "edited")


def former_overrides(comparison: Comparison, before: list[Mention], after: list[Mention]) -> Iterator[Leftover]:
    """Methods that overrode one which has another name or other parameters now."""
    still = {each.source for each in after if each.form == "override" and each.targets}
    overridden = {each.source: each.targets for each in before if each.form == "override" and each.source not in still}
    for method in symbols_by_key(comparison.context.db, overridden).values():
        for change in filter(None, map(comparison.breaking.get, overridden[method.key])):
            if change.kind in _REDECLARED:
                yield Leftover(Breach.of(change), comparison.location(method.path, method.line))


def former_bases(comparison: Comparison) -> Iterator[Leftover]:
    """Methods whose override has another name or other parameters now, and so overrides nothing."""
    db = comparison.context.db
    redeclared = {key: each for key, each in comparison.breaking.items() if each.kind in _REDECLARED}
    present = [change.body.symbol.key for change in redeclared.values()]
    overriding = {edge.source for edge in edges_from(db, present, ["overrides"])}
    names = defaultdict[str, set[str]](set)
    for change in redeclared.values():
        if change.old and change.old.symbol.kind == "method" and change.body.symbol.key not in overriding:
            names[change.old.symbol.path].add(change.old.symbol.name)
    for mention in (each for own in comparison.mentions(names, is_in_base=True).values() for each in own):
        for base in symbols_by_key(db, mention.targets if mention.source in redeclared else ()).values():
            breach = Breach.of(redeclared[mention.source])
            yield Leftover(breach, comparison.location(base.path, base.line), "warning")
