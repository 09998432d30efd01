"""Writes down what one use of a macro defines and calls."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Flag, Op, Parameter
from codedossier.languages.ruby.expressions import ExpressionReader
from codedossier.languages.ruby.macros import Macro
from codedossier.languages.ruby.names import CLASS_SIDE, INSTANCE_SIDE, plural, singular, underscore
from codedossier.languages.ruby.nodes import Call, is_constant, literal, literals, pairs_in
from codedossier.languages.ruby.types import Types

_ANY_ARGUMENTS = (Parameter("", optional=True, takes="rest"),)
_POSITIONS = {"each": slice(None), "first": slice(1), "second": slice(1, 2), "rest": slice(1, None)}
_MAX_SIMPLE_BYTES = 80
_ENUM_OPTIONS = ("prefix", "suffix", "scopes", "default", "validate", "instance_methods")
# With one of these, Rails itself uses an association.
_ACTIVE_OPTIONS = ("dependent", "counter_cache", "touch", "autosave")


@dataclass
class Expansion:
    reader: ExpressionReader
    macro: Macro
    call: Call
    receiver: int
    # For the start of a class: what is left of its name without the ending.
    subject: str = ""

    def apply(self) -> int:
        """Returns the call's value, if the macro says what that is."""
        reader, macro = self.reader, self.macro
        for name, at in self._names():
            forms = {"name": name, "singular": singular(name), "plural": plural(name)}
            for written, type_ in macro.defines.items():
                self._define(written.format(**forms), type_, name, at)
            for method in macro.runs.format(**forms).split():
                self._run(method, at)
            if macro.uses:
                used = self.model(name) if macro.uses == "Model" else reader.autoloaded(macro.uses.format(**forms))
                reader.site("read", reader.gated(macro.gem, used), at, name)
        for key, value in self.call.pairs if macro.options else ():
            for method, at in literals(value) if literal(key) in macro.options.split() else ():
                self._run(method, at)
        if macro.may_run:
            reader.link(reader.host(), "pattern", reader.gated(macro.gem, reader.term(Op.EXTERNAL, macro.may_run)))
        if macro.fallback:
            reader.link(reader.host(), "fallback", reader.gated(macro.gem, self._types("").read(macro.fallback)))
        return reader.gated(macro.gem, self._target()) if macro.returns else UNKNOWN

    def _names(self) -> list[tuple[str, Node]]:
        call, macro = self.call, self.macro
        match macro.takes:
            case "keys":
                names = literals(*(key for key, _ in call.pairs))
            case "enum":
                names = [(name, at) for name, at, _ in self._enums()]
            case "enum values":
                names = [(self._affixed(name, value), at) for name, at, values in self._enums() for value in values]
            case positions:
                names = literals(*call.positional[_POSITIONS[positions]])
        if "{" not in macro.runs + "".join(macro.defines) + macro.uses.replace("Model", "{"):
            return [("", call.at)]
        return names or [(macro.default.format(method=self.reader.owner.name), call.at)] * bool(macro.default)

    def _enums(self) -> Iterator[tuple[str, Node, list[str]]]:
        """Both `enum :status, [...]` and the older `enum status: [...]`."""
        call = self.call
        pairs = [(key, value) for key, value in call.pairs if literal(key).lstrip("_") not in _ENUM_OPTIONS]
        if not call.first:
            yield from ((literal(key), key, _enum_values(value)) for key, value in pairs)
        elif len(call.positional) > 1:
            yield call.first, call.positional[0], _enum_values(call.positional[1])
        else:
            yield call.first, call.positional[0], [literal(key) for key, _ in pairs]

    def _affixed(self, enum: str, value: str) -> str:
        options = (self.call.option(each) or self.call.option(f"_{each}") for each in ("prefix", "suffix"))
        prefix, suffix = (enum if option and option.type == "true" else literal(option) for option in options)
        return "_".join(filter(None, (prefix, value, suffix)))

    def _define(self, written: str, type_: str, name: str, at: Node) -> None:
        reader, macro, host = self.reader, self.macro, self.reader.host()
        method = written.removeprefix(CLASS_SIDE)
        side = reader.body.side if method == written else reader.body.class_side
        # A `def` of the same name wins, wherever it stands.
        flags = Flag.FALLBACK | reader.body.flags
        if macro.field:
            is_writer = method.endswith(("=", "!")) or method.startswith(("build_", "create_"))
            flags |= Flag.WRITER if is_writer else Flag.READER
        if macro.implicit or any(map(self.call.option, _ACTIVE_OPTIONS)):
            flags |= Flag.ENTRY
        value = self._types(name, side).read(type_) if type_ else UNKNOWN
        declaration = reader.declare("function", method, at if name else None, value=value, flags=flags)
        reader.declarations[declaration].parameters = () if flags & Flag.READER else _ANY_ARGUMENTS
        reader.add_gated(macro.gem, host, declaration, side + method)
        if type_ == "Variable" and method == name:
            variable = reader.add_variable(host, side, f"@{name}", reader.documentation(self.call.at).result)
            reader.declarations[variable].symbol = reader.declarations[declaration].symbol

    def _types(self, name: str, side: str = INSTANCE_SIDE) -> Types:
        reader, host = self.reader, self.reader.host()
        given = next((node for node in self.call.positional if is_constant(node)), None)
        return reader.types(
            host,
            side,
            Model=reader.instance(self.model(name)),
            Variable=reader.member(reader.receiver_on(host, side), f"@{name}"),
            Given=reader.instance(reader.constant(reader.text(given))) if given else UNKNOWN,
        )

    def model(self, name: str) -> int:
        reader, call = self.reader, self.call
        written = call.option("class_name")
        if call.option("polymorphic"):
            return UNKNOWN
        if explicit := literal(written) or literal(call.option("source_type")):
            return reader.constant(explicit)
        if written:
            is_named = written.type == "call" and is_constant(written.child_by_field_name("receiver"))
            return reader.constant(reader.text(written.child_by_field_name("receiver"))) if is_named else UNKNOWN
        name = literal(call.option("source")) or name or self.subject or reader.namespace_of(reader.host())
        # A decorator's macros speak of the model that it is named after.
        name = underscore(name).removesuffix("_decorator")
        return reader.first(reader.autoloaded(name), reader.autoloaded(singular(name)))

    def _run(self, method: str, at: Node) -> None:
        found = self.reader.special("declared", method, self._target())
        self.reader.site("read", self.reader.gated(self.macro.gem, found), at, method)

    def _target(self) -> int:
        reader, macro = self.reader, self.macro
        if macro.on == "self":
            target = reader.either(reader.instance(reader.declared(each)) for each in (reader.host(), reader.holder))
        elif macro.on == "receiver":
            target = reader.special("record", "", self.receiver)
        elif macro.on == "argument":
            target = reader.special("record", "", self._argument())
        else:
            target = reader.instance(reader.constant(macro.on))
        if macro.companion:
            ending, _, nested = macro.companion.partition("::")
            target = reader.special("companion", ending, target)
            target = reader.member(target, nested) if nested else target
            target = reader.instance(reader.site("read", reader.gated(macro.gem, target), self.call.at, self.call.name))
        return target

    def _argument(self) -> int:
        """A symbol stands for a class. Only a simple argument is read here, since the call reads it again."""
        node = next(iter(self.call.positional), None)
        if self.call.first:
            return self.reader.autoloaded(f"/{self.call.first}")
        if node is None or node.end_byte - node.start_byte > _MAX_SIMPLE_BYTES:
            return UNKNOWN
        with self.reader.without_sites():
            return self.reader.read_receiver(node)


def _enum_values(node: Node | None) -> list[str]:
    if node and node.type == "call":
        return _enum_values(node.child_by_field_name("receiver"))
    keys = [key for key, _ in pairs_in(node.named_children)] if node else []
    return [value for value, _ in (literals(*keys) if keys else literals(node))]
