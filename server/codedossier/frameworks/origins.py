"""Where a value comes from: its qualified name, and the call or literal that made it.

This runs beside the flow of types and only where a rule asks, so it neither changes nor slows the binding of calls.
A name is spelt as it is imported: `flask.Blueprint.route`, `express().get`, `github.com/gin-gonic/gin.Engine.GET`.
"""

from collections.abc import Iterable
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from codedossier.ir.links import UNKNOWN, Op, Term
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Entity, External, Unit, Values

# A value that may come from more places than this is as good as unknown.
_MAX_ORIGINS = 64
# Through how many functions an argument is followed.
MAX_DEPTH = 3
TEXTS = (Op.TEXT, Op.CONCAT, Op.FORMAT)
_LITERALS = (*TEXTS, Op.LIST, Op.ENTRIES)
# What a loop takes from a list.
_ELEMENTS = ((Op.SPECIAL, "element"), (Op.MEMBER, "$element"))
_TYPES = (Op.INSTANCE, Op.EXTERNAL, Op.ANNOTATED)


class Expression(Struct, frozen=True):
    """A term, with the file that it is in. Its position holds until that file is edited."""

    unit: Unit
    position: int
    # Inside a function that is looked at from one call: that call's arguments, by the terms that stand for them.
    given: tuple[tuple[int, "Expression"], ...] = ()
    # A parameter that has no type, and the qualified name that it is taken to have.
    assumed: tuple[int, str] | None = None

    @property
    def term(self) -> Term:
        return self.unit.links.terms[self.position]

    @property
    def parts(self) -> list["Expression"]:
        parts = [Expression(self.unit, part, self.given, self.assumed) for part in self.term.parts]
        return [dict(self.given).get(part.position, part) for part in parts] if self.given else parts

    @property
    def depth(self) -> int:
        """How many calls it is looked at through."""
        return max((argument.depth + 1 for _, argument in self.given), default=0)

    @property
    def receiver(self) -> "Expression | None":
        """Of a call: what it is made on."""
        callee = self.parts[0]
        return callee.parts[0] if callee.term.op == Op.MEMBER else None


class Origin(Struct, frozen=True):
    # Empty if it has none, as a literal or what an unknown function returns.
    name: str = ""
    # The call or the literal that made the value.
    made_by: Expression | None = None
    # Of a member: the call that made the value that it belongs to.
    receiver: Expression | None = None
    # The name is a library's. A workspace that is the framework itself has the same names without that.
    is_external: bool = False


Origins = tuple[Origin, ...]


def origins(linker: Linker, expression: Expression) -> Origins:
    """All that it may be. An instance of a subclass has the names of its ancestors too."""
    return linker.remember((expression, "origins"), lambda: _distinct(_origins(linker, expression)))


def names_of(linker: Linker, expression: Expression) -> list[str]:
    return list(dict.fromkeys(each.name for each in origins(linker, expression) if each.name))


def declarations(linker: Linker, expression: Expression) -> list[Entity]:
    """Those in the workspace that it names."""
    return _own(linker.referents(expression.unit, expression.position))


def arguments(call: Expression) -> dict[str, Expression]:
    """By keyword, or else by position: "0", "1"."""
    return by_place_or_keyword(call.parts[1:])


def by_place_or_keyword(written: list[Expression]) -> dict[str, Expression]:
    return {each.term.name if each.term.op == Op.KEYWORD else str(place): each for place, each in enumerate(written)}


def given_to(linker: Linker, function: Entity, call: Expression) -> dict[int, Expression]:
    """The arguments, by the terms that stand for them inside the function."""
    written, given = arguments(call), {}
    for place, parameter in enumerate(linker.parameters(function)):
        if keyword := written.get(parameter.name):
            given[parameter.term] = keyword.parts[0]
        elif parameter.takes == "one" and (positional := written.get(str(place))):
            given[parameter.term] = positional
    given.pop(UNKNOWN, None)
    return given


def _own(values: Values) -> list[Entity]:
    return [entity for entity in entities(values) if entity.unit.path]


