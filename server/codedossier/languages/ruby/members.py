"""What a constant or a method's name refers to."""

from codedossier.ir.links import SELF, Flag
from codedossier.ir.rules import entities
from codedossier.ir.values import (
    EXTERNAL,
    OPAQUE,
    Bindings,
    Entity,
    External,
    Instance,
    Reference,
    Super,
    Value,
    Values,
    concrete,
    union,
)
from codedossier.languages.ruby.ancestry import Ancestor, Ancestry, Chain, after, namespace_of
from codedossier.languages.ruby.names import (
    CLASS_SIDE,
    CORE_CLASSES,
    INSTANCE,
    INSTANCE_SIDE,
    LOOSE,
    MODEL,
    RELATION,
    TOP,
)

_MAILER = "ActionMailer::Base"
_MAX_SUBCLASSES = 16
# A library's method, which may return something of the workspace's.
_LIBRARY: Values = (External("", True),)


def is_constant_name(name: str) -> bool:
    return name[:1].isupper() or name.startswith(LOOSE)


def is_mixin(method: Entity) -> bool:
    return method.parent.has(Flag.ABSTRACT) and not method.has(Flag.READER | Flag.WRITER)


class Members(Ancestry):
    # Constants

    def lexical_constant(self, scope: Entity, name: str) -> Values:
        """In the classes written around it, then the ancestors of the innermost, then at the top."""
        lexical = []
        while scope.declaration.form != "module":
            lexical += [scope.declaration.namespace] if scope.declaration.form == "class" else []
            scope = scope.parent
        if name.startswith(LOOSE) and lexical:
            # Rails looks in every module of a model's full name, however the class is written.
            parts = lexical[0].split("::")
            lexical = ["::".join(parts[:end]) for end in range(len(parts), 0, -1)]
        holders = self.linker.declaring(self.rules, name)
        for namespace in lexical:
            if namespace in holders:
                return self.own(namespace, name)
        is_nested = lexical and any(holder != TOP for holder in holders)
        inherited = self.declared(self.chain(lexical[0], INSTANCE_SIDE), name) if is_nested else ()
        return inherited or self.constant_in(TOP, name)

    def constant_in(self, namespace: str, name: str) -> Values:
        # A workspace adds methods to Ruby's own classes, but they are not its own for that.
        if not (namespace == TOP and name in CORE_CLASSES) and (found := self.own(namespace, name)):
            return found
        if namespace != TOP and (found := self.declared(self.chain(namespace, INSTANCE_SIDE), name)):
            return found
        full = name if namespace == TOP else f"{namespace}::{name}"
        builtin = self.builtin(full)
        return (Reference(builtin),) if builtin else () if name.startswith(LOOSE) else (External(full),)

    def classes_named(self, namespace: str) -> list[Entity]:
        outer, _, name = namespace.rpartition("::")
        return entities(self.constant_in(outer or TOP, name))

    # Methods

    def member(self, receiver: Value, name: str) -> Values:
        if isinstance(receiver, Super):
            return union(self._super(each, receiver.after, name) for each in concrete((receiver.receiver,)))
        namespace = namespace_of(receiver)
        if is_constant_name(name) and namespace and (found := self.constant_in(namespace, name)):
            is_call = isinstance(receiver, Instance) and not entities(found)
            return EXTERNAL if is_call else found
        if isinstance(receiver, External) and namespace[:1].isupper():
            return self._of_library_class(receiver, name)
        if not namespace or not isinstance(receiver, Reference | Instance):
            return self.linker.member(receiver, name) if isinstance(receiver, External) else ()
        chain = self._chain_of(receiver)
        if name.startswith("@"):
            return self._bound(self.declared(chain, name), receiver)
        return self._method(receiver, chain, name) or self._missing(receiver, chain, name)

    def _chain_of(self, receiver: Reference | Instance) -> Chain:
        namespace = namespace_of(receiver)
        return self.chain(namespace, CLASS_SIDE if isinstance(receiver, Reference) else INSTANCE_SIDE)

    def _super(self, receiver: Value, own: Entity, name: str) -> Values:
        if not isinstance(receiver, Reference | Instance):
            return ()
        chain = after(self._chain_of(receiver), own.declaration.namespace)
        if found := self.declared(chain, name) or self.known(chain, name):
            return self._bound(found, receiver)
        return (receiver,) if name == "new" and isinstance(receiver, Reference) else _LIBRARY

    def _of_library_class(self, receiver: External, name: str) -> Values:
        """The workspace may have added to it. Nothing tells such a class from its instances."""
        chain = self.chain(receiver.name, CLASS_SIDE) + self.chain(receiver.name, INSTANCE_SIDE)
        return self.declared(chain, name) or ((receiver,) if name == "new" else self.linker.member(receiver, name))

    def _method(self, receiver: Reference | Instance, chain: Chain, name: str) -> Values:
        if namespace_of(receiver) == RELATION and isinstance(receiver, Instance) and receiver.arguments:
            models = [Reference(each.entity, (), each.doubt) for each in _instances(receiver.arguments[0])]
            if name != "new" and (scopes := union(self._own_method(model, name) for model in models)):
                return scopes
        if found := self.declared(chain, name):
            return self._bound(found, receiver)
        if isinstance(receiver, Reference) and (found := self._passed_on(receiver, chain, name)):
            return found
        everything = self.chain(TOP, CLASS_SIDE) * isinstance(receiver, Reference) + self.chain(TOP, INSTANCE_SIDE)
        found = self.known(chain, name) or self.known(everything, name)
        return self._bound(found or _within_reach(self.declared(everything, name), receiver), receiver)

    def _passed_on(self, receiver: Reference, chain: Chain, name: str) -> Values:
        """A class answers `new`, a mailer its instances' methods, and a model its relation's."""
        if name == "new":
            return (receiver,)
        instance, relation = Instance(receiver.entity, (), receiver.doubt), self.builtin(RELATION)
        if Ancestor(_MAILER, CLASS_SIDE) in chain:
            return self._own_method(instance, name)
        if Ancestor(MODEL, CLASS_SIDE) in chain and relation and not self.known(chain, name):
            records = Instance(relation, ((instance,),), receiver.doubt)
            return self._bound(self.known(self._chain_of(records), name), records)
        return ()

    def written(self, receiver: Reference | Instance, name: str) -> Values:
        """A method that a macro names. Only the workspace's count."""
        found = self._own_method(receiver, name) or self._in_includers(receiver, name)
        return found or self._in_descendants(receiver, name)

    def _own_method(self, receiver: Reference | Instance, name: str) -> Values:
        return self._bound(self.declared(self._chain_of(receiver), name), receiver)

    def _missing(self, receiver: Reference | Instance, chain: Chain, name: str) -> Values:
        """Empty where the name alone may still tell."""
        for fallback in _instances(self.fallbacks(chain)):
            if found := self._method(fallback, self._chain_of(fallback), name):
                return found
        if namespace_of(receiver) == TOP:
            return _LIBRARY if isinstance(receiver, Instance) else ()
        if found := self._in_includers(receiver, name) or self._in_descendants(receiver, name):
            return found
        if name.startswith(("find_by_", "find_or_")) and name != "find_by":
            return self._method(receiver, chain, "find_by")
        if not receiver.entity.unit.path and namespace_of(receiver) in ("String", "Numeric", "Symbol"):
            return EXTERNAL
        if receiver.doubt or receiver.entity.has(Flag.ABSTRACT) or not self.is_open(chain):
            return ()
        # A library may also mix in a module of the workspace's.
        return (OPAQUE,) if any(map(is_mixin, self.linker.members_named(self.rules, name) or ())) else _LIBRARY

    def _in_includers(self, receiver: Reference | Instance, name: str) -> Values:
        """A module calls the methods of the classes that include it. Where those differ, the call is ambiguous."""
        if not receiver.entity.has(Flag.ABSTRACT):
            return ()
        module = namespace_of(receiver).removesuffix("::ClassMethods")
        is_class_side = isinstance(receiver, Reference) or module != namespace_of(receiver)
        includers = [owner for each in self.includers(module) for owner in self.classes_named(each)]
        receivers = [Reference(owner) if is_class_side else Instance(owner) for owner in includers]
        found = [self._method(each, self._chain_of(each), name) for each in receivers]
        distinct = {each.entity: each for values in found for each in values if isinstance(each, Reference)}
        if len(distinct) == 1:
            return tuple(Reference(each.entity, each.bindings, "subclass") for each in distinct.values())
        return self._bound(tuple(map(Reference, distinct)), receiver, "subclass")

    def _in_descendants(self, receiver: Reference | Instance, name: str) -> Values:
        """A class may call what only its subclasses define."""
        side = CLASS_SIDE if isinstance(receiver, Reference) else INSTANCE_SIDE
        holders = self.linker.declaring(self.rules, side + name)
        if len(holders) > _MAX_SUBCLASSES or not receiver.entity.unit.path:
            return ()
        own = Ancestor(namespace_of(receiver), side)
        heirs = [each for each in holders if each and own in self.chain(each, side)]
        found = tuple(method for heir in self.roots(heirs, side) for method in self.own(heir, side + name))
        return self._bound(found, receiver, receiver.doubt or "subclass")

    def roots(self, namespaces: list[str], side: str) -> list[str]:
        """Those that inherit from none of the others."""
        return [
            each
            for each in namespaces
            if not any(other.namespace != each and other.namespace in namespaces for other in self.chain(each, side))
        ]

    def _bound(self, found: Values, receiver: Reference | Instance, doubt: str = "") -> Values:
        if not found:
            return ()
        instance = receiver if isinstance(receiver, Instance) else Instance(receiver.entity, (), receiver.doubt)
        bindings: Bindings = ((INSTANCE, (instance,)), (SELF, (receiver,)))
        if builtin := self.builtin(namespace_of(receiver)):
            names = [builtin.unit.links.terms[term].name for term in builtin.declaration.type_parameters]
            bindings += tuple(zip(names, instance.arguments + ((),) * len(names), strict=False))
        return tuple(
            Reference(each.entity, each.bindings or bindings, doubt or receiver.doubt)
            if isinstance(each, Reference)
            else each
            for each in found
        )


def _within_reach(methods: Values, receiver: Reference | Instance) -> Values:
    """Nothing requires a Rakefile or a command, so a program's classes do not have the methods of its top level."""
    home = receiver.entity.unit.path
    if namespace_of(receiver) == TOP or not home.endswith(".rb"):
        return methods
    return tuple(each for each in methods if not isinstance(each, Reference) or each.entity.unit.path.endswith(".rb"))


def _instances(values: Values) -> list[Instance]:
    return [each for each in concrete(values) if isinstance(each, Instance)]
