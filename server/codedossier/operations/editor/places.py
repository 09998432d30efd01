"""Where places of the index stand in the editor's buffers. Every jump, peek and diagnostic comes through here."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated

from pydantic import Field

from codedossier.model import text_key
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.editor.link_ends import link_range
from codedossier.operations.editor.unsaved import MAX_BUFFER_LENGTH, Buffer, NameRange
from codedossier.store.files import file_at
from codedossier.store.graph import LinkedSite, sites_in_file
from codedossier.store.links import Link, links_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.syntax.source import whole_words

MAX_PLACES = 100_000


class Place(Part):
    """A line of the index. Any Symbol is one."""

    path: str
    line: int = 1
    # The symbol that is defined there. It is found again even if its file has been saved since.
    id: str | None = None
    # The id of a symbol that the line uses.
    uses: str | None = None


class PlacesParameters(Parameters):
    places: list[Place] = Field(max_length=MAX_PLACES)
    # Those of the files that are open, by path.
    texts: dict[str, Annotated[str, Field(max_length=MAX_BUFFER_LENGTH)]]


class Ranges(Answer):
    # One for each place: the name that it means, or else the code on its line.
    ranges: list[NameRange]


class _File:
    def __init__(self, context: Context, buffer: Buffer) -> None:
        self._buffer = buffer
        self._sites: Callable[[], list[LinkedSite]] = cache(lambda: sites_in_file(context.db, buffer.file.id))
        self._links: Callable[[], list[Link]] = cache(lambda: links_in_file(context.db, buffer.file.id))

    def range_of(self, line: int, defined: StoredSymbol | None, used: StoredSymbol | None) -> NameRange:
        lines = self._buffer.lines
        if defined and (named := self._buffer.name_range(defined)) and named.text == defined.name:
            return named
        now = self._buffer.map.buffer_line(defined.line if defined else line)
        if used and (use := next(self._uses(line, now, used), None)):
            return use
        text = "".join(lines[now - 1 : now])
        return NameRange.of(lines, now, len(text) - len(text.lstrip()), text.strip())

    def _uses(self, line: int, now: int, used: StoredSymbol) -> Iterator[NameRange]:
        """An alias, a constructor's class and a URL all spell it otherwise than its definition does."""
        lines = self._buffer.lines
        links = (link for link in self._links() if link.line == line and used.key in link.targets)
        yield from filter(None, (link_range(lines, now, link) for link in links))
        spellings = [site.name for site in self._sites() if site.line == line and used.key in site.targets]
        for name in filter(None, (*spellings, used.name, *used.qualified_name.split(".")[-2:-1])):
            found = list(whole_words(name).finditer(text := "".join(lines[now - 1 : now])))
            for use in sorted(found, key=lambda use: not text.startswith("(", use.end())):
                yield NameRange.of(lines, now, use.start(), name)


@operation(needs=(), uses=["symbols"], render=None, is_tool=False)
def places(context: Context, asked: PlacesParameters) -> Ranges:
    """The range of each place in the text that the editor has."""
    known = symbols_by_key(context.db, {text_key(id) for each in asked.places for id in (each.id, each.uses) if id})

    @cache
    def opened(path: str) -> _File | None:
        file = file_at(context.db, path)
        return _File(context, Buffer(context, file, asked.texts.get(path))) if file else None

    def range_of(place: Place) -> NameRange:
        defined, used = (known.get(text_key(id)) if id else None for id in (place.id, place.uses))
        if not (file := opened(place.path)):
            return NameRange.of([], max(place.line, 1), 0, "")
        return file.range_of(max(place.line, 1), defined if defined and defined.path == place.path else None, used)

    return Ranges(ranges=list(map(range_of, asked.places)))
