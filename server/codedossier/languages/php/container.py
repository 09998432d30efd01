"""What Laravel's container makes for a string: `bind('cart', …)` in any file gives `app('cart')` its type."""

import re

from codedossier.ir.links import Op
from codedossier.languages.language import words
from codedossier.languages.shared.writer import Writer

_BOUND = "<container>"
_BINDING = words("bind bindIf singleton singletonIf scoped instance")
_CONTAINER = re.compile(r"(?:\$|->)(?:app|container)$|^\\?(?:App|app\(\))$")


def bound_to(writer: Writer, key: int) -> int:
    """`key` is a text."""
    return writer.member(writer.term(Op.NAMESPACE, _BOUND), f"{_BOUND} {writer.terms[key].name}")


def through_container(writer: Writer, call: int, receiver: str, name: str) -> int:
    """Notes a binding, or gives a call the type of one. `receiver` is as it is written, and empty for a function."""
    arguments = writer.terms[call].parts[1:]
    if not arguments or writer.terms[arguments[0]].op != Op.TEXT or (receiver and not _CONTAINER.search(receiver)):
        return call
    if name in (("make", "get") if receiver else ("app", "resolve")):
        return writer.first(bound_to(writer, arguments[0]), call)
    if receiver and name in _BINDING and len(arguments) > 1:
        holder = writer.declare("module", "")
        writer.declarations[holder].namespace = _BOUND
        # To call a class is to make an instance of it.
        made = arguments[1] if name == "instance" else writer.call(arguments[1])
        writer.add_member(holder, writer.declare("variable", f"{_BOUND} {writer.terms[arguments[0]].name}", value=made))
    return call
