"""The hooks through which a language steers the resolver, and what the resolver offers them."""

from collections.abc import Callable, Collection, Container, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, Protocol, TypeVar, cast

from codedossier.ir.links import Declaration, Flag, Form, Op, Parameter, Term
from codedossier.ir.values import Bindings, Entity, External, Instance, Reference, Unit, Value, Values

T = TypeVar("T")

# A class and its ancestors, in the order in which members are looked for.
Mro = tuple[Instance | External, ...]


class Linker(Protocol):
    """A hook must read other files only through this, which notes what each answer depends on."""

    @property
    def own_rules(self) -> str:
        """The `frameworks` of the workspace's settings, as JSON. Every file is linked again when they change."""

    def unit(self, path: str) -> Unit | None:
        """The source file at a path."""

    def text(self, path: str) -> str | None:
        """The text of a file that is not source code, such as a manifest."""

    def paths_named(self, name: str) -> Sequence[str]:
        """Every path whose last part is `name`, sorted."""

    def prelude(self, rules: "Rules") -> Entity: ...

    def namespace(self, rules: "Rules", name: str) -> Entity: ...

    def remember(self, key: Hashable, compute: Callable[[], tuple[T, ...]]) -> tuple[T, ...]:
        """Caches a result. Asked for again while it is being computed, it is empty."""

    def evaluate(self, unit: Unit, term: int) -> Values: ...

    def referents(self, unit: Unit, term: int) -> Values:
        """Like `evaluate`, but a variable stays a variable."""

    def as_written(self, entity: Entity) -> Declaration:
        """For reading more than types from it: its decorators, and the texts and calls in its value."""

    def parameters(self, function: Entity) -> tuple[Parameter, ...]: ...

    def decorators(self, function: Entity) -> tuple[int, ...]:
        """Far fewer edits change these than all that is written."""

    def forwarded(self, function: Entity) -> Sequence[int]:
        """Those of its `forwarded` calls that are spelt like one in a framework's table."""

    def digest(self, unit: Unit, term: int) -> int:
        """Tells a term from the others of its file, and stays the same through edits elsewhere in it."""

    def own_members(self, owner: Entity, name: str) -> Values:
        """Not the inherited ones. Aliases are followed."""

    def declared_in(self, owner: Entity, name: str) -> Sequence[Entity]:
        """Its own members too, but all of them, however many, and aliases as they are."""

    def member_names(self, owner: Entity) -> Sequence[str]:
        """Those that this very declaration lists."""

    def member(self, receiver: Value, name: str) -> Values:
        """The declarations that `receiver.name` refers to, without asking `Rules.member` again."""

    def members(self, rules: "Rules", receivers: Values, name: str) -> Values:
        """The same for every alternative of a value, through `Rules.member`."""

    def contents(self, values: Values) -> Values:
        """With each variable, getter and type name replaced by what it holds."""

    def result(self, function: Reference) -> Values:
        """What it returns."""

    def parameter_types(self, function: Reference) -> tuple[Values, ...]: ...

    def infer(self, unit: Unit, declared: Values, given: Values) -> Bindings:
        """What the type variables in a declared type stand for, if a value is given for it."""

    def mro(self, entity: Entity) -> Mro: ...

    def declaring(self, rules: "Rules", name: str) -> Collection[str]:
        """The namespaces that have a member of that name, sorted."""

    def watch(self, namespace: str) -> None: ...

    def watched_declaring(self, rules: "Rules", name: str) -> Container[str]:
        """The same, to be asked only about namespaces that were given to `watch`. Far fewer edits then matter."""

    def is_common_member(self, rules: "Rules", name: str) -> bool:
        """Whether the standard library has a method of that name."""

    def members_named(self, rules: "Rules", name: str) -> Sequence[Entity] | None:
        """The members of that name in any class. None if they are too many to tell apart."""


class Flow(Protocol):
    """Evaluates the terms of one file."""

    @property
    def unit(self) -> Unit: ...

    @property
    def rules(self) -> "Rules": ...

    @property
    def linker(self) -> Linker: ...

    def value(self, term: int) -> Values: ...

    def referents(self, term: int) -> Values:
        """Like `value`, but a variable stays a variable."""


