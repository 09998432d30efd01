"""Next.js, whose routes are the paths of files."""

import re
from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.javascript.exports import exported
from codedossier.frameworks.handlers import STEPS
from codedossier.frameworks.joining.urls import ANY, VERBS
from codedossier.frameworks.literals import entries, items, texts
from codedossier.frameworks.origins import Expression, origins
from codedossier.frameworks.selectors import definitions
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import WHOLE_PROJECT, AnyFact, Hook, Prefix, Route

_ROUTER = WHOLE_PROJECT + "nextjs"
_MAY_BE_WIRED = re.compile(r"(?:^|/)(?:pages/|app/|middleware\.|proxy\.|next\.config\.)")
_FILE = re.compile(
    r"""(?:src/)?(?: pages(?P<page>/(?!_|404\.|500\.).*?)(?:(?<=/)index)?
    | app(?P<folder>(?:/[^/_][^/]*)*)/(?P<kind>page|route)
    | (?P<middleware>middleware|proxy) | (?P<config>next\.config) )\.[cm]?[jt]sx?""",
    re.VERBOSE,
)


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    found = _MAY_BE_WIRED.search(unit.path) and unit.links.symbols and _FILE.fullmatch(_in_project(linker, unit.path))
    if not found:
        return
    if found["config"]:
        options = _entries(linker, unit, "default")
        for url in texts(linker, options["basePath"]) if "basePath" in options else ():
            yield Prefix(framework="nextjs", line=1, source=unit.key_of(0), router=_ROUTER, url=url)
    elif found["middleware"]:
        yield from _middleware(linker, unit, sites, found["middleware"])
    elif found["kind"] == "route":
        for verb in VERBS:
            yield from _routes(linker, unit, sites, verb, verb, found["folder"])
    elif "(." not in (path := found["page"] or found["folder"]):
        verb = ANY if f"{found['page']}/".startswith("/api/") else "GET"
        yield from _routes(linker, unit, sites, "default", verb, path)


def _in_project(linker: Linker, path: str) -> str:
    """From the nearest manifest, if that depends on Next.js."""
    folders = (each.removesuffix("package.json") for each in linker.paths_named("package.json"))
    folder = max((each for each in folders if path.startswith(each)), key=len, default="")
    return path.removeprefix(folder) if re.search(r'"next"\s*:', linker.text(f"{folder}package.json") or "") else ""


def _url(path: str) -> str:
    """Groups and slots are no part of it."""
    path = re.sub(r"/(?:\([^/]*\)|@[^/]*)(?=/|$)", "", path)
    path = re.sub(r"\[+(\.\.\.)?([^\]]+)\]+", lambda each: f"{{{each[2].replace('-', '_')}{each[1] or ''}}}", path)
    return path.rstrip("/") or "/"


def _entries(linker: Linker, unit: Unit, name: str) -> dict[str, Expression]:
    return {key: value for each in exported(linker, unit, name) for key, value in entries(linker, each).items()}


def _functions(linker: Linker, value: Expression) -> list[Entity]:
    return [each for handler in STEPS["@handler"](linker, value) for each in definitions(linker, handler)]


def _place(unit: Unit, sites: Sequence[Site], functions: list[Entity]) -> tuple[int, int]:
    """A source and a line. Only sites have lines, so it is the first of those in the function."""
    own = next((each for each in functions if each.unit is unit), None)
    if not own:
        return unit.key_of(0), 1
    return own.key, min((site.line for site in sites if site.source == own.declaration.symbol), default=1)


def _routes(linker: Linker, unit: Unit, sites: Sequence[Site], name: str, verb: str, path: str) -> Iterator[Route]:
    for value in exported(linker, unit, name):
        functions = _functions(linker, value)
        source, line = _place(unit, sites, functions)
        yield Route(
            framework="nextjs",
            line=line,
            source=source,
            router=_ROUTER,
            verb=verb,
            url=_url(path),
            handlers=tuple(each.key for each in functions),
            is_external=any(each.is_external for each in origins(linker, value)),
        )


def _middleware(linker: Linker, unit: Unit, sites: Sequence[Site], name: str) -> Iterator[Hook]:
    matcher = _entries(linker, unit, "config").get("matcher")
    patterns = (
        [text for each in items(linker, matcher) or [matcher] for text in texts(linker, each)] if matcher else [""]
    )
    # Which routes a regular expression leaves out is not worked out, so it covers none.
    prefixes = [each for each in patterns if "(" not in each]
    for value in exported(linker, unit, name) or exported(linker, unit, "default"):
        functions = _functions(linker, value)
        source, line = _place(unit, sites, functions)
        targets = tuple(each.key for each in functions)
        for router, prefix in [(_ROUTER, each) for each in prefixes] or [("", "")]:
            yield Hook(
                framework="nextjs", line=line, source=source, name=name, targets=targets, router=router, prefix=prefix
            )
