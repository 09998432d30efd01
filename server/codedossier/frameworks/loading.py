"""Loads the frameworks' tables. In a pattern, `*` is any text and `{a,b}` is either."""

import re
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct, toml

from codedossier.ir.links import Form

_FOLDER = Path(__file__).parent / "tables"
_SIGNS = {"*": ".*", "{": "(?:", ",": "|", "}": ")"}


def _compiled(patterns: list[str]) -> re.Pattern[str]:
    translated = ("".join(_SIGNS.get(sign) or re.escape(sign) for sign in each) for each in patterns)
    return re.compile("|".join(translated) or "(?!)")


class EntryRule(Struct, forbid_unknown_fields=True, dict=True):
    """Declarations that a framework or the runtime calls. One of `decorator`, `named` and `member_of` must match."""

    # Qualified names of a decorator, annotation or attribute.
    decorator: list[str] = []
    # The declaration's own name.
    named: list[str] = []
    # Qualified names of a decorator of the class that it is in.
    member_of: list[str] = []
    # What it must be, and what it must be written in. Empty for anything.
    form: list[Form] = []
    inside: list[Form] = []
    # How the name of its file must end.
    files: tuple[str, ...] = ("",)

    @cached_property
    def decorators(self) -> "Names":
        return Names(self.decorator)

    @cached_property
    def class_decorators(self) -> "Names":
        return Names(self.member_of)

    @cached_property
    def names(self) -> re.Pattern[str]:
        return _compiled(self.named)


class Names:
    def __init__(self, patterns: list[str]) -> None:
        self.qualified = _compiled(patterns)
        # For what cannot be resolved. A pattern that ends in a bare `*` says nothing about that.
        self.last_parts = _compiled([last for each in patterns if (last := _last_part(each)) != "*" or each == "*"])


def _last_part(pattern: str) -> str:
    """After the last dot that is in no braces."""
    return re.split(r"\.(?![^{]*\})", pattern)[-1]


class Table(Struct, forbid_unknown_fields=True):
    # `Rules.family` of the languages that it is for.
    family: str
    entry: list[EntryRule] = []


def load_table(text: str) -> Table:
    return toml.decode(text, type=Table)


@cache
def _tables() -> list[Table]:
    return [load_table(path.read_text("utf-8")) for path in sorted(_FOLDER.glob("*.toml"))]


@cache
def entry_rules(family: str) -> list[EntryRule]:
    return [rule for table in _tables() if table.family == family for rule in table.entry]


@cache
def entry_names(family: str) -> re.Pattern[str]:
    """Those of all rules at once, since most declarations have none of them."""
    return _compiled([name for rule in entry_rules(family) for name in rule.named])
