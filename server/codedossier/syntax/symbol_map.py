"""Finds a file's definitions by their place in its text."""

from bisect import bisect_right

from codedossier.ir.links import NO_SYMBOL
from codedossier.syntax.definitions import Found


class SymbolMap:
    def __init__(self, found: list[Found]) -> None:
        self.local_ids = [each.definition.local_id for each in found]
        self._names = {byte: position for position, each in enumerate(found) for byte in each.name_bytes}
        self._outermost = [position for position, each in enumerate(found) if not each.parent]
        self._outermost_lines = [found[position].definition.start_line for position in self._outermost]
        # From each of these bytes to the next, one definition is the innermost.
        self._edges, self._innermost = [0], [NO_SYMBOL]
        enclosing: list[int] = []
        for position, each in enumerate(found):
            # An attribute is defined by a statement of some method, and that method makes the statement's calls.
            if each.end_byte and each.capture != "attribute":
                self._leave(found, enclosing, each.start_byte)
                enclosing.append(position)
                self._edges.append(each.start_byte)
                self._innermost.append(position)
        self._leave(found, enclosing, max((each.end_byte for each in found), default=0))

    def _leave(self, found: list[Found], enclosing: list[int], byte: int) -> None:
        while enclosing and found[enclosing[-1]].end_byte <= byte:
            self._edges.append(found[enclosing.pop()].end_byte)
            self._innermost.append(enclosing[-1] if enclosing else NO_SYMBOL)

    def named_at(self, byte: int) -> int:
        return self._names.get(byte, NO_SYMBOL)

    def around(self, byte: int, line: int) -> int:
        position = self._innermost[bisect_right(self._edges, byte) - 1]
        if position == NO_SYMBOL and self._outermost:
            return self._outermost[max(bisect_right(self._outermost_lines, line) - 1, 0)]
        return position
