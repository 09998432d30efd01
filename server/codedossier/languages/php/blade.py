"""Blade's echoes, directives and components, as the PHP that they stand for. Every line keeps its number.

A directive such as `@include('row')` becomes a call of `Blade::include`, and `<x-row>` one of `Blade::tag`.
"""

import re

from codedossier.languages.language import blank

_START = re.compile(
    rb"""(?P<hidden>\{\{--.*?(?:--\}\}|\Z)|@verbatim\b.*?(?:@endverbatim|\Z)|@[@{]\{?|<\?(?!php|=))
    | (?P<php><\?(?:php|=).*?(?:\?>|\Z))
    | @php\b(?![ \t]*\()(?P<statements>.*?)(?:@endphp|\Z)
    | \{\{\{?(?P<escaped>.{0,4000}?)\}?\}\} | \{!!(?P<raw>.{0,4000}?)!!\}
    | (?<![\w.])@(?P<directive>\w+)[ \t]*(?=\()
    | <x-(?P<tag>[\w.-]++)(?!:)""",
    re.DOTALL | re.VERBOSE,
)
_IN_PARENTHESES = re.compile(rb"""[()]|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_MAX_ARGUMENTS_BYTES = 4000
_LOOPS = {b"foreach": b"foreach", b"forelse": b"foreach", b"for": b"for"}
# What a style sheet or a script in the page may have.
_NO_DIRECTIVES = (b"media", b"supports", b"container", b"import")


def blade_code(source: bytes) -> bytes:
    parts, done = list[bytes](), 0
    while found := _START.search(source, done):
        end = _closed(source, found.end()) if found["directive"] else found.end()
        parts += source[done : found.start()], _code(found, source[found.end() : end])
        done = end
    return b"".join([*parts, source[done:]])


def _closed(source: bytes, start: int) -> int:
    depth = 0
    for sign in _IN_PARENTHESES.finditer(source, start, start + _MAX_ARGUMENTS_BYTES):
        depth += {b"(": 1, b")": -1}.get(sign[0], 0)
        if not depth:
            return sign.end()
    return start


def _code(found: re.Match[bytes], arguments: bytes) -> bytes:
    written = found[found.lastgroup or 0]
    match found.lastgroup:
        case "hidden":
            return blank(written)
        case "statements":
            return b"<?php %s ?>" % written
        case "escaped" | "raw":
            return b"<?php [%s] ?>" % written
        case "tag" if written not in (b"slot", b"dynamic-component"):
            return b"<?php \\Blade::tag('%s') ?>" % written
        case "directive" if arguments and written not in _NO_DIRECTIVES:
            return b"<?php %s%s; ?>" % (_LOOPS.get(written) or b"\\Blade::" + written, arguments)
    return found[0] + arguments
