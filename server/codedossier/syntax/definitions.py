"""Definitions from the matches of a language's queries."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from tree_sitter import Node

from codedossier.languages.language import Language
from codedossier.languages.shared.reader import Matches, text_of
from codedossier.model import Definition, Kind
from codedossier.syntax.secrets import mask_text

MAX_NAME_LENGTH = 120
# Each level lengthens every name inside it. What lies deeper is part of the definition around it.
MAX_DEFINITION_DEPTH = 64

_KINDS: dict[str, Kind] = {
    "function": "function",
    "signature": "function",
    "handler": "function",
    "method": "method",
    "class": "class",
    "field": "field",
    "variable": "field",
    "attribute": "field",
    "test": "test",
    "case": "test",
    "group": "block",
}
# These are named by a sentence, and mean nothing outside test files.
_TITLED = ("case", "group")


@dataclass(slots=True, eq=False)
class Found:
    """A definition, and where in the tree it was found."""

    definition: Definition
    capture: str
    start_byte: int
    end_byte: int
    # More than one where overload signatures or repeated assignments were folded in.
    name_bytes: list[int]
    parent: "Found | None" = None


def find_definitions(language: Language, matches: Matches, lines: list[str], is_test_file: bool) -> list[Found]:
    """In source order. `local_id` and `parent` are left to `number`, and `comment_line` to `attach_comments`."""
    by_name: dict[int, tuple[int, str, dict[str, list[Node]]]] = {}
    for pattern, captures in matches:
        if "name" not in captures:
            continue
        capture = next((name for name in captures if name in _KINDS), "")
        if not (is_test_file or language.inline_tests) and (capture == "test" or capture in _TITLED):
            continue
        # What a test registers is part of that test.
        if capture == "handler" and (is_test_file or not language.inline_handler(captures["name"][0])):
            continue
        name_byte = captures["name"][0].start_byte
        if name_byte not in by_name or pattern < by_name[name_byte][0]:
            by_name[name_byte] = pattern, capture, captures
    found = [_describe(language, capture, captures, lines) for _, capture, captures in by_name.values() if capture]
    found.sort(key=lambda each: (each.start_byte, -each.end_byte, each.name_bytes))
    return _fold(_nest(each for each in found if each.definition.name))


def _describe(language: Language, capture: str, captures: dict[str, list[Node]], lines: list[str]) -> Found:
    first = whole = captures[capture][0]
    while language.wrappers and (outer := whole.parent) and outer.type in language.wrappers and _is_alone(whole, outer):
        first = whole = outer
    while language.prefixes and (before := _code_before(first)) and before.type in language.prefixes:
        first = before
    name_node = captures["name"][0]
    handler = language.inline_handler(name_node) if capture == "handler" else None
    name = title_name(" ".join(handler.name.split())) if handler else _plain_name(text_of(name_node))
    row, column = name_node.start_point
    if row < len(lines) and not lines[row].isascii():
        column = len(lines[row].encode(errors="replace")[:column].decode(errors="ignore"))
    owners = (re.sub(r"(?s)<.*>", "", text_of(node)) for node in captures.get("owner", ()))
    owner = re.sub(r"\W+", ".", ".".join(owners)).strip(".")
    end_row, end_column = (handler.last if handler else whole).end_point
    start_line = (handler.first if handler else first).start_point[0] + 1
    definition = Definition(
        name=name,
        qualified_name=f"{owner}.{name}" if owner else name,
        local_id="",
        kind=_KINDS[capture],
        line=row + 1,
        column=column,
        start_line=start_line,
        end_line=max(end_row + bool(end_column), row + 1),
        comment_line=start_line,
        parameters=language.parameters(captures["parameters"][0]) if "parameters" in captures else (),
    )
    if language.docstring and (docstring := language.docstring(captures[capture][0])):
        definition.docstring = docstring.start_point[0] + 1, docstring.end_point[0] + 1
    return Found(definition, capture, first.start_byte, whole.end_byte, [name_node.start_byte])


def _code_before(node: Node) -> Node | None:
    before = node.prev_named_sibling
    while before and before.is_extra:
        before = before.prev_named_sibling
    return before


def _is_alone(node: Node, wrapper: Node) -> bool:
    """In `var a = 1, b = 2` neither owns the statement."""
    for side in ("prev_named_sibling", "next_named_sibling"):
        other = getattr(node, side)
        while other and other.is_extra:
            other = getattr(other, side)
        if other and other.type == node.type:
            return False
    return True


def _plain_name(written: str) -> str:
    if written.isidentifier():
        return written
    return title_name(" ".join(written.removeprefix(":").strip("'\"`").split()))


@lru_cache(8192)
def title_name(title: str) -> str:
    """A test's or a section's title is free text, which may hold a secret. History meets it in many versions."""
    return mask_text(title)[:MAX_NAME_LENGTH]


def _nest(found: Iterable[Found]) -> list[Found]:
    kept: list[Found] = []
    enclosing: list[Found] = []
    for each in found:
        while enclosing and not _encloses(enclosing[-1], each):
            enclosing.pop()
        if len(enclosing) == MAX_DEFINITION_DEPTH:
            continue
        parent = enclosing[-1] if enclosing else None
        definition = each.definition
        if each.capture == "attribute":
            parent = next((outer for outer in reversed(enclosing) if outer.definition.kind == "class"), None)
            if not parent:
                continue
        elif each.capture == "variable" and parent and parent.definition.kind != "class":
            continue
        elif parent and parent.end_byte == each.end_byte and _is_named_again(parent, each):
            parent.name_bytes += each.name_bytes
            continue
        else:
            enclosing.append(each)
        if each.capture == "test" and parent and parent.definition.kind != "class":
            definition.kind = "function"
        each.parent = parent
        # A handler adds nothing to the names inside it, so they outlast a change of its URL.
        while parent and parent.capture == "handler":
            parent = parent.parent
        if parent:
            separator = " > " if each.capture in _TITLED or parent.capture in _TITLED else "."
            definition.qualified_name = parent.definition.qualified_name + separator + definition.qualified_name
            if definition.kind == "function" and parent.definition.kind == "class":
                definition.kind = "method"
        kept.append(each)
    return kept


def _encloses(outer: Found, inner: Found) -> bool:
    return inner.end_byte <= outer.end_byte and (outer.start_byte, outer.end_byte) != (inner.start_byte, inner.end_byte)


def _is_named_again(outer: Found, inner: Found) -> bool:
    """As in `app.use = function use() {}`."""
    return outer.definition.name == inner.definition.name and outer.definition.line == inner.definition.line


def _fold(found: list[Found]) -> list[Found]:
    """Overload signatures join their implementation, and an attribute joins what already has its name."""
    named = {each.definition.qualified_name: each for each in reversed(found) if each.capture != "attribute"}
    kept: list[Found] = []
    for each in found:
        definition = each.definition
        last = kept[-1] if kept else None
        if each.capture == "attribute" and (first := named.setdefault(definition.qualified_name, each)) is not each:
            first.name_bytes += each.name_bytes
        elif last and last.capture == "signature" and last.definition.qualified_name == definition.qualified_name:
            if each.capture == "signature":
                each.definition = last.definition
            each.definition.start_line = each.definition.comment_line = last.definition.start_line
            each.definition.end_line = definition.end_line
            each.start_byte, each.name_bytes = last.start_byte, last.name_bytes + each.name_bytes
            kept[-1] = each
        else:
            kept.append(each)
    return kept


def number(definitions: list[Definition], overloads: bool = False) -> None:
    """Gives each its local id. Fields come last, so that leaving them out changes no other id."""
    callables = Counter(
        each.qualified_name for each in definitions if overloads and each.kind not in ("class", "field")
    )
    seen: Counter[str] = Counter()
    for each in sorted(definitions, key=lambda each: each.kind == "field"):
        local_id = each.qualified_name
        if callables[local_id] > 1 and each.kind not in ("class", "field"):
            local_id += f"({','.join(each.parameters)})"
        seen[local_id] += 1
        each.local_id = local_id if seen[local_id] == 1 else f"{local_id}~{seen[local_id]}"


def set_parents(found: list[Found]) -> list[Definition]:
    """Points each definition at the nearest enclosing one that is in the list."""
    positions = {each: position for position, each in enumerate(found)}
    for each in found:
        parent = each.parent
        while parent and parent not in positions:
            parent = parent.parent
        each.definition.parent = positions[parent] if parent else None
    return [each.definition for each in found]


def attach_comments(found: list[Found], lines: list[str], markers: tuple[str, ...]) -> None:
    last_ends: dict[Found | None, int] = {}
    for each in found:
        if each.capture == "attribute":
            continue
        floor = last_ends.get(each.parent, each.parent.definition.line if each.parent else 0)
        last_ends[each.parent] = each.definition.end_line
        line = min(each.definition.start_line, len(lines))
        in_block = False
        for above in range(line - 1, floor, -1):
            text = lines[above - 1].strip()
            in_block = in_block or ("/*" in markers and text.endswith("*/"))
            if text.startswith("/*" if in_block else markers) and not text.startswith("#!"):
                line, in_block = above, False
            elif not in_block or "/*" in text:
                break
        each.definition.comment_line = line


def mark_test_code(found: list[Found], matches: Matches) -> None:
    """`found` is in source order."""
    starts = [each.start_byte for each in found]
    for node in (node for _, captures in matches for node in captures.get("test_code", ())):
        # A definition's own start is that of its first attribute.
        for each in found[max(bisect_left(starts, node.start_byte) - 1, 0) : bisect_left(starts, node.end_byte)]:
            each.definition.is_test_code |= node.start_byte <= each.name_bytes[0] < node.end_byte


def measure_branches(found: list[Found], matches: Matches) -> None:
    """A branch counts for the innermost function around it."""
    nests: dict[tuple[int, int], bool] = {}
    for _, captures in matches:
        if nodes := captures.get("condition"):
            nests[nodes[0].start_byte, -nodes[0].end_byte] = False
        elif nodes := captures.get("branch"):
            nests.setdefault((nodes[0].start_byte, -nodes[0].end_byte), True)
    waiting = [each for each in reversed(found) if each.definition.kind in ("function", "method", "test", "template")]
    # Each open function, with the ends of its open branches.
    functions: list[tuple[Found, list[int]]] = []
    for (start, negated_end), is_nesting in sorted(nests.items()):
        while waiting and waiting[-1].start_byte <= start:
            functions.append((waiting.pop(), []))
        while functions and functions[-1][0].end_byte <= start:
            functions.pop()
        if not functions:
            continue
        function, ends = functions[-1]
        function.definition.complexity += 1
        if is_nesting:
            while ends and ends[-1] <= start:
                ends.pop()
            ends.append(-negated_end)
            function.definition.nesting = max(function.definition.nesting, len(ends))
