"""Dotted namespaces that any file may add to, and extensions that any file may give a type."""

from collections.abc import Iterator

from codedossier.ir.links import MODULE, SELF, Flag
from codedossier.ir.rules import Linker, Rules, closest, entities, rules_of
from codedossier.ir.values import Entity, External, Instance, Reference, Value, Values
from codedossier.languages.shared.reader import Reader
from codedossier.languages.shared.writer import Scope

# The namespace around all others. The one named `a.b` is `<root>.a.b`.
ROOT = "<root>"
# The type that an extension is filed under if it extends a type variable.
ANY_TYPE = ""

_EXTENSIONS = "extensions of "


def open_root(reader: Reader) -> None:
    """From here on, the file's own module holds only what no other file can see."""
    root = reader.declare("module", "")
    reader.declarations[root].namespace = ROOT
    reader.scope = Scope(reader.scope, root)


def open_namespace(reader: Reader, names: list[str]) -> None:
    """It lasts as long as the scope that it is opened in."""
    for name in names:
        inner = reader.add_member(reader.scope.owner, reader.declare("module", name), _listed(name))
        reader.declarations[inner].namespace = f"{reader.owner.namespace}.{name}"
        reader.scope = Scope(reader.scope, inner)


def _listed(name: str) -> str:
    """Apart from other members, since looking one of those up reads every file that declares it."""
    return f"{name}."


def in_namespace(linker: Linker, namespace: Entity, name: str) -> Values:
    """A member, or else a namespace within."""
    rules, outer = rules_of(namespace.unit), namespace.declaration.namespace
    if found := linker.own_members(namespace, name):
        return found
    is_inner = outer in linker.declaring(rules, _listed(name))
    return (Reference(linker.namespace(rules, f"{outer}.{name}")),) if is_inner else ()


def outwards(scope: Entity) -> Iterator[Entity]:
    """A declaration and those around it, up to its file."""
    yield scope
    while scope is not scope.unit.module:
        scope = scope.parent
        yield scope


def nearest(path: str, found: Values) -> Values:
    """Two projects in one workspace may declare the same name."""
    if len(found) < 2:
        return found
    paths = closest(path, [entity.unit.path for entity in entities(found)])
    return tuple(each for each in found if not isinstance(each, Reference) or each.entity.unit.path in paths)


def add_extension(reader: Reader, type_name: str, function: int, key: str) -> None:
    """Files a function under the last name of the type that it extends. The type's own methods come before it."""
    shelf = reader.declare("module", "")
    reader.declarations[shelf].namespace, reader.declarations[shelf].parent = _EXTENSIONS + type_name, MODULE
    reader.declarations[function].flags |= Flag.FALLBACK
    reader.add_member(shelf, function, key)


def with_extensions(linker: Linker, rules: Rules, receiver: Value, key: str, own: Values) -> Values:
    """`own` is what the receiver's type has under that key."""
    shelves = [each for each in linker.declaring(rules, key) if each.startswith(_EXTENSIONS)]
    if not shelves or not isinstance(receiver, Instance | External):
        return own
    mro = linker.mro(receiver.entity) if isinstance(receiver, Instance) else (receiver,)
    names = [each.entity.declaration.name if isinstance(each, Instance) else last_name(each.name) for each in mro]
    found = tuple(
        Reference(function, ((SELF, (receiver,)),))
        for name in dict.fromkeys([*names, ANY_TYPE])
        if _EXTENSIONS + name in shelves
        for function in linker.declared_in(linker.namespace(rules, _EXTENSIONS + name), key)
    )
    # A library's type has ancestors that are not known, and any of them may be the one extended.
    return own + found if found or entities(own) else ()


def last_name(dotted: str) -> str:
    return dotted.rpartition(".")[2]
