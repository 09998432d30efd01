"""The types that Django's ORM and SQLAlchemy make at run time: managers, querysets, relations and results."""

import re
from collections.abc import Sequence

from codedossier.ir.links import Op, Term
from codedossier.ir.rules import Linker, Rules, entities, rules_of
from codedossier.ir.values import EXTERNAL, Entity, External, Instance, Reference, Value, Values, concrete, union
from codedossier.languages.language import words

TABLE_NAME = "__tablename__"

_DJANGO_MODEL = re.compile(
    r"django\.(contrib\.gis\.)?db\.models\.(base\.)?Model|django\.contrib\.auth\..*\.(Abstract\w*User|User|Group)"
    r"|(model_utils|django_extensions|mptt|polymorphic|django_softdelete|wagtail)\..*(Model|Page)"
)
_FLASK_MODEL = "flask_sqlalchemy.Model"
# SQLModel has these from pydantic.
_MAKE_A_ROW = ("model_validate", "model_validate_json", "from_orm", "parse_obj")
_TO_ONE = ("ForeignKey", "OneToOneField")
_RELATIONS = (*_TO_ONE, "ManyToManyField")

# The method of the prelude's `Rows` that stands for each real one.
_METHODS = {
    **dict.fromkeys(
        words("""
            alias all annotate bulk_create db_manager defer difference distinct exclude extra filter get_queryset
            intersection iterator aiterator none only order_by prefetch_related raw reverse select_for_update
            select_related union using
            fetchall filter_by group_by having join limit offset options outerjoin scalars unique where with_for_update
        """),
        "_rows",
    ),
    **dict.fromkeys(
        words("""
            acreate afirst aget alast create earliest first get last latest
            first_or_404 get_or_404 one one_or_none scalar scalar_one scalar_one_or_none
        """),
        "_row",
    ),
    **dict.fromkeys(words("aget_or_create aupdate_or_create get_or_create update_or_create"), "_row_and_flag"),
}
_SESSION = {
    **dict.fromkeys(("query", "exec", "execute", "scalars"), "_rows_of"),
    **dict.fromkeys(("get", "get_one", "scalar"), "_row_of"),
}
# What the prelude calls the members of a library's module or class.
_LIBRARIES = {
    "django.db.models": {"QuerySet": "Rows", "Manager": "Rows"},
    "django.db.models.query": {"QuerySet": "Rows"},
    "django.db.models.manager": {"Manager": "Rows"},
    "django.shortcuts": {
        "get_object_or_404": "_row_of",
        "aget_object_or_404": "_row_of",
        "get_list_or_404": "_rows_of",
    },
    "flask_sqlalchemy.SQLAlchemy": {"select": "_rows_of", "get_or_404": "_row_of", "first_or_404": "_row_of"},
    **{name: {"select": "_rows_of"} for name in ("sqlalchemy", "sqlalchemy.future", "sqlmodel")},
}
SESSIONS = words("""
    sqlalchemy.orm.Session sqlalchemy.orm.session.Session sqlalchemy.ext.asyncio.AsyncSession
    sqlmodel.Session sqlmodel.ext.asyncio.session.AsyncSession
""")
_LIBRARIES |= dict.fromkeys(SESSIONS, _SESSION)
_OF_FLASK = {"session": "sqlalchemy.orm.Session", "Model": _FLASK_MODEL}


def library_member(linker: Linker, rules: Rules, outer: str, name: str) -> Values:
    if outer == "flask_sqlalchemy.SQLAlchemy" and name in _OF_FLASK:
        return (External(_OF_FLASK[name]),)
    stand_in = _LIBRARIES.get(outer, {}).get(name)
    return linker.own_members(linker.prelude(rules), stand_in) if stand_in else ()


def member(linker: Linker, rules: Rules, receiver: Instance | Reference, name: str, found: Values) -> Values:
    """Adds to what the class itself was `found` to have."""
    if not found:
        return found
    owner, declared = receiver.entity, entities(found)
    if not declared and name in _METHODS and _is_rows(linker, owner):
        return linker.member(receiver, _METHODS[name])
    if not declared and name in ("values", "values_list") and _is_rows(linker, owner):
        return EXTERNAL
    if any(each.declaration.form != "variable" for each in declared) or not is_model(linker, owner):
        return found
    if isinstance(receiver, Reference) and not declared and name in _MAKE_A_ROW:
        return union(linker.member(rows, "_row") for rows in _rows(linker, rules, owner))
    if isinstance(receiver, Reference):
        return _manager(linker, rules, owner, name, found)
    if declared:
        return union([found, *(_related(linker, rules, field) for field in declared)])
    return _reverse(linker, rules, owner, name) or found


def is_django_model(linker: Linker, entity: Entity) -> bool:
    return any(isinstance(each, External) and _DJANGO_MODEL.fullmatch(each.name) for each in linker.mro(entity))


def is_model(linker: Linker, entity: Entity) -> bool:
    def find() -> tuple[bool]:
        is_mapped = External(_FLASK_MODEL) in linker.mro(entity) or linker.declared_in(entity, TABLE_NAME)
        return (bool(is_mapped) or is_django_model(linker, entity),)

    return entity.declaration.form == "class" and any(linker.remember((entity, "is model"), find))


