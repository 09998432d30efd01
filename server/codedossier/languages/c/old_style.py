"""Definitions that declare their parameters after the parentheses, which the grammars read only in part."""

import re

from codedossier.languages.language import blank_matches

_COMMENT = re.compile(rb"//.*|(?s:/\*.*?\*/)")
_DEFINITION = re.compile(
    rb"(?m)^(?P<result>(?:\w[\w \t*]*[ \t*])?)(?P<name>\w+)[ \t]*\((?P<names>\s*\w+(?:\s*,\s*\w+)*\s*\))"
    rb"(?P<declarations>(?:\s*+\w[\w\s,*()\[\]]*+;)++)\s*\{"
)
_STORAGE = (b"", b"static")


def with_prototypes(source: bytes) -> bytes:
    """`f(a, b) char *a; {` becomes `f(   b, char *a) {`."""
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
        before = code[max(found.start() - 200, 0) : found.start()].rstrip()
        follows_type = bool(re.search(rb"(?:\A|\n)[\w \t*]+\Z", before))
        if found["result"].strip() in _STORAGE and not follows_type and b"  " in listed.partition(b"\n")[0]:
            # Its result is an `int` that is not written, and any type will do.
            start, end = found.start("name"), found.start("names")
            mended[start : end + len(listed)] = b"I " + source[start:end] + listed.replace(b"  ", b"", 1)
    return bytes(mended)
