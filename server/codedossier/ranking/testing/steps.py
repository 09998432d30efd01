"""All that may lead to a symbol in one step, each with a rough chance that it does."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal

from msgspec import Struct

from codedossier.graph.possible import files_naming, written_name
from codedossier.graph.walk import steps_to
from codedossier.languages import language_of
from codedossier.ranking.testing.suite import Suite
from codedossier.store.graph import Relation, edges_to
from codedossier.store.links import first_symbols_at, links_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.store.testing import Member, count_named, edge_counts, files_with_rivals, members

How = Literal[Relation, "override", "possible", "string", "holder", "set-up"]

# Of a relation that is not here, it is 1.
_CHANCES: dict[How, float] = {
    "passes": 0.7,
    "uses": 0.6,
    "query": 0.5,
    # To register a route runs no handler.
    "route": 0.05,
    "possible": 0.5,
    "string": 0.8,
}
# That a function runs what is defined in it, and that to use a class is to run a member which no call names.
_INNER_CHANCE, _UNCALLED_CHANCE = 0.8, 0.4
# A name that more files use without binding it, such as `get`, says nothing.
_MAX_FILES_NAMING = 150


class Step(Struct, gc=False):
    source: int
    target: int
    how: How
    chance: float


def _step(source: int, target: int, how: How, rivals: int = 1) -> Step:
    return Step(source, target, how, _CHANCES.get(how, 1) / rivals)


def sure_steps(suite: Suite, keys: set[int]) -> list[Step]:
    """Along edges, and from a definition to those around it."""
    db, found = suite.db, steps_to(suite.db, keys)
    dispatched = {step.named for step in found if step.is_through_override}
    overriders = Counter(edge.target for edge in edges_to(db, dispatched, ["overrides"]))
    steps = [
        _step(step.source, step.target, "override", overriders[step.named])
        if step.is_through_override
        else Step(step.source, step.target, step.relation, _CHANCES.get(step.relation, 1))
        for step in found
    ]
    steps += (_step(edge.source, edge.target, "extends") for edge in edges_to(db, keys, ["extends", "implements"]))
    called = {step.target for step in found}
    held = members(db, keys)
    users = edge_counts(db, {each.holder for each in held if each.holder and not each.is_test})
    steps += filter(None, (_to_holder(member, member.key in called, users) for member in held))
    loose = (each for each in held if each.is_test and not each.holder and each.kind in ("function", "block"))
    steps += _set_up_steps(suite, {each.key for each in loose})
    return steps


def _to_holder(member: Member, is_called: bool, users: dict[int, int]) -> Step | None:
    if not member.holder or member.holder_kind == "section":
        return None
    if member.holder_kind not in ("class", "block"):
        return Step(member.holder, member.key, "holder", _INNER_CHANCE)
    # A test runs with its class, and so does set-up, which nothing calls.
    if member.is_test:
        return Step(member.holder, member.key, "set-up", 1) if member.implicit_use or not is_called else None
    # Statements in a class's body declare callbacks and the like, which run with most uses of it.
    if member.kind == "block":
        return Step(member.holder, member.key, "holder", _UNCALLED_CHANCE)
    is_run_unseen = member.implicit_use not in (None, "export") or member.kind == "field" or not is_called
    # The more uses a class has, the less any one of them says.
    chance = _UNCALLED_CHANCE / math.sqrt(users.get(member.holder, 1))
    return Step(member.holder, member.key, "holder", chance) if is_run_unseen else None


def possible_steps(suite: Suite, keys: set[int]) -> Iterator[Step]:
    """Along calls and links that could not be bound to one target. These take much longer to read."""
    db = suite.db
    for file in files_with_rivals(db, keys):
        for link in (link for link in links_in_file(db, file) if link.status == "ambiguous"):
            yield from (_step(link.source, key, "possible", len(link.targets)) for key in keys & set(link.targets))
    for symbol in symbols_by_key(db, keys).values():
        if symbol.kind not in ("test", "block") and len(files := files_naming(db, [symbol])) <= _MAX_FILES_NAMING:
            yield from _by_loose_name(suite, symbol, files)


def _by_loose_name(suite: Suite, symbol: StoredSymbol, files: list[int]) -> Iterator[Step]:
    namesakes = count_named(suite.db, symbol.name)
    for site in (site for file in files for site in suite.loose_sites(file).get(written_name(symbol), ())):
        if symbol.key in site.targets or not site.targets:
            yield _step(site.source, symbol.key, "possible", len(site.targets) or namesakes)


def command_steps(suite: Suite, entry: StoredSymbol) -> Iterator[Step]:
    """From tests that pass an entry point's name, or a method's file's, as a first argument: they run a command."""
    name = PurePosixPath(entry.path).stem if entry.parent else entry.name
    # A file that is named after its class is no command, and the same string is as often a key or a field.
    if not entry.parent or name.replace("_", "").lower() not in entry.qualified_name.lower():
        yield from (_step(source, entry.key, "string") for source in suite.quoting(name, after=r"[(\[]\s*"))


def _set_up_steps(suite: Suite, keys: set[int]) -> Iterator[Step]:
    """From the files for which test code runs, though they neither call nor inherit it. `keys` have no holder."""
    for symbol in symbols_by_key(suite.db, keys).values():
        language = language_of(symbol.path)
        if not language or not (rules := language.set_up):
            continue
        header = suite.header(symbol)
        if rules.shared and re.search(rules.shared, header):
            yield from (Step(source, symbol.key, "set-up", 1) for source in suite.quoting(symbol.name))
        elif re.search(rules.always, header, re.MULTILINE):
            governed = first_symbols_at(suite.db, suite.set_up_by(symbol.path, rules)).values()
            yield from (Step(source, symbol.key, "set-up", 1) for source in governed)
