"""Text that the grammar can read. Every byte of code stays in its place."""

import re

from codedossier.languages.language import blank

_SCRIPT = re.compile(rb"""^[ \t]*<script\b(?:"[^"]*"|'[^']*'|[^>"'])*>(.*?)</script>""", re.DOTALL | re.MULTILINE)
_TYPE_PARAMETERS = re.compile(rb"[ \t]+<(?:[A-Z]|const |$)")
_ENDS_A_TYPE = re.compile(rb"""(?:[\w\])}'"]|(?<!=)>)$""")


def scripts(source: bytes) -> bytes:
    """Of a Vue or Svelte file."""
    code = bytearray(blank(source))
    for script in _SCRIPT.finditer(source):
        code[script.start(1) : script.end(1)] = script[1]
    return bytes(code)


def markup_words(source: str) -> set[str]:
    """What a Vue or Svelte file mentions outside its scripts. `<my-list>` and `v-focus` name `MyList` and `vFocus`."""
    markup = _SCRIPT.sub(b"", source.encode(errors="replace")).decode(errors="replace")
    found = set(re.findall(r"\w+", markup)) | set(re.findall(r"[\w$]+", markup))
    for first, *others in (word.split("-") for word in re.findall(r"[\w-]+", markup)):
        tail = "".join(map(str.capitalize, others))
        found |= {first + tail, first.capitalize() + tail}
    return found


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
