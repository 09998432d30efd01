"""Choosing among the functions that a call in Kotlin may run."""

from collections.abc import Iterable
from itertools import groupby

from codedossier.ir.links import SELF, Flag, Op
from codedossier.ir.rules import Flow, Linker
from codedossier.ir.values import Entity, External, Instance, Reference, Values
from codedossier.languages.java.expressions import ARRAY, CONSTRUCTOR
from codedossier.languages.java.overloads import BOXES
from codedossier.languages.language import words
from codedossier.languages.shared.conversions import Conversions, name_of
from codedossier.languages.shared.overloading import assign, best, erasure, not_overridden

CONVERSIONS = Conversions(
    top="Object",
    array=ARRAY,
    # A literal takes the width that is wanted.
    closed={name: frozenset({name}) for name in BOXES} | {"int": words("int long short byte")},
    boxed={box: frozenset({name}) for name, box in BOXES.items()}
    | {name: frozenset({box, "Comparable", "Number", "Serializable"}) for name, box in BOXES.items()},
    final=words("String Class KClass StringBuilder Regex Pair") | {ARRAY},
    markers=words("Serializable Cloneable Comparable"),
    has_functional_interfaces=True,
)
_COLLECTIONS = words("Iterable Collection List Set Map")
# The binding that tells which candidates are of one level.
_LEVEL = "<level>"


def in_order(levels: Iterable[list[Reference]], receiver: Values = ()) -> Values:
    """As rivals for one call, which `choose` can sort into their levels again."""
    return tuple(
        Reference(each.entity, (*each.bindings, (SELF, receiver), (_LEVEL, (External(str(rank)),))), each.doubt)
        for rank, level in enumerate(levels)
        for each in level
    )


def choose(flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
    """The best of the first level in which any takes the arguments."""
    levels = [list(level) for _, level in groupby(candidates, lambda each: dict(each.bindings).get(_LEVEL))]
    for level in levels:
        if chosen := _best(flow, level, arguments, is_last=False):
            return chosen
    if classes := [each for each in candidates if each.entity.declaration.form == "class"]:
        return classes
    # Java's prelude gives one signature for all overloads of a name.
    if library := [each for each in candidates if not each.entity.unit.path]:
        return library[:1]
    if _may_be_inherited(flow.linker, candidates[0].entity):
        return []
    return next(filter(None, (_best(flow, level, arguments, is_last=True) for level in levels)), [])


def _may_be_inherited(linker: Linker, method: Entity) -> bool:
    """Whether a library's class may have another overload."""
    owner = method.parent
    is_method = owner.declaration.form == "class" and method.declaration.name != owner.declaration.name
    return is_method and any(isinstance(each, External) for each in linker.mro(owner))


def _best(flow: Flow, level: list[Reference], arguments: tuple[int, ...], is_last: bool) -> list[Reference]:
    linker = flow.linker
    if level[0].entity.declaration.form == "class":
        declared = [each for each in linker.own_members(level[0].entity, CONSTRUCTOR) if isinstance(each, Reference)]
        visible = [each for each in declared if each.entity.unit is flow.unit or not each.entity.has(Flag.PRIVATE)]
        is_made = visible and _best(flow, visible, arguments, is_last) if declared else not arguments
        return level if is_made else []
    fitting = [each for each in level if _takes(flow, each, arguments)]
    if len(level) == 1:
        return best(flow, fitting, arguments, CONVERSIONS, is_last)
    chosen = best(flow, not_overridden(linker, fitting), arguments, CONVERSIONS, is_last)
    # An override does not repeat the defaults, so what fits may be the function that it overrides.
    current = not_overridden(linker, level)
    return [
        each if each in current else next(own for own in current if erasure(linker, own) == erasure(linker, each))
        for each in chosen
    ]


def _takes(flow: Flow, function: Reference, arguments: tuple[int, ...]) -> bool:
    """Whether their number and keywords fit, with no plain value for a function, nor a function for a collection."""
    terms = [flow.unit.links.terms[argument] for argument in arguments]
    if any(term.op == Op.SPREAD for term in terms):
        return True
    if (positions := assign(function.entity.declaration.parameters, terms)) is None:
        return False
    types = flow.linker.parameter_types(function)
    return not any(
        _is_plain(flow.value(argument))
        if isinstance(taken, Reference)
        else name_of((taken,)) in _COLLECTIONS and any(isinstance(each, Reference) for each in flow.value(argument))
        for argument, position in zip(arguments, positions, strict=True)
        for taken in types[position]
    )


def _is_plain(given: Values) -> bool:
    return name_of(given) in BOXES or (len(given) == 1 and isinstance(given[0], Instance))
