"""Tells which router an expression holds, by a text that is the same in every file that refers to it."""

from collections.abc import Iterator

from codedossier.frameworks.loading import tables
from codedossier.frameworks.origins import Expression, declarations, origins
from codedossier.frameworks.rules import Table
from codedossier.frameworks.selectors import Match, Selected, select
from codedossier.ir.links import Op
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity
from codedossier.ir.wiring import APPLICATION, WHOLE_PROJECT, symbol_router

# First among a table's applications, it says that a grammar finds what is registered on parameters without a type.
# Such a router has no known URL until it is passed one, or mounted.
UNTYPED = "<untyped>"
# These give back the router that they are called on, so that registrations can be chained.
_CHAINED = frozenset(
    """get post put patch delete head options all on use route register addHook withTypeProvider onError notFound
    openapi disable enable set Use GET POST PUT PATCH DELETE""".split()  # noqa: SIM905
)


def table_named(name: str) -> Table:
    return next(each for each in tables() if each.name == name)


def selected_routers(match: Match, table: Table, selector: str) -> list[str]:
    """`@application.name` is a part of the application that is known by that name."""
    if selector.startswith("@application"):
        return [WHOLE_PROJECT + table.name + selector.removeprefix("@application")]
    return list(dict.fromkeys(each for part in select(match, selector) for each in routers(match.linker, table, part)))


def routers(linker: Linker, table: Table, selected: Selected) -> list[str]:
    if isinstance(selected, Entity):
        return [symbol_router(selected.key)] if selected.has_symbol else []
    if isinstance(selected, str):
        return []
    key = selected, "routers", table.name
    return list(linker.remember(key, lambda: tuple(dict.fromkeys(_routers(linker, table, selected)))))


def _routers(linker: Linker, table: Table, value: Expression) -> Iterator[str]:
    if is_untyped(linker, value):
        yield from ["router " + _identity(linker, value)] if table.first_application == UNTYPED else ()
        return
    found = origins(linker, value)
    named = [each for each in found if table.router_names.fullmatch(each.name)]
    for each in found:
        if each.made_by and _is_chained(linker, table, each.made_by):
            yield from routers(linker, table, each.made_by.parts[0].parts[0])
        elif each.made_by and each in named:
            yield _made_by(linker, table, each.made_by)
    if named and not any(each.made_by for each in named):
        # It is known by its type alone, as a field is.
        holder = next((each.key for each in declarations(linker, value) if each.has_symbol), value.unit.path)
        yield from (_kind(table, [each.name]) + f"{each.name} in {holder}" for each in named)


def is_untyped(linker: Linker, value: Expression) -> bool:
    return value.term.op == Op.ARGUMENT and all(each.name in ("", UNTYPED) for each in origins(linker, value))


def _is_chained(linker: Linker, table: Table, call: Expression) -> bool:
    if call.term.op != Op.CALL:
        return False
    callee, *arguments = call.parts
    if callee.term.op != Op.MEMBER or callee.term.name not in _CHAINED:
        return False
    reads_setting = callee.term.name == "get" and [each.term.op for each in arguments] == [Op.TEXT]
    return not reads_setting and not any(table.router_names.fullmatch(each.name) for each in origins(linker, call))


def _made_by(linker: Linker, table: Table, call: Expression) -> str:
    # JavaScript's `new` is written around the call, and takes the parentheses off its name.
    names = [name for each in origins(linker, call) for name in (each.name, each.name.removesuffix("()"))]
    return _kind(table, names) + _identity(linker, call)


def _identity(linker: Linker, value: Expression) -> str:
    return f"{linker.digest(value.unit, value.position)} in {value.unit.path}"


def _kind(table: Table, names: list[str]) -> str:
    return APPLICATION if any(map(table.application_names.fullmatch, names)) else "router "
