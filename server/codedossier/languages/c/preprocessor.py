"""The grammars know nothing of the preprocessor, and lose a whole class or function to one macro or `#if`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from codedossier.languages.language import blank, blank_matches

_MACRO = rb"([A-Z][A-Z0-9]*_[A-Z0-9_]+\b(?:\((?:[^()]|\([^()]*\))*\))?|[A-Z]{3,}\b)"
_ATTRIBUTES = (
    # class EXPORT Cart {
    rb"\b(?:class|struct) +" + _MACRO + rb"\s+(?!final\b)\w+\s*(?:final\s*)?[:{]",
    # CART_API int total();
    rb"(?m)^[ \t]*(?:static )?(\w*(?:_API|EXPORT|_EXTERN|INLINE|NODISCARD|NORETURN|CONSTEXPR\d*)) +(?=\w+[ *&:<(])",
    # int total() const LOCKS_EXCLUDED(mutex);
    rb"[\w*&] [*&]?[\w:]*[a-z]\w*\((?:[^();]|\([^();]*\))*\)(?: const| override)*\s+" + _MACRO + rb"\s*[;:{=]",
    # int total GUARDED_BY(mutex);
    rb"(?m)^[ \t]+(?!return|else|case)\w[\w:<>,*& ]* [*&]?[a-z]\w*\s+([A-Z]+_[A-Z_]+\([^()\n]*\))\s*[;=]",
)
_LOOP_MACRO = re.compile(rb"(?mi)^[ \t]+\w*for_?each\w*\((?:[^()]|\([^()]*\))*\)( )\{")
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(\w+)(?:.*\\\n)*.*")
_NOT_CODE = re.compile(rb"""//.*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_ELSE = re.compile(rb"\s*else\b")

Span = tuple[int, int]


def parsable(source: bytes) -> bytes:
    mended = bytearray(source)
    attributes = [found.span(1) for pattern in _ATTRIBUTES for found in re.finditer(pattern, source)]
    for start, end in attributes + list(_broken_conditionals(source)):
        mended[start:end] = blank(source[start:end])
    for found in _LOOP_MACRO.finditer(source):
        # It becomes a call and a block.
        mended[found.start(1)] = ord(";")
    return bytes(mended)


def _broken_conditionals(source: bytes) -> Iterator[Span]:
    """Of each `#if` that does not hold whole statements, all but its first branch."""
    plain = blank_matches(_NOT_CODE, source)
    code = blank_matches(_DIRECTIVE, plain)
    unfinished: list[list[Span]] = []
    for found in _DIRECTIVE.finditer(plain):
        if found[1].startswith(b"if"):
            unfinished.append([found.span()])
        elif unfinished and found[1].startswith((b"el", b"endif")):
            unfinished[-1].append(found.span())
            if found[1] == b"endif" and not _holds_statements(code, directives := unfinished.pop()):
                yield from (directives[0], (directives[1][0], directives[-1][1]))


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
