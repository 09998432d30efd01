"""The models of Django, SQLAlchemy and SQLModel, and the calls that read and write them and their columns."""

import re
from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.python.file import PythonFile, argument
from codedossier.frameworks.literals import entries
from codedossier.frameworks.origins import Expression, origins
from codedossier.frameworks.places import Place
from codedossier.frameworks.rules import compiled
from codedossier.frameworks.selectors import id_of, name_of
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Entity, External, Instance, Reference, Unit, concrete
from codedossier.ir.wiring import HOLE, AnyFact, Offer, Tie, Use
from codedossier.languages.language import words
from codedossier.languages.python import orm

_WRITES = words("""
    acreate add adelete aget_or_create aupdate aupdate_or_create bulk_create bulk_update clear create delete
    get_or_create remove set update update_or_create
""")
# Their texts name columns.
_LISTS_COLUMNS = words(
    "defer distinct earliest latest only order_by prefetch_related select_related values values_list"
)
_TAKES_COLUMN = words("Avg Count F Lower Max Min Prefetch Sum Upper")
_TAKES_LOOKUPS = words("aget exclude filter filter_by get")
_READS = _LISTS_COLUMNS | _TAKES_LOOKUPS | words("aggregate all annotate count exists first get_or_404 in_bulk last")
_OF_ROW = dict.fromkeys(("save", "asave", "delete", "adelete"), "writes") | {"refresh_from_db": "reads"}
# These take the model, or a row of it, first.
_TAKES_MODEL = dict.fromkeys(words("get get_list_or_404 get_object_or_404 get_one get_or_404 query select"), "reads")
_TAKES_MODEL |= dict.fromkeys(words("add add_all delete insert merge update"), "writes")
_LIBRARY = compiled(["{sqlalchemy,sqlmodel,flask_sqlalchemy,django.shortcuts}.*"])
_SIGNALS = dict.fromkeys(("save", "create", "get_or_create", "update_or_create"), ("pre_save", "post_save"))
_SIGNALS["delete"] = ("pre_delete", "post_delete")
_MAX_NESTING = 3
_FILLS_ROW = ("model_validate", "sqlmodel_update")
_CALLED = _WRITES | _READS | {*_OF_ROW, *_TAKES_MODEL, *_FILLS_ROW}


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    file = PythonFile(linker, unit, sites, "")
    for model in file.declarations("class"):
        if orm.is_model(linker, model) and (table := _table(file, model)):
            yield Offer(**_at(file, file.inside(model), model), channel="query", key=table, targets=(model.key,))
    for site in sites:
        if site.use == "call" and (site.name in _CALLED or site.name[:1].isupper()):
            yield from _ties(file, file.at(site), site.name, Expression(unit, site.term))


def _at(file: PythonFile, at: Place, model: Entity) -> Place:
    return at | {"framework": "django" if orm.is_django_model(file.linker, model) else "sqlalchemy"}


def _table(file: PythonFile, model: Entity) -> str:
    """Empty for an abstract model."""
    name = model.declaration.name
    if not orm.is_django_model(file.linker, model):
        variables = file.linker.declared_in(model, orm.TABLE_NAME)
        stated = file.text(file.value(variables[-1])).replace(HOLE, "") if variables else ""
        # Flask-SQLAlchemy's default is in snake case, and SQLModel's is not.
        return (stated or (name if variables else re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name))).lower()
    options = file.linker.declared_in(model, "Meta")
    if any(file.linker.declared_in(each, "abstract") for each in options):
        return ""
    stated = "".join(file.text(file.attribute(each, "db_table")) for each in options)
    return (stated or f"{app_label(model)}_{name}".lstrip("_")).lower()


def app_label(model: Entity) -> str:
    return next((each for each in reversed(model.unit.path.split("/")[:-1]) if each != "models"), "")


def models_of(file: PythonFile, expression: Expression, kind: type[Instance | Reference]) -> list[Entity]:
    values = concrete(file.linker.evaluate(expression.unit, expression.position))
    found = entities([each for each in values if isinstance(each, kind)])
    return [each for each in found if each.unit.path and orm.is_model(file.linker, each)]