class Rules:
    """How names are looked up. The defaults suit a language with lexical scopes and classes."""

    # Languages that share their rules can call each other.
    family: ClassVar[str]
    # Declarations of the standard library, written in the language itself. Calls to them are external.
    prelude: ClassVar[Path | None] = None
    # The prelude's class that every class descends from.
    root_class: ClassVar[str] = ""
    # The members that run when a class is called, and when one of its instances is.
    constructor: ClassVar[str] = ""
    call_member: ClassVar[str] = "()"
    # A method can name its class's members without a receiver.
    implicit_receiver: ClassVar[bool] = False
    # Methods of one name add up along the MRO, instead of hiding each other.
    overloads: ClassVar[bool] = False
    # A call may mean a class or a function of its name, so `choose` is asked about classes too.
    classes_rival_functions: ClassVar[bool] = False
    # A generic function lists its type variables, so one that lists none need not be searched for them.
    declares_type_parameters: ClassVar[bool] = True
    # The members that can take the place of an inherited one.
    overridable: ClassVar[tuple[Form, ...]] = ("function",)
    # Nothing marks a method that overrides one of a library's, so any method of such a subclass may.
    overrides_silently: ClassVar[bool] = True
    # A file can use another without importing that very file.
    implicit_imports: ClassVar[bool] = False
    # A call of a variable binds to the variable, as a compiler sees it, and not to the function that it holds.
    calls_variables: ClassVar[bool] = False
    # A call on a receiver of unknown type binds to the only method that fits, if there is just one.
    binds_by_name: ClassVar[bool] = False
    # A function is found by its name alone, so most callers need not be linked again when its parameters change. The
    # hooks and the family's grammars must then read those of another file's function through `Linker.parameters`.
    binds_without_parameters: ClassVar[bool] = False
    # What has a library's type is the library's. Without them, that takes `is_library`.
    has_static_types: ClassVar[bool] = True
    # What a library returns once it has been given something of the workspace's. Unknown can still bind by name.
    library_result: ClassVar[Values] = ()
    # Methods that libraries have too, beside those in the prelude. These never bind by name alone.
    common_members: ClassVar[frozenset[str]] = frozenset()
    # The functions that fill in a template, with the style of its fields. `.name` is a method of the template.
    formatters: ClassVar[dict[str, str]] = {}
    # The SPECIAL terms whose value comes from their last part.
    passed_through: ClassVar[frozenset[str]] = frozenset()
    # The member of a module that an import gives in the module's place.
    whole_module: ClassVar[str] = ""

    def member_name(self, outer: str, member: str) -> str:
        """The qualified name of a member, from the key that it is listed under."""
        return f"{outer}.{member}".removeprefix(".").removesuffix("()")

    def result_name(self, callee: str) -> str:
        """The qualified name of what a call gives. An instance goes by the name of its class."""
        return callee if callee.rpartition(".")[2][:1].isupper() else f"{callee}()"

    def spellings(self, name: str) -> list[str]:
        """The other names by which code and templates use a member."""
        return []

    def module(self, linker: Linker, unit: Unit, specifier: str) -> Values:
        """What an import in `unit` refers to."""
        return (External(specifier),)

    def lookup(self, linker: Linker, scope: Entity, name: str) -> Values:
        """What a name means inside a declaration."""
        is_innermost = True
        while scope.declaration.form != "module":
            if scope.declaration.form == "class" and self.implicit_receiver:
                return linker.remember((scope, "inside", name), partial(self._lookup_in_class, linker, scope, name))
            is_visible = scope.declaration.members and (is_innermost or scope.declaration.form != "class")
            if is_visible and (found := linker.own_members(scope, name)):
                return found
            scope, is_innermost = scope.parent, False
        return linker.remember((scope, "global", name), partial(self.lookup_global, linker, scope, name))

    def _lookup_in_class(self, linker: Linker, owner: Entity, name: str) -> Values:
        found = linker.member(Instance(owner, type_variables(linker, owner)), name)
        is_member = any(isinstance(value, Reference) for value in found)
        return found if is_member else Rules.lookup(self, linker, owner.parent, name)

    def lookup_global(self, linker: Linker, module: Entity, name: str) -> Values:
        """What a name means at the top of a file."""
        return linker.member(Reference(module), name) or linker.own_members(linker.prelude(self), name)

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        return linker.member(receiver, name)

    def members_seen_from(self, linker: Linker, scope: Entity, receivers: Values, name: str) -> Values:
        """For a language in which what `receiver.name` means depends on where it is written."""
        return linker.members(self, receivers, name)

    def added_bases(self, linker: Linker, entity: Entity) -> list[Instance]:
        """What a class is given from outside its own declaration."""
        return []

    def linearize(self, own: Instance, bases: list[Mro]) -> Mro:
        """Depth first, with a shared ancestor after all that inherit it."""
        ancestors = [own, *(ancestor for mro in bases for ancestor in mro)]
        return tuple(reversed(distinct(ancestors[::-1])))

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        """Which of a receiver's functions of one name a call runs. Several make it ambiguous, and none external."""
        if len(candidates) == 1:
            return candidates
        return [
            each for each in candidates if accepts(flow.unit, flow.linker.parameters(each.entity), arguments)
        ] or candidates

    def guess(self, flow: Flow, call: Term, candidates: Sequence[Entity] | None) -> list[Reference]:
        """Narrows what a call on a receiver of unknown type may run. A single result becomes an edge."""
        arguments = call.parts[1:]
        return [
            Reference(entity, doubt="name" if len(candidates or ()) == 1 else "arity")
            for entity in candidates or ()
            if entity.declaration.form != "function" or accepts(flow.unit, flow.linker.parameters(entity), arguments)
            if entity.unit is flow.unit or not entity.has(Flag.PRIVATE)
            if flow.unit.is_test or not entity.unit.is_test
        ]

    def signature(self, linker: Linker, value: Instance) -> Values:
        """The function that a lambda must be, to pass as `value`."""
        return linker.member(value, self.call_member)

    def overridden(self, linker: Linker, owner: Entity, name: str, method: Entity) -> list[Entity]:
        """The nearest methods that `method` overrides or implements."""
        found: list[Entity] = []
        hidden: set[object] = set()
        for ancestor in linker.mro(owner)[1:]:
            if isinstance(ancestor, Instance) and ancestor.entity.identity not in hidden:
                inherited = entities(linker.own_members(ancestor.entity, name))
                if inherited := [each for each in inherited if self.can_override(linker, method, each)]:
                    found += inherited
                    hidden.update(entity.identity for entity in entities(linker.mro(ancestor.entity)))
        return found

    def can_override(self, linker: Linker, method: Entity, inherited: Entity) -> bool:
        differences = method.declaration.flags ^ inherited.declaration.flags
        is_same_accessor = not differences & (Flag.SETTER | Flag.DELETER)
        return is_same_accessor and (method.has(Flag.ASSIGNED) or not inherited.has(Flag.ASSIGNED))

    def is_visible(self, member: Entity, user: Unit, is_on_self: bool) -> bool:
        """Whether a file may use a declaration. Binding never asks, so that a use which may not is still found."""
        return not member.has(Flag.PRIVATE) or member.unit.path == user.path

    def implemented(self, linker: Linker, entity: Entity) -> list[Entity]:
        """The interfaces that a class implements without saying so."""
        return []

    def is_library(self, linker: Linker, unit: Unit, name: str) -> bool:
        """Whether a qualified name that leads to nothing in the workspace is sure to be from outside it."""
        return True

    def implied_flags(self, linker: Linker, entity: Entity) -> int:
        """ENTRY, OVERRIDE or EXPORTED, where it takes other files to know."""
        return 0

    def special(self, flow: Flow, term: Term) -> Values:
        """Evaluates the language's own SPECIAL terms."""
        return ()


