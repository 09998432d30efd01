"""The grammars know nothing of the preprocessor, and lose a whole class or function to one macro or `#if`."""

import re
from collections.abc import Iterator

from codedossier.languages.language import blank
from codedossier.languages.shared.conditionals import Span, conditionals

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
    # CUDA's qualifiers and launches, and Arduino's PROGMEM.
    rb"\b(__(?:global|device|host|shared|constant|managed|forceinline|noinline)__|__launch_bounds__\([^()]*\)|PROGMEM\b)",
    rb"(<<<[^<;{}][^;{}]*?>>>)\s*\(",
)
_LOOP_MACRO = re.compile(rb"(?mi)^[ \t]+\w*for_?each\w*\((?:[^()]|\([^()]*\))*\)( )\{")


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
    for directives, holds_statements in conditionals(source):
        if not holds_statements:
            yield from (directives[0], (directives[1][0], directives[-1][1]))
