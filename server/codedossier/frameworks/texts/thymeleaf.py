"""Thymeleaf's templates: the fragments and layouts that they use, and their links and forms."""

import re
from collections.abc import Callable, Iterator
from html.parser import HTMLParser

from codedossier.frameworks.facts import Place
from codedossier.ir.wiring import HOLE, Request, Use

_IS_THYMELEAF = re.compile(r"\s(?:data-)?(?:th|layout)[:-]\w+\s*=")
_ATTRIBUTE = re.compile(r"(?:data-)?(?:th|layout)[:-]([\w-]+)")
_INCLUDING = ("replace", "insert", "include", "substituteby", "decorate", "decorator")
_FRAGMENT = re.compile(r"(?:^|~\{)\s*'?([\w./-]+)'?\s*(?:::|\}|\(|$)")
_COMPUTED = re.compile(r"__.*?__|[$*#]\{[^{}]*\}")
_LINK = re.compile(r"@\{((?:[^{}]|\{[^{}]*\})*)\}(\s*\+)?")
_STATIC = re.compile(r"\.(css|js|png|jpe?g|gif|svg|ico|webp|woff2?|webmanifest)(\?.*)?$")


def reads(path: str) -> bool:
    return path.endswith(".html")


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> list[Request | Use]:
    if not _IS_THYMELEAF.search(text):
        return []
    template = _Template(symbol_at)
    template.feed(text)
    return template.facts


class _Template(HTMLParser):
    def __init__(self, symbol_at: Callable[[int], int]) -> None:
        super().__init__()
        self.facts: list[Request | Use] = []
        self._symbol_at = symbol_at
        self._form_verb = "GET"

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """A browser takes `<![…]>` for a comment, where older Pythons raise an error."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        plain = {name: value or "" for name, value in attrs}
        own = {found[1]: name for name in plain if (found := _ATTRIBUTE.fullmatch(name))}
        if tag == "form":
            self._form_verb = _verb(plain.get(own.get("method", "method"), "get"))
        for kind, name in own.items():
            if kind in _INCLUDING:
                for template in _fragments(plain[name]):
                    use = Use(**self._at(name), channel="template", key=template, other_keys=(f"{template}.html",))
                    self.facts.append(use)
            elif kind in ("action", "formaction") or (kind in ("href", "src") and tag not in ("link", "script")):
                verb = _verb(plain.get("formmethod", self._form_verb)) if kind.endswith("action") else "GET"
                self.facts += (Request(**self._at(name), verb=verb, url=url) for url in _urls(plain[name]))

    def _at(self, attribute: str) -> Place:
        line = self.getpos()[0] + (self.get_starttag_text() or "").lower().partition(attribute)[0].count("\n")
        return Place(framework="thymeleaf", line=line, source=self._symbol_at(line))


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
            yield HOLE if url.startswith(HOLE) else url.removeprefix("~")
