"""Grammars and queries, each loaded once in a process."""

from functools import cache, lru_cache, partial
from typing import cast

from tree_sitter import Node, Parser, Query, QueryCursor, Tree
from tree_sitter_language_pack import SupportedLanguage, get_parser

from codedossier.languages.language import Language
from codedossier.syntax.recovery import Parsed, recover

# History reads the two sides of a commit for their definitions, and again to tell whether it is cosmetic.
_TREES_KEPT = 2


@cache
def parser_for(language: Language) -> Parser:
    return get_parser(cast(SupportedLanguage, language.grammar))


def parser_input(language: Language, text: str) -> bytes:
    source = text.encode(errors="replace")
    return language.unwrap(source) if language.unwrap else source


@lru_cache(_TREES_KEPT)
def parse_as_written(language: Language, text: str) -> Parsed:
    """The tree is shared, and must not be edited."""
    source = parser_input(language, text)
    return Parsed(source, parser_for(language).parse(source))


def parse_source(language: Language, text: str) -> Parsed:
    """The tree, and the bytes that it is of. They differ from the text where that had to be mended."""
    parsed = parse_as_written(language, text)
    if parsed.tree.root_node.has_error:
        return recover(language, parsed, parser_for(language).parse, partial(_definitions, language))
    return parsed


def parse(language: Language, text: str) -> Tree:
    return parse_source(language, text).tree


def _definitions(language: Language, tree: Tree) -> list[tuple[Node, Node]]:
    matches = query_cursor(language, *language.queries).matches(tree.root_node)
    found = (
        (captures["name"][0], captures[kind][0])
        for _, captures in matches
        for kind in ("function", "method", "class")
        if kind in captures and "name" in captures
    )
    return list({name.start_byte: (name, node) for name, node in found}.values())


@cache
def _query(language: Language, files: tuple[str, ...]) -> Query:
    grammar = parser_for(language).language
    assert grammar
    return Query(grammar, "\n".join((language.folder / file).read_text("utf-8") for file in files))


def query_cursor(language: Language, *files: str) -> QueryCursor:
    """Several files make one query, since each query is another pass over the tree."""
    return QueryCursor(_query(language, files))
