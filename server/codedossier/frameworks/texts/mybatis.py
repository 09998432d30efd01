"""The statements in MyBatis's mapper files, offered under their namespace and id."""

from collections.abc import Callable
from contextlib import suppress
from xml.parsers import expat

from codedossier.ir.wiring import Offer

_STATEMENTS = ("select", "insert", "update", "delete")


def reads(path: str) -> bool:
    return path.endswith(".xml")


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> list[Offer]:
    if "<mapper" not in text or "<!ENTITY" in text:
        return []
    parser, namespace, offers = expat.ParserCreate(), "", list[Offer]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal namespace
        if tag == "mapper":
            namespace = attributes.get("namespace", "")
        elif namespace and tag in _STATEMENTS and "id" in attributes:
            line, key = parser.CurrentLineNumber, f"{namespace}.{attributes['id']}"
            symbol = symbol_at(line)
            offers.append(
                Offer(framework="mybatis", line=line, source=symbol, channel="query", key=key, targets=(symbol,))
            )

    parser.StartElementHandler = start
    with suppress(expat.ExpatError):
        parser.Parse(text, True)
    return offers
