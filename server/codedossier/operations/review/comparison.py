"""A change, as each check of a review reads it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from codedossier.indexing.snapshot import Sandbox
from codedossier.linking.earlier import link_earlier
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.sites import MAX_SITE_TEXT
from codedossier.operations.review.changes import Body, Change, find_changes
from codedossier.operations.review.dependants import Dependants, find_dependants
from codedossier.operations.review.report import Location
from codedossier.operations.review.revisions import Sides
from codedossier.operations.review.versions import FilePair
from codedossier.store.graph import LinkedFile
from codedossier.store.history.reading import Commit, History


@dataclass(frozen=True)
class Comparison:
    # Its index holds the state after the change.
    context: Context
    sandbox: Sandbox
    sides: Sides
    files: dict[str, FilePair]
    _linked: dict[str, LinkedFile] = field(default_factory=dict)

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

    def changed_line(self, path: str, line: int, is_in_base: bool = False) -> Location | None:
        """The line that the change wrote nearest to a place, or where it wrote none, what stands there now."""
        if not (pair := self.files.get(path)) or not pair.new or not pair.new.lines:
            return None
        surviving, lines = pair.surviving_lines(), pair.new.lines
        if is_in_base:
            line = min(1 + max((now for then, now in surviving.items() if then < line), default=0), len(lines))
        written = set(range(1, len(lines) + 1)) - set(surviving.values())
        nearest = min(written, key=lambda number: (number < line, abs(number - line)), default=line)
        return Location(path=path, line=nearest, text=lines[nearest - 1].strip()[:MAX_SITE_TEXT])

    def earlier_commits(self, history: History) -> list[Commit]:
        """The counted ones that are no part of the change itself."""
        own = self.sides.own_commits
        return [change.commit for change in history.changes if change.counted and change.commit.sha not in own]

    def linked_before(self, paths: Iterable[str]) -> dict[str, LinkedFile]:
        """What the source files among `paths` called and imported in the base."""
        paths = set(paths)
        if missing := sorted(paths - self._linked.keys()):
            earlier = {path: pair.old.links if pair.old else None for path, pair in self.files.items()}
            self._linked.update(self.sandbox.call(link_earlier, self.context.index.database_file, earlier, missing))
        return {path: linked for path, linked in self._linked.items() if path in paths}
