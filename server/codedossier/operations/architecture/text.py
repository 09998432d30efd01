"""The architecture as text and as a Mermaid diagram."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import groupby

from codedossier.operations.answers.text import Span, Text, faint, heading, place, row, section
from codedossier.operations.architecture.report import Architecture, Edge, Module
from codedossier.wording import counted

_NAMED = 4
_SITES_SHOWN = 3


class Names:
    """Modules by their paths, less the folder that holds them all, if they lie close to it."""

    def __init__(self, modules: list[Module]) -> None:
        shared = posixpath.commonprefix([module.path for module in modules])
        folder = shared[: shared.rfind("/") + 1]
        self.folder = folder if all(module.path.removeprefix(folder).count("/") < 2 for module in modules) else ""
        self._names = {module.path: module.title().removeprefix(self.folder) for module in modules}

    def __getitem__(self, path: str) -> Span:
        return Span(self._names[path], "place")

    def edge(self, edge: Edge) -> list[Span]:
        return [self[edge.source], Span(" → "), self[edge.target]]

    def listed(self, paths: Sequence[str], limit: int) -> Iterator[Span]:
        return _first_few([[self[path]] for path in paths], limit)

    def listed_edges(self, edges: Sequence[Edge]) -> Iterator[Span]:
        return _first_few([[*self.edge(edge), faint(f" ({edge.uses:,})")] for edge in edges], _NAMED)


def _first_few(entries: list[list[Span]], limit: int) -> Iterator[Span]:
    for number, entry in enumerate(entries[:limit]):
        yield from [Span(", "), *entry] if number else entry
    if len(entries) > limit:
        yield faint(f" and {len(entries) - limit:,} more")


def _layers(answer: Architecture, names: Names) -> Text:
    tied = {path for edge in (*answer.dependencies, *answer.links) for path in (edge.source, edge.target)}
    shown = [module for module in answer.modules if module.path in tied or answer.is_stated]
    for layer, modules in groupby(shown, lambda module: module.layer):
        for number, module in enumerate(modules):
            used = [each.target for each in answer.dependencies if each.source == module.path and not each.is_violation]
            size = f"  {counted(module.lines, 'line')}"
            if module.kind != "file" and module.most_used:
                size += f" ({', '.join(path.removeprefix(module.path + '/') for path in module.most_used[:2])})"
            margin = Span(f"{'' if number else layer:>3}  ", "heading")
            yield row(margin, names[module.path], faint(size), "  → " if used else "", *names.listed(used, _NAMED))
    if alone := [module.path for module in answer.modules if module not in shown]:
        yield row(faint("     Tied to no other: "), *names.listed(alone, answer.limit))


def _links(answer: Architecture, names: Names) -> Text:
    yield from section("Links that have no part in the layers", answer.links, None)
    for channel, links in groupby(answer.links, lambda link: link.channel):
        yield row(faint(f"  {channel}: "), *names.listed_edges(list(links)))


def _cycles(answer: Architecture, names: Names) -> Text:
    yield from section("Cycles", answer.cycles, answer.limit)
    for cycle in answer.cycles[: answer.limit]:
        members = names.listed(cycle.modules, answer.limit)
        yield row(f"  {counted(len(cycle.modules), 'module')} depend on each other: ", *members)
        cut, uses = "cut" if cycle.is_cheapest else "cut found", counted(sum(edge.uses for edge in cycle.cut), "use")
        yield row(faint(f"    The cheapest {cut} removes {uses}: "), *names.listed_edges(cycle.cut))


def _violations(answer: Architecture, names: Names) -> Text:
    yield from section("Against the layers, the cheapest to remove first", answer.violations, answer.limit)
    for each in answer.violations[: answer.limit]:
        back = f", and {each.uses_back:,} the other way" if each.uses_back else ""
        yield row("  ", *names.edge(each), Span(f"  {counted(each.uses, 'use')}{back}", "warning"))
        yield from (row("    ", place(s.path, s.line), faint(" │ "), s.text) for s in each.sites[:_SITES_SHOWN])


def _unstable(answer: Architecture, names: Names) -> Text:
    instability = {module.path: module.instability for module in answer.modules}
    yield from section("Stable modules that depend on less stable ones", answer.unstable, answer.limit)
    for each in answer.unstable[: answer.limit]:
        figures = f"instability {instability[each.source]:.2f} and {instability[each.target]:.2f}"
        yield row("  ", *names.edge(each), faint(f"  {counted(each.uses, 'use')}, {figures}"))


def _silent_coupling(answer: Architecture) -> Text:
    yield from section("Changed together, with no tie in the code", answer.silent_coupling, None)
    for pair in answer.silent_coupling:
        counts = f"  {pair.together:,} of their {pair.commits[0]:,} and {pair.commits[1]:,} commits"
        yield row("  ", Span(pair.paths[0], "place"), " and ", Span(pair.paths[1], "place"), faint(counts))
        yield row(faint(f"    {pair.commit[:10]} │ "), pair.subject)


def _text(answer: Architecture) -> Text:
    names, layers = Names(answer.modules), len({module.layer for module in answer.modules})
    kind, where = "stated layer" if answer.is_stated else "layer", f"{names.folder}: " if names.folder else ""
    yield heading(f"{where}{counted(len(answer.modules), 'module')} in {counted(layers, kind)}")
    if answer.dependencies:
        yield row(faint("Each with (its most used files) and → what it uses most. A `scope` shows the inside of one."))
    yield from _layers(answer, names)
    for part in (_links, _cycles, _violations, _unstable):
        yield from part(answer, names)
    yield from _silent_coupling(answer)


def _mermaid(answer: Architecture) -> Text:
    """What a chain of arrows implies is left out, as are all but the heaviest violations and links."""
    direct = (edge for edge in answer.dependencies if not edge.is_violation and not edge.is_implied)
    arrows: list[tuple[Edge, str]] = [(edge, "-->") for edge in direct]
    arrows += [(link, f"-.->|{link.channel}|") for link in answer.links[: answer.limit]]
    against = [(edge, f"==>|{edge.uses}|") for edge in answer.violations[::-1][: answer.limit]]
    drawn = {path for edge, _ in (*arrows, *against) for path in (edge.source, edge.target)}
    nodes = {module.path: f"n{number}" for number, module in enumerate(answer.modules)}
    names = Names(answer.modules)
    yield row("flowchart TD")
    for module in (each for each in answer.modules if each.path in drawn or not drawn):
        name = names[module.path].text
        # Mermaid reads Markdown, HTML and formulas in a label.
        label = "".join(each if each.isalnum() or each in "/.-" else f"#{ord(each)};" for each in name)
        yield row(f'  {nodes[module.path]}["{label}"]')
    yield from (row(f"  {nodes[edge.source]} {arrow} {nodes[edge.target]}") for edge, arrow in (*arrows, *against))
    if against:
        yield row(f"  linkStyle {','.join(str(len(arrows) + at) for at in range(len(against)))} stroke:#d33")


def render(answer: Architecture) -> Text:
    return _mermaid(answer) if answer.format == "mermaid" else _text(answer)
