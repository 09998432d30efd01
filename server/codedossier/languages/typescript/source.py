"""Text that the grammar can read. Every byte of code stays in its place."""

import re

_TYPE_PARAMETERS = re.compile(rb"[ \t]+<(?:[A-Z]|const |$)")
_ENDS_A_TYPE = re.compile(rb"""(?:[\w\])}'"]|(?<!=)>)$""")


def mended(source: bytes) -> bytes:
    """The grammar knows no `export type *`, and needs a semicolon before a generic call signature.

    Either can cost the rest of the file. This is not for JSX, where a line may begin with a tag.
    """
    source = source.replace(b"export type *", b"export      *")
    if b"  <" not in source and b"\t<" not in source:
        return source
    lines = source.split(b"\n")
    previous = b""
    for number, line in enumerate(lines):
        if _TYPE_PARAMETERS.match(line) and _ENDS_A_TYPE.search(previous[-2:]):
            lines[number] = b";" + line[1:]
        if (code := line.strip()) and not code.startswith((b"//", b"/*", b"*")):
            previous = code
    return b"\n".join(lines)
