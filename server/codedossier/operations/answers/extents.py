"""Where a symbol or a name stands in its file."""

import re

from codedossier.store.symbols import StoredSymbol


def overlap(left: StoredSymbol, right: StoredSymbol) -> bool:
    """Whether they share a line, as they do when one holds the other."""
    return left.file == right.file and left.start_line <= right.end_line and right.start_line <= left.end_line


def are_overloads(left: StoredSymbol, right: StoredSymbol) -> bool:
    return (left.file, left.qualified_name) == (right.file, right.qualified_name)


def whole_words(*names: str) -> re.Pattern[str]:
    """Finds any of the names. A word boundary would miss one that starts or ends with a sign: `$el`, `valid?`."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(names, reverse=True)))})(?!\w)")
