"""What a name and a call's arguments say where no type is known. Every answer carries its doubt."""

from collections.abc import Callable, Sequence

from codedossier.ir.links import Flag, Op, Parameter, Term
from codedossier.ir.rules import Flow, Linker, entities
from codedossier.ir.values import OPAQUE, Entity, Instance, Reference, Values, concrete
from codedossier.languages.ruby.ancestry import namespace_of
from codedossier.languages.ruby.members import Members, is_mixin
from codedossier.languages.ruby.names import BLOCK, CLASS_SIDE, INSTANCE_SIDE, MODEL, RELATION, TOP, loosely, singular

# `issue_by_project` is no Project, and `count_users` holds no Users.
_NOT_MODIFIERS = frozenset({"by", "for", "to", "of", "in", "on", "per", "with", "is", "has", "count", "num"})


def named(members: Members, near: str, name: str) -> Values:
    """An instance of the class that a name ends in, or several if the name is a plural."""
    parts = name.strip("_0123456789").split("_")
    for start in range(len(parts)):
        word = "_".join(parts[start:])
        if found := _class_called(members, near, word):
            return (Instance(found, (), "convention"),)
        if singular(word) != word and (found := _class_called(members, near, singular(word))):
            many = members.builtin(RELATION if members.descends(found.declaration.namespace, MODEL) else "Array")
            return (Instance(many, ((Instance(found, (), "convention"),),), "convention"),) if many else ()
        if parts[start] in _NOT_MODIFIERS:
            break
    return ()


def _class_called(members: Members, near: str, word: str) -> Entity | None:
    """In a namespace around `near`, else the only one of that name."""
    holders = members.linker.declaring(members.rules, loosely(word))
    around = [each for each in holders if each == TOP or f"{near}::".startswith(f"{each}::")]
    for holder in sorted(around, key=lambda each: (each != TOP, len(each)))[-1:] or list(holders) * (len(holders) == 1):
        for found in entities(members.own(holder, loosely(word))):
            is_library = members.builtin(found.declaration.namespace) is not None
            if found.has_symbol and not (found.has(Flag.ABSTRACT) or found.unit.is_test or is_library):
                return found
    return None


def guess(members: Members, flow: Flow, call: Term, candidates: Sequence[Entity] | None) -> list[Reference]:
    terms = flow.unit.links.terms
    name, receiver = terms[call.parts[0]].name, terms[call.parts[0]].parts[0]
    if candidates is None or not name[:1].isidentifier():
        return []
    if flow.referents(call.parts[0]) == (OPAQUE,):
        return [Reference(each, doubt="name") for each in candidates if is_mixin(each)]
    if _rules_out_others(members, flow.value(receiver), terms[receiver].op in (Op.NAME, Op.MEMBER)):
        return []
    side = INSTANCE_SIDE if candidates else CLASS_SIDE
    candidates = candidates or members.linker.members_named(members.rules, CLASS_SIDE + name) or ()
    methods = [each for each in candidates if each.declaration.form == "function"]
    visible = [each for each in methods if flow.unit.is_test or not each.unit.is_test]
    is_on_self = terms[receiver].op in (Op.TYPE_VARIABLE, Op.NAMESPACE)
    fitting, doubt = _fitting(members.linker, visible, [terms[argument] for argument in call.parts[1:]], is_on_self)
    doubt = "name" if members.linker.is_common_member(members.rules, name) else doubt
    return [Reference(each, doubt=doubt) for each in _without_overrides(members, fitting, side)]


def _fitting(
    linker: Linker, methods: list[Entity], arguments: list[Term], is_on_self: bool
) -> tuple[list[Entity], str]:
    """Those that the call can run, and the last test that ruled any out."""
    tests: dict[str, Callable[[Entity], bool]] = {
        "visibility": lambda method: is_on_self or not method.has(Flag.PRIVATE),
        "arity": lambda method: _takes_as_many(linker.parameters(method), arguments),
        "keywords": lambda method: _takes_keywords(linker.parameters(method), arguments),
    }
    doubt = "name"
    for basis, fits in tests.items():
        if len(left := list(filter(fits, methods))) < len(methods):
            methods, doubt = left, basis
    return methods, doubt


def _without_overrides(members: Members, methods: list[Entity], side: str) -> list[Entity]:
    """A method and its overrides are one candidate."""
    if len(methods) < 2:
        return methods
    roots = members.roots([_holder(each) for each in methods], side)
    return [each for each in methods if _holder(each) in roots]


def _holder(method: Entity) -> str:
    return method.parent.declaration.namespace


def _rules_out_others(members: Members, receivers: Values, is_constant: bool) -> bool:
    """A class that lacks a method does not have another class's. What a module is mixed into is not known."""
    return any(
        isinstance(each, Reference | Instance)
        and namespace_of(each) != TOP
        and ((is_constant and isinstance(each, Reference)) or not each.entity.has(Flag.ABSTRACT))
        and (not each.doubt or members.is_open(members.chain(namespace_of(each), INSTANCE_SIDE)))
        for each in concrete(receivers)
    )


def _takes_as_many(parameters: Sequence[Parameter], arguments: list[Term]) -> bool:
    if any(argument.op == Op.SPREAD for argument in arguments):
        return True
    count = sum(argument.op != Op.KEYWORD for argument in arguments)
    # To a method without keywords, they are one hash.
    count += count < len(arguments) and not _keywords(parameters)
    positional = [each for each in parameters if each.takes == "one"]
    has_rest = any(each.takes == "rest" for each in parameters)
    return sum(not each.optional for each in positional) <= count and (has_rest or count <= len(positional))


def _keywords(parameters: Sequence[Parameter]) -> dict[str, bool]:
    """Whether each is optional. The empty name stands for `**rest`."""
    return {each.name: each.optional for each in parameters if each.takes.startswith("keyword") and each.name != BLOCK}


def _takes_keywords(parameters: Sequence[Parameter], arguments: list[Term]) -> bool:
    taken = _keywords(parameters)
    if not taken or any(argument.op == Op.SPREAD for argument in arguments):
        return True
    given = {argument.name for argument in arguments if argument.op == Op.KEYWORD}
    return all(is_optional or name in given for name, is_optional in taken.items()) and (
        "" in taken or given <= taken.keys()
    )
