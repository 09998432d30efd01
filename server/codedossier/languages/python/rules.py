"""How Python finds modules and attributes."""

import builtins
import posixpath
import re
import sys
from pathlib import Path
from typing import ClassVar

from codedossier.ir.links import Flag, Term
from codedossier.ir.rules import Flow, Linker, Mro, Rules, closest, entities
from codedossier.ir.values import (
    EXTERNAL,
    OPAQUE,
    Entity,
    External,
    Instance,
    Reference,
    Tuple,
    TypeVariable,
    Unit,
    Value,
    Values,
    union,
)
from codedossier.languages.language import words
from codedossier.languages.python import orm
from codedossier.languages.python.roots import declared_roots

MIGRATION_PATHS = r"(^|/)(migrations/(\d|versions/)|alembic/versions/)"

_MIGRATION = re.compile(MIGRATION_PATHS)
_BUILTINS = frozenset(dir(builtins))
_IN_PRELUDE = words("""
    collections collections.abc contextlib contextvars copy dataclasses functools queue typing typing_extensions weakref
""")


class PythonRules(Rules):
    family = "python"
    prelude = Path(__file__).parent / "prelude.pyi"
    constructor = "__init__"
    call_member = "__call__"
    declares_type_parameters = False
    overridable = ("function", "variable")
    binds_by_name = True
    binds_without_parameters = True
    has_static_types = False
    formatters: ClassVar = {".format": "{}"}
    passed_through = frozenset({"enter"})
    library_result = (OPAQUE,)
    common_members = words("""
        acquire add_argument append appendleft cancel capitalize clear close commit connect copy count critical debug
        decode difference digest discard encode endswith error exception execute exists extend fetchall fetchone fileno
        filter find findall flush format fromkeys get getvalue group groups hexdigest index info insert intersection
        is_dir is_file isdigit isoformat items join keys load loads dump dumps lower lstrip match mkdir open partition
        pop put read readline readlines recv release remove replace resolve result reverse rfind rpartition rsplit
        rstrip run search seek send set setdefault sort split splitlines start startswith stat strftime strip sub tell
        title union update upper values wait warn warning write writelines
    """)

    def module(self, linker: Linker, unit: Unit, specifier: str) -> Values:
        dotted = specifier.lstrip(".")
        if dotted == specifier:
            return _absolute(linker, dotted, unit.path)
        levels = [".."] * (len(specifier) - len(dotted) - 1)
        return _at(linker, posixpath.join(posixpath.dirname(unit.path), *levels, *dotted.split(".")))

    def lookup_global(self, linker: Linker, module: Entity, name: str) -> Values:
        if found := linker.member(Reference(module), name):
            return found
        if name in _BUILTINS or not module.unit.path:
            return linker.own_members(linker.prelude(self), name) or (External(name),)
        wildcards = union(linker.evaluate(module.unit, base) for base in module.declaration.bases)
        return (External(name),) if any(isinstance(each, External) for each in wildcards) else ()

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if isinstance(receiver, External) and receiver.name and not receiver.is_container:
            return self._inside_external(linker, receiver.name, name)
        if name == "__class__" and isinstance(receiver, Instance):
            return (Reference(receiver.entity),)
        found = linker.member(receiver, name)
        if isinstance(receiver, Instance | Reference) and receiver.entity.declaration.form == "class":
            found = orm.member(linker, self, receiver, name, found)
        if not found and isinstance(receiver, Reference) and receiver.entity is receiver.entity.unit.module:
            folder, file = posixpath.split(receiver.entity.unit.path)
            return _at(linker, posixpath.join(folder, name)) if file.startswith("__init__.") else ()
        # Every object has the special methods of `object`.
        return found or (EXTERNAL if name.endswith("__") and not isinstance(receiver, TypeVariable) else ())

    def _inside_external(self, linker: Linker, outer: str, name: str) -> Values:
        """A folder without `__init__.py` looks foreign until a module is found in it."""
        if outer.startswith("/"):
            return _at(linker, posixpath.join(outer[1:], name))
        if found := orm.library_member(linker, self, outer, name):
            return found
        if outer in _IN_PRELUDE and (found := linker.own_members(linker.prelude(self), name)):
            return found
        return _absolute(linker, f"{outer}.{name}", "") if outer.islower() and outer.count(".") < 6 else (External(),)

    def linearize(self, own: Instance, bases: list[Mro]) -> Mro:
        """C3. Where Python would refuse the order, the first base goes first."""

        def identity(ancestor: Instance | External) -> object:
            return ancestor.entity if isinstance(ancestor, Instance) else ancestor

        order: list[Instance | External] = [own]
        waiting = [[each for each in mro if identity(each) is not own.entity] for mro in bases]
        while waiting := [mro for mro in waiting if mro]:
            behind = {identity(each) for mro in waiting for each in mro[1:]}
            order.append(next((mro[0] for mro in waiting if identity(mro[0]) not in behind), waiting[0][0]))
            waiting = [[each for each in mro if identity(each) != identity(order[-1])] for mro in waiting]
        return tuple(order)

    def is_library(self, linker: Linker, unit: Unit, name: str) -> bool:
        """A module of the workspace may be found by a path that is set at run time."""
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top in _BUILTINS:
            return True
        packages = (path for path in linker.paths_named("__init__.py") if path.endswith(f"/{top}/__init__.py"))
        return not linker.paths_named(f"{top}.py") and not any(packages)

    def implied_flags(self, linker: Linker, entity: Entity) -> int:
        """A migration's runner reads what it declares. Alembic's may be in any folder."""
        is_migration = "down_revision" in (entity.unit.module.declaration.members or ())
        return Flag.KEPT if is_migration or _MIGRATION.search(entity.unit.path) else 0

    def special(self, flow: Flow, term: Term) -> Values:
        kind, _, name = term.name.partition(" ")
        if kind == "fixture":
            return self._fixture(flow.linker, flow.unit.entity(term.at), name)
        values = flow.value(term.parts[0])
        if kind == "field":
            return _fields(flow.linker, values, name)
        if kind in ("is", "is-not"):
            tested = flow.value(term.parts[1])
            kept = tuple(each for each in values if _is_instance(flow.linker, each, tested) == (kind == "is"))
            return union([kept, tested]) if kind == "is" and len(kept) < len(tested) else kept
        if kind == "bound":
            return union(each.bound for each in values if isinstance(each, TypeVariable))
        if kind == "enter":
            return self._run(flow.linker, values, "__enter__", "__aenter__")
        items = [item for each in values if isinstance(each, Tuple) for item in each.items]
        values = tuple(each for each in values if not isinstance(each, Tuple))
        if kind == "item":
            return union([*items, self._run(flow.linker, values, "__getitem__")])
        iterators = self._run(flow.linker, values, "__iter__", "__aiter__")
        return union([*items, self._run(flow.linker, iterators, "__next__", "__anext__")])

    def _run(self, linker: Linker, receivers: Values, *names: str) -> Values:
        """What the first of these methods that each receiver has returns."""
        results: list[Values] = []
        for receiver in receivers:
            found = [each for name in names for each in linker.members(self, (receiver,), name)]
            if methods := [each for each in found if isinstance(each, Reference)]:
                results.append(linker.result(methods[0]))
            elif isinstance(receiver, External):
                results.append(self.library_result if receiver.is_container else EXTERNAL)
        return union(results)

    def _fixture(self, linker: Linker, test: Entity, name: str) -> Values:
        """pytest looks in the test's class, its file, and then the `conftest.py` of each folder above."""
        shared = map(linker.unit, reversed(conftests(test.unit.path)))
        for scope in (test.parent, test.unit.module, *(unit.module for unit in shared if unit)):
            for entity in entities(linker.own_members(scope, name)):
                if entity is not test and entity.declaration.form == "function" and entity.has(Flag.FIXTURE):
                    return (Reference(entity),)
        return ()


