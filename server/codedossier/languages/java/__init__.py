"""Java."""

import re
from pathlib import Path

from tree_sitter import Node

from codedossier.languages.delimiters import CHARACTER, DOUBLE_QUOTED, TRIPLE_QUOTED, Delimiters
from codedossier.languages.java.expressions import PATTERN_DOT
from codedossier.languages.java.reader import JavaReader
from codedossier.languages.java.rules import JAVA
from codedossier.languages.java.runners import RUNNERS
from codedossier.languages.language import Language, SetUp, blank_matches, words
from codedossier.languages.shared.reader import text_of

_BEFORE_ELLIPSIS = re.compile(rb"@\w+ *(?=\.\.\.)")
_FINAL = re.compile(rb"\bfinal\b")
_RECORD_NAME = re.compile(rb"\b(?:\w+\.)*[A-Z]\w*(?=(?:<[^()]*>)?\s*\()")
_RECORD_PATTERN = re.compile(rb"(?:instanceof|case)\s+" + _RECORD_NAME.pattern + rb"(?:(?!\bwhen\b)[\w\s.,()<>?\[\]])*")


def _parameter_types(parameters: Node) -> tuple[str, ...]:
    return tuple(_parameter_type(node) for node in parameters.named_children if not node.is_extra)


def _parameter_type(node: Node) -> str:
    """The erased type, since overloads cannot differ in type arguments alone."""
    written = node.child_by_field_name("type") or next((c for c in node.named_children if c.type != "modifiers"), None)
    suffix = "..." if node.type == "spread_parameter" else text_of(node.child_by_field_name("dimensions"))
    return re.sub(r"(?s)<.*>|@\w+|\s", "", text_of(written)) + suffix


def _mended(source: bytes) -> bytes:
    """The grammar cannot read an annotation before `...`, nor a record's pattern with a qualified name or `final`."""
    source = blank_matches(_BEFORE_ELLIPSIS, source) if b"..." in source else source
    return _RECORD_PATTERN.sub(lambda found: blank_matches(_FINAL, _RECORD_NAME.sub(_as_one_name, found[0])), source)


def _as_one_name(qualified: re.Match[bytes]) -> bytes:
    return qualified[0].replace(b".", PATTERN_DOT.encode())


LANGUAGES = (
    Language(
        name="java",
        grammar="java",
        files=(".java",),
        folder=Path(__file__).parent,
        reader=JavaReader,
        rules=JAVA,
        keywords=words("""
            abstract assert boolean break byte case catch char class continue default do double else enum extends false
            final finally float for if implements import instanceof int interface long new null package private
            protected public return short static super switch synchronized this throw throws transient true try var
            void volatile while
        """),
        wrappers=words("field_declaration constant_declaration"),
        parameters=_parameter_types,
        delimiters=Delimiters(literals=(TRIPLE_QUOTED, DOUBLE_QUOTED, CHARACTER)),
        overloads=True,
        unwrap=_mended,
        set_up=SetUp(
            always=r"@([\w.]*\.)?(Before(Each|All|Class|Method)?|(Class)?Rule|RegisterExtension)\b|\bsetUp\(\)"
        ),
        runners=RUNNERS,
        test_paths=r"(^|/)src/\w*(Test|testFixtures)/|^(?!.*src/main/).*[a-z0-9]Tests?\.java$",
        migration_paths=r"(^|/)db/migration/",
        generated_paths=r"(^|/)generated-sources/",
    ),
)
