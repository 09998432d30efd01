"""Old versions of files, read and parsed when they are needed."""

import codecs
import re
from bisect import bisect_left
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from statistics import median
from typing import Protocol, TypeVar
from weakref import WeakValueDictionary

from codedossier.git.objects import Objects
from codedossier.git.parsing import Blob
from codedossier.history.compare.diff import Diff
from codedossier.history.compare.hunks import differing_hunks, lines_of, rebuild_old_lines
from codedossier.history.compare.landmarks import Landmarks
from codedossier.languages import language_of
from codedossier.model import Definition
from codedossier.syntax.behaviour import Behaviour, behaviour
from codedossier.syntax.extract import outline
from codedossier.syntax.soundness import is_sound
from codedossier.syntax.source import most_bytes, size_refusal, source_text, text_refusal

T = TypeVar("T")

# A longer line may hold hundreds of definitions, which comparing lines cannot tell apart.
_MINIFIED_LINE_LENGTH = 1000
# Some minifiers wrap their lines at a few hundred characters. Every release then rewrites them all.
_MINIFIED_MEDIAN_LENGTH = 250
# Of the versions that were read last. The older side of one commit is often the newer side of the next.
_RECENT_BYTES = 24_000_000
_BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_WORD = re.compile(r"\w+")


def words(lines: list[str]) -> list[str]:
    return _WORD.findall("\n".join(lines))


class Outliner(Protocol):
    def __call__(self, blob: Blob, text: str, read: Callable[[str, str], T], /) -> T | None:
        """What `read` makes of the path and the text, or None for a version that cannot be parsed."""


class Unreadable(Exception):
    """History cannot be followed past this version of a file."""

    def __init__(self, *, is_missing: bool) -> None:
        # Git may yet get an object that it lacks, while a file that is too large stays so.
        self.is_missing = is_missing


class Text:
    def __init__(self, blob: Blob, content: bytes, outliner: Outliner, landmarks: Landmarks) -> None:
        self.blob = blob
        # As UTF-8. Every line ends in a line feed.
        self.content = content if not content or content.endswith(b"\n") else content + b"\n"
        self.landmarks = landmarks
        self._outliner = outliner
        self._behaviour: tuple[tuple[tuple[int, int], ...], Behaviour] | None = None
        self._parts: dict[str, bool] = {}
        self._words: dict[tuple[int, int], list[str]] = {}

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self.content)

    def has(self, part: str) -> bool:
        if part not in self._parts:
            self._parts[part] = part.encode() in self.content
        return self._parts[part]

    def diff_to(self, new: "Text") -> Diff:
        hunks = differing_hunks(self.content, new.content)
        # Of most files that are only searched for moved code, no more than the hunks is ever looked at.
        if "lines" in vars(new) and "lines" not in vars(self):
            self.lines = rebuild_old_lines(new.lines, hunks)
        return Diff(hunks)

    @cached_property
    def definitions(self) -> list[Definition]:
        """Raises Unreadable."""
        return self.learn(self._outline(self.lines))

    def learn(self, definitions: list[Definition]) -> list[Definition]:
        """Notes how they begin, and returns those that are followed. A group of tests is only a landmark."""
        written = [each for each in definitions if len(self.lines[each.line - 1]) <= _MINIFIED_LINE_LENGTH]
        self.landmarks.learn(self.lines, written)
        return [each for each in written if each.kind != "block"]

    def definitions_outside(self, cuts: list[tuple[int, int]]) -> list[Definition]:
        """Parses the text without some ranges of lines, each given by its start and size. Raises Unreadable."""
        if not cuts:
            return self.definitions
        rows = _kept_rows(len(self.lines), cuts)
        definitions = self._outline(list(map(self.lines.__getitem__, rows)))
        for each in definitions:
            each.start_line, each.line = rows[each.start_line - 1] + 1, rows[each.line - 1] + 1
            each.end_line = rows[min(each.end_line, len(rows)) - 1] + 1
        return self.learn(definitions)

    def is_sound_outside(self, cuts: list[tuple[int, int]]) -> bool:
        """Whether it parses without an error. The tree is kept for the next question."""
        rows = _kept_rows(len(self.lines), cuts)
        seams = [bisect_left(rows, start) for start, _ in cuts]
        with suppress(Unreadable):
            return self._parse(list(map(self.lines.__getitem__, rows)), partial(is_sound, seams=seams))
        return False

    def _outline(self, lines: list[str]) -> list[Definition]:
        return self._parse(lines, outline) if lines else []

    def _parse(self, lines: list[str], read: Callable[[str, str], T]) -> T:
        found = self._outliner(self.blob, "\n".join(lines) + "\n", read) if self._is_parsable else None
        if found is None:
            raise Unreadable(is_missing=False)
        return found

    @cached_property
    def _is_parsable(self) -> bool:
        if len(self.content) <= _MINIFIED_MEDIAN_LENGTH * len(self.lines):
            return b"\0" not in self.content
        is_minified = language_of(self.blob.path) and median(map(len, self.lines)) > _MINIFIED_MEDIAN_LENGTH
        return not is_minified and not text_refusal(self.content.decode(errors="replace"))

    def behaviour_outside(self, cuts: tuple[tuple[int, int], ...]) -> Behaviour:
        """A cut of code is blank but for its number, which is quick to compare. Raises Unreadable."""
        if not self._behaviour or self._behaviour[0] != cuts:
            rows, lines = _kept_rows(len(self.lines), cuts), [""] * len(self.lines)
            found = self._parse(list(map(self.lines.__getitem__, rows)), behaviour)
            comments = language.comments if (language := language_of(self.blob.path)) else ()
            for number, (start, size) in enumerate(cuts):
                written = filter(None, map(str.lstrip, map(self.lines.__getitem__, range(start, start + size))))
                if not all(line.startswith(comments) for line in written):
                    lines[start] = f"\0{number}"
            for row, line in zip(rows, found.lines, strict=False):
                lines[row] = line
            self._behaviour = cuts, Behaviour(lines, {rows[row]: column for row, column in found.margins.items()})
        return self._behaviour[1]

    def lines_of(self, definition: Definition) -> list[str]:
        return self.lines[definition.start_line - 1 : definition.end_line]

    def words_of(self, definition: Definition) -> list[str]:
        rows = definition.start_line - 1, definition.end_line
        if rows not in self._words:
            self._words[rows] = words(self.lines_of(definition))
        return self._words[rows]