def conftests(path: str) -> list[str]:
    """Where they may be, from the top down."""
    folders = path.split("/")[:-1]
    return ["/".join([*folders[:depth], "conftest.py"]) for depth in range(len(folders) + 1)]


def _fields(linker: Linker, called: Values, name: str) -> Values:
    """What a keyword sets where no `__init__` takes it, as in a dataclass."""
    classes = [Instance(each) for each in entities(called) if each.declaration.form == "class" and each.unit.path]
    generated = (each for each in classes if not entities(linker.member(each, "__init__")))
    found = (member for each in generated for member in entities(linker.member(each, name)))
    return tuple(Reference(each) for each in found if each.declaration.form == "variable")


def _is_instance(linker: Linker, value: Value, classes: Values) -> bool:
    if isinstance(value, Instance):
        return not set(entities(classes)).isdisjoint(entities(linker.mro(value.entity)))
    return value in classes


def _at(linker: Linker, path: str) -> Values:
    path = posixpath.normpath(path)
    for file in (f"{path}/__init__.py", f"{path}.py", f"{path}/__init__.pyi", f"{path}.pyi"):
        if unit := linker.unit(file.removeprefix("./")):
            return (Reference(unit.module),)
    return (External(f"/{path}"),)


def _absolute(linker: Linker, dotted: str, importer: str) -> Values:
    """Any folder that is not itself a package may be on the import path."""
    path = dotted.replace(".", "/")
    top = path.partition("/")[0]
    roots = [
        root
        for root in linker.remember(("python roots", path), lambda: _roots(linker, path))
        if (importer.startswith(root) and (top not in sys.stdlib_module_names or f"{root}{path}.py" != importer))
        or (top not in sys.stdlib_module_names and (root.endswith(("src/", "lib/")) or _is_package(linker, root + top)))
    ]
    if (
        len(roots) != 1
        and top not in sys.stdlib_module_names
        and (declared := _in_declared_roots(linker, dotted, importer))
    ):
        return declared
    return _at(linker, closest(importer, roots)[0] + path) if roots else (External(dotted),)


def _in_declared_roots(linker: Linker, dotted: str, importer: str) -> Values:
    found: dict[str, Values] = {}
    for package, folder, scope in declared_roots(linker):
        if importer.startswith(scope) and (not package or f"{dotted}.".startswith(f"{package}.")):
            values = _at(linker, posixpath.join(folder, *dotted.removeprefix(package).split(".")))
            found |= {each.unit.path: values for each in entities(values)}
    return found[closest(importer, list(found))[0]] if found else ()


def _roots(linker: Linker, path: str) -> tuple[str, ...]:
    roots = [
        file.removesuffix(ending)
        for ending in (f"{path}/__init__.py", f"{path}.py")
        for file in linker.paths_named(posixpath.basename(ending))
        if file == ending or file.endswith(f"/{ending}")
    ]
    return tuple(root for root in sorted(roots, key=len) if not root or not _is_package(linker, root[:-1]))


def _is_package(linker: Linker, folder: str) -> bool:
    return bool(linker.unit(f"{folder}/__init__.py"))
