"""Reads a query as a report: its title, prose, code and messages apart, without what a template put around them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

_MAX_LINE = 600
_MAX_TITLE = 300
# Of prose and of code. A longer one is read at its start and its end, where a log has its error.
_MAX_PART = 4000
_MAX_MESSAGES = 8

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|!\[[^\]\n]{0,200}\]\([^)\n]{0,600}\)|<img\b[^>]{0,600}>", re.DOTALL)
_MARKUP = re.compile(r"</?(?:details|summary|br|p|b|pre|code)/?>|(?<=\])\([^)\s]{0,600}\)|\b\w{2,8}://\S+")
_FENCE = re.compile(r"\s*(?:(?:`{3,}|~{3,})[^`]*|\{(?:code|noformat)[^}]*\}\s*)$")
_PROMPT = re.compile(r"\s*(?:>>>|\.\.\.:? |\$ |In \[\d+\]|Out\[\d+\]|irb\()")
_STATEMENT = re.compile(r"(?: {4}|\t)\s*[^\s*+\d-]|(?:from \S+ )?import \S+(?:$|,| as )|[\w.]+ = |.*[;{}]\s*$")
_TRACE = re.compile(
    r"""\s*(?:
      Traceback\ \(most | During\ handling\ of | File\ ".*",\ line\ \d  # Python
    | \S+\.\w+\ in\ \S+\( | \S+:\d+:\ in\                             # IPython and pytest
    | at\ \S.*[:(]\S*\d | at\ \S+\( | \.\.\.\ \d+\ more                # the JVM, .NET and Node
    | (?:from\ )?\S+:\d+:in\  | \#\d+\ \S+\(\d                         # Ruby and PHP
    | goroutine\ \d | \S+\.\w+:\d+(?::\d+)?(?:\ \+0x\w+)?\s*$          # Go
    )""",
    re.VERBOSE,
)
_ERROR = re.compile(
    r"(?:Error|Exception|Warning|ERROR|FATAL|WARN(?:ING)?|\berror|\bpanic)\]?"
    r"(?::| -| \(|(?<=[A-Z\]]) ) *(\S.{5,200})"
)
_EXCEPTION = re.compile(r"\.\w*(?:Error|Exception)$")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?!\S)|[\u3040-\u9fff]")
_QUOTED = re.compile(
    r"""(?<![A-Za-z\d])(?:"([^"\n]{4,200})"|'([^'\n]{4,200})'|`([^`\n]{4,200})`)|[“«„「]([^”»“」\n]{2,200})"""
)
_HEADING = re.compile(r"\s*(?:#{1,6} .{0,60}|(\*\*|__)[^*_]{1,60}\1:?|h\d\. .{0,60}|[-=_*]{3,})\s*$")
_FORM_LABEL = re.compile(
    r"\W*(?:describe the \w+|(?:steps? |how )?to reproduce|(?:expected|actual|current|observed) (?:behaviou?r|results?)"
    r"|description|summary|environment|additional context|bug report|feature request|_no response_)\W*(?:$|(?<=:) )",
    re.IGNORECASE,
)
_TICKED = re.compile(r"\s*[-*] \[[xX ]\] (?:I\b|a detailed|output of|minimal example)")
_VERSION = re.compile(
    r"[\s*|+-]*(?:[\w ./()-]{1,30}?(?:[:=|]+| )\s*v?\d+\.\d[\w.+-]*.{0,30}"
    r"|(?i:os|browser|platform|[\w -]{0,20}version)\W*:.{0,50})$"
)
_SENTENCE_END = re.compile(r"(?<=[.?!。])\s")

_Kind = Literal["prose", "code", "trace", "traced"]


class Report(NamedTuple):
    # As it was given.
    text: str
    # All of a short query. Where a report has none, its first error or sentence stands in.
    title: str
    prose: str
    code: str
    # The lines of source that a stack trace shows.
    traced: str
    # Errors and quoted text, which the program may have written.
    messages: list[str]
    # It has a stack trace, and no words of the reporter's own.
    is_trace: bool

    @property
    def is_one_line(self) -> bool:
        return not (self.prose or self.code or self.is_trace)


def _is_boilerplate(line: str) -> bool:
    return any(pattern.match(line) for pattern in (_HEADING, _TICKED, _VERSION))


def _is_own_words(line: str) -> bool:
    return not (_ERROR.search(line) or _EXCEPTION.search(line)) and len(_PLAIN_WORD.findall(line)) > 1


def _lines(text: str) -> Iterator[tuple[_Kind, str]]:
    is_fenced = is_session = is_traced = False
    for line in _MARKUP.sub("", _HIDDEN.sub("", text)).splitlines():
        if _FENCE.match(start := line[:_MAX_LINE]):
            is_fenced, is_session = not is_fenced, False
        elif not line.strip():
            is_session = False
        elif _TRACE.match(start) or (is_traced and line.startswith((" ", "\t", "-"))):
            is_traced = True
            yield "trace" if _TRACE.match(start) else "traced", start
        else:
            is_session = is_session or bool(_PROMPT.match(start))
            if is_traced and _ERROR.search(start):
                yield "trace", start
            elif is_fenced or is_session or _STATEMENT.match(start):
                yield "code", start
            else:
                yield "prose", line
            is_traced = False


def _abridged(lines: list[str]) -> str:
    """Lines that differ only in their numbers count once."""
    text = "\n".join({re.sub(r"\d+", "", line): line for line in lines}.values())
    return text if len(text) <= _MAX_PART else f"{text[: _MAX_PART * 3 // 4]}\n{text[-_MAX_PART // 4 :]}"


def _quoted(text: str) -> Iterator[str]:
    quotes = ("".join(groups) for groups in _QUOTED.findall(text))
    return (quote for quote in quotes if " " in quote.strip() or not quote.isascii())


def _split_title(line: str) -> tuple[str, str]:
    title = line if len(line) <= _MAX_TITLE else _SENTENCE_END.split(line[:_MAX_TITLE], 1)[0]
    return title.strip("# "), line[len(title) :]


def read_report(text: str) -> Report:
    lines = list(_lines(text))
    if len(lines) == 1 and lines[0][0] == "code":
        lines = [("prose", lines[0][1])]
    errors = [found[1] for _, line in lines if (found := _ERROR.search(line))]
    prose, code = list[str](), list[str]()
    for number, (kind, line) in enumerate(lines):
        # A title may be written as a heading, or hold a version.
        if kind == "prose" and not (number and _is_boilerplate(line[:_MAX_LINE])):
            label = len(lines) > 1 and _FORM_LABEL.match(line)
            prose += filter(str.strip, [line[label.end() :] if label else line])
        elif kind == "code" and not _VERSION.match(line):
            code.append(line)
    is_trace = any(kind == "trace" for kind, _ in lines) and not code and not any(map(_is_own_words, prose))
    title, rest = _split_title(prose[0]) if prose else (next(iter(errors + code), "")[:_MAX_TITLE], "")
    body = _abridged([*filter(None, [rest]), *prose[1:]])
    messages = {re.sub(r"\d+", "", each): each for each in (*_quoted(title), *errors, *_quoted(body))}
    traced = _abridged([line for kind, line in lines if kind == "traced"])
    return Report(text, title, body, _abridged(code), traced, list(islice(messages.values(), _MAX_MESSAGES)), is_trace)
