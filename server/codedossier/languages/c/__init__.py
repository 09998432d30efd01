"""C. Its headers are read as C++, which shares these rules so that each can call the other."""

import re
from pathlib import Path

from tree_sitter import Node

from codedossier.languages.c.preprocessor import parsable
from codedossier.languages.language import Language, words
from codedossier.languages.overloading import Conversions
from codedossier.languages.query_reader import QueryReader
from codedossier.languages.query_rules import QueryRules
from codedossier.languages.reader import children, text_of


class CRules(QueryRules):
    family = "c"
    implicit_receiver = overloads = nested_namespaces = True
    conversions = Conversions(by_constructor=True)


def parameter_types(parameters: Node) -> tuple[str, ...]:
    types = (text_of(node.child_by_field_name("type") or node) for node in children(parameters))
    return tuple(re.sub(r"(?s)<.*>|\w+::", "", written) for written in types)


RULES = CRules()
KEYWORDS = words("""
    break case char const continue default define do double else endif enum extern float for goto if ifdef ifndef
    include inline int long null return short signed sizeof static struct switch typedef union unsigned void while
""")
TEST_PATHS = r"(^|/)test_[^/]*$|[_-](unit)?tests?\.\w+$|[a-z]Tests?\.\w+$"

LANGUAGES = (
    Language(
        name="c",
        grammar="c",
        files=(".c",),
        folder=Path(__file__).parent,
        reader=QueryReader,
        rules=RULES,
        keywords=KEYWORDS,
        wrappers=words("type_definition"),
        parameters=parameter_types,
        unwrap=parsable,
        test_paths=TEST_PATHS,
    ),
)
