"""The C# in a Razor file. Every byte of an expression or a block stays in its place, and the markup is blanked out.

An expression becomes a statement by a `!` in the place of its `@`. `@code` becomes a class that is named `_`.
"""

import re
from contextlib import suppress

from codedossier.languages.language import blank, words

# The variables that stand for `@model` and `@inherits`.
MODEL = "Model"
INHERITS = "inherits"

_STRING = rb"""@"(?:[^"]|"")*+"|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.[^']{0,5})'"""
_IN_CODE = re.compile(rb"//[^\n]*|/\*.*?\*/|%s|[{}]|<(?=[A-Za-z])|@" % _STRING, re.DOTALL)
_IN_BRACKETS = re.compile(rb"%s|[][(){}]" % _STRING)
_IN_MARKUP = re.compile(
    rb"""(?<=\s)(?:@[\w:-]+|On[A-Z]\w*)="(?P<value>[^"@]+)"|@[\w:-]+(?==")|@@|(?P<code>(?<!\w)@|@(?=[(*]))"""
    rb"""|<(?P<opens>[A-Za-z][\w.:-]*)|</(?P<closes>[\w.:-]+)\s*>|(?P<end>/?>)|(?P<line>\n)"""
)
_WORD = re.compile(rb"(?:await +)?[A-Za-z_]\w*")
_STEP = re.compile(rb"[?!]?\.[A-Za-z_]\w*|\??(?=\[)|(?=\()")
_HEADER = re.compile(rb"[\w\s]*+(?:(?=\()|(?=\{))")
_FOLLOWS = re.compile(rb"\s*(?=(?:else|catch|finally)\b[\w\s]*[({]|while\s*\()")
_SPACE = re.compile(rb"\s*")
_MEMBERS = re.compile(rb"@(?:code|functions)\s*\{\s*")
_DIRECTIVE = re.compile(rb"@\w+(?:[ \t]+([^\n(\s][^\n]*?))?[ \t;]*(?=\n|\Z)")
_DECLARATIONS = {
    "using": b"using %s;",
    "namespace": b"using %s;",
    "inject": b"       %s;",
    "model": b"%%s %s;" % MODEL.encode(),
    "inherits": b"%%s %s;" % INHERITS.encode(),
}
_PASSED_OVER = words("""
    addTagHelper attribute implements layout page preservewhitespace removeTagHelper rendermode section tagHelperPrefix
    typeparam helper
""")
_STATEMENTS = words("if for foreach while switch using lock try do")
_VOID_ELEMENTS = words("area base br col embed hr img input link meta source track wbr")


def razor_code(source: bytes) -> bytes:
    return bytes(_Scanner(source).code)


def markup_lines(text: str) -> tuple[int, int] | None:
    """The first and the last line of its longest stretch outside `@code`."""
    source = text.encode(errors="replace")
    edges = [0, *_Scanner(source).member_edges, len(source)]
    start, end = max(zip(edges[::2], edges[1::2], strict=True), key=lambda each: len(source[slice(*each)].strip()))
    if not (stretch := source[start:end]).strip():
        return None
    first = source.count(b"\n", 0, end - len(stretch.lstrip())) + 1
    return first, first + stretch.strip().count(b"\n")