def _distinct(found: Iterable[Origin]) -> Origins:
    distinct = tuple(dict.fromkeys(found))
    return distinct if len(distinct) <= _MAX_ORIGINS else ()


def _origins(linker: Linker, expression: Expression) -> Iterable[Origin]:
    term, parts = expression.term, expression.parts
    match term.op:
        case op if op in _LITERALS:
            return [Origin(made_by=expression)]
        case Op.NAME:
            return _of_name(linker, expression)
        case op if (op, term.name) in _ELEMENTS:
            return _of_element(linker, parts[0])
        case Op.MEMBER:
            return _of_member(linker, expression)
        case Op.CALL:
            return _of_call(linker, expression)
        case Op.IMPORT:
            return _of_import(linker, expression)
        case Op.EXTERNAL:
            return [Origin(term.name, is_external=True)] if term.name else []
        case Op.ARGUMENT if expression.assumed and expression.assumed[0] == expression.position:
            return [Origin(expression.assumed[1], expression)]
        case Op.ARGUMENT:
            # With no call to go by, the parameter itself tells this value from others of its type.
            named = Expression(expression.unit, expression.position)
            return [replace(each, made_by=each.made_by or named) for each in origins(linker, parts[0])]
        case Op.EITHER:
            return chain.from_iterable(origins(linker, part) for part in parts)
        case Op.ITEM if parts[0].term.op == Op.LIST and 0 <= term.at < len(parts[0].parts) - 1:
            return origins(linker, parts[0].parts[term.at + 1])
        case Op.FIRST if parts[0].term.op not in _TYPES:
            return origins(linker, parts[0])
        case Op.FIRST | Op.HOLDS:
            return _of_variable(linker, parts[0], parts[1])
        case Op.INSTANCE | Op.APPLY | Op.KEYWORD | Op.CLASS_OF | Op.TYPE_VARIABLE | Op.ANNOTATED | Op.SUPER if parts:
            return origins(linker, parts[0])
        case Op.SPECIAL if term.name in rules_of(expression.unit).passed_through:
            found = origins(linker, parts[-1])
            return [replace(each, name=each.name.removesuffix("()")) for each in found] if term.name == "new" else found
    return _of_entities(linker, declarations(linker, expression))


def _of_variable(linker: Linker, declared: Expression, value: Expression) -> Iterable[Origin]:
    """A declared type gives its name to the value."""
    values = origins(linker, value)
    makers = [each.made_by for each in values] or [None]
    named = [replace(each, made_by=maker) for each in origins(linker, declared) if each.name for maker in makers]
    return [*named, *values]


def _of_element(linker: Linker, iterable: Expression) -> Iterable[Origin]:
    """Any of the items. The rows of a table are left out, or each path in it would be paired with each router."""
    makers = (each.made_by for each in origins(linker, iterable) if each.made_by)
    written = (item for maker in makers if maker.term.op == Op.LIST for item in maker.parts[1:])
    found = (origin for item in written for origin in origins(linker, item))
    return [each for each in found if not each.made_by or each.made_by.term.op not in (Op.LIST, Op.ENTRIES)]


def _of_entities(linker: Linker, found: Iterable[Entity]) -> Origins:
    return tuple(origin for entity in found for origin in _of_entity(linker, entity))


def _of_entity(linker: Linker, entity: Entity) -> Origins:
    if entity.declaration.form == "function":
        # A decorator puts its result in the function's place, as `click.group` does.
        terms = linker.decorators(entity)[:1]
    elif entity.declaration.form == "class":
        terms = linker.as_written(entity).bases
    else:
        terms = (entity.declaration.value if _is_plain_import(entity) else linker.as_written(entity).value,)
    return tuple(origin for term in terms for origin in origins(linker, Expression(entity.unit, term)))


def _is_plain_import(entity: Entity) -> bool:
    """Nothing is written in one but its type, on which whoever found it depends already."""
    terms = entity.unit.links.terms
    term = terms[entity.declaration.value]
    return (
        entity.declaration.form == "alias" and (terms[term.parts[0]] if term.op == Op.MEMBER else term).op == Op.IMPORT
    )


