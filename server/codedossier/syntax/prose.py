"""Text without a grammar: Markdown is cut at its headings, anything else into windows."""

import re
from collections.abc import Iterator

from codedossier.model import Definition, Kind
from codedossier.syntax.definitions import title_name

WINDOW_LINES = 40

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(?=\S)")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})[ \t]*$")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")


def stretch(name: str, kind: Kind, first: int, last: int) -> Definition:
    """A definition that is only a run of lines."""
    return Definition(
        name=name,
        qualified_name=name,
        local_id="",
        kind=kind,
        line=first,
        column=0,
        start_line=first,
        end_line=last,
        comment_line=first,
    )


def windows(lines: list[str], first: int, last: int, name: str) -> Iterator[Definition]:
    """Covers the lines from `first` to `last` that are not blank, breaking at a blank one where it can."""
    while first <= last:
        if not lines[first - 1].strip():
            first += 1
            continue
        end = last
        if last - first >= WINDOW_LINES * 5 // 4:
            full = first + WINDOW_LINES - 1
            end = next((line for line in range(full, first + WINDOW_LINES // 2, -1) if not lines[line].strip()), full)
        yield stretch(name, "block", first, _last_written(lines, end))
        first = end + 1


def _last_written(lines: list[str], line: int) -> int:
    while not lines[line - 1].strip():
        line -= 1
    return line


def sections(lines: list[str]) -> list[Definition]:
    """A section holds its own lines only, up to the next heading of any level."""
    headings = list(_headings(lines))
    ends = [line - 1 for line, *_ in headings] + [len(lines)]
    found = list(windows(lines, 1, ends[0], "(text)"))
    enclosing: list[tuple[int, int]] = []
    for (line, column, level, title), end in zip(headings, ends[1:], strict=True):
        while enclosing and enclosing[-1][0] >= level:
            enclosing.pop()
        section = stretch(title_name(title), "section", line, _last_written(lines, end))
        section.column = column
        if enclosing:
            section.parent = enclosing[-1][1]
            section.qualified_name = f"{found[section.parent].qualified_name} > {section.name}"
        enclosing.append((level, len(found)))
        found.append(section)
    return found


def _headings(lines: list[str]) -> Iterator[tuple[int, int, int, str]]:
    """The line, column, level and title of each."""
    front_matter = lines.index("---", 1) + 1 if lines[:1] == ["---"] and "---" in lines[1:] else 0
    fence = ""
    paragraph_lines = 0
    for row in range(front_matter, len(lines)):
        text = lines[row]
        marker = _FENCE.match(text)
        if fence:
            if marker and marker[1].startswith(fence) and text.strip() == marker[1]:
                fence = ""
        elif marker:
            fence = marker[1]
        elif heading := _HEADING.match(text):
            title = text[heading.end() :].strip()
            unclosed = title.rstrip("#")
            yield row + 1, heading.end(), len(heading[1]), unclosed.strip() if unclosed.endswith(" ") else title
        elif paragraph_lines == 1 and (underline := _UNDERLINE.match(text)):
            if not lines[row - 1].startswith(("- ", "* ", ">", "|", "    ")):
                yield row, 0, 1 if "=" in underline[1] else 2, lines[row - 1].strip()
        elif text.strip():
            paragraph_lines += 1
            continue
        paragraph_lines = 0
