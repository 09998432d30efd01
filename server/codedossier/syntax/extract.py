"""The facts of one file, from its path and text alone."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tree_sitter import Tree

from codedossier.ir.links import Links, encode_links
from codedossier.languages import language_of
from codedossier.languages.language import Language
from codedossier.languages.shared.reader import Matches
from codedossier.model import Definition, FileFacts
from codedossier.syntax.definitions import (
    Found,
    attach_comments,
    find_definitions,
    mark_test_code,
    measure_branches,
    number,
    set_parents,
)
from codedossier.syntax.parsing import parse, parse_source, query_cursor
from codedossier.syntax.prose import sections, stretch, windows
from codedossier.syntax.roles import MARKDOWN, is_template, is_test_path, language_name, role_of
from codedossier.syntax.secrets import find_secrets, masked
from codedossier.syntax.secrets.values import Span
from codedossier.syntax.source import split_lines
from codedossier.syntax.symbol_map import SymbolMap

# Fewer bytes might match packed numbers by chance.
_SHORTEST_IN_LINKS = 6


def extract(path: str, text: str, secrets: Sequence[Span] = ()) -> FileFacts:
    facts = FileFacts(language=language_name(path), role=role_of(path, text), definitions=[])
    lines = split_lines(text)
    language = language_of(path)
    if not language:
        if facts.language == MARKDOWN:
            facts.definitions = sections(lines)
        elif text.strip() and is_template(path, text):
            facts.definitions = [_template(path, lines)]
        else:
            facts.definitions = list(windows(lines, 1, len(lines), "(text)"))
        number(facts.definitions)
        return facts
    source, tree = parse_source(language, text)
    queries = (*language.queries, "branches.scm", *(language.reader.queries if language.reader else ()))
    matches = query_cursor(language, *queries).matches(tree.root_node)
    found = _find(path, language, tree, matches, lines)
    attach_comments(found, lines, language.comments)
    measure_branches(found, matches)
    if language.inline_tests:
        mark_test_code(found, matches)
    found += [*_top_level_blocks(found, lines, language.cell), *_groups(language, tree, found)]
    found.sort(key=lambda each: (each.definition.start_line, each.start_byte, -each.end_byte, each.capture != "block"))
    facts.definitions = set_parents(found)
    number(facts.definitions, language.overloads)
    if language.reader:
        reader = language.reader(path, source, SymbolMap(found))
        reader.masked = _masked_bytes(text, secrets) if secrets else None
        reader.take_matches(matches)
        facts.links = encode_links(reader.links(tree.root_node))
    return facts


def extract_masked(path: str, text: str) -> tuple[str, FileFacts]:
    """The text without its secrets, and the facts of the text as it was written."""
    secrets = find_secrets(path, text)
    facts, shown = extract(path, text, secrets), masked(text, secrets)
    # Some strings are read as names, such as what is imported. One that is also a name stays in sight anyway.
    for secret in {text[start:end] for start, end in secrets} if facts.links else ():
        if len(spelled := secret.encode()) >= _SHORTEST_IN_LINKS and spelled in facts.links and secret not in shown:
            facts.links = facts.links.replace(spelled, b"*" * len(spelled))
    return shown, facts


def _masked_bytes(text: str, secrets: Sequence[Span]) -> bytes:
    """Every byte stays in its place. The mask is a byte that no text has."""
    parts, done = [], 0
    for start, end in secrets:
        parts += [text[done:start].encode(errors="replace"), b"\xff" * len(text[start:end].encode(errors="replace"))]
        done = end
    return b"".join([*parts, text[done:].encode(errors="replace")])


def read_prelude(path: Path) -> Links:
    """Its declarations have no symbols, so no edge leads to them."""
    language = language_of(path.name)
    assert language and language.reader
    source, tree = parse_source(language, path.read_text("utf-8"))
    return language.reader("", source, SymbolMap([])).links(tree.root_node)


def has_outline(path: str) -> bool:
    return bool(language_of(path)) or language_name(path) == MARKDOWN


def outline(path: str, text: str) -> list[Definition]:
    """What `extract` gives, less fields, comments, branch counts, and the blocks that are no groups of tests."""
    lines = split_lines(text)
    if language := language_of(path):
        tree = parse(language, text)
        found = _find(path, language, tree, query_cursor(language, *language.queries).matches(tree.root_node), lines)
        number([each.definition for each in found], language.overloads)
        return set_parents([each for each in found if each.definition.kind != "field"])
    if language_name(path) != MARKDOWN:
        return []
    definitions = sections(lines)
    number(definitions)
    preamble = sum(each.kind == "block" for each in definitions)
    for each in definitions:
        each.parent = None if each.parent is None else each.parent - preamble
    return definitions[preamble:]


def _find(path: str, language: Language, tree: Tree, matches: Matches, lines: list[str]) -> list[Found]:
    if language.is_template and lines:
        return [Found(_template(path, lines), "template", 0, tree.root_node.end_byte, [])]
    found = find_definitions(language, matches, lines, is_test_path(path))
    if language.markup and (span := language.markup("\n".join(lines))):
        start = len("\n".join(lines[: span[0] - 1]).encode(errors="replace"))
        end = len("\n".join(lines[: span[1]]).encode(errors="replace"))
        # What an expression declares, such as a handler in an object, is part of the markup.
        found = [each for each in found if not start <= each.start_byte < end]
        found.append(Found(stretch(path.rpartition("/")[2], "template", *span), "template", start, end, []))
        found.sort(key=lambda each: each.start_byte)
    return found


def _template(path: str, lines: list[str]) -> Definition:
    return stretch(path.rpartition("/")[2], "template", 1, len(lines))


def _top_level_blocks(found: list[Found], lines: list[str], cell: re.Pattern[str] | None) -> Iterator[Found]:
    taken = [(each.definition.comment_line, each.definition.end_line) for each in found if not each.parent]
    # No block reaches from one cell into the next.
    taken += [(number, number - 1) for number, line in enumerate(lines if cell else (), 1) if cell and cell.match(line)]
    first = 1
    for start, end in [*sorted(taken), (len(lines) + 1, 0)]:
        for block in windows(lines, first, start - 1, "(top level)"):
            yield Found(block, "block", 0, 0, [])
        first = max(first, end + 1)


def _groups(language: Language, tree: Tree, found: list[Found]) -> Iterator[Found]:
    for owner in found:
        if language.groups and owner.definition.kind == "class":
            node = tree.root_node.named_descendant_for_byte_range(owner.start_byte, owner.end_byte)
            for title, first, last in language.groups(node or tree.root_node):
                block = stretch(title, "block", first.start_point[0] + 1, last.end_point[0] + 1)
                block.qualified_name = f"{owner.definition.qualified_name}.{title}"
                yield Found(block, "block", first.start_byte, last.end_byte, [], owner)