def _of_import(linker: Linker, expression: Expression) -> Iterable[Origin]:
    specifier, modules = expression.term.name, declarations(linker, expression)
    whole = [each for module in modules for each in linker.declared_in(module, rules_of(expression.unit).whole_module)]
    named = [] if specifier.startswith(".") else [Origin(specifier, is_external=not modules)]
    return [*named, *_of_entities(linker, whole)]


def _of_name(linker: Linker, expression: Expression) -> Iterable[Origin]:
    unit, name = expression.unit, expression.term.name
    scope = unit.entity(expression.term.at)
    # The flow of types follows an import to its end, and forgets how it was spelt.
    while not (found := linker.declared_in(scope, name)) and scope is not unit.module:
        scope = scope.parent
    if aliases := [each for each in found if each.declaration.form == "alias"]:
        return _of_entities(linker, aliases)
    if own := declarations(linker, expression):
        return _of_entities(linker, own)
    if not any(isinstance(each, External) or entities([each]) for each in linker.referents(unit, expression.position)):
        return []
    return [*_in_module(linker, unit.module, name), Origin(rules_of(unit).member_name("", name), is_external=True)]


def _in_module(linker: Linker, module: Entity, name: str) -> Origins:
    """What it declares or imports under that name, else what each of its wildcard imports may bring."""

    def find() -> Origins:
        if declared := linker.declared_in(module, name):
            return _distinct(_of_entities(linker, declared))
        wildcards = [Expression(module.unit, base) for base in linker.as_written(module).bases]
        return _distinct(origin for each in wildcards for origin in _inside(linker, each, name))

    return linker.remember((module, "origins", name), find)


def _inside(linker: Linker, outer: Expression, name: str) -> list[Origin]:
    found: list[Origin] = []
    for module in declarations(linker, outer):
        if module.declaration.form == "module":
            found += _in_module(linker, module, name)
    for each in origins(linker, outer):
        if each.name:
            qualified = rules_of(outer.unit).member_name(each.name, name)
            is_itself = qualified == each.name
            found.append(each if is_itself else Origin(qualified, None, each.made_by, each.is_external))
        elif each.made_by and each.made_by.term.op == Op.ENTRIES:
            _, *parts = each.made_by.parts
            for key, value in zip(parts[::2], parts[1::2], strict=True):
                found += origins(linker, value) if key.term.op == Op.TEXT and key.term.name == name else ()
    return found


def _of_member(linker: Linker, expression: Expression) -> Iterable[Origin]:
    own = declarations(linker, expression)
    if own and all(each.declaration.form == "variable" for each in own):
        return _of_entities(linker, own)
    found = _inside(linker, expression.parts[0], expression.term.name)
    if any(each.declaration.form == "function" for each in own):
        found = [replace(each, is_external=False) for each in found]
    return [*found, *_of_entities(linker, own)]


def _of_call(linker: Linker, call: Expression) -> Iterable[Origin]:
    callee = call.parts[0]
    own = _own(linker.evaluate(callee.unit, callee.position))
    if functions := [each for each in own if each.declaration.form == "function"]:
        results = [_result(linker, each, call) for each in functions]
        return [origin for each in results for origin in origins(linker, each)] or [Origin(made_by=call)]
    named = [each for each in origins(linker, callee) if each.name]
    name_of = rules_of(call.unit).result_name
    return [Origin(name_of(each.name), call, None, each.is_external) for each in named] or [Origin(made_by=call)]


def _result(linker: Linker, function: Entity, call: Expression) -> Expression:
    """With the texts that it is given, since a function may build a URL from them."""
    returned = linker.as_written(function).value
    given = given_to(linker, function, call) if returned != UNKNOWN and call.depth < MAX_DEPTH else {}
    given = {term: each for term, each in given.items() if _is_text(linker, each)}
    return given.get(returned) or Expression(function.unit, returned, tuple(given.items()))


def _is_text(linker: Linker, expression: Expression) -> bool:
    return any(each.made_by and each.made_by.term.op in TEXTS for each in origins(linker, expression))
