"""`@fastify/autoload`, which registers each plugin in a folder under the path of its own folder there."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from codedossier.frameworks.facts import place
from codedossier.frameworks.grammars.javascript.exports import exported
from codedossier.frameworks.literals import texts
from codedossier.frameworks.origins import Expression, declarations, names_of, origins
from codedossier.frameworks.routers import routers, selected_routers, table_named
from codedossier.frameworks.selectors import Match, fill, select
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import WHOLE_PROJECT, Mount

_LOADERS = {"@fastify/autoload", "@fastify/autoload.fastifyAutoload", "fastify-autoload"}
_REGISTERS = frozenset(("get", "post", "put", "patch", "delete", "all", "route", "register"))


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Mount]:
    calls = [each for each in sites if each.use == "call" and each.name in _REGISTERS]
    for site in (each for each in calls if each.name == "register"):
        match = Match(linker, Expression(unit, site.term), site.name, site.line, unit.key_of(site.source))
        if any(_LOADERS.intersection(names_of(linker, each)) for each in match.call.parts[1:2]):
            yield from _loaded_folders(match)
    if calls:
        yield from _plugin(linker, unit, calls[0])


def _loaded_folders(match: Match) -> Iterator[Mount]:
    linker, unit, table = match.linker, match.call.unit, table_named("fastify")
    if select(match, "1.dirNameRoutePrefix"):
        return
    # Fastify's command line starts the plugin in the file of this name.
    is_root = posixpath.basename(unit.path).startswith("app.")
    parents = [WHOLE_PROJECT + table.name] if is_root else selected_routers(match, table, "@receiver")
    values = (each for each in select(match, "1.dir") if isinstance(each, Expression))
    joins = dict.fromkeys(each.made_by for value in values for each in origins(linker, value) if each.made_by)
    for call in (each for each in joins if each.term.op == Op.CALL and each.parts[0].term.name in ("join", "resolve")):
        steps = [texts(linker, each) for each in call.parts[2:]]
        if steps and all(len(each) == 1 for each in steps):
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(unit.path), *(each[0] for each in steps)))
            for url in fill(match, "{1.options.prefix}"):
                yield from (
                    Mount(**place(match, table), parent=parent, child=f"folder {folder}", url=url) for parent in parents
                )


def _plugin(linker: Linker, unit: Unit, site: Site) -> Iterator[Mount]:
    """The file cannot know which of the folders around it is loaded, so it speaks tentatively of each."""
    named = (each for value in exported(linker, unit) for each in declarations(linker, value) if each.unit is unit)
    parameters = [each.term for function in named for each in function.declaration.parameters[:1] if each.term]
    children = [each for term in parameters for each in routers(linker, table_named("fastify"), Expression(unit, term))]
    folders = unit.path.split("/")[:-1] if children else []
    for depth in range(1, len(folders) + 1):
        own = [text for value in exported(linker, unit, "autoPrefix") for text in texts(linker, value)]
        url = own[0] if own else "/".join(re.sub("^_", ":", each) for each in folders[depth:])
        for child in children:
            yield Mount(
                framework="fastify",
                line=site.line,
                source=unit.key_of(site.source),
                is_tentative=True,
                parent="folder " + "/".join(folders[:depth]),
                child=child,
                url=url,
            )
