"""What an expression spells out: texts, items, entries and arguments, through variables and constants in any file."""

import re
from collections.abc import Iterator
from itertools import count, islice, product

from codedossier.frameworks.origins import Expression, by_place_or_keyword, declarations, origins
from codedossier.ir.links import Op
from codedossier.ir.rules import Linker, rules_of
from codedossier.ir.wiring import HOLE

_MAX_TEXTS = 16
# `a = a + a` doubles a text or a list with every line.
_MAX_LENGTH = 4000
# A setting goes by its default.
_WITH_DEFAULT = frozenset({"os.getenv", "os.environ.get"})
_FIELDS = {
    "%": re.compile(r"%%|%(?:\((?P<key>\w+)\)|\[?(?P<place>\d+)[$\]])?(?P<spec>[-+#0-9.]*)[a-zA-Z]"),
    "{}": re.compile(r"\{\{|\}\}|\{(?P<key>\w*)(?P<spec>[^{}]*)\}"),
}


def texts(linker: Linker, expression: Expression) -> tuple[str, ...]:
    """Each text that it is known to have on some path. None if nothing of it is known."""

    def find() -> tuple[str, ...]:
        found = {text for maker in _makers(linker, expression) for text in _texts_of(linker, maker)}
        found = {re.sub(f"{HOLE}+", HOLE, text) for text in found if len(text) <= _MAX_LENGTH} - {HOLE}
        return tuple(sorted(found)) if len(found) <= _MAX_TEXTS else ()

    return linker.remember((expression, "texts"), find)


def _makers(linker: Linker, expression: Expression) -> list[Expression]:
    return list(dict.fromkeys(each.made_by for each in origins(linker, expression) if each.made_by))


def _texts_of(linker: Linker, maker: Expression) -> list[str]:
    term, operands = maker.term, maker.parts[1:]
    if term.op == Op.TEXT:
        return [term.name]
    if term.op == Op.CONCAT:
        choices = [texts(linker, each) or (HOLE,) for each in operands]
        return ["".join(each) for each in islice(product(*choices), _MAX_TEXTS + 1)]
    if term.op == Op.FORMAT:
        return _filled(linker, "%", operands)
    if term.op != Op.CALL:
        return []
    callee, formatters = maker.parts[0], rules_of(maker.unit).formatters
    member = rules_of(maker.unit).member_name("", callee.term.name)
    if callee.term.op == Op.MEMBER and (style := formatters.get(f".{member}")):
        return _filled(linker, style, [callee.parts[0], *operands])
    names = [each.name for each in origins(linker, callee)] or ([] if declarations(linker, callee) else [member])
    if len(operands) == 2 and not _WITH_DEFAULT.isdisjoint(names):
        return list(texts(linker, operands[1]))
    style = next(filter(None, map(formatters.get, names)), None)
    return _filled(linker, style, operands) if style and operands else []


def _filled(linker: Linker, style: str, operands: list[Expression]) -> list[str]:
    template, *values = operands
    named = by_place_or_keyword(values) | (entries(linker, values[0]) if values and style == "%" else {})

    def fill(text: str) -> str:
        places = count()

        def field(found: re.Match[str]) -> str:
            if found["spec"] is None:
                return found[0][0]
            place = found.groupdict().get("place")
            value = named.get(found["key"] or str(int(place[:9]) - 1 if place else next(places)))
            known = texts(linker, value) if value and not found["spec"] else ()
            return known[0] if len(known) == 1 else HOLE

        return _FIELDS[style].sub(field, text)

    return [fill(text) for text in texts(linker, template)]


def items(linker: Linker, expression: Expression) -> tuple[Expression, ...]:
    """Those that are written in a list, or in the lists that it is the sum of."""

    def find() -> Iterator[Expression]:
        for maker in _makers(linker, expression):
            if maker.term.op == Op.LIST:
                for item in maker.parts[1:]:
                    is_spread = item.term.op == Op.SPREAD and item.parts
                    yield from (is_spread and items(linker, item.parts[0])) or [item]
            elif maker.term.op == Op.CONCAT:
                yield from (item for operand in maker.parts[1:] for item in items(linker, operand))

    return linker.remember((expression, "items"), lambda: tuple(islice(find(), _MAX_LENGTH)))


def entries(linker: Linker, expression: Expression) -> dict[str, Expression]:
    """Those of a dictionary, object, hash or struct whose keys are known."""
    found: dict[str, Expression] = {}
    for maker in _makers(linker, expression):
        parts = maker.parts[1:] if maker.term.op == Op.ENTRIES else []
        for key, value in zip(parts[::2], parts[1::2], strict=True):
            found |= dict.fromkeys(texts(linker, key), value)
    return found


def type_annotations(linker: Linker, declared: Expression) -> tuple[Expression, ...]:
    """The calls that a type carries, such as `Depends(…)` in an `Annotated`, also by way of another name for it."""

    def find() -> Iterator[Expression]:
        if declared.term.op == Op.ANNOTATED:
            yield from declared.parts[1:]
        elif declared.term.op == Op.INSTANCE:
            for alias in declarations(linker, declared.parts[0]):
                yield from type_annotations(linker, Expression(alias.unit, linker.as_written(alias).value))

    return linker.remember((declared, "annotations"), lambda: tuple(find()))
