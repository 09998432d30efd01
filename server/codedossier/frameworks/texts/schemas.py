"""The tables that SQL files create. A query leads to one where no model stands for its table."""

import re
from collections.abc import Callable, Iterator

from codedossier.ir.wiring import Offer

# A dump may hold millions of rows, so it is searched and not parsed.
CREATE_TABLE = re.compile(
    r"""^[ \t]*create\s+(?:\w+\s+){0,2}?table\s+(?:if\s+not\s+exists\s+)?(?:[\w"`\[\]]+\.){0,2}["`\[]?(\w+)""",
    re.IGNORECASE | re.MULTILINE,
)


def reads(path: str) -> bool:
    return path.lower().endswith((".sql", ".ddl"))


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> Iterator[Offer]:
    line, counted_to = 1, 0
    for found in CREATE_TABLE.finditer(text):
        line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
        yield created(found, line, symbol_at(line))


def created(found: re.Match[str], line: int, symbol: int) -> Offer:
    table = found[1].lower()
    return Offer(
        framework="sql", line=line, source=symbol, channel="query", key=table, targets=(symbol,), is_fallback=True
    )
