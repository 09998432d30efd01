"""The `architecture` operation."""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import chain, islice, zip_longest
from typing import get_args

import numpy as np
from pydantic import Field

from codedossier.graph.layering import implied
from codedossier.model import Channel, UsageError
from codedossier.operations.answers.blind_spots import no_repository
from codedossier.operations.answers.declaration import Context, Parameters, operation
from codedossier.operations.answers.lookup import scope_prefix
from codedossier.operations.answers.parts import ShortText
from codedossier.operations.answers.sites import MAX_SITE_TEXT
from codedossier.operations.answers.text import printable
from codedossier.operations.architecture.coupling import silent_pairs
from codedossier.operations.architecture.evidence import UseReader
from codedossier.operations.architecture.modules import Group, StatedLayers, modules_by_folder
from codedossier.operations.architecture.report import (
    Architecture,
    Cycle,
    Dependency,
    Edge,
    Format,
    Line,
    LooseLink,
    Module,
    Violation,
)
from codedossier.operations.architecture.structure import CODE_ROLES, LAYERED, Structure
from codedossier.operations.architecture.text import render
from codedossier.store.arrays import Keys, as_keys, distinct
from codedossier.store.file_ties import Ties, read_ties
from codedossier.store.files import File, repository_heads
from codedossier.store.history.reading import caveats
from codedossier.wording import counted, first_few

_MOST_USED = 3
_SITES = 5
_VIOLATIONS_WITH_SITES = 50
# A dependency is unstable where this many files rest on its source, and its target is this much less stable.
_LEAST_DEPENDANTS = 5
_LEAST_INSTABILITY_GAP = 0.2


class ArchitectureParameters(Parameters):
    scope: ShortText | None = Field(None, description="A folder, to see the modules inside it.")
    format: Format = Field("text", description="How the text is drawn.")
    limit: int = Field(10, ge=1, le=1000, description="How many entries each list of findings shows.")


def _code(context: Context, reader: UseReader, prefix: str) -> tuple[list[File], Ties]:
    """The source files, with the settings, routes and generated code that are tied in with them."""
    table = context.index.symbol_table
    files = [file for file in table.files.values() if file.role in CODE_ROLES and file.path.startswith(prefix)]
    ties = read_ties(context.db, table, [file.id for file in files], reader.namespaces)
    layered = ties.of_kinds(LAYERED)
    tied = set(distinct(np.append(layered.sources, layered.targets)).tolist())
    return [file for file in files if file.role == "source" or file.id in tied], ties


def _found_structure(context: Context, files: list[File], ties: Ties, folder: str) -> Structure:
    table = context.index.symbol_table
    templates = distinct(table.file_ids[table.with_kinds(["template"])])
    untied = table.files.keys() - distinct(np.append(ties.sources, ties.targets)).tolist()

    def structure(groups: list[Group]) -> Structure:
        return (
            Structure.of(groups, ties, max(table.files, default=0))
            .past_facades()
            .without_handed_uses()
            .excusing(templates)
        )

    minor = {*untied, *templates.tolist()}
    return structure(modules_by_folder(files, folder, minor, lambda groups: structure(groups).uses_against))


def _structure(context: Context, files: list[File], ties: Ties, folder: str, notes: list[str]) -> Structure:
    """The stated layers hold wherever the scope has more than one of them."""
    stated, table = StatedLayers(context.index.settings.layers), context.index.symbol_table
    groups, last_file = stated.modules(files), max(table.files, default=0)
    if not folder and (unused := sorted(stated.layer_of.keys() - {group.path for group in groups})):
        notes.append(f"No source file fits these `layers` of .dossier.toml: {printable(first_few(unused, 5))}.")
    if len({stated.layer_of[group.path] for group in groups}) < 2:
        return _found_structure(context, files, ties, folder)
    if others := len(files) - sum(len(group.files) for group in groups):
        notes.append(f"Left out {counted(others, 'source file')} that the stated layers do not name.")
    return Structure.of(groups, ties, last_file, as_keys(stated.layer_of[group.path] for group in groups))


def _modules(structure: Structure) -> Iterator[Module]:
    users = structure.users.tolist()
    for group, layer, instability in zip(structure.groups, structure.layers, structure.instability, strict=True):
        used = nsmallest(_MOST_USED, (file for file in group.files if users[file.id]), key=lambda f: -users[f.id])
        yield Module(
            path=group.path,
            kind=group.kind,
            layer=int(layer),
            files=len(group.files),
            lines=group.lines,
            instability=instability,
            most_used=[file.path for file in used],
        )


def _heaviest_first(uses: Keys) -> list[tuple[int, int]]:
    return sorted(((source, target) for source, target in np.argwhere(uses).tolist()), key=lambda pair: -uses[pair])


def _edge(structure: Structure, pair: tuple[int, int], uses: Keys | None = None) -> Edge:
    source, target = (structure.groups[each].path for each in pair)
    return Edge(source=source, target=target, uses=int((structure.uses if uses is None else uses)[pair]))


