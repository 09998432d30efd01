"""Classes and methods."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Flag, Op, Parameter
from codedossier.languages.ruby.names import (
    CLASS_SIDE,
    CORE_CLASSES,
    INCLUDER_SIDE,
    INSTANCE_SIDE,
    TOP,
    loosely,
    macro_namespace,
)
from codedossier.languages.ruby.namespaces import NamespaceReader
from codedossier.languages.ruby.nodes import is_constant
from codedossier.languages.ruby.types import Signature
from codedossier.languages.shared.reader import children
from codedossier.languages.shared.writer import SymbolMap

# Ruby calls these with the class that takes the module in.
_HOOKS = ("included", "extended", "prepended")
_OPEN_PARAMETERS = {
    "splat_parameter": Parameter("", optional=True, takes="rest"),
    "forward_parameter": Parameter("", optional=True, takes="rest"),
    "hash_splat_parameter": Parameter("", optional=True, takes="keywords"),
}


@dataclass
class Body:
    """What becomes of a definition or a macro at the point being read."""

    # Macros act on the class. Inside a method they act on those that call it, which `macro` then names.
    takes_macros: bool = True
    macro: str = ""
    # The sides of a plain `def`, of `def self.x`, and of `self`.
    side: str = INSTANCE_SIDE
    class_side: str = CLASS_SIDE
    self_side: str = CLASS_SIDE
    flags: int = 0
    # The class's name, and the macros whose blocks are open.
    within: tuple[str, ...] = ()


class DeclarationReader(NamespaceReader):
    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        self.body = Body(takes_macros=False, self_side=INSTANCE_SIDE)
        # What the method being read yields.
        self.yielded: list[int] = []
        self.block_context: tuple[Body, int, int] | None = None

    @property
    def holder(self) -> int:
        """The class that definitions go to."""
        return self.scope.receiver_class

    def host(self) -> int:
        """The class that macros act on."""
        return self.reopen(macro_namespace(self.body.macro)) if self.body.macro else self.holder

    @contextmanager
    def evaluating(self, body: Body, holder: int, receiver: int) -> Iterator[None]:
        """For code that runs with another `self`, and still sees the variables and constants around it."""
        outer, self.body = self.body, body
        with self.inside() as scope:
            scope.receiver, scope.receiver_class = receiver, holder
            yield
        self.body = outer

    @contextmanager
    def blocks_run_on(self, body: Body, holder: int, receiver: int) -> Iterator[None]:
        """For the arguments of a macro, of which only the blocks and lambdas are `evaluating` so."""
        outer, self.block_context = self.block_context, (body, holder, receiver)
        yield
        self.block_context = outer

    def members_of(self, owner: int, key: str) -> list[int]:
        return (self.declarations[owner].members or {}).get(key, [])

    # Classes

    def on_constant(self, node: Node) -> int:
        return self.site("read", self.constant(self.text(node)), node)

    def on_scope_resolution(self, node: Node) -> int:
        outer, name = node.child_by_field_name("scope"), node.child_by_field_name("name") or node
        holder = self.read(outer) if outer else self.term(Op.NAMESPACE, TOP)
        return self.site("read", self.member(holder, self.text(name)), name)

    def on_class(self, node: Node) -> None:
        superclasses = self.read_all(node.child_by_field_name("superclass"))
        with self.class_body(node.child_by_field_name("name") or node, node.type == "module") as owner:
            for superclass in superclasses:
                self.link(owner, "superclass", superclass)
            self.read_field(node, "body")

    on_module = on_class

    @contextmanager
    def class_body(self, written: Node, is_module: bool = False) -> Iterator[int]:
        *outer, name = self.text(written).split("::")
        holder = self._holder_of([*outer, name])
        if holder != MODULE:
            # A namespace is named again in every file that adds to it.
            self.declarations[holder].flags |= Flag.EXPORTED
        for part in filter(None, outer):
            holder = self.open(holder, part, flags=Flag.FALLBACK)
        owner = self.open(holder, name, written.child_by_field_name("name") or written, Flag.ABSTRACT * is_module)
        with self.inside(owner), self.evaluating(Body(), owner, self.class_itself(owner)):
            self.scope.outer = None
            yield owner

    def _holder_of(self, parts: list[str]) -> int:
        """In `class A::B`, `A` may be anywhere around. Zeitwerk has the file's path say where."""
        if self.path.endswith(".rake") and parts[0] == "" and parts[-1] in CORE_CLASSES:
            # It is patched only while that task runs.
            return self.reopen(self.path)
        lexical = [self.scope.owner]
        while lexical[-1] != MODULE:
            lexical.append(self.declarations[lexical[-1]].parent)
        lexical = [each for each in lexical if self.namespace_of(each)]
        if len(parts) == 1 or not parts[0]:
            return lexical[0] if parts[0] else MODULE
        path = "/" + loosely(self.path.removesuffix(".rb"))[1:]
        for holder in lexical:
            full = [*([] if holder == MODULE else self.namespace_of(holder).split("::")), *parts]
            if self.members_of(holder, parts[0]) or path.endswith("/" + loosely("/".join(full))[1:]):
                return holder
        return lexical[0]

    def reopen_constant(self, node: Node) -> int:
        """The class that `Cart.class_eval` and the like add to: one that this file shows, else one at the top."""
        written, owner = self.text(node), self.scope.owner
        while owner != MODULE and not self.members_of(owner, written.partition("::")[0]):
            owner = self.declarations[owner].parent
        return self.reopen(written.removeprefix("::") if owner == MODULE else f"{self.namespace_of(owner)}::{written}")

    def on_singleton_class(self, node: Node) -> None:
        target = node.child_by_field_name("value")
        self.read(target)
        holder = self.reopen_constant(target) if target and is_constant(target) else self.host()
        side = self.body.class_side
        with self.evaluating(Body(side=side, class_side=side, self_side=side), holder, self.class_itself(holder)):
            self.read_field(node, "body")

    # Methods

    def on_method(self, node: Node) -> None:
        holder, side = self.host(), self.body.side
        if target := node.child_by_field_name("object"):
            side = self.body.class_side
            holder = self.reopen_constant(target) if is_constant(target) else holder
        name = node.child_by_field_name("name") or node
        self.read_method(holder, side, self.text(name), name, node)

    on_singleton_method = on_method

    def read_method(self, holder: int, side: str, name: str, at: Node, node: Node) -> int:
        """`node` has the parameters and the body. The block of `define_method` is one."""
        is_singleton = node.type == "singleton_method"
        flags = (0 if is_singleton else self.body.flags) | (Flag.STATIC if side else 0)
        # Nothing names an operator or a constructor where it is called.
        flags |= Flag.OVERRIDE if name == "initialize" or not re.match(r"\w", name) else 0
        method = self.add_member(holder, self.declare("function", name, at, flags=flags), side + name)
        is_hook = bool(side) and name in _HOOKS
        may_be_macro = bool(side or self.declarations[holder].flags & Flag.ABSTRACT) and not is_hook
        body = Body(is_hook or may_be_macro, name * may_be_macro, class_side=INCLUDER_SIDE, self_side=side)
        outer_yielded, self.yielded = self.yielded, []
        with self.inside(method), self.evaluating(body, holder, self.receiver_on(holder, side)):
            if node.type in ("method", "singleton_method"):
                self.scope.outer = None
            self._read_function(node, side + name, is_hook)
        self.yielded = outer_yielded
        return method

    def _read_function(self, node: Node, key: str, is_hook: bool) -> None:
        documented = self.documentation(node)
        signed = self.special("signature", key, self.declared(self.holder))
        written = children(node.child_by_field_name("parameters"))
        parameters = []
        for position, parameter in enumerate(written):
            name = self.text(parameter.child_by_field_name("name") or parameter)
            told = documented.parameters.get(name) or documented.parameters.get(position, UNKNOWN)
            type_ = self.scope.receiver if is_hook else told or self.special("parameter", name, signed, at=position)
            self.bind_parameter(parameter, type_)
            parameters += _described(parameter, name)
        inferred = self.either([self.read_field(node, "body"), *self.scope.returns])
        self.owner.value = self.first(documented.result or self.special("result", "", signed), inferred)
        yielded = self.term(Op.TUPLE, "", documented.yields) if documented.yields else self.either(self.yielded)
        if yielded or (written and written[-1].type == "block_parameter"):
            parameters.append(self.block_parameter(self.first(self.special("yields", "", signed), yielded)))
        self.owner.parameters = tuple(parameters)

    def bind_parameter(self, node: Node, type_: int) -> None:
        if node.type == "destructured_parameter":
            for position, part in enumerate(children(node)):
                self.bind_parameter(part, type_ and self.term(Op.ITEM, "", (type_,), position))
        elif node.type in _OPEN_PARAMETERS:
            self.bind(
                self.text(node.child_by_field_name("name")), self.builtin("Hash" if "hash" in node.type else "Array")
            )
        else:
            name = self.text(node.child_by_field_name("name") or node)
            self.bind(name, self.first(type_, self.read_field(node, "value")))

    def documentation(self, node: Node) -> Signature:
        """The types in the comment above a node."""
        comment: list[str] = []
        end = node.start_byte - node.start_point[1] - 1
        while end > 0:
            start = self._source.rfind(b"\n", 0, end) + 1
            line = self._source[start:end].strip()
            if not line.startswith(b"#"):
                break
            comment.insert(0, line.decode(errors="replace"))
            end = start - 1
        return self.types(self.holder, self.body.self_side).documented(comment) if comment else Signature()

    def on_alias(self, node: Node) -> None:
        if len(parts := children(node)) == 2:
            self.alias(self.text(parts[0]).lstrip(":"), self.text(parts[1]).lstrip(":"), parts[1])

    def alias(self, name: str, original: str, at: Node) -> None:
        """It keeps the method as it is now, even if that is defined again further down."""
        holder, side = self.host(), self.body.side
        for method in self.members_of(holder, side + original)[-1:]:
            self.add_member(holder, method, side + name)
            self.site("alias", self.declared(method), at, original.removesuffix("="))
            return
        alias = self.add_member(holder, self.declare("alias", name), side + name)

        def find_elsewhere() -> None:
            receiver = self.receiver_on(holder, side)
            if self.members_of(holder, side + original):
                receiver = self.term(Op.SUPER, "", (receiver,), holder)
            self.declarations[alias].value = self.site("read", self.member(receiver, original), at, original)

        self.later(find_elsewhere)


def _described(node: Node, name: str) -> list[Parameter]:
    if node.type in ("block_parameter", "hash_splat_nil"):
        return []
    has_default = node.child_by_field_name("value") is not None
    takes_keyword = node.type == "keyword_parameter"
    return [
        _OPEN_PARAMETERS.get(node.type) or Parameter(name, UNKNOWN, has_default, "keyword" if takes_keyword else "one")
    ]
