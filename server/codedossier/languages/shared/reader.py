"""Walks a syntax tree and writes down its links. A language adds an `on_<node type>` method for each construct."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from tree_sitter import Node

from codedossier.ir.links import (
    MODULE,
    NO_SYMBOL,
    SELF,
    UNKNOWN,
    Declaration,
    Form,
    Links,
    Op,
    Parameter,
    Site,
    Term,
    Use,
)

# What lies deeper is read later, from an empty stack.
_MAX_DEPTH = 120

# For each match of a query, the number of its pattern and the nodes that it captured.
Matches = list[tuple[int, dict[str, list[Node]]]]


class SymbolMap(Protocol):
    """The file's definitions, by their positions in `local_ids`."""

    local_ids: list[str]

    def named_at(self, byte: int) -> int: ...

    def around(self, byte: int, line: int) -> int: ...


@dataclass(slots=True, eq=False)
class Scope:
    """Local names, and the terms that they hold at the point being read."""

    outer: "Scope | None"
    # The declaration whose body this is in.
    owner: int
    # What `self` is, and the class that it belongs to.
    receiver: int = UNKNOWN
    receiver_class: int = MODULE
    names: dict[str, int] = field(default_factory=dict)
    # Names with a declared type, which no assignment changes.
    typed: set[str] = field(default_factory=set)
    returns: list[int] = field(default_factory=list)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def children(node: Node | None) -> list[Node]:
    """The named ones, less comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def child_of_type(node: Node | None, *types: str) -> Node | None:
    for child in node.children if node else ():
        if child.type in types:
            return child
    return None


class Reader:
    """A handler returns the term for its node's value, if any. Other nodes go to `on_any`, or are read through."""

    # Types of node that may not run, so that a variable assigned in one may still hold its earlier value after it.
    branches: ClassVar[frozenset[str]] = frozenset()
    # Types of node that have the value of their last child.
    transparent: ClassVar[frozenset[str]] = frozenset()
    # Types of node whose variables end with them.
    blocks: ClassVar[frozenset[str]] = frozenset()
    # The prelude's class for each type of literal.
    literals: ClassVar[dict[str, str]] = {}
    # Query files whose matches `take_matches` wants, beside those that find the definitions.
    queries: ClassVar[tuple[str, ...]] = ()

    _handlers: ClassVar[dict[str, Callable[[Any, Node], int | None]]]

    def __init_subclass__(cls) -> None:
        cls._handlers = {
            **dict.fromkeys(cls.branches, cls.read_branch),
            **dict.fromkeys(cls.transparent, cls.read_last),
            **dict.fromkeys(cls.blocks, cls.read_in_scope),
            **dict.fromkeys(cls.literals, cls.read_literal),
            **{name.removeprefix("on_"): getattr(cls, name) for name in dir(cls) if name.startswith("on_")},
        }

    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        self.path = path
        self.symbols = symbols
        self.terms = [Term(Op.UNKNOWN)]
        self.declarations = [Declaration("module", "")]
        self.sites: list[Site] = []
        self.scope = Scope(None, MODULE)
        # The type that each lambda is passed as, which gives its parameters theirs.
        self.contexts: dict[int, int] = {}
        self._source = source
        self._handle_any = self._handlers.get("any")
        self._positions = {self.terms[UNKNOWN]: UNKNOWN}
        self._builtins: dict[str, int] = {}
        self._depth = 0
        self._later: deque[tuple[Scope, Callable[[], object]]] = deque()
        # What each variable held before the open branch assigned to it.
        self._before_branch: dict[tuple[Scope, str], int] = {}

    def take_matches(self, matches: Matches) -> None:
        """Runs before `links`."""

    def links(self, root: Node) -> Links:
        self.later(lambda: self.read_file(root))
        while self._later:
            self.scope, job = self._later.popleft()
            self._depth = 0
            # Types and patterns are read by recursion of their own, and may nest without end too.
            with suppress(RecursionError):
                job()
        return Links.of(self.symbols.local_ids, self.terms, self.declarations, self.sites)

    def later(self, job: Callable[[], object]) -> None:
        """Runs in the present scope once the code around has been read, so a closure sees names defined below it."""
        self._later.append((self.scope, job))

    # Walking

    def read_file(self, root: Node) -> None:
        """Override this for what is done once in a file, since a damaged file's root is an ERROR node."""
        self.read(root)

    def read(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        if self._depth > _MAX_DEPTH:
            self.later(lambda: self.read(node))
            return UNKNOWN
        self._depth += 1
        term = None
        if handler := self._handlers.get(node.type, self._handle_any):
            term = handler(self, node)
        else:
            for child in node.named_children:
                self.read(child)
        self._depth -= 1
        return term or UNKNOWN

    def read_field(self, node: Node, name: str) -> int:
        return self.read(node.child_by_field_name(name))

    def read_all(self, node: Node | None) -> list[int]:
        return [self.read(child) for child in node.named_children if not child.is_extra] if node else []

    def read_last(self, node: Node) -> int | None:
        terms = self.read_all(node)
        return terms[-1] if terms else None

    def read_branch(self, node: Node) -> int | None:
        with self.branch():
            return self.read_last(node)

    def read_in_scope(self, node: Node) -> None:
        """Unlike `read_all`, it also reads what the grammar gave up on, which counts as a comment."""
        with self.inside():
            for child in node.named_children:
                self.read(child)

    def read_as(self, node: Node | None, expected: int) -> int:
        """A lambda takes its parameters' types from the type that it is expected to have."""
        term = self.read(node)
        if self.terms[term].op == Op.DECLARED:
            self.contexts[self.terms[term].at] = expected
        return term

    def read_lambda(
        self, written: list[Node], read_type: Callable[[Node | None], int], read_body: Callable[[], int]
    ) -> int:
        """For parameters that are a bare name, or have the fields `name` and `type`. `read_body` gives the result."""
        function = self.declare("function", "")
        parameters = self.declarations[function].parameters = tuple(
            Parameter(self.text(each.child_by_field_name("name") or each), read_type(each.child_by_field_name("type")))
            for each in written
        )

        def finish() -> None:
            for position, parameter in enumerate(parameters):
                self.bind(parameter.name, parameter.type or self.parameter_from_context(position))
            self.owner.value = read_body()

        with self.inside(function):
            self.later(finish)
        return self.declared(function)

    def read_literal(self, node: Node) -> int | None:
        if node.named_child_count:
            self.read_all(node)
        return self.builtin(self.literals[node.type])

    def text(self, node: Node | None) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    # Terms

    def term(self, op: int, name: str = "", parts: tuple[int, ...] = (), at: int = 0) -> int:
        term = Term(op, name, parts, at)
        position = self._positions.get(term)
        if position is None:
            position = self._positions[term] = len(self.terms)
            self.terms.append(term)
        return position

    def member(self, receiver: int, name: str) -> int:
        return self.term(Op.MEMBER, name, (receiver,))

    def call(self, callee: int, *arguments: int) -> int:
        return self.term(Op.CALL, "", (callee, *arguments))

    def declared(self, declaration: int) -> int:
        return self.term(Op.DECLARED, at=declaration)

    def instance(self, of: int, *arguments: int) -> int:
        return self.term(Op.INSTANCE, "", (of, *arguments))

    def builtin(self, name: str, *arguments: int) -> int:
        """A value of a class in the prelude."""
        if arguments:
            return self.instance(self.term(Op.BUILTIN, name), *arguments)
        if name not in self._builtins:
            self._builtins[name] = self.instance(self.term(Op.BUILTIN, name))
        return self._builtins[name]

    def either(self, terms: Iterable[int], op: int = Op.EITHER) -> int:
        known = tuple(dict.fromkeys(filter(None, terms)))
        return self.term(op, "", known) if len(known) > 1 else known[0] if known else UNKNOWN

    def first(self, *terms: int) -> int:
        return terms[0] if len(terms) == 1 else self.either(terms, Op.FIRST)

    def self_of(self, owner: int) -> int:
        instance = self.instance(self.declared(owner), *self.declarations[owner].type_parameters)
        return self.term(Op.TYPE_VARIABLE, SELF, (instance,))

    def super_of_self(self) -> int:
        return self.term(Op.SUPER, "", (self.scope.receiver,), self.scope.receiver_class)

    def parameter_from_context(self, position: int) -> int:
        """For the body of a lambda, which must be read `later` than the call that takes it."""
        context = self.contexts.get(self.scope.owner, UNKNOWN)
        return context and self.term(Op.PARAMETER, "", (context,), position)

    def pass_lambdas(self, call: int) -> int:
        for position, argument in enumerate(self.terms[call].parts[1:]):
            term = self.terms[argument]
            term = self.terms[term.parts[0]] if term.op == Op.KEYWORD else term
            if term.op == Op.DECLARED:
                self.contexts.setdefault(term.at, self.term(Op.EXPECTED, "", (call,), position))
        return call

    # Sites

    def site(self, use: Use, term: int, node: Node, name: str = "") -> int:
        """Records a use of the name written at `node`, and returns `term`."""
        line = node.start_point[0] + 1
        self.sites.append(Site(use, term, name or self.text(node), line, self.symbols.around(node.start_byte, line)))
        return term

    def site_around(self, use: Use, term: int, definition: Node, name: str) -> None:
        """Records that the code around a definition uses it, as when a named function is written as an argument."""
        line = definition.start_point[0] + 1
        self.sites.append(Site(use, term, name, line, self.symbols.around(max(definition.start_byte - 1, 0), line)))

    @contextmanager
    def without_sites(self) -> Iterator[None]:
        """For reading a node a second time."""
        count = len(self.sites)
        yield
        del self.sites[count:]

    def read_name(self, node: Node) -> int:
        """An identifier that is used as a value or a type."""
        name = self.text(node)
        term = self.local(name)
        if term is None:
            return self.site("read", self.term(Op.NAME, name, (), self.scope.owner), node, name)
        is_local_definition = self.terms[term].op == Op.DECLARED and self.declarations[self.terms[term].at].name == name
        return self.site("read", term, node, name) if is_local_definition else term

    # Declarations

    def declare(self, form: Form, name: str, node: Node | None = None, *, value: int = UNKNOWN, flags: int = 0) -> int:
        """`node` is where the name is written. Nothing can refer to the result by name until `add_member`."""
        symbol = self.symbols.named_at(node.start_byte) if node else NO_SYMBOL
        self.declarations.append(Declaration(form, name, self.scope.owner, symbol, flags, value))
        return len(self.declarations) - 1

    def add_member(self, owner: int, declaration: int, name: str = "") -> int:
        holder = self.declarations[owner]
        if holder.members is None:
            holder.members = {}
        holder.members.setdefault(name or self.declarations[declaration].name, []).append(declaration)
        return declaration

    def define(self, form: Form, node: Node | None, *, value: int = UNKNOWN, flags: int = 0) -> int:
        """Declares the name written at `node`, as a member of what is being read."""
        name = self.text(node)
        declaration = self.add_member(self.scope.owner, self.declare(form, name, node, value=value, flags=flags))
        if self.owner.form == "function":
            self.scope.names[name] = self.declared(declaration)
        return declaration

    def add_base(self, owner: int, base: int) -> None:
        self.declarations[owner].bases += (base,)

    @property
    def owner(self) -> Declaration:
        return self.declarations[self.scope.owner]

    # Local variables

    @contextmanager
    def inside(self, owner: int | None = None) -> Iterator[Scope]:
        """Opens the body of a declaration, or else a block."""
        outer = self.scope
        self.scope = Scope(outer, outer.owner if owner is None else owner, outer.receiver, outer.receiver_class)
        if owner is None:
            self.scope.returns = outer.returns
        yield self.scope
        self.scope = outer

    @contextmanager
    def branch(self) -> Iterator[None]:
        outer, self._before_branch = self._before_branch, {}
        yield
        for (scope, name), before in self._before_branch.items():
            scope.names[name] = self.either((scope.names[name], before))
            outer.setdefault((scope, name), before)
        self._before_branch = outer

    def scope_of(self, name: str) -> Scope | None:
        scope: Scope | None = self.scope
        while scope and name not in scope.names:
            scope = scope.outer
        return scope

    def local(self, name: str) -> int | None:
        scope = self.scope_of(name)
        return scope.names[name] if scope else None

    def name(self, name: str) -> int:
        term = self.local(name)
        return self.term(Op.NAME, name, (), self.scope.owner) if term is None else term

    def bind(self, name: str, term: int, *, typed: bool = False) -> None:
        """Starts a variable in the present scope."""
        self.scope.names[name] = term
        if typed:
            self.scope.typed.add(name)

    def assign(self, name: str, term: int, scope: Scope | None = None) -> None:
        """Changes a variable, or starts one."""
        scope = scope or self.scope_of(name) or self.scope
        if name in scope.typed:
            return
        before = scope.names.get(name, UNKNOWN)
        self._before_branch.setdefault((scope, name), before)
        # A closure may never run.
        scope.names[name] = term if scope.owner == self.scope.owner else self.either((term, before))

    @contextmanager
    def narrowed(self, types: dict[str, int]) -> Iterator[None]:
        """A branch in which local variables are known to be of the given types."""
        earlier = [(scope, name, scope.names[name]) for name in types if (scope := self.scope_of(name))]
        for scope, name, _ in earlier:
            scope.names[name] = types[name]
        with self.branch():
            yield
            for scope, name, before in earlier:
                if (scope, name) in self._before_branch:
                    self._before_branch[scope, name] = before
                else:
                    scope.names[name] = before
