"""Grammars and queries, each loaded once in a process."""

from functools import cache
from typing import cast

from tree_sitter import Parser, Query, QueryCursor, Tree
from tree_sitter_language_pack import SupportedLanguage, get_parser

from codedossier.languages.language import Language


@cache
def parser_for(language: Language) -> Parser:
    return get_parser(cast(SupportedLanguage, language.grammar))


def parser_input(language: Language, text: str) -> bytes:
    source = text.encode(errors="replace")
    return language.unwrap(source) if language.unwrap else source


def parse(language: Language, text: str) -> Tree:
    return parser_for(language).parse(parser_input(language, text))


@cache
def _query(language: Language, files: tuple[str, ...]) -> Query:
    grammar = parser_for(language).language
    assert grammar
    return Query(grammar, "\n".join((language.folder / file).read_text("utf-8") for file in files))


def query_cursor(language: Language, *files: str) -> QueryCursor:
    """Several files make one query, since each query is another pass over the tree."""
    return QueryCursor(_query(language, files))
