"""What a commit did to all of its files, which is where moved code is found."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from rapidfuzz.distance import Indel, Prefix

from codedossier.git.parsing import Blob, FileChange
from codedossier.history.compare.diff import squeeze
from codedossier.history.compare.edits import Edit, Predecessor, Span, compare, span_of
from codedossier.history.compare.matching import MAX_CANDIDATES, family, least_likeness_to_move, likeness
from codedossier.history.compare.texts import Text, Texts, Unreadable, words
from codedossier.model import Definition
from codedossier.syntax.extract import has_outline

# Of a wider commit, only this many files are searched: those nearest to the code that arrived.
MAX_DONORS = 200
# A donor is parsed if it lost this share of a definition's characters, or a line with its name.
_LEAST_SHARED = 0.3
# Between a source and its copy, the one in the nearer folder is the origin, even if it is this much less alike.
_NEARNESS_WEIGHT = 0.2
# How alike the lines of two files must be for one to be a copy of the other.
_COPY = 0.7
# More files of one name than this, such as `index.ts`, are no copies of each other.
_MAX_COPIES = 20


class Changeset:
    """A commit against one parent, or the work tree against the head."""

    def __init__(
        self, texts: Texts, list_changes: Callable[[], list[FileChange] | None], has_donors: bool = True
    ) -> None:
        self._texts = texts
        self._list_changes = list_changes
        self._has_donors = has_donors
        self._edits: dict[FileChange, Edit] = {}
        # Those of the last file that asked: the donors found so far, and the unread changes, the nearest last.
        self._donors: dict[Blob, tuple[list[Edit], list[tuple[Blob, Blob | None]]]] = {}

    @cached_property
    def _changes(self) -> list[FileChange] | None:
        return self._list_changes()

    @cached_property
    def _old_by_new(self) -> dict[Blob | None, Blob | None]:
        if self._changes is None:
            raise Unreadable(is_missing=True)
        return {new: old for old, new in self._changes}

    def earlier_version(self, blob: Blob) -> Blob | None:
        """Git pairs a renamed file with any of its copies, and the nearest is the right one. Raises Unreadable."""
        paired = self._old_by_new.get(blob)
        if paired and paired.path == blob.path:
            return paired
        namesakes = self._changes_by_name[_name(paired or blob)]
        rivals = [(old, new) for old, new in namesakes if old != paired] if len(namesakes) <= _MAX_COPIES else []
        for old, new in sorted(rivals, key=lambda change: -nearness(change[0], blob)):
            if paired and nearness(old, blob) <= nearness(paired, blob):
                break
            with suppress(Unreadable):
                if new and new.path == old.path:
                    # That file stays, so this one is new, and its definitions are each looked for.
                    if paired and self._are_copies(old, paired) and not self._are_copies(old, new):
                        return None
                elif nearness(old, blob) > (nearness(old, new) if new else 0) and self._are_copies(old, paired or blob):
                    return old
        return paired

    @cached_property
    def _changes_by_name(self) -> defaultdict[str, list[tuple[Blob, Blob | None]]]:
        found: defaultdict[str, list[tuple[Blob, Blob | None]]] = defaultdict(list)
        for old, new in self._changes or []:
            if old:
                for name in {_name(old), _name(new or old)}:
                    found[name].append((old, new))
        return found

    def _are_copies(self, one: Blob, other: Blob) -> bool:
        return likeness(squeeze(self._texts.read(one).lines), squeeze(self._texts.read(other).lines)) >= _COPY

    def edit(self, old: Blob, new: Blob | None) -> Edit:
        """Raises Unreadable."""
        change = FileChange(old, new)
        if change not in self._edits:
            after = self._texts.read(new) if new else self._texts.provide(Blob(old.path, b""), "")
            self._edits[change] = Edit(self._texts.read(old), after)
        return self._edits[change]

    def donors(self, receiver: Blob) -> Iterator[Edit]:
        """The other source files that lost lines, the nearest first."""
        if receiver not in self._donors:
            changes = self._source_changes if self._has_donors else []
            if len(changes) > MAX_DONORS:
                changes = sorted(changes, key=lambda change: _distance(change[0], change[1], receiver))[:MAX_DONORS]
            nearest = sorted(changes, key=lambda change: -nearness(change[0], receiver))
            self._donors = {receiver: ([], [change for change in reversed(nearest) if change[1] != receiver])}
        (found, unread), position = self._donors[receiver], 0
        while position < len(found) or unread:
            if position < len(found):
                yield found[position]
                position += 1
            else:
                with suppress(Unreadable):
                    if (edit := self.edit(*unread.pop())).diff.removed:
                        found.append(edit)

    @cached_property
    def _source_changes(self) -> list[tuple[Blob, Blob | None]]:
        changes = self._changes or []
        return [(old, new) for old, new in changes if old and has_outline(old.path) and not (new and new.id == old.id)]

    def find_moved(self, text: Text, span: Span) -> Predecessor | None:
        """The likeliest among the definitions that other files lost."""
        lines = text.lines[span.start : span.end]
        squeezed, new_words = squeeze(lines), words(lines)
        best, best_score = None, 0.0
        for donor in self.donors(text.blob):
            if not _may_have_lost(donor, span.name, squeezed):
                continue
            with suppress(Unreadable):
                for lost, rival_score in _candidates(donor.lost_definitions, span.name):
                    if family(lost.kind) == span.family:
                        score = likeness(donor.old.words_of(lost), new_words)
                        # The margin favours a namesake.
                        margin = score - least_likeness_to_move(lost.name, span.name)
                        merit = margin + _NEARNESS_WEIGHT * nearness(donor.old.blob, text.blob)
                        if margin >= 0 and score > rival_score and (not best or merit > best_score):
                            best, best_score = (donor.old, span_of(lost)), merit
        return compare(*best, text, span) if best else None


def nearness(one: Blob, other: Blob) -> float:
    """How alike their folders are, from 0 to 1. The first counts twice, since a copy of a tree differs in that."""
    return _likeness_of_folders(one.path[: one.path.rfind("/") + 1], other.path[: other.path.rfind("/") + 1])


@lru_cache(4096)
def _likeness_of_folders(one: str, other: str) -> float:
    folders, others = one.split("/")[:-1], other.split("/")[:-1]
    return Indel.normalized_similarity(folders[:1] + folders, others[:1] + others)


def _name(blob: Blob) -> str:
    """Without its ending, which a built copy need not share."""
    return blob.path.rpartition("/")[2].partition(".")[0]


def _distance(old: Blob, new: Blob | None, receiver: Blob) -> tuple[bool, int]:
    return new is not None, -Prefix.similarity(old.path, receiver.path)


def _candidates(lost: list[tuple[Definition, float]], name: str) -> list[tuple[Definition, float]]:
    return lost if len(lost) <= MAX_CANDIDATES else [each for each in lost if each[0].name == name][:MAX_CANDIDATES]


def _may_have_lost(donor: Edit, name: str, squeezed: list[str]) -> bool:
    shared = sum(map(len, filter(donor.removed_rows.__contains__, squeezed)))
    if not shared:
        return False
    return shared >= _LEAST_SHARED * sum(map(len, squeezed)) or any(name in line for line in donor.removed_rows)
