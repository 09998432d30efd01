"""Dependencies against the stated layers that a change brings in."""

from collections.abc import Iterator

from codedossier.operations.architecture.evidence import Use, UseReader
from codedossier.operations.architecture.modules import StatedLayers
from codedossier.operations.architecture.structure import CODE_ROLES, LAYERED
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.report import Finding
from codedossier.store.arrays import as_keys
from codedossier.store.file_ties import read_ties, tie_kind
from codedossier.store.files import File
from codedossier.store.graph import LINKING, USING, LinkedFile, edges_to, importing_paths


def _suspects(comparison: Comparison) -> list[File]:
    """The changed files, and the users of what was moved, which a language without imports leaves unchanged."""
    db, files = comparison.context.db, comparison.context.index.symbol_table.files
    moved = [change.body.symbol for change in comparison.changes if change.kind == "moved"]
    paths = {*comparison.files, *(user for path in {each.path for each in moved} for user in importing_paths(db, path))}
    paths.update(files[edge.file].path for edge in edges_to(db, [each.key for each in moved], USING))
    return [file for file in files.values() if file.path in paths and file.role in CODE_ROLES]


def _upward_uses(comparison: Comparison, reader: UseReader, layers: StatedLayers) -> Iterator[tuple[File, list[Use]]]:
    """For each file and each file above it that it depends on."""
    table = comparison.context.index.symbol_table
    ties = read_ties(comparison.context.db, table, [file.id for file in _suspects(comparison)], reader.namespaces)
    layered = ties.of_kinds(LAYERED)
    for source, target in sorted(set(zip(layered.sources.tolist(), layered.targets.tolist(), strict=True))):
        file, other = table.files[source], table.files[target]
        if other.role in CODE_ROLES and layers.is_upward(file.path, other.path):
            yield file, reader.uses(file, [other.path]) or [Use(1, other.path, None)]


def _earlier_paths(comparison: Comparison) -> dict[str, set[str]]:
    """For each file that code moved to, the files that it came from."""
    found: dict[str, set[str]] = {}
    for change in comparison.changes:
        if change.kind == "moved" and change.old:
            found.setdefault(change.body.symbol.path, set()).add(change.old.symbol.path)
    return found


def _earlier_targets(comparison: Comparison, reader: UseReader, linked: LinkedFile) -> set[str]:
    olds = {symbol.key: old.path for old, _ in comparison.files.values() if old for symbol in old.symbols}
    keys = {key for site in linked.sites if tie_kind(site) in LAYERED for key in site.targets}
    return {*linked.imports, *(olds[key] for key in keys & olds.keys()), *reader.paths_of(as_keys(keys - olds.keys()))}


def _had_link(comparison: Comparison, path: str, uses: list[Use]) -> bool:
    """The base's links are not known without joining all of them again, but a line that stayed made its link then."""
    pair = comparison.files.get(path)
    lines = [use.line for use in uses if use.site and use.site.relation in LINKING]
    return any(not pair or line not in pair.written_lines for line in lines)


def find_layer_violations(comparison: Comparison) -> Iterator[Finding]:
    """A violation is new unless the same two files had it, or those that their code has moved from."""
    if not (stated := comparison.context.index.settings.layers):
        return
    layers, reader, earlier = StatedLayers(stated), UseReader(comparison.context), _earlier_paths(comparison)
    upward = list(_upward_uses(comparison, reader, layers))
    before = comparison.linked_before(path for file, _ in upward for path in (file.path, *earlier.get(file.path, ())))
    targets = {path: _earlier_targets(comparison, reader, linked) for path, linked in before.items()}
    for file, uses in upward:
        sources, others = ({path, *earlier.get(path, ())} for path in (file.path, uses[0].target))
        pairs = ((source, other) for source in sources for other in others & targets.get(source, set()))
        if not any(layers.is_upward(*pair) for pair in pairs) and not _had_link(comparison, file.path, uses):
            lower, upper = map(layers.module_of, (file.path, uses[0].target))
            yield Finding(
                rule="layers",
                severity="error",
                message=f"{lower} now depends on {uses[0].target} though {upper} is a higher layer.",
                path=file.path,
                line=uses[0].line,
                related=[comparison.location(file.path, use.line) for use in uses],
            )
