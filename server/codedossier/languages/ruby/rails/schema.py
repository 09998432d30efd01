"""The tables of db/schema.rb. Each is a module of accessors, which its model includes."""

from codedossier.ir.links import MODULE, UNKNOWN, Flag, Parameter
from codedossier.languages.ruby.expressions import ExpressionReader
from codedossier.languages.ruby.names import table_namespace
from codedossier.languages.ruby.nodes import Call, call_at, statements

_READERS = """{} {}? {}_was {}_changed? {}_change {}_previously_changed? {}_before_last_save {}_before_type_cast
    {}_in_database saved_change_to_{} saved_change_to_{}? will_save_change_to_{}?"""
# Any other column may be serialized, and so hold anything.
_CLASSES = {"string": "String", "citext": "String", "uuid": "String"} | {
    **dict.fromkeys(("integer", "bigint", "float", "decimal"), "Numeric"),
    **dict.fromkeys(("date", "datetime", "time", "timestamp", "timestamptz"), "Time"),
}


def read_schema(reader: ExpressionReader, definition: Call) -> None:
    for call in map(call_at, statements(definition.block)):
        if call.name == "create_table" and call.first:
            name = table_namespace(call.first)
            # A database's tables and columns may be used by any query, or by another program.
            table = reader.open(MODULE, name, call.arguments[0], Flag.ABSTRACT | Flag.EXPORTED)
            for column in map(call_at, statements(call.block)):
                if column.first and not column.name.endswith(("index", "constraint")):
                    _declare_column(reader, table, column)


def _declare_column(reader: ExpressionReader, table: int, column: Call) -> None:
    name, at = column.first, column.arguments[0]
    value = reader.builtin(_CLASSES[column.name]) if column.name in _CLASSES and not column.option("array") else UNKNOWN
    getter = reader.declare("function", name, at, value=value, flags=Flag.READER | Flag.EXPORTED)
    for pattern in _READERS.split():
        reader.add_member(table, getter, pattern.format(name))
    setter = reader.add_member(table, reader.declare("function", f"{name}=", at, flags=Flag.WRITER))
    reader.declarations[setter].parameters = (Parameter("value"),)
