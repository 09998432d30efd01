"""Where a symbol stands in its file."""

from codedossier.store.symbols import StoredSymbol


def overlap(left: StoredSymbol, right: StoredSymbol) -> bool:
    """Whether they share a line, as they do when one holds the other."""
    return left.file == right.file and left.start_line <= right.end_line and right.start_line <= left.end_line


def are_overloads(left: StoredSymbol, right: StoredSymbol) -> bool:
    return (left.file, left.qualified_name) == (right.file, right.qualified_name)
