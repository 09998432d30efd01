"""What annotations add to a class: Lombok's members, and constructors and listeners that a container calls."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Flag, Parameter
from codedossier.languages.java.expressions import ExpressionReader
from codedossier.languages.language import words
from codedossier.languages.shared.reader import child_of_type, children, text_of
from codedossier.languages.shared.writer import Writer

# A container makes the instances of a class that has one of these.
MANAGED = words("""
    Component Service Repository Controller RestController Configuration AutoConfiguration SpringBootApplication
    ControllerAdvice RestControllerAdvice ConfigurationProperties Entity Embeddable Path Provider Singleton Stateless
    ApplicationScoped RequestScoped
""")
_READING = words("Getter Data Value")
_WRITING = words("Setter Data")
_BUILDING = words("Builder SuperBuilder")


def annotation_names(node: Node | None) -> set[str]:
    written = (each.child_by_field_name("name") for each in children(child_of_type(node, "modifiers")))
    return {text_of(each).rpartition(".")[2] for each in written}


def listener_key(event: str) -> str:
    """By its last name, which is all that a listener is sure to show."""
    return f"<listens> {event}"


def list_listener(reader: Writer, method: int, annotations: set[str], heading: Iterable[Node | None]) -> None:
    """Lets the file that publishes an event find out which of the event's types are listened to."""
    name = reader.declarations[method].name
    if name == "onApplicationEvent" or any(each.endswith("Listener") for each in annotations):
        holder = reader.declare("module", "listeners")
        reader.declarations[holder].namespace = "<listeners>"
        written = " ".join(map(reader.text, heading))
        for event in dict.fromkeys(re.findall(r"(?<![@\w])[A-Z]\w*", written)):
            reader.add_member(holder, reader.declare("variable", event), listener_key(event))


def add_lombok_members(reader: ExpressionReader, owner: int, node: Node) -> None:
    """Each has the symbol of its field. One that is written out is not generated."""
    of_class = annotation_names(node)
    builder = _add_builder(reader, owner) if of_class & _BUILDING else None
    body = node.child_by_field_name("body")
    for written in children(child_of_type(body, "enum_body_declarations") or body):
        # On a field, `Value` is Spring's.
        of_field = annotation_names(written) - {"Value"}
        for declarator in written.children_by_field_name("declarator"):
            name = declarator.child_by_field_name("name")
            for position in (reader.declarations[owner].members or {}).get(reader.text(name), [])[:1]:
                is_static = reader.declarations[position].flags & Flag.STATIC
                annotations = of_field if is_static else of_field | of_class
                _add_accessors(reader, owner, position, annotations, None if is_static else builder)


def _add_accessors(
    reader: ExpressionReader, owner: int, position: int, annotations: set[str], builder: int | None
) -> None:
    field = reader.declarations[position]
    held, itself = reader.type_of(field.value), reader.instance(reader.declared(owner))
    is_boolean = reader.terms[held].name == "boolean"
    stem = re.sub("^is(?=[A-Z])", "", field.name) if is_boolean else field.name
    stem = stem[:1].upper() + stem[1:]

    def add(holder: int, name: str, result: int, flag: int) -> None:
        parameters = (Parameter(field.name, held),) if flag == Flag.WRITER else ()
        rivals = (reader.declarations[holder].members or {}).get(f"{name}()", ())
        field.flags |= Flag.KEPT
        if all(len(reader.declarations[each].parameters) != len(parameters) for each in rivals):
            method = reader.declare("function", name, value=result, flags=flag | field.flags & Flag.STATIC)
            reader.declarations[method].symbol, reader.declarations[method].parameters = field.symbol, parameters
            reader.add_member(holder, method, f"{name}()")

    if annotations & _READING:
        add(owner, f"{'is' if is_boolean else 'get'}{stem}", held, Flag.READER)
    if annotations & _WRITING:
        add(owner, f"set{stem}", itself if "Accessors" in annotations else UNKNOWN, Flag.WRITER)
    if "With" in annotations:
        add(owner, f"with{stem}", itself, Flag.WRITER)
    if builder is not None:
        add(builder, field.name, reader.instance(reader.declared(builder)), Flag.WRITER)


def _add_builder(reader: ExpressionReader, owner: int) -> int:
    name = f"{reader.declarations[owner].name}Builder"
    written = (reader.declarations[owner].members or {}).get(name)
    builder = written[0] if written else reader.add_member(owner, reader.declare("class", name))
    for holder, method, result in (
        (owner, "builder", builder),
        (owner, "toBuilder", builder),
        (builder, "build", owner),
    ):
        if f"{method}()" not in (reader.declarations[holder].members or {}):
            made = reader.declare("function", method, value=reader.instance(reader.declared(result)))
            reader.add_member(holder, made, f"{method}()")
    return builder
