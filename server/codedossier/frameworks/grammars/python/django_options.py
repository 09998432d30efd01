"""The columns that Django's classes name in strings, and the templates that its generic views choose by their model."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.python.file import PythonFile, argument
from codedossier.frameworks.grammars.python.models import app_label, column_ties, models_of
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.rules import compiled
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Reference, Unit
from codedossier.ir.wiring import Tie, Use
from codedossier.languages.language import words
from codedossier.languages.python import orm

_LISTS_COLUMNS = words("""
    autocomplete_fields date_hierarchy exclude fields filter_horizontal filterset_fields get_latest_by list_display
    list_editable list_filter ordering ordering_fields raw_id_fields read_only_fields readonly_fields search_fields
    unique_together
""")
_REGISTER = compiled(["django.contrib.admin.register"])
_GENERIC_VIEW = compiled(["django.views.generic.{,*.}*View"])
_SUFFIXES = {"List": "list", "Detail": "detail", "Create": "form", "Update": "form", "Delete": "confirm_delete"}


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Tie | Use]:
    file = PythonFile(linker, unit, sites, "django")
    for owner in file.declarations("class"):
        own = owner.declaration.members or {}
        options = [unit.entity(each) for name in own if name in _LISTS_COLUMNS for each in own[name]]
        for model in _models(file, owner) if options or "model" in own else ():
            for option in (each for each in options if each.has_symbol and each.declaration.form == "variable"):
                yield from _columns(file, model, option)
            yield from _default_template(file, owner, model)


def _models(file: PythonFile, owner: Entity) -> list[Entity]:
    """Those that a form, a serializer, a view, an admin or a `Meta` is for."""
    if owner.declaration.name == "Meta" and orm.is_django_model(file.linker, owner.parent):
        return [owner.parent]
    registered = [each for each in decorators(file.linker, owner) if file.is_named(each.parts[0], _REGISTER)]
    written = [file.attribute(owner, "model"), *(argument(each, "0") for each in registered)]
    return [model for each in written if each for model in models_of(file, each, Reference)]


def _columns(file: PythonFile, model: Entity, option: Entity) -> Iterator[Tie]:
    value = file.value(option)
    for item in (inner for each in file.items(value) or [value] for inner in file.items(each) or [each]):
        names = [text.lstrip("-^=") for text in file.texts(item)]
        yield from column_ties(file, file.inside(option, item), model, names, "reads")


def _default_template(file: PythonFile, view: Entity, model: Entity) -> Iterator[Use]:
    bases = [name.rpartition(".")[2] for name in file.library_bases(view) if _GENERIC_VIEW.fullmatch(name)]
    suffixes = {_SUFFIXES.get(name.removesuffix("View")) for name in bases}
    if not any(file.members(view, each) for each in ("template_name", "get_template_names", "template_name_suffix")):
        for suffix in filter(None, suffixes):
            name = f"{app_label(model)}/{model.declaration.name.lower()}_{suffix}.html"
            yield Use(**file.inside(view), channel="template", key=name, is_optional=True)
