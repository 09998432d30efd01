"""Thymeleaf's templates: their fragments and layouts, their links and forms, and the members that they read."""

import re
from collections.abc import Callable, Iterator
from html.parser import HTMLParser

from codedossier.frameworks.joining.members import ITEM, Path, member_key
from codedossier.frameworks.places import Place
from codedossier.ir.wiring import HOLE, Request, Use

_IS_THYMELEAF = re.compile(r"\s(?:data-)?(?:th|layout)[:-]\w+\s*=")
_ATTRIBUTE = re.compile(r"(?:data-)?(?:th|layout)[:-]([\w-]+)")
_INCLUDING = ("replace", "insert", "include", "substituteby", "decorate", "decorator")
_FRAGMENT = re.compile(r"(?:^|~\{)\s*'?([\w./-]+)'?\s*(?:::|\}|\(|$)")
_COMPUTED = re.compile(r"__.*?__|[$*#]\{[^{}]*\}")
_LINK = re.compile(r"@\{((?:[^{}]|\{[^{}]*\})*)\}(\s*\+)?")
_STATIC = re.compile(r"\.(css|js|png|jpe?g|gif|svg|ico|webp|woff2?|webmanifest)(\?.*)?$")
_EXPRESSION = re.compile(r"([$*])\{\{?([^{}]*)\}")
_INLINED = re.compile(r"\[[\[(][^\[\]]*[\])]\]")
_QUOTED = re.compile(r"'[^']*'")
_CHAIN = re.compile(r"(?<![\w.#@)\]])(?<!T\()[a-z]\w*+(?:\??\.\w++)*+(?P<call>\()?")
_BINDING = re.compile(r"(\w+)\s*(?:,\s*\w+\s*)?[:=]\s*([$*]\{[^{}]*\})?")
_WORDS = ("and", "or", "not", "null", "true", "false", "eq", "ne", "gt", "ge", "lt", "le", "div", "mod", "new")
_EMPTY_ELEMENTS = ("input", "img", "br", "hr", "meta", "link", "col", "source")
# Objects that Thymeleaf provides.
_PROVIDED = ("param", "session", "application")
_MAX_STEPS = 12
_MAX_OPEN = 200


def reads(path: str) -> bool:
    return path.endswith(".html")


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> list[Request | Use]:
    if not _IS_THYMELEAF.search(text):
        return []
    template = _Template(symbol_at)
    template.feed(text)
    return template.facts + [
        Use(**at, channel="query", key=member_key(path, members), name=written, basis="reads", is_optional=True)
        for at, written, members in template.members
    ]


def member_paths(text: str) -> tuple[Path, ...]:
    template = _Template(lambda line: 0)
    template.feed(text)
    return tuple(dict.fromkeys(path for _, _, path in template.members))


