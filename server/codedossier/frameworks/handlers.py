"""The steps of a selector that tell the arguments of a registration apart: paths, handlers and what wraps them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from codedossier.frameworks.joining.urls import ANY, VERBS
from codedossier.frameworks.literals import texts
from codedossier.frameworks.loading import tables
from codedossier.frameworks.origins import Expression, declarations, origins
from codedossier.ir.links import Op
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Entity, Instance
from codedossier.ir.wiring import HOLE

_MAX_WRAPPERS = 16
_PATTERN = re.compile(r"(?:(?P<verb>[A-Z]+)\s+)?(?P<host>(?:\w+://)?[^/\0]*(?=/))?(?P<path>.*?)(?:\{\$\})?", re.DOTALL)
_HANDLER_TYPE = re.compile(r".*\.Handler(Func)?")


def _path(linker: Linker, argument: Expression) -> list[Expression]:
    """An argument that is a URL, though perhaps an unknown one, where it might have been a function or a router."""
    if texts(linker, argument) or argument.term.op == Op.CONCAT:
        return [argument]
    is_made = any(each.made_by and each.made_by.term.op != Op.ARGUMENT for each in origins(linker, argument))
    is_code = any(each.declaration.form != "variable" for each in declarations(linker, argument))
    return [] if is_made or is_code or _is_router(linker, argument) else [argument]


def _text(linker: Linker, argument: Expression) -> list[Expression]:
    return [argument] if texts(linker, argument) else []


def _unread(linker: Linker, options: Expression) -> list[str]:
    """A hole for options that are not written out, and so may hold anything."""
    makers = [each.made_by for each in origins(linker, options) if each.made_by]
    return [] if makers and all(each.term.op in (Op.ENTRIES, Op.TEXT, Op.CONCAT) for each in makers) else [HOLE]


def _verb(linker: Linker, argument: Expression) -> list[str]:
    """Of `"GET"`, `"GET /orders"` or `http.MethodGet`."""
    written = texts(linker, argument) or (argument.term.name.removeprefix("Method"),)
    return [verb if (verb := each.partition(" ")[0].upper()) in VERBS else ANY for each in written]


def _url(linker: Linker, pattern: Expression) -> list[str]:
    """The path in a pattern such as `GET example.com/orders/{$}`."""
    return [found["path"] for each in texts(linker, pattern) or (HOLE,) if (found := _PATTERN.fullmatch(each))]


def _is_router(linker: Linker, value: Expression) -> bool:
    names = [each.name for each in origins(linker, value) if each.name]
    return any(table.router_names.fullmatch(name) for name in names for table in tables())


def _functions(linker: Linker, value: Expression) -> list[Entity]:
    """What runs when it is handed a request."""
    values = linker.evaluate(value.unit, value.position)
    serving = [each for one in values if isinstance(one, Instance) for each in linker.member(one, "ServeHTTP")]
    return [each for each in entities((*values, *serving)) if each.declaration.form == "function" and each.unit.path]


def _handles(linker: Linker, value: Expression) -> bool:
    if functions := _functions(linker, value):
        return any(_may_take_request(linker, each) for each in functions)
    return _is_router(linker, value) or any(_HANDLER_TYPE.fullmatch(each.name) for each in origins(linker, value))


def _may_take_request(linker: Linker, function: Entity) -> bool:
    """A callback takes a plain value first, and a middleware takes a handler."""
    types = (Expression(function.unit, each.type) for each in linker.as_written(function).parameters[:1])
    names = [each.name for declared in types for each in origins(linker, declared) if each.name]
    return not names or any("." in name and not _HANDLER_TYPE.fullmatch(name) for name in names)


def _layers(linker: Linker, outermost: Expression) -> list[Expression]:
    """`a(b(c))`, `b(c)` and `c`, where c handles requests."""

    def find() -> Iterator[Expression]:
        yield outermost
        if outermost.term.op == Op.CALL:
            inside = (_layers(linker, each) for each in outermost.parts[1:])
            yield from next((each for each in inside if each and _handles(linker, each[-1])), ())
        elif len(named := declarations(linker, outermost)) == 1 and named[0].declaration.form == "variable":
            held = _layers(linker, Expression(named[0].unit, linker.as_written(named[0]).value))
            yield from held if held and _handles(linker, held[-1]) else ()
        elif not any(each.has_symbol for each in named):
            # An export of what a wrapper returns is not a variable.
            makers = [each.made_by for each in origins(linker, outermost) if each.made_by]
            held = _layers(linker, makers[0]) if len(makers) == 1 and makers[0].term.op == Op.CALL else []
            yield from held if len(held) > 1 else ()

    return list(linker.remember((outermost, "layers"), lambda: tuple(find())[:_MAX_WRAPPERS]))


def _handler(linker: Linker, argument: Expression) -> Sequence[Expression | Entity]:
    """Inside its wrappers. A function without a symbol goes by the variable that holds it."""
    layers = _layers(linker, argument) or [argument]
    functions = _functions(linker, layers[-1])
    if named := [each for each in functions if each.has_symbol]:
        return named
    if not functions or layers[-1].term.op == Op.CALL:
        return layers[-1:]
    holders = (each for layer in reversed(layers) if layer.term.op != Op.CALL for each in declarations(linker, layer))
    return [each for each in holders if each.has_symbol and each.declaration.form == "variable"][:1]


def _wrappers(linker: Linker, argument: Expression) -> list[Expression]:
    """Those of the workspace. A library's are mostly conversions."""
    calls = [each for each in _layers(linker, argument)[:-1] if each.term.op == Op.CALL]
    return [each for each in calls if declarations(linker, each.parts[0]) or each.parts[0].term.op == Op.CALL]


