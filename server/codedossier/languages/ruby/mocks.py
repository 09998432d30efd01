"""The methods that tests name without calling them: in the mocks of RSpec, Mocha and minitest, and in matchers."""

import re

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN
from codedossier.languages.language import words
from codedossier.languages.ruby.expressions import ExpressionReader
from codedossier.languages.ruby.nodes import Call, call_at, is_constant, literal, literals

_STUBS = words("expects should_not_receive should_receive stub stubs unstub")
_EXPECTATIONS = words("to not_to to_not")
_RECEIVES = words("have_received receive receive_message_chain receive_messages")
_DOUBLES = words("class_double class_spy instance_double instance_spy")
_PREDICATE_MATCHER = re.compile(r"be_(?:an?_)?(?P<predicate>\w+)|have_(?P<possession>\w+)")


def matchers_of(method: str) -> list[str]:
    """RSpec calls `empty?` for `be_empty`, and `has_key?` for `have_key`."""
    if not method.endswith("?"):
        return []
    stem = method.removesuffix("?")
    return [f"have_{stem.removeprefix('has_')}"] * stem.startswith("has_") + [
        f"{prefix}_{stem}" for prefix in ("be", "be_a", "be_an")
    ]


def read_mocks(reader: ExpressionReader, call: Call) -> None:
    if call.name in _STUBS and call.receiver:
        on = call_at(call.receiver)
        is_any = on.name == "any_instance"
        _note_mocked(reader, _subject(reader, on.receiver if is_any else call.receiver, is_class=is_any), call)
    elif call.name in _DOUBLES and call.arguments:
        subject = _subject(reader, call.arguments[0], is_class=call.name.startswith("instance"))
        _note_mocked(reader, subject, Call(call.name, call.at, None, call.arguments[len(call.positional) :], None))
    elif call.name in _EXPECTATIONS and call.receiver and call.arguments:
        _read_expectation(reader, call_at(call.receiver), call_at(call.arguments[0]))


def _read_expectation(reader: ExpressionReader, expectation: Call, matcher: Call) -> None:
    while matcher.receiver:
        matcher = call_at(matcher.receiver)
    written = expectation.arguments[0] if expectation.arguments else None
    if matcher.name in _RECEIVES:
        _note_mocked(reader, _subject(reader, written, is_class="any_instance" in expectation.name), matcher)
    elif found := _PREDICATE_MATCHER.fullmatch(matcher.name):
        method = f"{found['predicate']}?" if found["predicate"] else f"has_{found['possession']}?"
        reader.site("read", reader.member(_subject(reader, written), method), matcher.at)


def _subject(reader: ExpressionReader, node: Node | None, is_class: bool = False) -> int:
    """With `is_class`, the node names the class of what is meant. Only a plain name is safe to read twice."""
    if node is None or not (is_constant(node) or node.type in ("identifier", "instance_variable")):
        return UNKNOWN
    with reader.without_sites():
        term = reader.read_receiver(node)
    return reader.instance(term) if is_class else term


def _note_mocked(reader: ExpressionReader, subject: int, call: Call) -> None:
    named = literals(*call.positional[:1]) or [(literal(key), key) for key, _ in call.pairs]
    for name, at in named:
        reader.site("mock", reader.member(subject, name), at, name.removesuffix("="))
