"""What the readers of Ruby and of RBS share: constants, classes and the ancestry links between them."""

from tree_sitter import Node

from codedossier.ir.links import MODULE, SELF, UNKNOWN, Op, Parameter
from codedossier.languages.ruby.names import (
    BLOCK,
    INSTANCE,
    INSTANCE_SIDE,
    TOP,
    AncestryLink,
    ancestry_key,
    includer_key,
    loosely,
)
from codedossier.languages.ruby.types import Types
from codedossier.languages.shared.reader import Reader
from codedossier.languages.shared.writer import SymbolMap


class NamespaceReader(Reader):
    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        self.declarations[MODULE].namespace = TOP if path else ""
        self._reopened: dict[str, int] = {}

    def special(self, kind: str, name: str = "", *parts: int, at: int = 0) -> int:
        """`RubyRules.special` evaluates each kind."""
        return self.term(Op.SPECIAL, f"{kind} {name}", parts, at)

    def constant(self, written: str) -> int:
        first, *rest = written.split("::")
        term = self.term(Op.NAME, first, (), self.scope.owner) if first else self.term(Op.NAMESPACE, TOP)
        for name in rest:
            term = self.member(term, name)
        return term

    def autoloaded(self, path: str) -> int:
        """The class that a name such as `admin/api_key` stands for."""
        return self.constant("::".join(part and loosely(part) for part in path.split("/")))

    def namespace_of(self, owner: int) -> str:
        return self.declarations[owner].namespace

    def open(self, holder: int, name: str, node: Node | None = None, flags: int = 0) -> int:
        owner = self.add_member(holder, self.declare("class", name, node, flags=flags))
        self.add_member(holder, owner, loosely(name))
        self.declarations[owner].namespace = name if holder == MODULE else f"{self.namespace_of(holder)}::{name}"
        return owner

    def reopen(self, namespace: str) -> int:
        """A part of a class that is declared elsewhere, or nowhere."""
        if namespace not in self._reopened:
            self._reopened[namespace] = self.declare("class", namespace)
            self.declarations[-1].namespace = namespace
        return self._reopened[namespace]

    def link(self, owner: int, link: AncestryLink, term: int, side: str = INSTANCE_SIDE) -> None:
        declaration = self.declare("alias", side + link, value=term)
        self.add_member(owner, declaration, ancestry_key(self.namespace_of(owner), link))
        is_written = self.terms[term].op != Op.NAMESPACE
        if is_written and side == INSTANCE_SIDE and link in ("superclass", "include", "prepend"):
            if link != "superclass":
                self.add_member(owner, declaration, includer_key(self.terms[term].name))
            base, bases = (self.instance(term),), self.declarations[owner].bases
            self.declarations[owner].bases = bases + base if link == "superclass" else base + bases

    def gated(self, gem: str, term: int) -> int:
        """Nothing, unless the application uses the gem."""
        return self.special("gem", gem, term) if gem else term

    def add_gated(self, gem: str, owner: int, declaration: int, key: str) -> None:
        if gem:
            declaration = self.declare("alias", key, value=self.gated(gem, self.declared(declaration)))
        self.add_member(owner, declaration, key)

    def class_itself(self, owner: int) -> int:
        return self.term(Op.TYPE_VARIABLE, SELF, (self.declared(owner),))

    def receiver_on(self, owner: int, side: str) -> int:
        if owner == MODULE:
            return UNKNOWN
        return self.self_of(owner) if side == INSTANCE_SIDE else self.class_itself(owner)

    def types(self, owner: int, side: str, **variables: int) -> Types:
        instance = self.term(Op.TYPE_VARIABLE, INSTANCE, (self.instance(self.declared(owner)),))
        # The prelude means its own classes, whatever the workspace declares.
        constant = self.constant if self.path else lambda name: self.term(Op.BUILTIN, name)
        return Types(self, constant, {"self": self.receiver_on(owner, side), "instance": instance, **variables})

    def block_parameter(self, yielded: int) -> Parameter:
        return Parameter(BLOCK, yielded, optional=True, takes="keyword")