class _Template(HTMLParser):
    def __init__(self, symbol_at: Callable[[int], int]) -> None:
        super().__init__()
        self.facts: list[Request | Use] = []
        self._symbol_at = symbol_at
        self.members: list[tuple[Place, str, Path]] = []
        self._form_verb = "GET"
        # The open elements, each with the variables inside it. The selected object is `*`.
        self._open: list[tuple[str, dict[str, Path]]] = [("", {})]

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """A browser takes `<![…]>` for a comment, where older Pythons raise an error."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        plain = {name: value or "" for name, value in attrs}
        own = {found[1]: name for name in plain if (found := _ATTRIBUTE.fullmatch(name))}
        if tag == "form":
            self._form_verb = _verb(plain.get(own.get("method", "method"), "get"))
        self._read_expressions(tag, {kind: (name, plain[name]) for kind, name in own.items()})
        for kind, name in own.items():
            if kind in _INCLUDING:
                for template in _fragments(plain[name]):
                    use = Use(**self._at(name), channel="template", key=template, other_keys=(f"{template}.html",))
                    self.facts.append(use)
            elif kind in ("action", "formaction") or (kind in ("href", "src") and tag not in ("link", "script")):
                verb = _verb(plain.get("formmethod", self._form_verb)) if kind.endswith("action") else "GET"
                self.facts += (
                    Request(**self._at(name), verb=verb, url=url.removeprefix("~"), is_inside=url.startswith("/"))
                    for url in _urls(plain[name])
                )

    def handle_endtag(self, tag: str) -> None:
        if depth := next((at for at in reversed(range(len(self._open))) if self._open[at][0] == tag), 0):
            del self._open[depth:]

    def handle_data(self, data: str) -> None:
        for found in _INLINED.finditer(data):
            line = self.getpos()[0] + data.count("\n", 0, found.start())
            at = Place(framework="thymeleaf", line=line, source=self._symbol_at(line))
            self._read_members(found[0], self._open[-1][1], at)

    def _read_expressions(self, tag: str, attributes: dict[str, tuple[str, str]]) -> None:
        variables = self._open[-1][1]
        for kind in sorted(attributes, key=lambda kind: (kind != "each", kind != "object", kind != "with")):
            name, value = attributes[kind]
            self._read_members(value, variables, self._at(name))
            if kind == "object":
                variables = variables | {"*": _path(value, variables)}
            for variable, held in _BINDING.findall(value)[: 1 if kind == "each" else None] * (kind in ("each", "with")):
                path = _path(held, variables)
                variables = variables | {variable: (*path, ITEM) if path and kind == "each" else path}
        if tag not in _EMPTY_ELEMENTS and len(self._open) < _MAX_OPEN:
            self._open.append((tag, variables))

    def _read_members(self, text: str, variables: dict[str, Path], at: Place) -> None:
        for sign, expression in _EXPRESSION.findall(re.sub("__.*?__", lambda found: f" {found[0][2:-2]} ", text)):
            for chain in _CHAIN.finditer(_QUOTED.sub("", expression)):
                names = chain[0].replace("?", "").rstrip("(").split(".")
                path = _resolved(sign, names, variables) if names[0] not in _WORDS else ()
                # What is called last may be a library's, as `size()` is.
                for left in range(bool(chain["call"]), len(names) - (sign == "$")) if path else ():
                    self.members.append((at, ".".join(names[: len(names) - left]), path[: len(path) - left]))

    def _at(self, attribute: str) -> Place:
        line = self.getpos()[0] + (self.get_starttag_text() or "").lower().partition(attribute)[0].count("\n")
        return Place(framework="thymeleaf", line=line, source=self._symbol_at(line))


def _resolved(sign: str, names: list[str], variables: dict[str, Path]) -> Path:
    start = variables.get("*", ()) if sign == "*" else variables.get(names[0], (names[0],))
    path = (*start, *names[sign == "$" :])
    return path if start and start[0] not in _PROVIDED and len(path) <= _MAX_STEPS else ()


def _path(expression: str, variables: dict[str, Path]) -> Path:
    plain = re.fullmatch(r"([$*])\{([\w.]+)\}", expression.strip())
    return _resolved(plain[1], plain[2].split("."), variables) if plain else ()


def _verb(written: str) -> str:
    return verb if (verb := written.strip("'").upper()).isalpha() else "ANY"


def _fragments(expression: str) -> list[str]:
    """`::name` and `this::name` are in the template itself."""
    return [name for name in _FRAGMENT.findall(expression.strip()) if name not in ("this", "_")]


def _urls(expression: str) -> Iterator[str]:
    for written, goes_on in _LINK.findall(expression) or [(HOLE, "")]:
        # What is in parentheses fills the fields in braces, or goes into the query.
        path = _COMPUTED.sub(HOLE, written).partition("(")[0]
        url = "".join(part.strip().strip("'|") for part in path.split("+")) + HOLE * bool(goes_on)
        if not _STATIC.search(url):
            # A hole at its start is no host here: the link may be relative to the page.
            yield HOLE if url.startswith(HOLE) else url
