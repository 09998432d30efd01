"""A file's code less all that has no effect when it runs: comments, docstrings, and types that are only checked."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from tree_sitter import Node, Query, QueryCursor

from codedossier.languages import language_of
from codedossier.languages.language import Language
from codedossier.syntax.parsing import parse_as_written, parser_for

# Comments that a compiler or an interpreter acts on.
_DIRECTIVE = re.compile(rb"#!|//go:|// \+build|#\s*(?:-\*-|frozen_string_literal:|(?:en)?coding[:=])")

_Range = tuple[int, int]


class Behaviour(NamedTuple):
    # With spaces in the place of what has no effect.
    lines: list[str]
    # By row, the column at which a statement starts, where indentation has a meaning.
    margins: dict[int, int]


def behaviour(path: str, text: str) -> Behaviour:
    language = language_of(path)
    assert language
    written, (source, tree) = text.encode(errors="replace"), parse_as_written(language, text)
    if len(source) != len(written):
        return Behaviour(text.split("\n"), {})
    is_inert = np.zeros(len(source), bool)
    nodes: defaultdict[str, list[Node]] = defaultdict(list)
    for _, captures in QueryCursor(_query(language)).matches(tree.root_node):
        for name, captured in captures.items():
            nodes[name] += captured
        if "type" in captures:
            for start, end in _type_ranges(captures):
                is_inert[start:end] = True
    for node in nodes["kept"]:
        is_inert[node.start_byte : node.end_byte] = False
    for node in nodes["inert"]:
        is_inert[node.start_byte : node.end_byte] = not _DIRECTIVE.match(source, node.start_byte)
    margins = dict(node.start_point for node in nodes["statement"] if not is_inert[node.start_byte])
    code = np.frombuffer(written, np.uint8).copy()
    code[is_inert & (code != ord("\n"))] = ord(" ")
    return Behaviour(code.tobytes().decode(errors="replace").split("\n"), margins)


def _type_ranges(captures: dict[str, list[Node]]) -> Iterator[_Range]:
    """A cast leaves its value."""
    for node in captures["type"]:
        if values := captures.get("value"):
            yield from ((node.start_byte, values[0].start_byte), (values[0].end_byte, node.end_byte))
        else:
            yield node.start_byte, node.end_byte


@cache
def _query(language: Language) -> Query:
    grammar = parser_for(language).language
    assert grammar
    ids = (each for each in range(grammar.node_kind_count) if grammar.node_kind_is_named(each))
    kinds = {grammar.node_kind_for_id(each) or "" for each in ids if grammar.node_kind_is_visible(each)}
    patterns = [f"({kind}) @inert" for kind in sorted(kinds) if kind.endswith("comment")]
    if language.type_start:
        patterns.append((language.folder / "types.scm").read_text("utf-8"))
    return Query(grammar, "\n".join(patterns))
