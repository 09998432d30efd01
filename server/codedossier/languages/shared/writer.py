"""The tables of one file while they are being written: terms, sites, declarations, and the local variables in scope."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from tree_sitter import Node

from codedossier.ir.links import (
    FIRST_DETAILED,
    MODULE,
    NO_SYMBOL,
    SELF,
    UNKNOWN,
    Declaration,
    Form,
    Op,
    Parameter,
    Site,
    Term,
    Use,
)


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
    reassigned: set[str] = field(default_factory=set)
    returns: list[int] = field(default_factory=list)


class Writer:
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
        self._positions = {self.terms[UNKNOWN]: UNKNOWN}
        self._builtins: dict[str, int] = {}
        # What each variable held before the open branch assigned to it.
        self._before_branch: dict[tuple[Scope, str], int] = {}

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
        if not (scope := self.scope_of(name)):
            return self.site("read", self.term(Op.NAME, name, (), self.scope.owner), node, name)
        term = scope.names[name]
        is_local_definition = self.terms[term].op == Op.DECLARED and self.declarations[self.terms[term].at].name == name
        return self.site("read", term, node, name) if is_local_definition else self._as_argument(scope, name, term)

    def _as_argument(self, scope: Scope, name: str, term: int) -> int:
        """Marks a named function's parameter, so that what callers pass for it can be followed."""
        function = self.declarations[scope.owner]
        is_outermost = scope.outer and scope.outer.owner != scope.owner
        if not is_outermost or function.symbol == NO_SYMBOL or name in scope.reassigned:
            return term
        for parameter in function.parameters if self.terms[term].op < FIRST_DETAILED else ():
            if parameter.name == name:
                argument = self.term(Op.ARGUMENT, name, (term,), scope.owner)
                parameter.term = parameter.term or argument
                return argument
        return term

    def note_forwarded(self) -> None:
        """Lists with each function the calls that its parameters go into."""
        # For each term, the function whose parameter is in it.
        owners = [MODULE] * len(self.terms)
        calls = {site.term for site in self.sites if site.use == "call"}
        for position, term in enumerate(self.terms):
            if term.op == Op.ARGUMENT:
                owners[position] = term.at
            elif term.parts:
                owners[position] = max([owners[part] for part in term.parts])
                if owners[position] and position in calls:
                    self.declarations[owners[position]].forwarded += (position,)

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

    def function_type(self, parameters: Iterable[Parameter], result: int = UNKNOWN) -> int:
        """A function without a name."""
        function = self.declare("function", "", value=result)
        self.declarations[function].parameters = tuple(parameters)
        return self.declared(function)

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
        scope.reassigned.add(name)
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
