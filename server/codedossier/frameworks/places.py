"""Where a fact is written. Terms have no lines, but the names in them are sites."""

from collections.abc import Sequence
from typing import TypedDict

from codedossier.frameworks.origins import Expression
from codedossier.frameworks.selectors import name_of
from codedossier.ir.links import Site
from codedossier.ir.values import Unit


class Place(TypedDict):
    framework: str
    line: int
    source: int


def site_place(framework: str, unit: Unit, site: Site) -> Place:
    return Place(framework=framework, line=site.line, source=unit.key_of(site.source))


def sites_by_symbol(sites: Sequence[Site]) -> dict[int, list[Site]]:
    found: dict[int, list[Site]] = {}
    for site in sites:
        found.setdefault(site.source, []).append(site)
    return found


def line_of(written: Expression | None, sites: Sequence[Site]) -> int:
    """Where the sites have that expression, or else where they start."""
    lines = []
    if written:
        lines = [site.line for site in sites if site.term == written.position]
        lines = lines or [site.line for site in sites if site.name == name_of(written)]
    return min(lines or [site.line for site in sites], default=1)
