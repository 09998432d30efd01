"""Where a framework's link is written on its line, and what is at its other end."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from codedossier.frameworks.joining.urls import ANY, VERBS
from codedossier.model import Channel
from codedossier.operations.answers.declaration import Context, Part
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.editor.unsaved import Buffer, NameRange
from codedossier.store.graph import Status
from codedossier.store.links import Link, links_in_file
from codedossier.store.symbols import symbols_by_key
from codedossier.syntax.source import whole_words

# A link has the line where its call starts, and a formatter may put the URL this many lines below.
_LINES_BELOW = 3
_VERB = re.compile(rf"(?:{'|'.join([*VERBS, ANY])}) ")
_STRING = re.compile(r"""(["'`])((?:(?!\1).)+)\1""")
_PLACEHOLDER = re.compile(r"[$#]?\{[^}]*\}|<[^>]*>|:\w+|%\w")


class End(Symbol):
    # Where it offers a setting's key, which may be far from where a stretch of text starts.
    key_line: int | None
    key_text: str | None


class WrittenLink(Part):
    channel: Channel
    name: str
    status: Status
    range: NameRange
    # The routes that a request reaches.
    routes: list[str]
    # Its candidates, where it is ambiguous.
    ends: list[End]


def _statement(lines: Sequence[str], line: int) -> Iterator[tuple[int, str]]:
    for number, text in enumerate(lines[line - 1 : line + _LINES_BELOW], line):
        yield number, text
        if not text.rstrip().endswith(("(", "[", "{", ",", "=")):
            return


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", _PLACEHOLDER.sub(" ", text).lower()))


def _spans(name: str, text: str) -> Iterator[tuple[float, int, int]]:
    """What might spell a link, each with how well it does: the name itself, a string with its words, or a word."""
    if re.search(r"\w", name):
        yield from ((3, *found.span()) for found in re.finditer(rf"(?<![\w/-]){re.escape(name)}(?![\w/-])", text))
    wanted = _words(name)
    for found in _STRING.finditer(text):
        words = _words(found[2])
        if words & wanted or ("/" in found[2] and "/" in name and not words):
            yield 1 + len(words & wanted) / (len(words | wanted) or 1), *found.span(2)
    if (last := name.rpartition(".")[2]).isidentifier():
        yield from ((2, *found.span()) for found in whole_words(last).finditer(text))
        yield from ((1, *found.span()) for found in re.finditer(rf"\b{last}_\w+", text))


def link_range(lines: Sequence[str], line: int, link: Link) -> NameRange | None:
    """A link has no column. None where nothing on its line spells it, as when a convention makes it."""
    name = link.name[verb.end() :] if (verb := _VERB.match(link.name)) else link.name
    spans = [
        (fit, -row, -start, end) for row, text in _statement(lines, line) for fit, start, end in _spans(name, text)
    ]
    if not spans:
        return None
    _, row, start, end = max(spans)
    return NameRange.of(lines, -row, -start, lines[-row - 1][-start:end])


def _ends(context: Context, link: Link) -> Iterator[End]:
    known = symbols_by_key(context.db, link.targets)
    for key, line in zip_longest(link.targets, link.lines):
        if symbol := known.get(key):
            text = "".join(context.lines(symbol.file)[line - 1 : line]).strip() if line else None
            yield End.of(symbol, key_line=line, key_text=text)


def links_written_at(context: Context, buffer: Buffer, line: int, column: int) -> list[WrittenLink]:
    """A query names a model as code does, so it is left to the language's own server."""
    found = []
    for link in links_in_file(context.db, buffer.file.id):
        start = buffer.map.moved.get(link.line, -_LINES_BELOW)
        if link.is_implied or link.channel == "query" or not link.targets or not 0 <= line - start <= _LINES_BELOW:
            continue
        place = link_range(buffer.lines, start, link)
        # A line that was edited may spell something else by now.
        if place and place.line == line and buffer.map.indexed_line(line) and place.holds(column):
            about = {"channel": link.channel, "name": link.name, "status": link.status, "routes": list(link.routes)}
            found.append(WrittenLink.model_validate({"range": place, "ends": list(_ends(context, link)), **about}))
    return [each for each in found if each.ends]
