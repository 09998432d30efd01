"""A template that is read as a file, as in `(FOLDER / "mail" / name).read_text()`, directly or through a function."""

from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.python.file import PythonFile, argument
from codedossier.frameworks.origins import Expression, arguments, declarations
from codedossier.frameworks.places import Place
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import HOLE, Use

_SUFFIXES = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".mako", ".tmpl")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Use]:
    if not any(term.op == Op.TEXT and term.name.endswith(_SUFFIXES) for term in unit.links.terms):
        return
    file = PythonFile(linker, unit, sites, "jinja")
    for site in (each for each in sites if each.use == "call"):
        call = Expression(unit, site.term)
        yield from _uses(file, file.at(site), call)
        for inner in _forwarded(linker, call):
            yield from _uses(file, file.at(site), inner)


def _forwarded(linker: Linker, call: Expression) -> Iterator[Expression]:
    """The calls that a template's name goes into, inside the function that it is passed to."""
    for key, written in arguments(call).items():
        name = written.parts[0] if written.term.op == Op.KEYWORD else written
        is_template = name.term.op == Op.TEXT and name.term.name.endswith(_SUFFIXES)
        for function in declarations(linker, call.parts[0]) if is_template else ():
            positions = linker.forwarded(function)
            for place, parameter in enumerate(linker.parameters(function)):
                if key in (parameter.name, str(place)):
                    yield from (Expression(function.unit, each, ((parameter.term, name),)) for each in positions)


def _uses(file: PythonFile, at: Place, call: Expression) -> Iterator[Use]:
    callee, path = call.parts[0], None
    if callee.term.op == Op.MEMBER and callee.term.name == "read_text":
        path = callee.parts[0]
    elif callee.term.op == Op.NAME and callee.term.name == "open":
        path = argument(call, "0", "file") if file.text(argument(call, "1", "mode")) in ("", "r", "rt", "rb") else None
    for text in file.texts(path):
        # The folder that a path is built on is seldom known, and its end is enough.
        key = text.rpartition(f"{HOLE}/")[2]
        # A page that is in no file of the workspace is some program's output.
        if key.endswith(_SUFFIXES) and file.linker.paths_named(key.rpartition("/")[2]):
            yield Use(**at, channel="template", key=key)
