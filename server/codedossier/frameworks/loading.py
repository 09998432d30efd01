"""Loads the frameworks' tables, and finds the rules for a name."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from msgspec import toml

from codedossier.frameworks.rules import EntryRule, Table, WiringRule, compiled, last_part

_FOLDER = Path(__file__).parent / "tables"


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


class WiringRules:
    """Few names are asked for, each very often, so the answers are kept."""

    def __init__(self, own_tables: Iterable[Table]) -> None:
        self._rules = [(table, rule) for table in own_tables for rule in table.wiring]
        last_parts = compiled([last_part(name) for _, rule in self._rules for name in rule.call])
        self.has_calls = any(rule.call for _, rule in self._rules)
        self.may_call = cache(lambda name: bool(last_parts.fullmatch(name)))
        self.matching = cache(self._matching)

    def _matching(self, name: str, *, is_decorator: bool) -> list[tuple[Table, WiringRule]]:
        return [each for each in self._rules if (each[1].decorators if is_decorator else each[1].calls).fullmatch(name)]


@cache
def wiring_rules(family: str) -> WiringRules:
    return WiringRules(table for table in tables() if table.family == family)
