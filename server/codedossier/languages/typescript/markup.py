"""The code in a Vue, Svelte or Astro file: its scripts, and the expressions and components in its markup.

Every byte of code stays in its place. The signs around an expression become brackets, so that it reads as a statement.
"""

import re
from collections.abc import Iterator

from codedossier.languages.language import blank, blank_matches

COMPONENT_FILES = (".vue", ".svelte", ".astro")

_ATTRIBUTES = rb"""(?:"[^"]*"|'[^']*'|[^>"'])*"""
_SCRIPT = re.compile(
    rb"^[ \t]*<script\b(?![^>]*json)" + _ATTRIBUTES + rb">(.*?)</script>|\A\s*---\n(.*?)^---", re.DOTALL | re.MULTILINE
)
_STYLE = re.compile(rb"<(style|i18n|docs|script)\b.*?</\1>", re.DOTALL)
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_COMPONENT = re.compile(rb"<([A-Z][\w.]*\w|[A-Z]|[a-z]\w*(?:-\w+)+)(?=[\s/>])")
_DIRECTIVE = re.compile(rb"""\s(?P<name>(?:v-|[:@])[^\s=>"']+)=(?P<quote>["'])(?P<code>.*?)(?P=quote)""", re.DOTALL)
_MUSTACHE = re.compile(rb"\{\{(.{0,4000}?)\}\}", re.DOTALL)
_LOOP = re.compile(rb".*?\s(?:in|of)\s", re.DOTALL)
_IN_BRACES = re.compile(rb"""[{}]|"[^"\n]*"|`[^`]*`|(?<!\w)'[^'\n]*'""")
# Of a block of Svelte's, such as `#each rows as row`, what is not its expression.
_BLOCK = re.compile(
    rb"\s*[#:@](?:else if|if|each|await|key|html|render|attach|const)\b(.*?)(?:\s(?:as|then)\s.*)?", re.S
)


def vue_code(source: bytes) -> bytes:
    code, markup = _scripts(source), _markup(source)
    for found in _DIRECTIVE.finditer(markup):
        name, (start, end) = found["name"], found.span("code")
        if not name.startswith(b"v-slot"):
            code[start:end] = (
                _LOOP.sub(lambda each: blank(each[0]), found["code"], count=1) if name == b"v-for" else found["code"]
            )
            # A listener is a list of statements.
            is_listener = name.startswith((b"@", b"v-on:"))
            code[start - 2 : start], code[end : end + 1] = (b";;", b";") if is_listener else (b";[", b"]")
    for found in _MUSTACHE.finditer(markup):
        if not code[found.start() : found.end()].strip():
            code[found.start() : found.end()] = b";[" + found[1] + b"];"
    return _with_components(code, markup)


def braced_code(source: bytes) -> bytes:
    """Of Svelte and Astro."""
    code, markup = _scripts(source), _markup(source)
    for start, end in _braces(markup):
        expression = markup[start + 1 : end - 1]
        if block := _BLOCK.fullmatch(expression):
            expression = blank(expression[: block.start(1)]) + block[1] + blank(expression[block.end(1) :])
        if not expression.lstrip().startswith((b"#", b":", b"@", b"/")):
            code[start:end] = b"[" + expression + b"]"
            if code[start - 1 : start] == b" ":
                code[start - 1] = ord(";")
    return _with_components(code, markup)


def markup_lines(text: str) -> tuple[int, int] | None:
    """The first and the last line of its longest stretch between scripts and styles."""
    source = text.encode(errors="replace")
    marked = _STYLE.sub(_separator, _SCRIPT.sub(_separator, source))
    stretch = max(re.finditer(rb"[^\s\0](?:[^\0]*[^\s\0])?", marked), key=lambda each: len(each[0]), default=None)
    return stretch and (marked.count(b"\n", 0, stretch.start()) + 1, marked.count(b"\n", 0, stretch.end()) + 1)


def markup_words(source: str) -> set[str]:
    """What a file mentions outside its scripts. `<my-list>` and `v-focus` name `MyList` and `vFocus`."""
    markup = _SCRIPT.sub(b"", source.encode(errors="replace")).decode(errors="replace")
    found = set(re.findall(r"\w+", markup)) | set(re.findall(r"[\w$]+", markup))
    for first, *others in (word.split("-") for word in re.findall(r"[\w-]+", markup)):
        tail = "".join(map(str.capitalize, others))
        found |= {first + tail, first.capitalize() + tail}
    return found


def _separator(found: re.Match[bytes]) -> bytes:
    return b"\0" + b"\n" * found[0].count(b"\n") + b"\0"


def _scripts(source: bytes) -> bytearray:
    code = bytearray(blank(source))
    for script in _SCRIPT.finditer(source):
        start, end = script.span(script.lastindex or 1)
        code[start : end + 1] = source[start:end] + b";"
    return code


def _markup(source: bytes) -> bytes:
    return blank_matches(_COMMENT, blank_matches(_STYLE, blank_matches(_SCRIPT, source)))


def _braces(markup: bytes) -> Iterator[tuple[int, int]]:
    """The outermost pairs. Quotes count only inside them."""
    position = 0
    while (start := markup.find(b"{", position)) >= 0:
        depth = 0
        for sign in _IN_BRACES.finditer(markup, start):
            depth += {b"{": 1, b"}": -1}.get(sign[0], 0)
            if not depth:
                yield start, (position := sign.end())
                break
        else:
            return


def _with_components(code: bytearray, markup: bytes) -> bytes:
    """`<my-list>` reads as `MyList`."""
    for tag in _COMPONENT.finditer(markup):
        name = b"".join(part[:1].upper() + part[1:] for part in tag[1].split(b"-"))
        if not code[tag.start() : tag.end()].strip(b" ;"):
            is_followed = markup[tag.end()] != ord("\n")
            code[tag.start() : tag.end() + is_followed] = (b";" + name).ljust(len(tag[0])) + b";" * is_followed
    return bytes(code)
