"""The statements in MyBatis's mapper files, offered under their namespace and id, and the tables that they use."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from xml.parsers import expat

from codedossier.frameworks.places import Place
from codedossier.frameworks.sql import table_uses
from codedossier.ir.wiring import HOLE, Offer, Use

_STATEMENTS = ("select", "insert", "update", "delete")
_SUBSTITUTED = re.compile(r"\$\{[^{}]*\}")
_MAX_LENGTH = 20_000
_MAX_INCLUDES = 3


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str]
    line: int
    content: list["str | _Element"] = field(default_factory=list)


def reads(path: str) -> bool:
    return path.endswith(".xml")


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> Iterator[Offer | Use]:
    if "<mapper" not in text or "<!ENTITY" in text:
        return
    for mapper in _children(_parsed(text), "mapper"):
        namespace = mapper.attributes.get("namespace")
        fragments: dict[str, str] = {}
        # Each round follows includes one level deeper.
        for _ in range(_MAX_INCLUDES):
            fragments = {each.attributes.get("id", ""): _sql(each, fragments) for each in _children(mapper, "sql")}
        for statement in (each for each in _children(mapper, *_STATEMENTS) if namespace and "id" in each.attributes):
            at = Place(framework="mybatis", line=statement.line, source=symbol_at(statement.line))
            yield Offer(**at, channel="query", key=f"{namespace}.{statement.attributes['id']}", targets=(at["source"],))
            yield from table_uses(at, _SUBSTITUTED.sub(HOLE, _sql(statement, fragments)))


def _parsed(text: str) -> _Element:
    """ElementTree keeps no lines. What comes before a mistake still counts."""
    parser, open_elements = expat.ParserCreate(), [_Element("", {}, 1)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = _Element(tag, attributes, parser.CurrentLineNumber)
        open_elements[-1].content.append(element)
        open_elements.append(element)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = lambda data: open_elements[-1].content.append(data)
    with suppress(expat.ExpatError):
        parser.Parse(text, True)
    return open_elements[0]


def _children(element: _Element, *tags: str) -> list[_Element]:
    return [each for each in element.content if isinstance(each, _Element) and each.tag in tags]


def _sql(element: _Element, fragments: dict[str, str]) -> str:
    """As if no condition held, with a stand-in wherever that would leave a clause empty."""

    def part(child: "str | _Element") -> str:
        if isinstance(child, str):
            return child
        if child.tag == "include":
            return fragments.get(child.attributes.get("refid", "").rpartition(".")[2], "a") + " "
        if child.tag in ("trim", "foreach"):
            before = child.attributes.get("prefix") or child.attributes.get("open", "")
            after = child.attributes.get("suffix") or child.attributes.get("close", "")
            return f" {before} {'a = 1' if before.strip().lower() == 'set' else 'a'} {after} " if before else " (a) "
        return " set a = 1 " if child.tag == "set" else ""

    return "".join(map(part, element.content))[:_MAX_LENGTH]
