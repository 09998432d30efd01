"""C. Its headers are read as C++, which shares these rules so that each can call the other."""

import re
from pathlib import Path

from tree_sitter import Node

from codedossier.ir.links import Flag
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity
from codedossier.languages.c.old_style import with_prototypes
from codedossier.languages.c.preprocessor import parsable
from codedossier.languages.language import Language, words
from codedossier.languages.shared.conversions import Conversions
from codedossier.languages.shared.query_reader import CALLED, QueryReader
from codedossier.languages.shared.query_rules import QueryRules
from codedossier.languages.shared.reader import children, text_of


class CRules(QueryRules):
    family = "c"
    implicit_receiver = overloads = nested_namespaces = True
    conversions = Conversions(by_constructor=True)

    def implied_flags(self, linker: Linker, entity: Entity) -> int:
        """What a library declares in its `include` folder is for others to use."""
        declaration = entity.declaration
        is_listed = declaration.form == "function" and entity.parent.declaration.namespace
        prototypes = linker.declared_in(entity.parent, declaration.name + CALLED) if is_listed else []
        return Flag.EXPORTED if any("/include/" in f"/{each.unit.path}" for each in (entity, *prototypes)) else 0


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
        unwrap=lambda source: parsable(with_prototypes(source)),
        test_paths=TEST_PATHS,
    ),
)
