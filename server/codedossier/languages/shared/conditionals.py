"""The `#if` of C and its kin, which their grammars read only in part."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from codedossier.languages.language import blank_matches

_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(\w+)(?:.*\\\n)*.*")
_NOT_CODE = re.compile(rb"""//.*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_ELSE = re.compile(rb"\s*else\b")

Span = tuple[int, int]


class Conditional(NamedTuple):
    # From `#if` to `#endif`.
    directives: list[Span]
    # Each branch has whole statements, so the text would parse with all of them in it.
    holds_statements: bool


def conditionals(source: bytes) -> Iterator[Conditional]:
    plain = blank_matches(_NOT_CODE, source)
    code = blank_matches(_DIRECTIVE, plain)
    unfinished: list[list[Span]] = []
    for found in _DIRECTIVE.finditer(plain):
        if found[1].startswith(b"if"):
            unfinished.append([found.span()])
        elif unfinished and found[1].startswith((b"el", b"endif")):
            unfinished[-1].append(found.span())
            if found[1] == b"endif":
                directives = unfinished.pop()
                yield Conditional(directives, _holds_statements(code, directives))


def _holds_statements(code: bytes, directives: list[Span]) -> bool:
    branches = [code[start:end].strip() for (_, start), (end, _) in pairwise(directives)]
    if not any(branches):
        return True
    before = code[max(directives[0][0] - 400, 0) : directives[0][0]].rstrip()
    return (
        (not before or before[-1] in b";{}")
        and not _ELSE.match(code, directives[-1][1])
        and all(each.count(b"{") == each.count(b"}") and not _ELSE.match(each) for each in branches)
        and all(each[-1] in b";}" for each in branches if each)
    )