def _dependencies(structure: Structure) -> Iterator[Dependency]:
    is_implied = implied((structure.uses > 0) & (structure.layers[:, None] > structure.layers))
    for pair in _heaviest_first(structure.uses):
        yield Dependency(
            **dict(_edge(structure, pair)),
            files=int(structure.files_using[pair]),
            is_violation=bool(structure.is_violation[pair]),
            is_implied=bool(is_implied[pair]),
        )


def _links(structure: Structure) -> Iterator[LooseLink]:
    for channel in get_args(Channel):
        uses = structure.summed(structure.loose.of_kinds((channel,)))
        yield from (LooseLink(**dict(_edge(structure, pair, uses)), channel=channel) for pair in _heaviest_first(uses))


def _lines(context: Context, reader: UseReader, file: File, targets: set[str]) -> list[Line]:
    lines = context.lines(file.id)
    uses = {use.line: use for use in reader.uses(file, targets)}.values()
    # The graph may lag the text by an edit.
    texts = ("".join(lines[use.line - 1 : use.line]).strip()[:MAX_SITE_TEXT] for use in uses)
    return [Line(path=file.path, line=u.line, text=text, target=u.target) for u, text in zip(uses, texts, strict=True)]


def _sites(context: Context, reader: UseReader, structure: Structure, pair: tuple[int, int]) -> list[Line]:
    files, ties = context.index.symbol_table.files, structure.layered
    ties = ties.where((structure.module_of[ties.sources] == pair[0]) & (structure.module_of[ties.targets] == pair[1]))
    weights, targets = np.bincount(ties.sources, ties.uses), {files[each].path for each in ties.targets.tolist()}
    heaviest = nsmallest(_SITES, set(ties.sources.tolist()), key=lambda each: (-weights[each], files[each].path))
    in_turns = chain.from_iterable(zip_longest(*(_lines(context, reader, files[each], targets) for each in heaviest)))
    return list(islice(filter(None, in_turns), _SITES))


def _violations(context: Context, reader: UseReader, structure: Structure, limit: int) -> Iterator[Violation]:
    """Of equally cheap ones, that which stands against the most comes first."""
    uses = structure.uses
    pairs = sorted(_heaviest_first(uses * structure.is_violation), key=lambda pair: (uses[pair], -uses.T[pair]))
    for number, pair in enumerate(pairs):
        context.stop_if_cancelled()
        sites = _sites(context, reader, structure, pair) if number < max(limit, _VIOLATIONS_WITH_SITES) else []
        yield Violation(**dict(_edge(structure, pair)), uses_back=int(uses.T[pair]), sites=sites)


def _cycles(structure: Structure) -> Iterator[Cycle]:
    for nodes, cut, is_cheapest in structure.tangles:
        paths = [structure.groups[each].path for each in nodes]
        yield Cycle(modules=paths, cut=[_edge(structure, pair) for pair in cut], is_cheapest=is_cheapest)


def _unstable(structure: Structure) -> Iterator[Edge]:
    """A violation is reported as that."""
    instability, dependants = [each or 0 for each in structure.instability], structure.files_using.sum(axis=0)
    for source, target in _heaviest_first(structure.uses * ~structure.is_violation):
        gap = instability[target] - instability[source]
        if dependants[source] >= _LEAST_DEPENDANTS and gap >= _LEAST_INSTABILITY_GAP:
            yield _edge(structure, (source, target))


def _notes_on_history(context: Context) -> Iterator[str]:
    heads = repository_heads(context.db)
    if not any(heads.values()):
        reason = "it has no commit yet" if heads else no_repository(context.db)
        yield f"This is the structure alone. Silent coupling needs the workspace's history, and {reason}."
    elif caveat := caveats(context.db).get(""):
        yield caveat


@operation(needs=["graph"], uses=["history"], render=render)
def architecture(context: Context, asked: ArchitectureParameters) -> Architecture:
    """Map the modules in layers, with what runs against them, and the files that change together with no tie.

    Use it to learn how a workspace is built, or where new code belongs. For cycles of files, use cycles.
    """
    prefix, notes = scope_prefix(context, asked.scope), list[str]()
    if prefix and not prefix.endswith("/"):
        raise UsageError(f"{prefix} is a file, and the scope has to be a folder. For a file's imports, use graph")
    files, ties = _code(context, reader := UseReader(context), prefix)
    structure = _structure(context, files, ties, prefix.rstrip("/"), notes)
    pairs = list(islice(silent_pairs(context, ties, prefix), asked.limit + 1))
    if len(pairs) > asked.limit:
        notes.append("More files change together with no tie. Raise `limit` to list them.")
    return Architecture(
        scope=prefix.rstrip("/"),
        is_stated=structure.stated_layers is not None,
        modules=sorted(_modules(structure), key=lambda module: (-module.layer, -module.lines)),
        dependencies=list(_dependencies(structure)),
        links=list(_links(structure)),
        violations=list(_violations(context, reader, structure, asked.limit)),
        cycles=list(_cycles(structure)),
        unstable=list(_unstable(structure)),
        silent_coupling=pairs[: asked.limit],
        format=asked.format,
        limit=asked.limit,
        notes=[*notes, *_notes_on_history(context)],
    )
