"""The calls that change a class in ways that no table can say: mixins, visibility, and methods made at run time."""

from collections.abc import Callable

from tree_sitter import Node

from codedossier.ir.links import Flag, Op, Parameter
from codedossier.languages.ruby.declarations import Body
from codedossier.languages.ruby.expressions import ExpressionReader
from codedossier.languages.ruby.names import CLASS_SIDE, INCLUDER_SIDE, VIEW
from codedossier.languages.ruby.nodes import Call, is_constant, literal, literals
from codedossier.languages.ruby.rails.views import template

# Each reads the call's block if that is no ordinary one, and takes it off the call.
Handler = Callable[[ExpressionReader, Call], None]


def _mix_in(reader: ExpressionReader, call: Call) -> None:
    host, body = reader.host(), reader.body
    side = body.class_side if call.name == "extend" else body.side
    # Of several in one call, the first goes first.
    for node in reversed(call.positional):
        written = reader.text(node)
        if written == "ActiveSupport::Concern":
            class_methods = reader.term(Op.NAMESPACE, f"{reader.namespace_of(host)}::ClassMethods")
            reader.link(host, "include", class_methods, INCLUDER_SIDE)
        elif is_constant(node) or written == "self":
            module = reader.declared(host) if written == "self" else reader.constant(written)
            reader.link(host, "prepend" if call.name == "prepend" else "include", module, side)


def _module_function(reader: ExpressionReader, call: Call) -> None:
    reader.link(reader.host(), "include", reader.declared(reader.host()), CLASS_SIDE)


def _set_visibility(reader: ExpressionReader, call: Call) -> None:
    flags = Flag.PRIVATE if call.name.startswith("private") else 0
    if not call.arguments:
        reader.body.flags = flags
    before, reader.body.flags = reader.body.flags, flags
    reader.read_arguments(call.arguments)
    reader.body.flags = before
    side = reader.body.class_side if call.name.endswith("_class_method") else reader.body.side
    for name, at in literals(*call.positional):
        for method in reader.members_of(reader.host(), side + name):
            reader.site("alias", reader.declared(method), at, name.removesuffix("="))
            reader.declarations[method].flags = reader.declarations[method].flags & ~Flag.PRIVATE | flags
    call.arguments = []


def _alias_method(reader: ExpressionReader, call: Call) -> None:
    if len(names := literals(*call.positional)) == 2:
        reader.alias(call.first, *names[1])


def _define_method(reader: ExpressionReader, call: Call) -> None:
    host, block = reader.host(), call.block
    side = reader.body.side if call.name == "define_method" else reader.body.class_side
    if block and call.first:
        reader.read_method(host, side, call.first, call.arguments[0], block)
    elif block:
        with reader.evaluating(Body(takes_macros=False, self_side=side), host, reader.receiver_on(host, side)):
            reader.read_block(block)
    call.block = None


def _concern_block(reader: ExpressionReader, call: Call) -> None:
    host = reader.host()
    body = Body(class_side=INCLUDER_SIDE, self_side=INCLUDER_SIDE)
    body.side = INCLUDER_SIDE if call.name == "class_methods" else body.side
    with reader.evaluating(body, host, reader.class_itself(host)):
        reader.read(call.block)
    call.block = None


def _delegate(reader: ExpressionReader, call: Call) -> None:
    """Each delegated method is a symbol that calls the real one."""
    host, side, to, prefix = reader.host(), reader.body.side, call.option("to"), call.option("prefix")
    if to is None:
        return
    target = _delegation_target(reader, call, literal(to) or reader.text(to))
    prefixed = literal(to) if prefix and prefix.type == "true" else literal(prefix)
    for name, at in literals(*call.positional):
        _forward(reader, host, side, f"{prefixed}_{name}" if prefixed else name, reader.member(target, name), at, name)


def _def_delegators(reader: ExpressionReader, call: Call) -> None:
    names = literals(*call.positional[1:])
    target = _delegation_target(reader, call, call.first)
    for name, at in names[:1] if call.name == "def_delegator" else names:
        written = names[-1][0] if call.name == "def_delegator" else name
        _forward(reader, reader.host(), reader.body.side, written, reader.member(target, name), at, name)


def _forward(reader: ExpressionReader, host: int, side: str, name: str, callee: int, at: Node, called: str) -> None:
    value = reader.site("call", reader.call(callee, reader.term(Op.SPREAD)), at, called)
    method = reader.add_member(
        host, reader.declare("function", name, at, value=value, flags=Flag.FALLBACK), side + name
    )
    reader.declarations[method].parameters = (Parameter("", optional=True, takes="rest"),)


def _delegation_target(reader: ExpressionReader, call: Call, name: str) -> int:
    host = reader.host()
    receiver = reader.receiver_on(host, reader.body.side)
    if name[:1].isupper():
        return reader.constant(name)
    if name == "class":
        return reader.term(Op.CLASS_OF, "", (receiver,))
    target = reader.member(receiver, name)
    if not name.startswith("@"):
        target = reader.site("call", reader.call(target), call.at, name)
    return reader.first(target, reader.special("named", name.lstrip("@"), reader.declared(host)))


def _delegate_missing(reader: ExpressionReader, call: Call) -> None:
    reader.link(reader.host(), "fallback", _delegation_target(reader, call, call.first))


def _helper_method(reader: ExpressionReader, call: Call) -> None:
    controller = reader.instance(reader.declared(reader.host()))
    for name, at in literals(*call.positional):
        method = reader.special("declared", name, controller)
        reader.add_member(
            reader.reopen(VIEW), reader.declare("alias", name, value=reader.site("read", method, at, name))
        )


def _helper(reader: ExpressionReader, call: Call) -> None:
    for node in filter(is_constant, call.positional):
        reader.link(reader.reopen(VIEW), "include", reader.constant(reader.text(node)))


def _layout(reader: ExpressionReader, call: Call) -> None:
    if call.first:
        reader.site("read", template(reader, f"layouts/{call.first}"), call.arguments[0], call.first)


HANDLERS: dict[str, Handler] = {
    name: handler
    for names, handler in {
        "include extend prepend": _mix_in,
        "module_function": _module_function,
        "private protected public private_class_method public_class_method": _set_visibility,
        "alias_method": _alias_method,
        "define_method define_singleton_method": _define_method,
        "included prepended class_methods": _concern_block,
        "delegate": _delegate,
        "def_delegator def_delegators": _def_delegators,
        "delegate_missing_to": _delegate_missing,
        "helper_method": _helper_method,
        "helper": _helper,
        "layout": _layout,
    }.items()
    for name in names.split()
}
