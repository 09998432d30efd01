"""The members that Kotlin's compiler adds, most of them for Java to call. Each has the symbol of its source."""

import re

from msgspec.structs import replace

from codedossier.ir.links import MODULE, UNKNOWN, Flag, Parameter
from codedossier.languages.java.expressions import CONSTRUCTOR
from codedossier.languages.kotlin.types import CALLED, THIS
from codedossier.languages.shared.literals import LiteralWriter

# The field through which Java reaches an `object`.
INSTANCE = "INSTANCE"


def accessor_names(name: str) -> tuple[str, str]:
    """Those of a property's getter and setter."""
    if re.match("is[^a-z]", name):
        return name, f"set{name[2:]}"
    stem = name[:1].upper() + name[1:]
    return f"get{stem}", f"set{stem}"


def _add(writer: LiteralWriter, source: int, name: str, result: int, flags: int, *parameters: Parameter) -> None:
    """A function of what is being read."""
    function = writer.declare("function", name, value=result, flags=flags)
    declaration = writer.declarations[function]
    declaration.symbol, declaration.parameters = writer.declarations[source].symbol, parameters
    writer.add_member(writer.scope.owner, function, name + CALLED)


def add_accessors(writer: LiteralWriter, field: int, is_mutable: bool) -> None:
    declaration = writer.declarations[field]
    if declaration.flags & Flag.PRIVATE or declaration.members:
        return
    getter, setter = accessor_names(declaration.name)
    held = writer.type_of(declaration.value)
    _add(writer, field, getter, held, Flag.READER)
    if is_mutable:
        _add(writer, field, setter, UNKNOWN, Flag.WRITER, Parameter(declaration.name, held))


def add_data_members(writer: LiteralWriter, owner: int) -> None:
    declaration = writer.declarations[owner]
    members = declaration.members or {}
    parameters = [each for at in members.get(CONSTRUCTOR, [])[:1] for each in writer.declarations[at].parameters]
    with writer.inside(owner):
        itself = writer.instance(writer.declared(owner), *declaration.type_parameters)
        _add(writer, owner, "copy", itself, 0, *(replace(each, optional=True) for each in parameters))
        for position, each in enumerate(parameters, 1):
            for field in members.get(each.name, [])[:1]:
                _add(writer, field, f"component{position}", each.type, Flag.READER)


def add_instance(writer: LiteralWriter, owner: int) -> None:
    with writer.inside(owner):
        writer.add_member(owner, writer.declare("variable", INSTANCE, value=writer.instance(writer.declared(owner))))


def add_statics(writer: LiteralWriter, holder: int, source: int) -> None:
    """Lists the members of a companion or a file with a class. An extension takes its receiver first."""
    for key, members in list((writer.declarations[source].members or {}).items()):
        for member in (writer.declarations[each] for each in members):
            if member.form in ("function", "variable") and not member.flags & Flag.PRIVATE:
                receivers = [
                    Parameter(THIS, writer.declarations[at].value) for at in (member.members or {}).get(THIS, ())
                ]
                parameters = (*receivers, *member.parameters)
                flags = member.flags & (Flag.READER | Flag.WRITER) | Flag.STATIC
                writer.declarations.append(
                    replace(member, parent=holder, flags=flags, parameters=parameters, members=None, decorators=())
                )
                writer.add_member(holder, len(writer.declarations) - 1, key)


def add_file_class(writer: LiteralWriter, package: int, annotations: str) -> None:
    """`CartKt` for `Cart.kt`, unless `@file:JvmName` gives another name."""
    stem = writer.path.rpartition("/")[2].partition(".")[0]
    stated = re.search(r'JvmName\("(\w+)"\)', annotations)
    holder = writer.declare("class", stated[1] if stated else f"{stem[:1].upper()}{stem[1:]}Kt")
    add_statics(writer, holder, MODULE)
    if writer.declarations[holder].members:
        writer.add_member(package, holder)
