"""Runs all the searches for secrets.

Each pattern starts with plain text, which is found at the speed of a substring search, and none reads a stretch of
unlimited length more than once.
"""

import re
from collections.abc import Iterable

from codedossier.syntax.secrets.files import in_credential_files
from codedossier.syntax.secrets.named import named_secrets
from codedossier.syntax.secrets.passed import passed_secrets
from codedossier.syntax.secrets.style import CODE, PROSE, Style, style_of
from codedossier.syntax.secrets.tokens import known_tokens, private_keys
from codedossier.syntax.secrets.values import Span

# What joins two lines of a cell in a notebook's JSON.
_CELL_LINE_BREAK = re.compile(r'\\n",\n *"')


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


def in_file(path: str, text: str) -> list[Span]:
    if path.endswith(".ipynb"):
        text = _CELL_LINE_BREAK.sub(lambda found: "\n".ljust(len(found[0])), text)
    return _merged([*_find(text, style_of(path)), *in_credential_files(path, text)])


def in_prose(text: str) -> list[Span]:
    return _merged(_find(text, PROSE))


def in_pasted(text: str) -> list[Span]:
    return _merged([*_find(text, CODE), *_find(text, PROSE)])