def _ties(file: PythonFile, at: Place, name: str, call: Expression) -> Iterator[Tie | Use]:
    callee, receiver = call.parts[0], call.receiver
    if name[:1].isupper():
        for model in models_of(file, callee, Reference):
            yield from column_ties(file, at, model, _keywords(file, call), "writes")
        return
    if receiver and name in _FILLS_ROW:
        given = entries(file.linker, update) if (update := argument(call, "update")) else {}
        for model in (*models_of(file, receiver, Reference), *models_of(file, receiver, Instance)):
            yield from column_ties(file, at, model, list(given), "writes")
        return
    for model, basis in _accessed(file, name, call, receiver):
        yield Tie(
            **_at(file, at, model), channel="query", name=model.declaration.name, targets=(model.key,), basis=basis
        )
        for signal in _SIGNALS.get(name.removeprefix("a"), ()) if orm.is_django_model(file.linker, model) else ():
            for sender, shown in ((id_of(model), model.declaration.name), ("any model", "any model")):
                key, title = f"{signal} of {sender}", f"{signal} of {shown}"
                yield Use(**_at(file, at, model), channel="event", key=key, name=title, is_optional=True)
        is_lookup = name.endswith("_or_create")
        if name not in ("annotate", "aggregate", "save", "asave"):
            yield from column_ties(file, at, model, _keywords(file, call), "reads" if is_lookup else basis)
        listed = [*file.items(argument(call, "update_fields", "fields"))]
        listed += call.parts[1:] if name in _LISTS_COLUMNS else ()
        named = [text.lstrip("-") for each in listed for text in file.texts(each)]
        named += entries(file.linker, defaults) if is_lookup and (defaults := argument(call, "defaults")) else ()
        yield from column_ties(file, at, model, named, basis)
        yield from column_ties(file, at, model, _in_expressions(file, call), "reads")


def _accessed(file: PythonFile, name: str, call: Expression, receiver: Expression | None) -> list[tuple[Entity, str]]:
    linker = file.linker
    values = linker.evaluate(file.unit, receiver.position) if receiver else ()
    if models := orm.models_in(linker, values):
        return [(each, "writes" if name in _WRITES else "reads") for each in models if name in _WRITES | _READS]
    if receiver and name in _OF_ROW and (rows := models_of(file, receiver, Instance)):
        return [(each, _OF_ROW[name]) for each in rows]
    if name not in _TAKES_MODEL or not (first := argument(call, "0")):
        return []
    is_session = any(isinstance(each, External) and each.name in orm.SESSIONS for each in values)
    if not is_session and not file.is_named(call.parts[0], _LIBRARY):
        return []
    found = orm.models_in(linker, linker.evaluate(file.unit, first.position))
    for each in file.items(first) or [first]:
        # `select(User.email)` reads from the column's model.
        written = [each, each.parts[0]] if each.term.op == Op.MEMBER and name in ("select", "query") else [each]
        found += [model for part in written for model in models_of(file, part, Reference)]
        found += models_of(file, each, Instance) if _TAKES_MODEL[name] == "writes" else ()
    return [(each, _TAKES_MODEL[name]) for each in found]


def _keywords(file: PythonFile, call: Expression, depth: int = 0) -> list[str]:
    """Also those of the `Q` objects among its arguments."""
    found = []
    for each in call.parts[1:]:
        if each.term.op == Op.KEYWORD:
            found.append(each.term.name)
        elif each.term.op == Op.SPREAD and each.parts:
            found += entries(file.linker, each.parts[0])
        elif depth < _MAX_NESTING:
            found += (name for inner in _conditions(file, each) for name in _keywords(file, inner, depth + 1))
    return found


def _in_expressions(file: PythonFile, call: Expression) -> list[str]:
    """The columns that its arguments name as `F("total") + 1` and `Count("lines")` do."""
    written = [each.parts[0] if each.term.op == Op.KEYWORD else each for each in call.parts[1:]]
    operands = [part for each in written for part in (each.parts[1:] if each.term.op == Op.CONCAT else [each])]
    calls = [each for each in operands if each.term.op == Op.CALL and name_of(each) in _TAKES_COLUMN]
    return [text for each in calls for text in file.texts(argument(each, "0"))]


def _conditions(file: PythonFile, value: Expression) -> list[Expression]:
    makers = dict.fromkeys(each.made_by for each in origins(file.linker, value))
    return [each for each in makers if each and each.term.op == Op.CALL and name_of(each) == "Q"]


def column_ties(file: PythonFile, at: Place, model: Entity, lookups: Sequence[str], basis: str) -> Iterator[Tie]:
    """A look-up such as `owner__email__iexact` names a column of each model on its way."""
    for lookup in lookups:
        owners = [model]
        for name in lookup.split("__"):
            found = [each for owner in owners for each in file.members(owner, name)]
            found = found or [each for owner in owners for each in file.members(owner, name.removesuffix("_id"))]
            fields = [each for each in found if each.declaration.form == "variable"]
            backwards = [
                each
                for owner in (owners if not fields else ())
                for attribute in (name, f"{name}_set")
                for each in orm.relations_to(file.linker, owner, attribute)
            ]
            for field in (*fields, *backwards):
                column = f"{field.parent.declaration.name}.{field.declaration.name}"
                yield Tie(**_at(file, at, model), channel="query", name=column, targets=(field.key,), basis=basis)
            owners = [each for field in fields for each in orm.related_models(file.linker, field)]
            owners += [field.parent for field in backwards]
