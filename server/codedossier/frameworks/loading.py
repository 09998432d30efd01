"""Loads the frameworks' tables, and finds the rules for a name."""

import json
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from msgspec import toml

from codedossier.frameworks.rules import EntryRule, Table, WiringRule, compiled, last_part
from codedossier.ir.links import Links

_FOLDER = Path(__file__).parent / "tables"
_NAMES_REMEMBERED = 50_000
# How an application spells the wrappers that its other wrappers call.
_WRAPPERS = [
    "*{request,Request,fetch,Fetch,ajax,Ajax}*",
    "{http,api}{Get,Post,Put,Patch,Delete,Call}",
    "{,_}{call,send,callApi,api,http}",
]


def load_table(text: str, name: str = "") -> Table:
    table = toml.decode(text, type=Table)
    table.name = table.name or name
    return table


@cache
def tables() -> list[Table]:
    return [load_table(path.read_text("utf-8"), path.stem) for path in sorted(_FOLDER.glob("*.toml"))]


@cache
def entry_rules(family: str) -> list[EntryRule]:
    return [rule for table in tables() if table.family == family for rule in table.entry]


@cache
def entry_names(family: str) -> re.Pattern[str]:
    """Those of all rules at once, since most declarations have none of them."""
    return compiled([name for rule in entry_rules(family) for name in rule.named])


@cache
def _spellings() -> tuple[re.Pattern[str], re.Pattern[str]]:
    calls = [name for table in tables() for rule in table.wiring for name in rule.call + rule.decorator]
    routers = [name for table in tables() for name in table.applications + table.routers]
    return compiled([*map(last_part, calls), *_WRAPPERS]), compiled(list(map(last_part, routers)))


@lru_cache(_NAMES_REMEMBERED)
def is_ruled_call(name: str) -> bool:
    """By its spelling alone, in any language. Some list a method with its parentheses."""
    return bool(_spellings()[0].fullmatch(name.removesuffix("()")))


def is_router_type(links: Links, position: int) -> bool:
    """By its spelling alone."""
    term = links.terms[position]
    while not term.name and term.parts:
        term = links.terms[term.parts[0]]
    return bool(term.name and _spellings()[1].fullmatch(term.name))


class WiringRules:
    """Few names are asked for, each very often, so the answers are kept."""

    def __init__(self, known: Iterable[Table], has_own: bool) -> None:
        self.tables = list(known)
        self.has_own = has_own
        self._rules = [(table, rule) for table in self.tables for rule in table.wiring]
        last_parts = compiled([last_part(name) for _, rule in self._rules for name in rule.call])
        self.has_calls = any(rule.call for _, rule in self._rules)
        self.may_call = cache(lambda name: bool(last_parts.fullmatch(name)))
        self.matching = cache(self._matching)

    def _matching(self, name: str, *, is_decorator: bool) -> list[tuple[Table, WiringRule]]:
        return [each for each in self._rules if (each[1].decorators if is_decorator else each[1].calls).fullmatch(name)]


def _own_tables(own_rules: str) -> list[Table]:
    if not (written := json.loads(own_rules)):
        return []
    from codedossier.frameworks.own_rules import own_tables  # It brings pydantic, which linking has no other use for.

    return own_tables(written)


@lru_cache(64)
def wiring_rules(family: str, own_rules: str) -> WiringRules:
    """`own_rules` are the team's tables, as JSON."""
    own = [table for table in _own_tables(own_rules) if table.family == family]
    return WiringRules([*(table for table in tables() if table.family == family), *own], bool(own))
