"""Definitions that declare their parameters after the parentheses, which the grammars read only in part."""

import re

from codedossier.languages.language import blank_matches

_COMMENT = re.compile(rb"//.*|(?s:/\*.*?\*/)")
_DEFINITION = re.compile(
    rb"(?m)^(?P<result>(?:\w[\w \t*]*[ \t*])?)(?P<name>\w+)[ \t]*\((?P<names>\s*\w+(?:\s*,\s*\w+)*\s*\))"
    rb"(?P<declarations>(?:\s*+\w[\w\s,*()\[\]]*+;)++)\s*\{"
)
_WITHOUT_TYPES = re.compile(rb"(?m)^(?P<name>[a-z]\w*)[ \t]*\(\)(?=\s*\{)")
_STORAGE = (b"", b"static")


def with_prototypes(source: bytes) -> bytes:
    """`f(a, b) char *a; {` becomes `f(   b, char *a) {`."""
    source = _WITHOUT_TYPES.sub(_with_result, source)
    if not re.search(rb";\s*(/\*.*\*/\s*)?\{", source):
        return source
    code, mended = blank_matches(_COMMENT, source), bytearray(source)
    for found in _DEFINITION.finditer(code):
        names, declarations = re.findall(rb"\w+", found["names"]), found["declarations"]
        if not all(set(names) & set(re.findall(rb"\w+", each)) for each in declarations.split(b";")[:-1]):
            continue
        declared = b"|".join(re.findall(rb"\w+", declarations))
        listed = blank_matches(re.compile(rb"\b(?:" + declared + rb")\s*,"), found["names"].replace(b")", b","))
        mended[found.start("names") : found.end("declarations")] = listed + declarations[:-1].replace(b";", b",") + b")"
        if (
            found["result"].strip() in _STORAGE
            and not _follows_type(code, found.start())
            and b"  " in listed.partition(b"\n")[0]
        ):
            # Its result is an `int` that is not written, and any type will do.
            start, end = found.start("name"), found.start("names")
            mended[start : end + len(listed)] = b"I " + source[start:end] + listed.replace(b"  ", b"", 1)
    return bytes(mended)


def _with_result(found: re.Match[bytes]) -> bytes:
    """`main()` has no room for both a type and its parentheses, and the grammar does without those."""
    return found[0] if _follows_type(found.string, found.start()) else (b"I " + found["name"]).ljust(len(found[0]))


def _follows_type(source: bytes, start: int) -> bool:
    before = blank_matches(_COMMENT, source[max(start - 200, 0) : start]).rstrip()
    return bool(re.search(rb"(?:\A|\n)[\w \t*]+\Z", before))
