"""Call sites as the graph's operations show them."""

from collections.abc import Iterable
from typing import Literal

from codedossier.graph.walk import Step
from codedossier.model import Channel
from codedossier.operations.answers.declaration import Context, Part
from codedossier.operations.answers.text import Row, Span, faint, row
from codedossier.store.graph import LINKING, LinkedSite, sites_in_file
from codedossier.store.links import links_in_file
from codedossier.store.symbols import symbols_by_key

MAX_SITE_TEXT = 160

# The stored relations, spelled as the other values in JSON are.
SiteRelation = Literal[
    "calls", "callsExactly", "passes", "reads", "writes", "uses", "extends", "implements", "overrides", Channel
]


class Site(Part):
    path: str
    line: int
    text: str
    # How it was resolved, or `ambiguous`.
    basis: str
    relation: SiteRelation
    # The id of the overridden method that the text names, where the call reaches an override of it.
    through: str | None = None
    # What a link goes by: a verb and URL, or the name of a template, hook, event, table or setting.
    link: str | None = None


class SiteReader:
    """Reads each file's sites once."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_source: dict[int, dict[int, list[LinkedSite]]] = {}

    def written_in(self, file: int, source: int) -> list[LinkedSite]:
        if file not in self._by_source:
            self._by_source[file] = {}
            links = [link.as_site() for link in links_in_file(self._context.db, file)]
            for site in (*sites_in_file(self._context.db, file), *links):
                self._by_source[file].setdefault(site.source, []).append(site)
        return self._by_source[file].get(source, [])

    def show(self, path: str, file: int, site: LinkedSite, through: str | None = None) -> Site:
        # The graph may lag the text by an edit.
        text = "".join(self._context.lines(file)[site.line - 1 : site.line]).strip()[:MAX_SITE_TEXT]
        basis = site.basis or site.status
        relation: SiteRelation = "callsExactly" if site.relation == "calls exactly" else site.relation
        link = site.name if site.relation in LINKING else None
        return Site(path=path, line=site.line, text=text, basis=basis, relation=relation, through=through, link=link)

    def of_steps(self, steps: Iterable[Step]) -> list[Site]:
        steps = list(steps)
        known = symbols_by_key(self._context.db, {key for step in steps for key in (step.source, step.named)})
        shown = {
            (step.file, site.line, site.relation): self.show(
                known[step.source].path, step.file, site, known[step.named].id if step.is_through_override else None
            )
            for step in sorted(steps, key=lambda step: not step.is_through_override)
            if step.source in known and step.named in known
            for site in self.written_in(step.file, step.source)
            if site.status == "resolved" and site.relation == step.relation and step.named in site.targets
        }
        return sorted(shown.values(), key=lambda site: (site.path, site.line))


_RELATION_MARKS: dict[SiteRelation, str] = {"passes": "as a value", "reads": "read", "writes": "write"}
_PLAIN_BASES = ("scope", "import", "self", "class", "type", "ambiguous", "unresolved")


def site_row(site: Site, indent: str, under: str = "") -> Row:
    """`under` is the path in the row above, if that may be another file's."""
    where = f"  {site.path.rpartition('/')[2]}:{site.line}" if under not in ("", site.path) else f"{site.line:>5}"
    marks = [f"{site.relation} {site.link}" if site.link else _RELATION_MARKS.get(site.relation, "")]
    marks.append(f"through {site.through.partition('::')[2]}" if site.through else "")
    doubt = "" if site.link or site.basis in _PLAIN_BASES else f"  by {site.basis} alone"
    note = ", ".join(filter(None, marks))
    return row(faint(f"{indent}{where} │ "), site.text, faint(f"  {note}" if note else ""), Span(doubt, "warning"))
