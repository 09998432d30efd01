"""Setting one value in a settings file, and leaving its comments and layout as they are."""

import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import json5
import tomlkit
from tree_sitter import Node
from tree_sitter_language_pack import get_parser

Keys = Sequence[str | int]


def _nested(keys: Keys, value: Any) -> Any:
    if not keys:
        return value
    inner = _nested(keys[1:], value)
    return [inner] if isinstance(keys[0], int) else {keys[0]: inner}


def _with(data: Any, keys: Keys, value: Any) -> Any:
    if not keys or data is None:
        return _nested(keys, value)
    if isinstance(data, dict):
        return data | {keys[0]: _with(data.get(keys[0]), keys[1:], value)}
    edited = [_with(each, keys[1:], value) if position == keys[0] else each for position, each in enumerate(data)]
    return edited if keys[0] in range(len(data)) else _nested(keys, value) + data


def _entries(node: Node) -> dict[str | int, Node]:
    children = [child for child in node.named_children if child.type not in ("comment", "ERROR")]
    if node.type == "object":
        return {json.loads(pair.children[0].text or b""): pair.children[-1] for pair in children}
    return dict(enumerate(children))


def _set_in_json(text: str, keys: Keys, value: Any) -> str:
    """What is new goes first in its object or list, where no comma or comment of the user's is in the way."""
    source = text.encode()
    node = _entries(get_parser("json").parse(source).root_node)[0]
    while keys and keys[0] in (entries := _entries(node)):
        node, keys = entries[keys[0]], keys[1:]
    step = found[1] if (found := re.search(r'(?m)^([ \t]+)"', text)) else "  "
    line = source[: node.start_byte].rpartition(b"\n")[2].decode()
    margin = line[: len(line) - len(line.lstrip())]
    written = textwrap.indent(json.dumps(_nested(keys, value), indent=step, ensure_ascii=False), margin).lstrip()
    if not keys or node.type == "null" or not node.named_children:
        return (source[: node.start_byte] + written.encode() + source[node.end_byte :]).decode()
    member = written[1:-1].rstrip() + ("," if _entries(node) else "")
    return (source[: node.start_byte + 1] + member.encode() + source[node.start_byte + 1 :]).decode()


def _set_in_toml(text: str, keys: Keys, value: Any) -> str:
    table: Any = (document := tomlkit.parse(text))
    top = re.escape(str(keys[0]))
    while len(keys) > 1 and keys[0] in table:
        table, keys = table[keys[0]], keys[1:]
    value = _nested(keys[1:], value)
    if isinstance(value, dict) and table is not document and not re.search(r"(?m)^[ \t]*\[+[ \t]*" + top, text):
        # Among dotted keys, tomlkit would start a table that swallows the keys after them.
        inline = tomlkit.inline_table()
        inline.update(value)
        value = inline
    table[keys[0]] = value
    return tomlkit.dumps(document)


@dataclass
class Document:
    """JSON, which may have comments and trailing commas, or TOML. Its methods raise ValueError where it is neither."""

    text: str
    is_toml: bool

    def get(self, *keys: str | int) -> Any:
        """None where there is no such value."""
        found: Any = tomlkit.parse(self.text).unwrap() if self.is_toml else json5.loads(self._as_json())
        for depth, key in enumerate(keys):
            if not isinstance(found, list if isinstance(key, int) else dict):
                place = ".".join(map(str, keys[:depth])) or "its top level"
                raise ValueError(f"{place} should be {'a list' if isinstance(key, int) else 'an object'}")
            if (found := (dict(enumerate(found)) if isinstance(found, list) else found).get(key)) is None:
                break
        return found

    def set(self, keys: Keys, value: Any) -> None:
        """A position that its list does not have adds an entry to that list."""
        if self.get(*keys) == value:
            return
        wanted = _with(self.get(), keys, value)
        self.text = _set_in_toml(self.text, keys, value) if self.is_toml else _set_in_json(self._as_json(), keys, value)
        if self.get() != wanted:
            raise ValueError(f"adding {'.'.join(map(str, keys))} would disturb its other settings")

    def _as_json(self) -> str:
        is_empty = not _entries(get_parser("json").parse(self.text.encode()).root_node)
        return f"{self.text.rstrip()}\n{{}}\n".lstrip() if is_empty else self.text
