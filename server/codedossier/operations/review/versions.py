"""The files that differ between a base commit and the index, each in both versions."""

from bisect import bisect_left
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import LCSseq

from codedossier.git.checkout import converted_paths, is_legible
from codedossier.indexing.files.commit_tree import CommitTree
from codedossier.indexing.files.discovery import Entry
from codedossier.indexing.snapshot import Sandbox
from codedossier.ir.links import decode_links
from codedossier.ir.values import Entity, Unit
from codedossier.languages import language_of
from codedossier.model import Role
from codedossier.operations.answers.declaration import Context
from codedossier.operations.review.revisions import Sides
from codedossier.store.files import File, all_files, read_links, read_text, skipped_files
from codedossier.store.packing import decompress
from codedossier.store.symbols import StoredSymbol, symbols_in_file
from codedossier.store.writing import Extracted
from codedossier.syntax.source import source_text, split_lines


@dataclass(frozen=True, eq=False)
class Version:
    path: str
    role: Role
    lines: list[str]
    symbols: list[StoredSymbol]
    links: bytes

    @cached_property
    def unit(self) -> Unit | None:
        language = language_of(self.path)
        return (
            Unit(self.path, decode_links(self.links), language.rules)
            if self.links and language and language.rules
            else None
        )

    def entities(self, symbol: StoredSymbol) -> list[Entity]:
        """Several where a function has overload signatures, or a field has generated accessors."""
        return self._entities.get(symbol.local_id, [])

    def signatures(self, symbol: StoredSymbol) -> list[Entity]:
        return [each for each in self.entities(symbol) if each.declaration.form == "function"]

    @cached_property
    def _entities(self) -> dict[str, list[Entity]]:
        found: dict[str, list[Entity]] = {}
        if unit := self.unit:
            for entity in map(unit.entity, range(len(unit.links.declarations))):
                if entity.has_symbol:
                    found.setdefault(entity.local_id, []).append(entity)
        return found


@dataclass(frozen=True, eq=False)
class FilePair:
    old: Version | None
    new: Version | None

    def __iter__(self) -> Iterator[Version | None]:
        return iter((self.old, self.new))

    @property
    def is_same(self) -> bool:
        return bool(self.old and self.new and self.old.lines == self.new.lines)

    @cached_property
    def surviving_lines(self) -> dict[int, int]:
        """From a line of the base to the same line now."""
        old, new = ([line.strip() for line in each.lines] if each else [] for each in self)
        runs = LCSseq.opcodes(old, new).as_matching_blocks()
        return {run.a + step: run.b + step for run in runs for step in range(1, run.size + 1)}

    @cached_property
    def written_lines(self) -> dict[int, str]:
        kept = set(self.surviving_lines.values())
        return {number: line for number, line in enumerate(self.new.lines if self.new else (), 1) if number not in kept}

    @cached_property
    def deleted_lines(self) -> dict[int, str]:
        lines = enumerate(self.old.lines if self.old else (), 1)
        return {number: line for number, line in lines if number not in self.surviving_lines}

    def replacement_of(self, line: int) -> range:
        """The lines that were written in the place of one of the base, and of those deleted with it."""
        position = bisect_left(self._anchors, (line, 0))
        return range(self._anchors[position - 1][1] + 1, self._anchors[min(position, len(self._anchors) - 1)][1])

    @cached_property
    def _anchors(self) -> list[tuple[int, int]]:
        """The surviving lines in order, between one before the first line and one after the last."""
        old_end, new_end = (len(each.lines) + 1 if each else 1 for each in self)
        return [(0, 0), *self.surviving_lines.items(), (old_end, new_end)]


def indexed_version(context: Context, file: File) -> Version:
    symbols = symbols_in_file(context.db, file.id)
    return Version(file.path, file.role, context.lines(file.id), symbols, read_links(context.db, file.id))


def extracted_version(path: str, file: Extracted) -> Version:
    lines = split_lines(decompress(file.packed_text).decode())
    return Version(path, file.role, lines, file.symbols, decompress(file.packed_links))


def _differing(
    context: Context, tree: CommitTree, entries: list[Entry], files: dict[str, File]
) -> Iterator[tuple[str, bytes]]:
    for entry in entries:
        context.stop_if_cancelled()
        file, data = files.get(entry.path), b""
        # Of a file that is no code, it is enough to know that it differs.
        with suppress(OSError):
            data = tree.read(entry)
        # A checkout may have converted the line endings of every file.
        if not file or source_text(entry.path, data, context.index.settings.encoding) != read_text(context.db, file.id):
            yield entry.path, data


def _is_legible(context: Context, file: File | None, stored: bytes) -> bool:
    stored_lines = split_lines(source_text(file.path, stored, context.index.settings.encoding)) if file else []
    return bool(file and is_legible(stored_lines, context.lines(file.id)))


def _extract(context: Context, sandbox: Sandbox, files: list[tuple[str, bytes]]) -> list[Extracted | str]:
    """A new process takes a second to parse, in which this one loads what the checks will need."""
    with ThreadPoolExecutor(1) as thread:
        extracting = thread.submit(copy_context().run, sandbox.extract, files)
        if files:
            for path, _ in files:
                language_of(path)
            _ = context.index.symbol_table
        return extracting.result()


def changed_files(context: Context, sandbox: Sandbox, sides: Sides) -> tuple[dict[str, FilePair], list[str]]:
    """By path; then the changed paths that git stores through a filter, whose versions cannot be compared.

    `git diff` is not asked: it runs the repository's filters, and sees a later state than the index.
    """
    files = {file.path: file for file in all_files(context.db) if file.repository == ""}
    unseen = skipped_files(context.db).keys() | sides.left_out
    with closing(CommitTree(sides.root, sides.base or "")) as tree:
        entries = [entry for entry in tree.scan().entries if entry.path not in unseen] if sides.base else []
        suspects = [entry for entry in entries if entry.path not in files or files[entry.path].blob != entry.stamp]
        converted = converted_paths(sides.root, [entry.path for entry in suspects])
        suspects = [entry for entry in suspects if entry.path not in converted or sides.differ_at(entry.path)]
        differing = list(_differing(context, tree, suspects, files))
    scrambled = [
        path for path, data in differing if path in converted and not _is_legible(context, files.get(path), data)
    ]
    differing = [(path, data) for path, data in differing if path not in scrambled]
    extracted = zip(differing, _extract(context, sandbox, differing), strict=True)
    olds = {path: extracted_version(path, file) for (path, _), file in extracted if isinstance(file, Extracted)}
    same = {entry.path for entry in entries} - {path for path, _ in differing}
    news = {path: indexed_version(context, file) for path, file in files.items() if path not in same}
    pairs = {path: FilePair(olds.get(path), news.get(path)) for path in sorted(olds.keys() | news.keys())}
    changed = {path: pair for path, pair in pairs.items() if not pair.is_same}
    return changed, scrambled
