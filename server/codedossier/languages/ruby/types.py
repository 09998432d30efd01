"""Types and method signatures as RBS and YARD write them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from codedossier.ir.links import UNKNOWN, Op
from codedossier.languages.shared.reader import Reader

_NAMED = re.compile(r"((?:::)?[A-Z][\w:]*)\s*(?:[\[<{(](.*)[\]>})])?", re.DOTALL)
_TOKEN = re.compile(r"->|=>|[\[\](){}<>,|]")
_PARAMETER = re.compile(r"\??(?:(\w+):\s+)?(.*?)(?:\s+[a-z_]\w*)?", re.DOTALL)
_TAG = re.compile(
    r"@(?:return|yieldparam\s*\w*)\s*\[(?P<unnamed>.*?)\]"
    r"|@param\s+(?:(?P<before>\w+):?\s+)?\[(?P<type>.*?)\](?:\s+(?P<after>\w+))?"
    r"|@rbs\s+(?P<name>\w+):\s*(?P<inline>.+?)(?: --|$)"
)


def split(text: str, *separators: str) -> list[str]:
    """At the separators that lie outside any brackets."""
    parts, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        if not depth and token[0] in separators:
            parts.append(text[start : token.start()].strip())
            start = token.end()
        depth += (token[0] in "[({<") - (token[0] in "])}>")
    return [*parts, text[start:].strip()]


@dataclass
class Signature:
    # By position or by name.
    parameters: dict[int | str, int] = field(default_factory=dict)
    yields: tuple[int, ...] = ()
    result: int = UNKNOWN


@dataclass
class Types:
    """Turns written types into terms."""

    reader: Reader
    constant: Callable[[str], int]
    # What `self`, `instance` and each type variable stand for.
    variables: Mapping[str, int]

    def read(self, text: str) -> int:
        return self.reader.either(self._alternative(each.rstrip("?")) for each in split(text, "|", ","))

    def _alternative(self, text: str) -> int:
        if text in self.variables:
            return self.variables[text]
        if text.startswith("("):
            return self.read(text[1:-1])
        if text.startswith("["):
            return self.reader.term(Op.TUPLE, "", tuple(map(self.read, split(text[1:-1], ","))))
        if text.startswith(("singleton(", "Class<")):
            return self.reader.term(Op.CLASS_OF, "", (self._alternative(re.split(r"[(<]", text[:-1])[1]),))
        named = _NAMED.fullmatch(text)
        if not named or named[1] in ("Object", "Boolean", "NilClass"):
            return UNKNOWN
        arguments = split(named[2], ",", "=>") if named[2] else []
        return self.reader.instance(self.constant(named[1]), *map(self.read, arguments))

    def signature(self, text: str) -> Signature:
        """As in `(Cart cart, ?size: Integer) { (Item) -> void } -> Order`. Of overloads, the first counts."""
        head, *results = split(text, "->")
        result = split(results[0], "|")[: -1 if len(results) > 1 else None] if results else []
        signature = Signature(result=self.read("|".join(result)))
        listed, _, block = re.sub(r"^\[.*?\]\s*", "", head).partition("{")
        signature.parameters = self._parameters(listed.rstrip("? "))
        signature.yields = tuple(self._parameters(split(block, "->")[0]).values())
        return signature

    def _parameters(self, text: str) -> dict[int | str, int]:
        written = map(_PARAMETER.fullmatch, split(text[1:-1], ",") if text[1:-1] else [])
        return {each[1] or position: self.read(each[2]) for position, each in enumerate(written) if each}

    def documented(self, comment: list[str]) -> Signature:
        """From YARD's tags, or RBS written in the comment."""
        signature = Signature()
        for line in comment:
            if line.startswith("#:") and "->" in line:
                return self.signature(line[2:].strip())
            if not (tag := _TAG.search(line)):
                continue
            type_ = self.read(tag["unnamed"] or tag["type"] or tag["inline"] or "")
            if tag[0].startswith("@yieldparam"):
                signature.yields += (type_,)
            elif (name := tag["before"] or tag["after"] or tag["name"] or "return") == "return":
                signature.result = type_
            else:
                signature.parameters[name] = type_
        return signature
