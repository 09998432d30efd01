"""Swift."""

import re
from functools import partial
from pathlib import Path

from tree_sitter import Node

from codedossier.languages.language import Language, SetUp, blank_matches, words
from codedossier.languages.shared.conversions import Conversions
from codedossier.languages.shared.query_reader import QueryReader
from codedossier.languages.shared.query_rules import QueryRules
from codedossier.languages.shared.reader import children, text_of

# The grammar loses a whole class to `nonisolated(unsafe)`, or to a directive among its members.
_UNKNOWN_TO_GRAMMAR = re.compile(rb"(?m)\bnonisolated\(\w+\)|^[ \t]*#(if|elseif|else|endif|error|warning)\b.*")


class SwiftRules(QueryRules):
    family = "swift"
    implicit_receiver = overloads = True
    conversions = Conversions(top="Any", by_extension=True)


def _labels(function: Node) -> tuple[str, ...]:
    """The grammar has no node for the list, so `@parameters` is the whole function."""
    return tuple(f"{text_of(node.named_child(0))}:" for node in children(function) if node.type == "parameter")


LANGUAGES = (
    Language(
        name="swift",
        grammar="swift",
        files=(".swift",),
        folder=Path(__file__).parent,
        reader=QueryReader,
        rules=SwiftRules(),
        keywords=words("""
            as async await case catch class default defer do else enum extension false for func guard if import in init
            let nil override private protocol public return self static struct switch throw throws true try var while
        """),
        parameters=_labels,
        overloads=True,
        unwrap=partial(blank_matches, _UNKNOWN_TO_GRAMMAR),
        set_up=SetUp(always=r"\bfunc setUp"),
        test_paths=r"(^|/)\w*Tests/|[a-z0-9]Tests?\.swift$",
        configuration_paths=r"(^|/)Package(@[^/]*)?\.swift$",
    ),
)