class _Scanner:
    """Each method starts at an offset, and gives the offset at which it stopped."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.code = bytearray(blank(source))
        # Where each `@code` starts and ends.
        self.member_edges: list[int] = []
        # Where an expression ends.
        self._ends: list[int] = []
        with suppress(RecursionError):
            self._markup(0)
        for end in self._ends:
            self._write(end, b";")

    def _keep(self, start: int, end: int) -> int:
        self.code[start:end] = self.source[start:end]
        return end

    def _write(self, start: int, token: bytes) -> int:
        """In the first free place, which may be on the next line."""
        if (at := self.code.find(b" " * len(token), start)) < 0:
            at = len(self.code)
        self.code[at : at + len(token)] = token
        return at + len(token)

    def _markup(self, at: int, until: str = "") -> int:
        """Up to the end of the file, of the `line` or of the `element` that starts here."""
        name, opened, depth = b"", b"", 0
        while found := _IN_MARKUP.search(self.source, at):
            at = found.end()
            match found.lastgroup:
                case "value":
                    self.code[found.start("value") - 2 : at] = b"!(%s)" % found["value"]
                    self._ends.append(at)
                case "code":
                    at = self._transition(found.start())
                case "opens":
                    opened = found["opens"]
                    name = name or opened
                case "end" if opened:
                    depth += opened == name and found[0] == b">" and name.decode().lower() not in _VOID_ELEMENTS
                    opened = b""
                case "closes":
                    depth -= found["closes"] == name
            if (until == "line" and found["line"]) or (until == "element" and not opened and depth <= 0):
                return at
        return len(self.source)

    def _transition(self, at: int) -> int:
        """What starts with the `@` there."""
        source = self.source
        if source.startswith(b"@*", at):
            return end + 2 if (end := source.find(b"*@", at + 2)) >= 0 else len(source)
        if source.startswith(b"@:", at):
            return self._markup(at + 2, "line")
        if source.startswith(b"@{", at):
            # Its variables outlast it.
            end = self._block(at + 2)
            self.code[end - 1 : end] = blank(source[end - 1 : end])
            return end
        if members := _MEMBERS.match(source, at):
            self._write(self._write(self._write(at, b"class") + 1, b"_"), b"{")
            end = self._block(members.end())
            self.member_edges += at, end
            return end
        word = found[0].decode() if (found := _WORD.match(source, at + 1)) else ""
        is_directive = word in _DECLARATIONS or word in _PASSED_OVER
        if (
            is_directive
            and not source[source.rfind(b"\n", 0, at) + 1 : at].strip()
            and (directive := _DIRECTIVE.match(source, at))
        ):
            if directive[1] and word in _DECLARATIONS:
                self.code[at : directive.end()] = (_DECLARATIONS[word] % directive[1]).ljust(len(directive[0]))
            return directive.end()
        return self._statement(at + 1) if word in _STATEMENTS else self._expression(at)

    def _expression(self, at: int) -> int:
        if word := _WORD.match(self.source, at + 1):
            end = word.end()
            while (step := _STEP.match(self.source, end)) and (after := self._brackets(step.end())) > end:
                end = after
        elif (end := self._brackets(at + 1)) == at + 1:
            return end
        self.code[at] = ord("!")
        self._ends.append(end)
        return self._keep(at + 1, end)

    def _brackets(self, at: int) -> int:
        """Past the pair that opens here, if one does."""
        depth = 0
        for sign in _IN_BRACKETS.finditer(self.source, at, at + 4000) if self.source[at : at + 1] in b"([" else ():
            depth += (sign[0] in b"([{") - (sign[0] in b")]}")
            if not depth:
                return sign.end()
        return at

    def _statement(self, at: int) -> int:
        """With its `else` or `catch`."""
        while header := _HEADER.match(self.source, at):
            at = self._keep(at, self._brackets(header.end()))
            brace = found.end() if (found := _SPACE.match(self.source, at)) else at
            if not self.source.startswith(b"{", brace):
                self._ends.append(at)
                break
            at = self._block(self._keep(brace, brace + 1))
            if not (follows := _FOLLOWS.match(self.source, at)):
                break
            at = follows.end()
        return at

    def _block(self, at: int) -> int:
        """Past the brace that closes it. Markup may stand where a statement can."""
        depth, last = 1, b"{"
        while depth and (found := _IN_CODE.search(self.source, at)):
            last = self.source[at : found.start()].rstrip()[-1:] or last
            self._keep(at, found.start())
            if found[0] == b"<" and last in b"{};:":
                at, last = self._markup(found.start(), "element"), b";"
            elif found[0] == b"@" and (last in b"{};:" or self.source.startswith(b"@*", found.start())):
                at = self._transition(found.start())
            else:
                depth += (found[0] == b"{") - (found[0] == b"}")
                at = self._keep(*found.span())
                last = last if found[0].startswith(b"/") else found[0][-1:]
        return at if not depth else self._keep(at, len(self.source))
