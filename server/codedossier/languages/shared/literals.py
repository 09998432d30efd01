"""Terms that keep more than a type: the text of a string, the items of a list, the call that a variable holds."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tree_sitter import Node

from codedossier.ir.links import FIRST_DETAILED, UNKNOWN, Op
from codedossier.languages.shared.writer import SymbolMap, Writer

# Anything larger is data, and keeps only its type.
MAX_TEXT_BYTES = 1000
MAX_ITEMS = 1000
# The name of a site whose term lists what is assigned to, and the value.
ASSIGNMENT = "="

_UNESCAPED = {"\\n": "\n", "\\t": "\t", "\\r": "\r", "\\\n": "", "{{": "{", "}}": "}"} | {
    f"\\{sign}": sign for sign in "\\\"'`/$#"
}
_TYPES = (Op.INSTANCE, Op.EXTERNAL)


class LiteralWriter(Writer):
    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        # The source with its secrets masked, byte for byte, if it has any.
        self.masked: bytes | None = None
        self._times_assigned: Counter[int] = Counter()

    def type_of(self, term: int) -> int:
        """Without what only frameworks read."""
        written = self.terms[term]
        return written.parts[0] if written.op >= FIRST_DETAILED else term

    def _detailed(self, op: int, typed_as: int, *parts: int) -> int:
        return self.term(op, "", (self.type_of(typed_as), *parts))

    def visible(self, start_byte: int, end_byte: int) -> str | int:
        """All text enters the links through here, so that nothing does which the masked file hides."""
        written = self._source[start_byte:end_byte]
        if len(written) > MAX_TEXT_BYTES or (self.masked and self.masked[start_byte:end_byte] != written):
            return UNKNOWN
        return written.decode(errors="replace")

    def unescaped(self, escape: Node) -> str | int:
        """A character that is given by its number stays unknown, since masking does not see through those."""
        return _UNESCAPED.get(str(self.visible(escape.start_byte, escape.end_byte)), UNKNOWN)

    def word(self, node: Node, type_: int = UNKNOWN, skip: int = 0) -> int:
        """The text of a key or a symbol that has no quotes."""
        return self.joined(type_, [self.visible(node.start_byte + skip, node.end_byte)])

    def joined(self, type_: int, pieces: Sequence[str | int]) -> int:
        """A string of texts and terms."""
        if len(pieces) == 1 and isinstance(pieces[0], str):
            return self.term(Op.TEXT, pieces[0], (type_,))
        if len(pieces) > MAX_ITEMS:
            return type_
        merged: list[str | int] = []
        for piece in pieces or [""]:
            if merged and isinstance(piece, str) and isinstance(merged[-1], str):
                merged[-1] += piece
            else:
                merged.append(piece)
        terms = [self.term(Op.TEXT, each, (type_,)) if isinstance(each, str) else each for each in merged]
        return terms[0] if len(merged) == 1 and isinstance(merged[0], str) else self.added(type_, *terms)

    def added(self, typed_as: int, *operands: int) -> int:
        """`a + b`. A long sum stays flat."""
        first = self.terms[operands[0]]
        if first.op == Op.CONCAT and len(first.parts) < 100:
            operands = first.parts[1:] + operands[1:]
        return self._with_items(Op.CONCAT, typed_as, operands)

    def formatted(self, typed_as: int, template: int, values: int) -> int:
        """`template % values`, which may be one value or several."""
        written = self.terms[values]
        listed = {Op.LIST: written.parts[1:], Op.TUPLE: written.parts}.get(written.op, (values,))
        return self._with_items(Op.FORMAT, typed_as, (template, *listed))

    def listed(self, typed_as: int, items: Sequence[int]) -> int:
        return self._with_items(Op.LIST, typed_as, items)

    def keyed(self, typed_as: int, entries: Iterable[tuple[int, int]]) -> int:
        return self._with_items(Op.ENTRIES, typed_as, [term for entry in entries for term in entry])

    def _with_items(self, op: int, typed_as: int, items: Sequence[int]) -> int:
        is_kept = len(items) <= MAX_ITEMS and any(items)
        return self._detailed(op, typed_as, *items) if is_kept else self.type_of(typed_as)

    def holding(self, declared: int, value: int) -> int:
        """What a variable is whose declared type, if it has one, overrules that of its value."""
        says_more = value and self.terms[declared].op in _TYPES and self.terms[value].op not in _TYPES
        return self._detailed(Op.HOLDS, declared, value) if says_more else declared or value

    def untyped(self, value: int) -> int:
        """For frameworks alone to see."""
        return value and self._detailed(Op.HOLDS, UNKNOWN, value)

    def note_assignment(self, target: int, value: int, node: Node) -> None:
        """For frameworks alone to see."""
        self.site("read", self._detailed(Op.LIST, UNKNOWN, target, value), node, ASSIGNMENT)

    def without_value(self, term: int) -> int:
        """What still holds of a variable after an assignment to it."""
        term = self.type_of(term)
        return self._detailed(Op.HOLDS, term, UNKNOWN) if self.terms[term].op in (Op.FIRST, Op.EITHER) else term

    def forget_value(self, name: str) -> None:
        """For an assignment to a local variable that keeps its type."""
        if scope := self.scope_of(name):
            scope.reassigned.add(name)
            scope.names[name] = self.without_value(scope.names[name])

    def made_anew(self, value: int, sites_before: int) -> int:
        """Numbers the call that was just read, if the same one has been assigned before."""
        if len(self.sites) == sites_before or (site := self.sites[-1]).use != "call":
            return value
        call, outer = site.term, self.terms[value]
        if value != call and (outer.op != Op.SPECIAL or outer.parts[-1:] != (call,)):
            return value
        site.term = self.term(Op.CALL, "", self.terms[call].parts, self._times_assigned[call])
        self._times_assigned[call] += 1
        return site.term if value == call else self.term(outer.op, outer.name, (*outer.parts[:-1], site.term))

    def as_decorator(self, term: int) -> int:
        return term if self.terms[term].op == Op.CALL else self.call(term)
