"""Parsing half-typed code, as auto-save and merge conflicts leave it.

The parser's own recovery may give up the rest of a class or a file. So repairs are tried until the text parses. One
blanks text or adds to the end of a line's code, which leaves every name at its line and column.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node, Tree

from codedossier.languages.language import Language
from codedossier.syntax.recovery.conflicts import without_conflicts
from codedossier.syntax.recovery.repairs import Repair, Skeleton

_MOST_PARSES = 24
_MOST_BYTES_PARSED = 4_000_000
# With more errors than this and nothing unclosed, it may be a dialect that the grammar does not know.
_MOST_TYPING_ERRORS = 6
_MOST_LINES_TRIED = 6


class Parsed(NamedTuple):
    source: bytes
    tree: Tree


# The name and the node of each definition in a tree.
Definitions = Callable[[Tree], list[tuple[Node, Node]]]


def _errors(tree: Tree) -> Iterator[Node]:
    """In order, with those inside others."""
    waiting = [tree.root_node]
    while waiting:
        node = waiting.pop()
        faulty = [child for child in reversed(node.children) if child.has_error]
        # A missing token that the grammar hides shows only in its parent.
        if node.is_error or (node.has_error and not faulty):
            yield node
        waiting += faulty


def _damage(tree: Tree) -> int:
    return sum(1 + (node.is_error and node.end_byte - node.start_byte) for node in _errors(tree))


def _outline(definitions: Definitions, tree: Tree, repair: Repair) -> set[tuple[int, int, int]]:
    rows = ((name.start_point[0], node.start_point[0], node.end_point[0]) for name, node in definitions(tree))
    return {each for each in rows if each[0] not in repair}


class _Recovery:
    def __init__(self, language: Language, parse: Callable[[bytes], Tree], definitions: Definitions, size: int) -> None:
        self._language, self._parse, self._definitions = language, parse, definitions
        self._parses_left = min(_MOST_PARSES, max(_MOST_BYTES_PARSED // size, 2))

    def improved(self, parsed: Parsed) -> Parsed | None:
        skeleton = Skeleton(self._language, parsed.source)
        if best := self._best(parsed, skeleton, skeleton.closing_repairs()):
            return best[1]
        errors = list(islice(_errors(parsed.tree), _MOST_TYPING_ERRORS + 1))
        repairs = islice(skeleton.line_repairs(errors), 2 if len(errors) > _MOST_TYPING_ERRORS else _MOST_LINES_TRIED)
        if not (best := self._best(parsed, skeleton, repairs)):
            return None
        # The line may be valid code that the grammar stumbles over. Its calls are given up only for definitions.
        repair, mended = best
        before, after = (_outline(self._definitions, each.tree, repair) for each in (parsed, mended))
        if before == after:
            return mended if skeleton.is_half_typed(repair) else None
        return mended if len(after) >= len(before) else None

    def _best(self, parsed: Parsed, skeleton: Skeleton, repairs: Iterator[Repair]) -> tuple[Repair, Parsed] | None:
        best, least_damage = None, _damage(parsed.tree)
        # Half are left for the faults after this one.
        for repair in islice(repairs, (self._parses_left + 1) // 2):
            self._parses_left -= 1
            tree = self._parse(source := skeleton.repaired(repair))
            if (damage := _damage(tree)) < least_damage:
                best, least_damage = (repair, Parsed(source, tree)), damage
            if not damage:
                break
        return best


def recover(language: Language, parsed: Parsed, parse: Callable[[bytes], Tree], definitions: Definitions) -> Parsed:
    """For a tree that has errors."""

    def names(source: bytes) -> list[bytes | None] | None:
        tree = parse(source)
        return None if tree.root_node.has_error else [name.text for name, _ in definitions(tree)]

    if merged := without_conflicts(parsed.source, names):
        parsed = Parsed(merged, parse(merged))
    recovery = _Recovery(language, parse, definitions, len(parsed.source) + 1)
    while language.delimiters and parsed.tree.root_node.has_error and (better := recovery.improved(parsed)):
        parsed = better
    return parsed
