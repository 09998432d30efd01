"""Bytes to text, and the files that are not worth reading."""

import re

import webencodings

from codedossier.languages import language_of

MAX_FILE_BYTES = 1_500_000
# A notebook is mostly pictures. The code in it has the limit of any other file.
_MAX_CONVERTED_BYTES = 50_000_000
# Hand-written files have the odd long line, but their average stays far below this.
MAX_MEAN_LINE_LENGTH = 1000
_WORD_CHARACTER = re.compile(r"\w")


def decode(data: bytes, encoding: str) -> str:
    """A byte order mark wins over `encoding`, as it does in editors. Every line of the result ends in LF."""
    text: str = webencodings.decode(data, encoding)[0]
    return with_line_feeds(text)


def source_text(path: str, data: bytes, encoding: str) -> str:
    """What is stored of a file, before its secrets are masked."""
    text, language = decode(data, encoding), language_of(path)
    return language.convert(text) if language and language.convert else text


def most_bytes(path: str) -> int:
    language = language_of(path)
    return _MAX_CONVERTED_BYTES if language and language.convert else MAX_FILE_BYTES


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, a form feed starts no line: git, parsers and editors agree on that."""
    return text.removesuffix("\n").split("\n") if text else []


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def previous_written_row(lines: list[str], row: int) -> int:
    """-1 if there is none."""
    row -= 1
    while row >= 0 and not lines[row].strip():
        row -= 1
    return row


def size_refusal(size_bytes: int, path: str = "") -> str | None:
    if size_bytes > MAX_FILE_BYTES and size_bytes > most_bytes(path):
        return f"too large: {size_bytes:,} bytes, over the limit of {most_bytes(path):,}"
    return None


def text_refusal(text: str) -> str | None:
    if "\0" in text:
        return "binary"
    mean_line_length = len(text) // (text.count("\n") + 1)
    if mean_line_length > MAX_MEAN_LINE_LENGTH:
        return f"minified: lines average {mean_line_length:,} characters, over the limit of {MAX_MEAN_LINE_LENGTH:,}"
    return None


def has_whole_word(text: str, name: str) -> bool:
    """As `whole_words` would find, for a name that is not worth compiling a pattern for."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        if not _WORD_CHARACTER.search(text[max(start - 1, 0) : start] + text[end : end + 1]):
            return True
        start = text.find(name, start + 1)
    return False


def whole_words(*names: str) -> re.Pattern[str]:
    """Finds any of the names. A word boundary would miss one that starts or ends with a sign: `$el`, `valid?`."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(names, reverse=True)))})(?!\w)")
