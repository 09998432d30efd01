"""The small language in which a rule points at the parts of what it matched. CONTRIBUTING.md describes it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product

from codedossier.frameworks.boot_settings import context_path
from codedossier.frameworks.handlers import STEPS
from codedossier.frameworks.literals import entries, items, texts
from codedossier.frameworks.origins import Expression, arguments, declarations, origins
from codedossier.ir.links import Op
from codedossier.ir.rules import Linker, rules_of
from codedossier.ir.values import Entity
from codedossier.ir.wiring import HOLE

_FIELD = re.compile(r"\{([^{}]*)\}")
_PLACES = re.compile(r"(-?\d+)(:(-?\d+)?)?")
_MAX_TEXTS = 16
_MAX_CHAIN = 64

Selected = Expression | Entity | str


@dataclass(frozen=True)
class Match:
    """A call or a decorator that a rule names."""

    linker: Linker
    call: Expression
    # The qualified name that it matched by.
    name: str
    line: int
    # The symbol that it is written in.
    source: int
    # What a decorator is written on.
    declared: Entity | None = None


def select(match: Match, selector: str) -> list[Selected]:
    """What the first of its alternatives gives that gives anything. A list is replaced by its items."""
    for alternative in filter(None, selector.split("|")):
        if alternative.startswith("'"):
            return [alternative.strip("'")]
        first, *steps = alternative.split(".")
        found = _start(match, first)
        for step in steps:
            found = [part for each in _flat(match.linker, found) for part in _step(match.linker, each, step)]
        if found:
            return list(_flat(match.linker, found))
    return []


def _start(match: Match, word: str) -> list[Selected]:
    callee = match.call.parts[0]
    match word:
        case "@call":
            return [match.call]
        case "@callee":
            return [callee]
        case "@receiver":
            return [match.call.receiver] if match.call.receiver else []
        case "@first":
            return _argument(match.call, "0:-1")[:1]
        case "@member":
            return [match.name.rpartition(".")[2]]
        case "@declared":
            return [match.declared] if match.declared else []
        case "@context_path":
            return [context_path(match.linker, match.call.unit.path)]
        case "@class":
            return [match.declared.parent] if match.declared else []
    return _argument(match.call, word)


def _argument(call: Expression, word: str) -> list[Selected]:
    if not (places := _PLACES.fullmatch(word)):
        keyword = arguments(call).get(word)
        return [keyword.parts[0]] if keyword else []
    written = [each for each in call.parts[1:] if each.term.op != Op.KEYWORD]
    if places[2]:
        return [*written[int(places[1]) : int(places[3]) if places[3] else None]]
    return [*written[int(places[1]) :][:1]] if -int(places[1]) <= len(written) else []


def _step(linker: Linker, outer: Selected, word: str) -> list[Selected]:
    """Into an entry of an object, or into an argument of the call that made a value."""
    if isinstance(outer, str):
        return []
    if word == "@name":
        return [name_of(outer)]
    if isinstance(outer, Entity):
        return []
    if word == "@id":
        return [*map(id_of, declarations(linker, outer))] or [name_of(outer)]
    if word == "@receiver":
        return [*outer.parts[:1]] if outer.term.op == Op.MEMBER else []
    if word.endswith("()"):
        return [*_chained(linker, outer, word.removesuffix("()"))]
    if word in STEPS:
        return [*STEPS[word](linker, outer)]
    if word.startswith("{"):
        return [part for each in word.strip("{}").split(",") for part in _step(linker, outer, each)]
    if entry := entries(linker, outer).get(word):
        return [entry]
    makers = dict.fromkeys(each.made_by for each in origins(linker, outer) if each.made_by)
    return [part for maker in makers if maker.term.op == Op.CALL for part in _argument(maker, word)]


def _chained(linker: Linker, value: Expression, name: str) -> list[Expression]:
    """The call of that name in the chain that made a value, as a builder's `baseUrl(…)`."""
    chain = [value]
    for each in islice(chain, _MAX_CHAIN):
        if each.term.op != Op.CALL:
            chain += dict.fromkeys(x.made_by for x in origins(linker, each) if x.made_by and x.made_by not in chain)
        elif name_of(each) == name:
            return [each]
        elif each.parts[0].term.op == Op.MEMBER:
            chain.append(each.parts[0].parts[0])
    return []


def _flat(linker: Linker, found: Iterable[Selected]) -> Iterator[Selected]:
    for each in found:
        makers = [origin.made_by for origin in origins(linker, each)] if isinstance(each, Expression) else []
        listed = items(linker, each) if isinstance(each, Expression) and makers else ()
        yield from listed if listed or any(maker and maker.term.op == Op.LIST for maker in makers) else [each]


def name_of(selected: Selected) -> str:
    """The last name that is written in it."""
    if isinstance(selected, str):
        return selected
    if isinstance(selected, Entity):
        return selected.declaration.name
    term = selected.term
    if term.op in (Op.NAME, Op.MEMBER):
        name = rules_of(selected.unit).member_name("", term.name)
        return name.rpartition(".")[2] if term.op == Op.NAME else name
    if term.op == Op.DECLARED:
        return selected.unit.entity(term.at).declaration.name
    return name_of(selected.parts[-1 if term.op in (Op.SPECIAL, Op.HOLDS) else 0]) if term.parts else term.name


def id_of(entity: Entity) -> str:
    """Tells it from others of its name."""
    return f"{entity.declaration.name} in {entity.unit.path}"


def fill(match: Match, template: str) -> list[str]:
    """Each text that it can become. A field that selects nothing is empty, and one that is not known is a hole."""
    literals, selectors = _FIELD.split(template)[::2], _FIELD.findall(template)
    choices = [[text for each in select(match, selector) for text in _texts(match, each)] for selector in selectors]
    filled = islice(product(*(each or [""] for each in choices)), _MAX_TEXTS)
    return list(dict.fromkeys("".join(a + b for a, b in zip(literals, (*each, ""), strict=True)) for each in filled))


def _texts(match: Match, selected: Selected) -> tuple[str, ...]:
    return (texts(match.linker, selected) or (HOLE,)) if isinstance(selected, Expression) else (name_of(selected),)


def definitions(linker: Linker, selected: Selected, seen: tuple[Expression, ...] = ()) -> list[Entity]:
    """The function or class that it names. For a call, such as `requires("admin")` or `Guard()`, the one called."""
    if not isinstance(selected, Expression):
        return [selected] if isinstance(selected, Entity) and selected.has_symbol else []
    named = declarations(linker, selected) if selected.term.op != Op.CALL else []
    if own := [each for each in named if each.declaration.form != "variable" and each.has_symbol]:
        return own
    if selected.term.op == Op.CALL:
        return definitions(linker, selected.parts[0], seen)
    values = [Expression(each.unit, linker.as_written(each).value) for each in named]
    # A variable that holds a wrapped function is that function's name.
    values = [each for each in values if not _wraps_a_function(each)]
    held = [found for each in values if each not in seen for found in definitions(linker, each, (*seen, each))]
    return held or [each for each in named if each.has_symbol]


def _wraps_a_function(value: Expression) -> bool:
    written = [each for each in value.parts[1:] if each.term.op == Op.DECLARED] if value.term.op == Op.CALL else []
    return any(each.unit.entity(each.term.at).declaration.form == "function" for each in written)
