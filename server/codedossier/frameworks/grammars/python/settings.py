"""The settings of Django, Flask and pydantic, and `os.environ[…]`.

A setting is `settings.NAME` or `config.NAME`, since an environment variable of the same name is another thing.
"""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.python.file import PythonFile, argument
from codedossier.frameworks.literals import entries
from codedossier.frameworks.origins import Expression, arguments, declarations
from codedossier.frameworks.rules import compiled
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import AnyFact, Offer, Use

_DJANGO_SETTINGS = compiled(["django.conf.settings"])
_ENVIRONMENT = compiled(["os.environ"])
_ENV_READER = compiled(["{environ,environs}.Env{,.str,.bool,.int,.float,.list,.dict,.json,.url,.path,.db,.cache}"])
_FLASK_CONFIG = compiled(["flask.{Flask,current_app}.config"])
_PYDANTIC_SETTINGS = compiled(["pydantic{,_settings,.v1}.BaseSettings"])


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    django, flask, plain = (PythonFile(linker, unit, sites, name) for name in ("django", "flask", "python"))
    for site in sites:
        written = Expression(unit, site.term)
        if site.name == "[]" and written.term.op == Op.HOLDS:
            container, key = written.parts[1].parts[:2]
            for file, pattern, prefix in ((plain, _ENVIRONMENT, ""), (flask, _FLASK_CONFIG, "config.")):
                for name in file.texts(key) if file.is_named(container, pattern) else ():
                    at = file.at(site)
                    if site.use == "write":
                        yield Offer(**at, channel="config", key=prefix + name, targets=(at["source"],))
                    else:
                        yield Use(**at, channel="config", key=prefix + name)
        is_constant = site.use == "read" and site.name.isupper() and written.term.op == Op.MEMBER
        if is_constant and django.is_named(written.parts[0], _DJANGO_SETTINGS):
            yield Use(**django.at(site), channel="config", key=f"settings.{site.name}")
    for variable in django.declarations("variable") if django.is_settings else ():
        if (name := variable.declaration.name).isupper():
            yield Offer(**django.inside(variable), channel="config", key=f"settings.{name}", targets=(variable.key,))
    # Its methods are named like built-in functions, which a rule would have traced in every file.
    for site in sites if django.is_settings or django.imports("environ", "environs") else ():
        call = Expression(unit, site.term)
        if site.use == "call" and site.name != "Env" and django.is_named(call.parts[0], _ENV_READER):
            yield from (Use(**plain.at(site), channel="config", key=each) for each in plain.texts(argument(call, "0")))
    if flask.imports("flask"):
        yield from _flask_definitions(flask)
    pydantic = PythonFile(linker, unit, sites, "pydantic")
    for owner in pydantic.declarations("class"):
        if any(map(_PYDANTIC_SETTINGS.fullmatch, pydantic.library_bases(owner))):
            yield from _environment_fields(pydantic, owner)


def _flask_definitions(file: PythonFile) -> Iterator[Offer]:
    for at, call in file.calls(("from_object", "from_mapping", "update", "setdefault")):
        callee, first = call.parts[0], argument(call, "0")
        if callee.term.op != Op.MEMBER or not file.is_named(callee.parts[0], _FLASK_CONFIG):
            continue
        if callee.term.name != "from_object":
            names = [*arguments(call), *(entries(file.linker, first) if first else ()), *file.texts(first)]
            for name in filter(str.isupper, names):
                yield Offer(**at, channel="config", key=f"config.{name}", targets=(at["source"],))
        elif first:
            dotted = file.text(first)
            for owner in declarations(file.linker, first) or file.module(dotted) or file.imported(dotted):
                ancestors = entities(file.linker.mro(owner)) if owner.declaration.form == "class" else [owner]
                for name in (name for each in ancestors for name in file.linker.member_names(each) if name.isupper()):
                    targets = tuple(each.key for each in file.members(owner, name))
                    yield Offer(**at, channel="config", key=f"config.{name}", targets=targets)


def _environment_fields(file: PythonFile, owner: Entity) -> Iterator[Use]:
    """Each field is read from the variable of its name."""
    options = file.attribute(owner, "model_config")
    prefixes = [argument(options, "env_prefix")] if options and options.term.op == Op.CALL else []
    prefixes += [entries(file.linker, options).get("env_prefix")] if options else []
    prefixes += [file.attribute(each, "env_prefix") for each in file.members(owner, "Config")]
    prefix = "".join(map(file.text, prefixes))
    for field in file.declarations("variable"):
        name = field.declaration.name
        if field.parent is owner and name != "model_config" and not name.startswith("_"):
            yield Use(**file.inside(field), channel="config", key=(prefix + name).upper())
