"""What each occurrence of a name is, as far as syntax alone tells."""

import re
from collections.abc import Collection, Iterator
from typing import Literal

from tree_sitter import Node

from codedossier.languages.language import Language
from codedossier.syntax.parsing import parse
from codedossier.syntax.source import whole_words

# A `key` stands before a value, as a keyword argument does. `markup` is what lies around the code of a template.
Written = Literal["comment", "string", "import", "member", "key", "name", "markup"]

# These fit the types of node in every grammar.
_STRING = re.compile(r"string|symbol$|heredoc|regex|^jsx_text$")
_INTERPOLATION = re.compile(r"interpolation|substitution")
_IMPORT = re.compile(r"^import_|_import$|^export_specifier$|^use_declaration$|^using_directive$")
_KEY = re.compile(r"^shorthand_property|^hash_key_symbol$|^property_identifier$|^field_identifier$")
_KEYED = re.compile(r"^keyword_argument$|^keyed_element$|^element_value_pair$")
_ACCESS = (b".", b"->", b"::")


def occurrences(language: Language, text: str, names: Collection[str]) -> Iterator[tuple[int, str, Written]]:
    """Each with its line."""
    root, pattern = parse(language, text).root_node, whole_words(*names)
    for row, line in enumerate(text.split("\n")):
        for found in pattern.finditer(line):
            before = line[: found.start()].encode(errors="replace")
            node = root.descendant_for_point_range((row, len(before)), (row, len(before) + 1))
            is_code = node and found[0].rstrip("?!").encode(errors="replace") in (node.text or b"")
            yield row + 1, found[0], _written_as(node, before, language) if node and is_code else "markup"


def _written_as(node: Node, before: bytes, language: Language) -> Written:
    around: list[Node] = [node]
    while (parent := around[-1].parent) and not _INTERPOLATION.search(parent.type):
        around.append(parent)
    if any("comment" in each.type for each in around[:3]):
        return "comment"
    if node.type != "hash_key_symbol" and (strings := [each for each in around[:3] if _STRING.search(each.type)]):
        is_docstring = language.docstring and strings[-1].parent and strings[-1].parent.type in ("block", "module")
        return "comment" if is_docstring else "string"
    if any(_IMPORT.search(each.type) for each in around):
        return "import"
    if before.rstrip().endswith(_ACCESS) and not before.endswith(b"..."):
        return "member"
    is_first = any(_KEYED.search(each.type) and each.start_byte == node.start_byte for each in around[1:3])
    return "key" if is_first or _KEY.search(node.type) else "name"