def _kept_rows(length: int, cuts: Iterable[tuple[int, int]]) -> list[int]:
    """`cuts` has the start and size of each."""
    rows: list[int] = []
    row = 0
    for start, size in cuts:
        rows += range(row, start)
        row = start + size
    return [*rows, *range(row, length)]


class Texts:
    """Reads a version once for as long as anything holds it."""

    def __init__(self, objects: Objects, encoding: str, outliner: Outliner) -> None:
        self._objects = objects
        self._encoding = encoding
        self._outliner = outliner
        self._landmarks: defaultdict[str, Landmarks] = defaultdict(Landmarks)
        self._held: WeakValueDictionary[Blob, Text] = WeakValueDictionary()
        # The id and content of one version for each path, the latest to be read last.
        self._recent: OrderedDict[str, tuple[bytes, bytes]] = OrderedDict()
        self._recent_bytes = 0

    def provide(self, blob: Blob, text: str) -> Text:
        """For a version that git need not have."""
        return self._hold(blob, text.encode(errors="replace"))

    def read(self, blob: Blob) -> Text:
        """Raises Unreadable."""
        if held := self._held.get(blob):
            return held
        recent_id, content = self._recent.pop(blob.path, (None, b""))
        self._recent_bytes -= len(content)
        if recent_id != blob.id:
            content = self._fetch(blob)
        self._recent[blob.path] = blob.id, content
        self._recent_bytes += len(content)
        while self._recent_bytes > _RECENT_BYTES:
            self._recent_bytes -= len(self._recent.popitem(last=False)[1][1])
        return self._hold(blob, content)

    def _fetch(self, blob: Blob) -> bytes:
        data = self._objects.read(blob.id.hex(), most_bytes(blob.path))
        if data is None or size_refusal(len(data), blob.path):
            raise Unreadable(is_missing=data is None)
        language = language_of(blob.path)
        # Most versions need no conversion, which takes a twentieth of a walk where there are large translations.
        is_plain = self._encoding == "utf-8" and b"\r" not in data and not data.startswith(_BYTE_ORDER_MARKS)
        if is_plain and not (language and language.convert):
            return data
        return source_text(blob.path, data, self._encoding).encode(errors="replace")

    def _hold(self, blob: Blob, content: bytes) -> Text:
        # What starts a definition in one language may be an example, or a string, in another.
        landmarks = self._landmarks[blob.path.rpartition(".")[2]]
        held = self._held[blob] = Text(blob, content, self._outliner, landmarks)
        return held