def rules_of(unit: Unit) -> Rules:
    return cast(Rules, unit.language_rules)


def entities(values: Sequence[Value]) -> list[Entity]:
    return [value.entity for value in values if isinstance(value, Reference | Instance)]


def type_variables(linker: Linker, entity: Entity) -> tuple[Values, ...]:
    return tuple(linker.evaluate(entity.unit, term) for term in entity.declaration.type_parameters)


def distinct(ancestors: Sequence[Instance | External]) -> list[Instance | External]:
    """Keeps the first mention of each class."""
    first: dict[object, Instance | External] = {}
    for ancestor in ancestors:
        first.setdefault(ancestor.entity.identity if isinstance(ancestor, Instance) else ancestor, ancestor)
    return list(first.values())


def closest(path: str, others: Sequence[str]) -> list[str]:
    """`path` itself if it is among them, else those that share the most folders with it."""
    if path in others:
        return [path]
    folder = path
    while folder and len(others) > 1:
        folder = folder.rpartition("/")[0]
        if inside := [other for other in others if other.startswith(f"{folder}/")]:
            return inside
    return list(others)


def accepts(caller: Unit, parameters: Sequence[Parameter], arguments: tuple[int, ...]) -> bool:
    """Whether the number of arguments and their keywords fit."""
    terms = [caller.links.terms[argument] for argument in arguments]
    if any(term.op == Op.SPREAD for term in terms):
        return True
    keywords = {term.name for term in terms if term.op == Op.KEYWORD}
    count = len(terms) - len(keywords)
    takes_any_keyword = False
    for parameter in parameters:
        if parameter.takes == "rest":
            count = 0
        elif parameter.takes == "keywords":
            takes_any_keyword = True
        elif parameter.takes == "one" and count:
            count -= 1
        elif parameter.name in keywords:
            keywords.remove(parameter.name)
        elif not parameter.optional:
            return False
    return not count and (takes_any_keyword or not keywords)
