"""Tells which router an expression holds, by a text that is the same in every file that refers to it."""

from codedossier.frameworks.origins import Expression, origins
from codedossier.frameworks.rules import Table
from codedossier.frameworks.selectors import Match, Selected, select
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity
from codedossier.ir.wiring import APPLICATION, WHOLE_PROJECT, symbol_router


def selected_routers(match: Match, table: Table, selector: str) -> list[str]:
    if selector == "@application":
        return [WHOLE_PROJECT + table.name]
    return list(dict.fromkeys(each for part in select(match, selector) for each in routers(match.linker, table, part)))


def routers(linker: Linker, table: Table, selected: Selected) -> list[str]:
    if isinstance(selected, Entity):
        return [symbol_router(selected.key)] if selected.has_symbol else []
    if isinstance(selected, str):
        return []
    found = [each for each in origins(linker, selected) if table.router_names.fullmatch(each.name)]
    makers = dict.fromkeys(each.made_by for each in found if each.made_by)
    if not makers:
        # It is known by its type alone, as a parameter is.
        return [_kind(table, [each.name]) + f"{each.name} in {selected.unit.path}" for each in found]
    return [_made_by(linker, table, maker) for maker in makers]


def _made_by(linker: Linker, table: Table, call: Expression) -> str:
    names = [each.name for each in origins(linker, call)]
    return _kind(table, names) + f"{linker.digest(call.unit, call.position)} in {call.unit.path}"


def _kind(table: Table, names: list[str]) -> str:
    return APPLICATION if any(map(table.application_names.fullmatch, names)) else "router "
