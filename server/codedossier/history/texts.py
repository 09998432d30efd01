"""Old versions of files, read and parsed when they are needed."""

from collections.abc import Callable
from functools import cached_property
from weakref import WeakValueDictionary

from codedossier.history.excerpts import Landmarks, kept_rows
from codedossier.history.objects import Blob, Objects
from codedossier.model import Definition
from codedossier.syntax.source import MAX_FILE_BYTES, decode, size_refusal, split_lines, text_refusal

# Like `outline`, but None for a version that cannot be parsed.
Outliner = Callable[[Blob, str], list[Definition] | None]


class Unreadable(Exception):
    """History cannot be followed past this version of a file."""

    def __init__(self, *, is_missing: bool) -> None:
        # Git may yet get an object that it lacks, while a file that is binary or too large stays so.
        self.is_missing = is_missing


class Text:
    def __init__(self, blob: Blob, lines: list[str], outliner: Outliner, landmarks: Landmarks) -> None:
        self.blob = blob
        self.lines = lines
        self.landmarks = landmarks
        self._outliner = outliner

    @cached_property
    def definitions(self) -> list[Definition]:
        """Raises Unreadable."""
        definitions = self._outline(self.lines)
        self.landmarks.learn(self.lines, definitions)
        return definitions

    def definitions_outside(self, cuts: list[tuple[int, int]]) -> list[Definition]:
        """Parses the text without some stretches, each given by its start and size. Raises Unreadable."""
        if not cuts:
            return self.definitions
        rows = kept_rows(len(self.lines), cuts)
        definitions = self._outline(list(map(self.lines.__getitem__, rows)))
        for each in definitions:
            each.start_line, each.line = rows[each.start_line - 1] + 1, rows[each.line - 1] + 1
            each.end_line = rows[min(each.end_line, len(rows)) - 1] + 1
        self.landmarks.learn(self.lines, definitions)
        return definitions

    def _outline(self, lines: list[str]) -> list[Definition]:
        definitions = self._outliner(self.blob, "\n".join(lines) + "\n") if lines else []
        if definitions is None:
            raise Unreadable(is_missing=False)
        return definitions

    def lines_of(self, definition: Definition) -> list[str]:
        return self.lines[definition.start_line - 1 : definition.end_line]


class Texts:
    """Reads a version once for as long as anything holds it."""

    def __init__(self, objects: Objects, encoding: str, outliner: Outliner) -> None:
        self._objects = objects
        self._encoding = encoding
        self._outliner = outliner
        self._landmarks = Landmarks()
        self._held: WeakValueDictionary[Blob, Text] = WeakValueDictionary()

    def provide(self, blob: Blob, text: str) -> Text:
        """For a version that git need not have."""
        held = self._held[blob] = Text(blob, split_lines(text), self._outliner, self._landmarks)
        return held

    def read(self, blob: Blob) -> Text:
        """Raises Unreadable."""
        if held := self._held.get(blob):
            return held
        content = self._objects.read(blob.id.hex(), MAX_FILE_BYTES)
        if content is None or size_refusal(len(content)) or text_refusal(text := decode(content, self._encoding)):
            raise Unreadable(is_missing=content is None)
        return self.provide(blob, text)
