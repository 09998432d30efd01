"""Masks keys, tokens and passwords. Every other character stays where it was, so lines and columns still hold.

Files are parsed as they were written, and only their text is masked. No pattern here can cost a symbol or a call.
Each starts with plain text, which is found at the speed of a substring search, and none reads a stretch of unlimited
length more than once.
"""

import re
from collections.abc import Iterable

from codedossier.syntax.secrets.files import in_credential_files
from codedossier.syntax.secrets.named import named_secrets
from codedossier.syntax.secrets.passed import passed_secrets
from codedossier.syntax.secrets.style import CODE, PROSE, Style, style_of
from codedossier.syntax.secrets.tokens import known_tokens, private_keys
from codedossier.syntax.secrets.values import Span

# Raise it when more is masked. An index that was masked by a lower edition is then deleted instead of answering.
MASKING_EDITION = 1

_SHORTEST_TEXT = 10
# What joins two lines of a cell in a notebook's JSON.
_CELL_LINE_BREAK = re.compile(r'\\n",\n *"')
_VISIBLE = re.compile(r"[^\n]")


def _find(text: str, style: Style) -> list[Span]:
    # Unlike `lower`, this keeps every character in its place.
    lowered = text.encode("ascii", "replace").lower().decode()
    named, passed = named_secrets(text, lowered, style), passed_secrets(text, lowered, style)
    return [*known_tokens(text), *private_keys(text), *named, *passed]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def find_secrets(path: str, text: str) -> list[Span]:
    """In order, and apart from each other."""
    if path.endswith(".ipynb"):
        text = _CELL_LINE_BREAK.sub(lambda found: "\n".ljust(len(found[0])), text)
    return _merged([*_find(text, style_of(path)), *in_credential_files(path, text)])


def masked(text: str, secrets: Iterable[Span]) -> str:
    parts, done = [], 0
    for start, end in secrets:
        parts += [text[done:start], _VISIBLE.sub("*", text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def mask_file(path: str, text: str) -> str:
    return masked(text, find_secrets(path, text))


def mask_text(text: str) -> str:
    """For what is no file: a commit's message, a title, a query, a line of a log."""
    return text if len(text) < _SHORTEST_TEXT else masked(text, _merged(_find(text, PROSE)))


def mask_pasted(text: str) -> str:
    """For a piece of any file, be it code or settings."""
    return masked(text, _merged([*_find(text, CODE), *_find(text, PROSE)]))