def _router(linker: Linker, argument: Expression) -> list[Expression]:
    return [each for each in _layers(linker, argument) if _is_router(linker, each)][:1]


def _stripped(linker: Linker, argument: Expression) -> list[Expression]:
    """The prefix that its wrappers take off a URL."""
    calls = [each.parts for each in _layers(linker, argument) if each.term.op == Op.CALL]
    return [parts[1] for parts in calls if parts[0].term.name == "StripPrefix" and len(parts) > 1]


def _parameter(linker: Linker, argument: Expression) -> Iterator[Expression]:
    """The first one of the function that it is."""
    for function in (each for layer in _layers(linker, argument)[-1:] for each in _functions(linker, layer)):
        # Whether the body uses it changes with the calls that are made on it.
        linker.forwarded(function)
        yield from (Expression(function.unit, each.term) for each in linker.as_written(function).parameters[:1])


def looped_over(argument: Expression) -> list[Expression]:
    """The list of which it is a member of each item, as `row.path` is in `rows.forEach((row) => …)`."""
    if argument.term.op != Op.MEMBER:
        return []
    item = argument.parts[0]
    if item.term.op == Op.MEMBER and item.term.name == "$element":
        return item.parts
    if item.term.op == Op.PARAMETER and item.term.at == 0 and item.parts[0].term.op == Op.EXPECTED:
        callee = item.parts[0].parts[0].parts[0]
        return callee.parts if callee.term.op == Op.MEMBER and callee.term.name in ("forEach", "map") else []
    return []


def _class(linker: Linker, argument: Expression) -> list[Entity]:
    return [each for each in declarations(linker, argument) if each.declaration.form == "class"]


STEPS: dict[str, Callable[[Linker, Expression], Iterable[Expression | Entity | str]]] = {
    "@path": _path,
    "@text": _text,
    "@unread": _unread,
    "@verb": _verb,
    "@url": _url,
    "@handler": _handler,
    "@wrappers": _wrappers,
    "@router": _router,
    "@stripped": _stripped,
    "@parameter": _parameter,
    "@class": _class,
    "@looped": lambda linker, argument: looped_over(argument),
}
