"""What an editor draws in a buffer: lenses and hovers. Columns count characters from 0."""

import re
from collections.abc import Mapping

from codedossier.model import CALLABLE_KINDS
from codedossier.operations.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.symbol import Dossier, symbol_dossier
from codedossier.operations.unsaved import LineMap
from codedossier.signals.readings import measure
from codedossier.signals.signal import MIN_COMMITS_TO_JUDGE, Value
from codedossier.store.files import File, file_at
from codedossier.store.graph import sites_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key, symbols_in_file
from codedossier.syntax.source import split_lines, with_line_feeds
from codedossier.wording import counted


class Buffer(Parameters):
    path: str
    # None where the file is not open.
    text: str | None = None


class Position(Buffer):
    line: int
    column: int


class NameRange(Part):
    line: int
    start_column: int
    end_column: int
    # The whole line, which a frontend needs to count columns its own way.
    line_text: str


class Lens(Part):
    id: str
    range: NameRange
    title: str


class Lenses(Answer):
    lenses: list[Lens] = []


class Hover(Answer):
    range: NameRange | None = None
    dossier: Dossier | None = None


class _Open:
    def __init__(self, context: Context, file: File, text: str | None) -> None:
        indexed = context.lines(file.id)
        self.lines = indexed if text is None else split_lines(with_line_feeds(text.removeprefix("\ufeff")))
        self.map = LineMap(indexed, self.lines)

    def range(self, line: int, column: int, name: str) -> NameRange:
        text = self.lines[line - 1]
        return NameRange(line=line, start_column=column, end_column=min(column + len(name), len(text)), line_text=text)

    def name_range(self, symbol: StoredSymbol) -> NameRange | None:
        position = self.map.name_position(symbol)
        return self.range(*position, symbol.name) if position else None


def lens_title(values: Mapping[str, Value]) -> str:
    """Such as `14 commits · 21% fixes · 6 callers`. What is unknown is left out, and few commits make no rate."""
    commits, fixes, callers = (values.get(name) for name in ("commitCount", "fixCount", "fanIn"))
    parts = []
    if isinstance(commits, int) and isinstance(fixes, int):
        parts.append(counted(commits, "commit"))
        if commits >= MIN_COMMITS_TO_JUDGE:
            parts.append(f"{fixes / commits:.0%} fixes")
        elif fixes:
            parts.append(counted(fixes, "fix", "fixes"))
    if isinstance(callers, int):
        parts.append(counted(callers, "caller"))
    return " · ".join(parts)


@operation(needs=["symbols"], uses=["graph", "history"], render=None, is_tool=False)
def lenses(context: Context, asked: Buffer) -> Lenses:
    """A lens for each function of a file."""
    if not (file := file_at(context.db, asked.path)):
        return Lenses()
    buffer = _Open(context, file, asked.text)
    functions = [symbol for symbol in symbols_in_file(context.db, file.id) if symbol.kind in (*CALLABLE_KINDS, "test")]
    values = measure(context.db, "symbol", [symbol.key for symbol in functions], ("commitCount", "fanIn"))
    for symbol in functions:
        if symbol.kind == "test" and not values[symbol.key].get("fanIn"):
            values[symbol.key].pop("fanIn", None)
    return Lenses(
        lenses=[
            Lens(id=symbol.id, range=place, title=title)
            for symbol in functions
            if (place := buffer.name_range(symbol)) and (title := lens_title(values[symbol.key]))
        ]
    )


def _named_at(context: Context, file: File, buffer: _Open, line: int) -> list[tuple[NameRange, StoredSymbol]]:
    """The definitions that are named on a line of the buffer, then the targets of its resolved calls."""
    named = [
        (place, symbol)
        for symbol in symbols_in_file(context.db, file.id)
        if symbol.kind in (*CALLABLE_KINDS, "class", "test")
        and (place := buffer.name_range(symbol))
        and place.line == line
    ]
    indexed_line = buffer.map.indexed_line(line)
    sites = [site for site in sites_in_file(context.db, file.id) if site.line == indexed_line]
    for name in dict.fromkeys(site.name for site in sites if site.relation == "calls"):
        # A site has no column, so a name is taken only where every use of it on the line means the same.
        meanings = {site.targets if site.status == "resolved" else () for site in sites if site.name == name}
        if len(meanings) == 1 and len(targets := symbols_by_key(context.db, meanings.pop())) == 1:
            places = re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", buffer.lines[line - 1])
            named += [(buffer.range(line, place.start(), name), *targets.values()) for place in places]  # type: ignore[misc]
    return named


@operation(needs=["symbols"], uses=["graph", "history", "signals"], render=None, is_tool=False)
def hover(context: Context, asked: Position) -> Hover:
    """The dossier of the definition or the call whose name is at a position."""
    if not (file := file_at(context.db, asked.path)):
        return Hover()
    for place, symbol in _named_at(context, file, _Open(context, file, asked.text), asked.line):
        if place.start_column <= asked.column <= place.end_column:
            return Hover(range=place, dossier=symbol_dossier(context, symbol))
    return Hover()
