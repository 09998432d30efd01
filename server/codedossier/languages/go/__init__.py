"""Go."""

import posixpath
from pathlib import Path

from tree_sitter import Node

from codedossier.languages.delimiters import CHARACTER, DOUBLE_QUOTED, Delimiters
from codedossier.languages.go.handlers import inline_handler
from codedossier.languages.go.reader import GoReader
from codedossier.languages.go.rules import GoRules
from codedossier.languages.go.runners import RUNNERS
from codedossier.languages.language import Language, SetUp, words
from codedossier.languages.shared.reader import text_of


def _parameters(parameters: Node) -> tuple[str, ...]:
    groups = [node for node in parameters.named_children if not node.is_extra]
    return tuple(text_of(name) for group in groups for name in group.children_by_field_name("name") or [group])


LANGUAGES = (
    Language(
        name="go",
        grammar="go",
        files=(".go",),
        folder=Path(__file__).parent,
        reader=GoReader,
        rules=GoRules(),
        keywords=words("""
            bool break case chan const continue default defer else err fallthrough false for func go goto if import int
            interface map nil package range return select string struct switch true type var
        """),
        wrappers=words("type_declaration var_declaration const_declaration"),
        delimiters=Delimiters(literals=(r"`[^`]*+(?:`|\Z)", DOUBLE_QUOTED, CHARACTER)),
        parameters=_parameters,
        inline_handler=inline_handler,
        set_up=SetUp(
            always=r"^func TestMain\(", files=lambda path: [posixpath.join(posixpath.dirname(path), "*_test.go")]
        ),
        runners=RUNNERS,
        test_paths=r"_test\.go$",
        generated_paths=r"\.pb(\.gw)?\.go$|(^|/)zz_generated",
    ),
)
