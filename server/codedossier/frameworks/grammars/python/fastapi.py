"""FastAPI's dependencies in parameters, and in the `Annotated` aliases that parameters are declared with."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.python.file import PythonFile, argument
from codedossier.frameworks.literals import type_annotations
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.rules import compiled
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import Hook, symbol_router

_DEPENDS = compiled(["fastapi.{,params.,param_functions.}{Depends,Security}"])


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Hook]:
    file = PythonFile(linker, unit, sites, "fastapi")
    imports_fastapi = file.imports("fastapi")
    for function in file.declarations("function"):
        # A handler may get both its router and its aliases from other files.
        for parameter in function.declaration.parameters if imports_fastapi or function.declaration.decorators else ():
            declared, default = Expression(unit, parameter.type), Expression(unit, parameter.default)
            yield from _dependencies(file, function, declared, default, symbol_router(function.key))
    for alias in file.declarations("variable") if imports_fastapi else ():
        if (declared := file.value(alias)).term.op == Op.ANNOTATED:
            yield from _dependencies(file, alias, declared, declared, "")


def _dependencies(
    file: PythonFile, holder: Entity, declared: Expression, default: Expression, router: str
) -> Iterator[Hook]:
    for written in (*type_annotations(file.linker, declared), default):
        for call in file.made_by(written, _DEPENDS):
            # `Depends()` stands for the parameter's own class.
            typed_as = declared.parts[0] if declared.term.op == Op.ANNOTATED else declared
            dependency = argument(call, "0", "dependency") or next(iter(typed_as.parts), None)
            is_by_alias = written != default and declared.term.op != Op.ANNOTATED
            if dependency:
                yield file.hook(file.inside(holder, declared if is_by_alias else written), dependency, router)
