"""A change, as each check of a review reads it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property

from codedossier.indexing.snapshot import Sandbox
from codedossier.linking.earlier import EarlierFile, EarlierFiles, link_earlier
from codedossier.linking.mentions import Mention, find_mentions
from codedossier.linking.wiring_changes import Wiring, compare_wiring
from codedossier.model import DossierError
from codedossier.operations.answers.blind_spots import no_repository
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.sites import MAX_SITE_TEXT
from codedossier.operations.review.changes import Body, Change, find_changes
from codedossier.operations.review.dependants import Dependants, find_dependants
from codedossier.operations.review.names import files_writing, members_by_owner, spellings
from codedossier.operations.review.report import Location
from codedossier.operations.review.revisions import Sides, choose_sides
from codedossier.operations.review.versions import FilePair, changed_files
from codedossier.store.files import File, file_at, repository_heads
from codedossier.store.graph import LinkedFile
from codedossier.store.history.reading import Commit, History


@dataclass(frozen=True)
class Comparison:
    # Its index holds the state after the change.
    context: Context
    sandbox: Sandbox
    sides: Sides
    files: dict[str, FilePair]
    # The changed files that git stores through a filter, so that they cannot be compared.
    converted: list[str]
    _linked: dict[str, LinkedFile] = field(default_factory=dict)

    # Symbols

    @cached_property
    def changes(self) -> list[Change]:
        return find_changes(self.files.values())

    @cached_property
    def written(self) -> list[Body]:
        """The production code that is new or edited."""
        bodies = (change.body for change in self.changes if change.has_new_code)
        return [body for body in bodies if body.version.role == "source" and not body.symbol.is_test]

    @cached_property
    def dependants(self) -> Dependants:
        return find_dependants(self.context, [change.body.symbol.key for change in self.changes if change.new])

    @cached_property
    def breaking(self) -> dict[int, Change]:
        """The changes that can unbind a use, by the symbol's key in the base."""
        # Once a class is gone, what held one holds something else, which may well have members of the same names.
        removed = {change.body.symbol.key for change in self.changes if change.kind == "removed"}
        return {
            change.old.symbol.key: change
            for change in self.changes
            if change.old and change.old.symbol.kind != "test" and change.old.symbol.parent not in removed
            if change.kind != "edited" or change.has_new_parameters
        }

    @cached_property
    def breaking_by_name(self) -> dict[str, list[Change]]:
        """Under each spelling of the old name."""
        found = defaultdict(list)
        for change in self.breaking.values():
            for name in spellings(change.old.version, change.old.symbol) if change.old else ():
                found[name].append(change)
        return dict(found)

    @cached_property
    def undeclared(self) -> dict[str, list[tuple[str, bool]]]:
        """For each name that a module or class no longer declares, its file, and whether it was only imported."""
        found = defaultdict(list)
        for path, (old, new) in self.files.items():
            kept = members_by_owner(new)
            for owner, members in members_by_owner(old).items():
                for name in members.keys() - kept[owner].keys() if owner in kept else ():
                    found[name].append((path, members[name]))
        return dict(found)

    @cached_property
    def files_writing_lost_names(self) -> dict[File, set[str]]:
        return files_writing(self.context, self.breaking_by_name.keys() | self.undeclared.keys())

    def key_now(self, key: int) -> int:
        """The key of a symbol of the base, after any rename or move."""
        return change.body.symbol.key if (change := self.breaking.get(key)) else key

    def removed_file_of(self, key: int) -> str | None:
        """Its path, if the key is that of the first symbol in a file that is gone."""
        removed = (old for old, new in self.files.values() if old and old.symbols and not new)
        return next((old.path for old in removed if old.symbols[0].key == key), None)

    def earlier_commits(self, history: History) -> list[Commit]:
        """The counted ones that are no part of the change itself."""
        own = self.sides.own_commits
        return [change.commit for change in history.changes if change.counted and change.commit.sha not in own]

    # Lines

    def line_now(self, path: str, line: int) -> int | None:
        """Where a line of the base stands, if it is still there."""
        return pair.surviving_lines.get(line) if (pair := self.files.get(path)) else line

    def lines(self, path: str) -> list[str]:
        return self.context.lines(file.id) if (file := file_at(self.context.db, path)) else []

    def location(self, path: str, line: int) -> Location:
        return Location(path=path, line=line, text="".join(self.lines(path)[line - 1 : line]).strip()[:MAX_SITE_TEXT])

    def changed_line(self, path: str, line: int, is_in_base: bool = False) -> Location | None:
        """The line that the change wrote nearest to a place, or where it wrote none, what stands there now."""
        if not (pair := self.files.get(path)) or not pair.new or not pair.new.lines:
            return None
        if is_in_base:
            line = min(pair.replacement_of(line).start, len(pair.new.lines))
        nearest = min(pair.written_lines, key=lambda number: (number < line, abs(number - line)), default=line)
        return self.location(path, nearest)

    def line_that_lost(self, names: Collection[str]) -> Location | None:
        """Where the change took out a line with one of the names. The last such, since imports come first."""
        for path, pair in self.files.items():
            for number, line in reversed(pair.deleted_lines.items()):
                if any(name.rpartition(".")[2] in line for name in names):
                    return self.changed_line(path, number, is_in_base=True)
        return None

    # Linking

    @cached_property
    def _earlier_files(self) -> EarlierFiles:
        olds = {path: pair.old for path, pair in self.files.items()}
        return {
            p: EarlierFile("\n".join(old.lines), old.symbols, old.links) if old else None for p, old in olds.items()
        }

    def linked_before(self, paths: Iterable[str]) -> dict[str, LinkedFile]:
        """What the source files among `paths` called and imported in the base."""
        paths = set(paths)
        if missing := sorted(paths - self._linked.keys()):
            database = self.context.index.database_file
            self._linked.update(self.sandbox.call(link_earlier, database, self._earlier_files, missing))
        return {path: linked for path, linked in self._linked.items() if path in paths}

    def mentions(self, names: Mapping[str, Collection[str]], is_in_base: bool = False) -> dict[str, list[Mention]]:
        """`names` are by path."""
        earlier = self._earlier_files if is_in_base else {}
        return self.sandbox.call(find_mentions, self.context.index.database_file, earlier, names) if names else {}

    @cached_property
    def wiring(self) -> tuple[Wiring, Wiring] | None:
        """Before and after, if any link or route differs."""
        suspects = {file.path for file in self.files_writing_lost_names}
        return self.sandbox.call(compare_wiring, self.context.index.database_file, self._earlier_files, suspects)


@contextmanager
def compared(context: Context, base: str | None = None, commit: str | None = None) -> Iterator[Comparison]:
    """The working tree with its last commit, unless another `base`, or a `commit` in its place, is given."""
    root, heads = context.index.root, repository_heads(context.db)
    if "" not in heads:
        raise DossierError(f"a change in {root} is told by comparing it with a commit, and {no_repository(context.db)}")
    sides = choose_sides(root, heads[""], base, commit)
    as_of = context.index.at_commit(sides.commit, context.cancelled) if sides.commit else nullcontext(context.index)
    with as_of as index, context.index.sandbox() as sandbox:
        after = Context(index, context.cancelled) if sides.commit else context
        yield Comparison(after, sandbox, sides, *changed_files(after, sandbox, sides))
