"""Rewrites what the grammar misreads, often at the cost of the whole class around it. No code changes its place."""

import re

from codedossier.languages.language import blank, words

# A name that starts a statement is taken for a keyword if it is spelt like one, or is `in` and a digit. Its first two
# letters give way to one of two bytes, until `unmasked` puts them back.
_MODIFIERS = words("""
    abstract annotation const enum external final infix inline internal open operator override private protected public
    sealed suspend
""")
_MASKS = {start: chr(ord("Ā") + at) for at, start in enumerate(sorted({each[:2] for each in _MODIFIERS}))}
_UNMASKED = str.maketrans({mask: letters for letters, mask in _MASKS.items()})
_LIKE_KEYWORD = re.compile(
    rf"(?m)(?:^|[{{)>])[ \t]*+(?=(?:{'|'.join(_MODIFIERS)}|in\d\w*)(?:[.(\[?!]| [-+]?=))(..)".encode()
)
_BLANKED = (
    # A comma after the last condition of a branch.
    rb"(,)\s*->",
    # The type arguments in `List<*>::size`.
    rb"\w(<[\w*?,. <>]{,100}>)::",
    # The sign in `0..<size`, and the one in a branch that starts with `!isEmpty`.
    rb"\.\.(<)",
    rb"(?m)^[ \t]*(!)i[ns]\w",
    # The modifier of a constructor's property.
    rb"(?m)\b(actual) va[lr] .{,300}(?:,|\) :.*|\) \{)\r?$",
    # A delegate before the body of a class would take that for its lambda.
    rb"(?m)^(?![ \t]*(?:@\S+ |[a-z]+ )*va[lr] (?!.*object :)).*[\w>]( by [\w.]+(?:\([^()\n]*\))?) \{",
)
_REPLACED = (
    (rb"\b0(b)[01]", b"x"),
    # A line that starts with `in` would go on from the one before it.
    (rb"(?m)^[ \t]*+(?!//)(?:(?!//).)*[^{,\s/][ \t]*(?://.*)?\r?\n(?:\s*//.*\n)*\s*( )!?in [^\n{]*(?:->|,\n)", b";"),
    # One that starts with a parenthesis would call it, unless that ends in an infix function or a keyword.
    (
        rb"(?m)^[ \t]*+(?![/*@]|.*\b(?:if|for|while) \((?:[^()\n]|\([^()\n]*\))*+\)\r?$)(?:(?!//).)*[\w)\]}\"!]"
        rb"(?<!\bor)(?<!\bto)(?<!\band)(?<!\bxor)(?<!\bshl)(?<!\bshr)(?<!\bushr)(?<!\belse)"
        rb"[ \t]*(?://.*)?\r?\n(?:\s*//.*\n)*\s*([ \t])\(",
        b";",
    ),
    # In a string with two dollars before it, one dollar is plain text.
    (rb'(\$\$"\$)\{', rb' "\$'),
)
# A body on one line needs a semicolon after its last member, and any other block may have one.
_BODY_ON_ONE_LINE = re.compile(
    rb"\b(?:class|interface|object)\b[^{\n]{,300}\{ (?:@?\w+ )*(?:fun|va[lr]|object|class)\b.*"
)
_BEFORE_CLOSING = re.compile(rb"(?<![;{\s]) (?=\})")
_CONSTRUCTOR_BELOW = re.compile(
    rb"\bclass \w+(?:<.{,300}>)?(\r?\n"
    rb"(?:\s|//.*|(?s:/\*.*?\*/)|@[\w.]+(?:\([^()]*\))?|private|internal|protected|public|actual)*+constructor\()"
)
# A statement or a heading would end before a line that starts with one of these words, so the word moves up.
_WORD_BELOW = re.compile(rb"(?m)^((?:(?!//).)*[\w>?)\]}])(\r?\n[ \t]*)[ \t](as\??|where)(?= )")
# Its lines may look like code, as those of a query do.
_RAW_STRING = re.compile(rb'(?s)(?<![$"])""".*?"""')


def mended(source: bytes) -> bytes:
    text = bytearray(source)
    for found in _LIKE_KEYWORD.finditer(source):
        text[slice(*found.span(1))] = _MASKS[found[1].decode()].encode()
    for found in (each for pattern in _BLANKED for each in re.finditer(pattern, source)):
        text[slice(*found.span(1))] = blank(found[1])
    for pattern, replacement in _REPLACED:
        for found in re.finditer(pattern, source):
            text[slice(*found.span(1))] = replacement
    for found in _BODY_ON_ONE_LINE.finditer(source):
        for space in _BEFORE_CLOSING.finditer(source, *found.span()):
            text[space.start()] = ord(";")
    for found in _CONSTRUCTOR_BELOW.finditer(source):
        # The class would end with its line, so the parenthesis moves up to it.
        text[slice(*found.span(1))] = b"(" + blank(found[1][:-1])
    text[:] = _WORD_BELOW.sub(rb"\1 \3\2", bytes(text))
    for found in _RAW_STRING.finditer(source):
        text[slice(*found.span())] = found[0]
    return bytes(text)


def unmasked(name: str) -> str:
    return name if name.isascii() else name[:1].translate(_UNMASKED) + name[1:]
