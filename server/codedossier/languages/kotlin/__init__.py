"""Kotlin."""

import re
from pathlib import Path

from tree_sitter import Node

from codedossier.languages.java.runners import RUNNERS
from codedossier.languages.kotlin.mending import mended
from codedossier.languages.kotlin.reader import KotlinReader
from codedossier.languages.kotlin.rules import KotlinRules
from codedossier.languages.language import Language, SetUp, words
from codedossier.languages.shared.reader import children, text_of


def _parameter_types(parameters: Node) -> tuple[str, ...]:
    written = (text_of(node).partition(":")[2] for node in children(parameters) if node.type == "parameter")
    return tuple(re.sub(r"(?s)<.*>|\s", "", each) for each in written)


LANGUAGES = (
    Language(
        name="kotlin",
        grammar="kotlin",
        files=(".kt", ".kts"),
        folder=Path(__file__).parent,
        reader=KotlinReader,
        rules=KotlinRules(),
        keywords=words("""
            as break catch class companion continue data else false for fun if import in interface internal is it null
            object open override package private protected return super suspend this throw true try val var when while
        """),
        parameters=_parameter_types,
        overloads=True,
        unwrap=mended,
        set_up=SetUp(always=r"@([\w.]*\.)?Before(Test|Each|All|Class)?\b"),
        runners=RUNNERS,
        test_paths=r"(^|/)src/\w*(Test|testFixtures)/|^(?!.*src/\w*[mM]ain/).*[a-z0-9]Tests?\.kt$",
        configuration_paths=r"\.gradle\.kts$",
    ),
)
