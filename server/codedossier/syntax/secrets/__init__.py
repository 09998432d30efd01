"""Masks keys, tokens and passwords. Every other character stays where it was, so lines and columns still hold.

Files are parsed as they were written, and only their text is masked. No pattern here can cost a symbol or a call.
The patterns are compiled on first use, since many processes import this module and mask nothing.
"""

import re
from collections.abc import Iterable

# Raise it when more is masked. An index that was masked by a lower edition is then deleted instead of answering.
MASKING_EDITION = 1

_SHORTEST_TEXT = 10
_VISIBLE = re.compile(r"[^\n]")


def find_secrets(path: str, text: str) -> list[tuple[int, int]]:
    """In order, and apart from each other."""
    from codedossier.syntax.secrets.finding import in_file

    return in_file(path, text)


def masked(text: str, secrets: Iterable[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in secrets:
        parts += [text[done:start], _VISIBLE.sub("*", text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def mask_file(path: str, text: str) -> str:
    return masked(text, find_secrets(path, text))


def mask_text(text: str) -> str:
    """For what is no file: a commit's message, a title, a query, a line of a log."""
    from codedossier.syntax.secrets.finding import in_prose

    return text if len(text) < _SHORTEST_TEXT else masked(text, in_prose(text))


def mask_pasted(text: str) -> str:
    """For a piece of any file, be it code or settings."""
    from codedossier.syntax.secrets.finding import in_pasted

    return masked(text, in_pasted(text))