def _is_rows(linker: Linker, entity: Entity) -> bool:
    return any(not each.unit.path and each.declaration.name == "Rows" for each in entities(linker.mro(entity)))


def models_in(linker: Linker, values: Values) -> list[Entity]:
    """Those whose rows a manager, queryset or statement gives."""
    rows = [each for each in concrete(values) if isinstance(each, Instance) and each.arguments]
    held = [model for each in rows if _is_rows(linker, each.entity) for model in entities(concrete(each.arguments[0]))]
    return [each for each in dict.fromkeys(held) if is_model(linker, each)]


def _rows(linker: Linker, rules: Rules, model: Entity) -> Values:
    classes = entities(linker.own_members(linker.prelude(rules), "Rows"))
    return tuple(Instance(each, ((Instance(model),),)) for each in classes)


def _manager(linker: Linker, rules: Rules, model: Entity, name: str, found: Values) -> Values:
    """A manager of the workspace's own keeps its methods, and `Rows` beside it gives the inherited ones their type."""
    if not entities(found):
        return (
            _rows(linker, rules, model) if name in ("objects", "_default_manager", "_base_manager", "query") else found
        )
    made: list[Value] = []
    for variable in entities(found):
        terms = variable.unit.links.terms
        call = terms[linker.as_written(variable).value]
        callee = terms[call.parts[0]] if call.op == Op.CALL else call
        if callee.name == "as_manager":
            made += map(Instance, entities(linker.evaluate(variable.unit, callee.parts[0])))
        elif callee.op == Op.CALL and terms[callee.parts[0]].name == "from_queryset":
            classes = (*terms[callee.parts[0]].parts, *callee.parts[1:2])
            made += (Instance(each) for term in classes for each in entities(linker.evaluate(variable.unit, term)))
    held = entities([*made, *linker.contents(found)])
    is_manager = name == "objects" or any(_is_rows(linker, each) for each in held)
    return (*found, *made, *_rows(linker, rules, model)) if is_manager else found


def _relation(terms: Sequence[Term], value: int) -> tuple[str, dict[str, int]]:
    """Its kind and its arguments, if it is one."""
    call = terms[value]
    kind = terms[call.parts[0]].name if call.op == Op.CALL else ""
    if kind not in _RELATIONS:
        return "", {}
    keywords = {terms[each].name: terms[each].parts[0] for each in call.parts[1:] if terms[each].op == Op.KEYWORD}
    return kind, ({"to": call.parts[1]} if call.parts[1:] else {}) | keywords


def reverse_key(terms: Sequence[Term], value: int, model: str) -> str:
    """A relation is also listed under this, so that the model at its other end can find it from any file."""
    kind, arguments = _relation(terms, value)
    default = model.lower() + ("" if kind == "OneToOneField" else "_set")
    return kind and f"reverse {terms[arguments['related_name']].name if 'related_name' in arguments else default}"


def related_models(linker: Linker, field: Entity) -> list[Entity]:
    """What a relation leads to. It may be given as "self", "Model" or "app.Model"."""
    terms = field.unit.links.terms
    _, arguments = _relation(terms, linker.as_written(field).value)
    if "to" not in arguments:
        return []
    if (target := terms[arguments["to"]]).op != Op.TEXT:
        found = linker.evaluate(field.unit, arguments["to"])
        return [each for each in entities(found) if each.declaration.form == "class" and each.unit.path]
    app, _, name = target.name.rpartition(".")
    if name == "self":
        return [field.parent]
    modules = [field.unit.module]
    if app:
        paths = (*linker.paths_named("models.py"), *linker.paths_named("__init__.py"))
        endings = (f"/{app}/models.py", f"/{app}/models/__init__.py")
        modules = [unit.module for path in paths if f"/{path}".endswith(endings) and (unit := linker.unit(path))]
    named = [each for module in modules for each in entities(linker.member(Reference(module), name))]
    return named if len(named) == 1 and named[0].declaration.form == "class" else []


def _kind(linker: Linker, field: Entity) -> str:
    return _relation(field.unit.links.terms, linker.as_written(field).value)[0]


def _related(linker: Linker, rules: Rules, field: Entity) -> Values:
    models = related_models(linker, field)
    if _kind(linker, field) in _TO_ONE:
        return tuple(map(Instance, models))
    return union(_rows(linker, rules, each) for each in models)


def relations_to(linker: Linker, model: Entity, name: str) -> list[Entity]:
    """The fields that give the model an attribute of that name."""
    fields = linker.members_named(rules_of(model.unit), f"reverse {name}") or ()
    ancestors = set(entities(linker.mro(model)))
    return [field for field in fields if ancestors.intersection(related_models(linker, field))]


def _reverse(linker: Linker, rules: Rules, model: Entity, name: str) -> Values:
    return union(
        (Instance(field.parent),) if _kind(linker, field) == "OneToOneField" else _rows(linker, rules, field.parent)
        for field in relations_to(linker, model, name)
    )
