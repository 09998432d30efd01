"""Python."""

import keyword
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from codedossier.languages.delimiters import DOUBLE_QUOTED, SINGLE_QUOTED, TRIPLE_QUOTED, Delimiters
from codedossier.languages.language import Language, SetUp, words
from codedossier.languages.python.notebooks import CELL, as_python
from codedossier.languages.python.reader import PythonReader
from codedossier.languages.python.roots import READERS
from codedossier.languages.python.rules import MIGRATION_PATHS, PythonRules, conftests
from codedossier.languages.python.runners import RUNNERS

_TYPE_START = r"""
    (?<=\w)\s*:\s*[^\s=] | -> | [\w.]*cast\( | ^\s*\]
    | ^.*(?:overload|TYPE_CHECKING|\btyping) | ^\s+(?:from|import)\b
    | ^\s*(?:(?:async\ )?def\ |\.\.\.|\**\w+:\s.*,\s*$)  # a line of an overload
    | ^\s*\w+\s*:\s[^=]*$  # a declaration
    | ^\s*[rRuU]?["'].*["']\s*$ | ^\s*[rRuU]["']{3}  # a docstring
    | ^\s*(?:[\w.]+|[\[\]|"'*]\ ?|,\ ?|\ \|\ )++\s*$  # a line of a long annotation
"""


def _docstring(definition: Node) -> Node | None:
    body = definition.child_by_field_name("body")
    first = body.named_child(0) if body and body.named_child_count else None
    return first if first and first.type == "string" else None


_PYTHON = Language(
    name="python",
    grammar="python",
    files=(".py", ".pyi", ".pyw", ".wsgi", "SConstruct", "SConscript", "wscript"),
    folder=Path(__file__).parent,
    reader=PythonReader,
    rules=PythonRules(),
    keywords=frozenset(keyword.kwlist) | words("self cls"),
    comments=("#",),
    block_comments=(('"""', '"""'), ("'''", "'''")),
    type_start=_TYPE_START,
    indents_blocks=True,
    delimiters=Delimiters(
        literals=(TRIPLE_QUOTED, TRIPLE_QUOTED.replace('"', "'"), DOUBLE_QUOTED, SINGLE_QUOTED), block_starts=(":",)
    ),
    docstring=_docstring,
    wrappers=words("decorated_definition"),
    stubs=((".pyi", ".py"),),
    set_up=SetUp(
        always=r"def (async)?(?i:set_?up)(_?(?i:class|module|method|function|TestData))?\(|autouse\s*=\s*True",
        on_request=r"@[\w.]*fixture\b",
        files=conftests,
    ),
    configuration_paths=r"(^|/)(conf|setup|noxfile|settings|settings/\w+|[\w.]+\.conf)\.py$",
    runners=RUNNERS,
    manifests=READERS,
    test_paths=r"(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$",
    migration_paths=MIGRATION_PATHS,
    generated_paths=r"_pb2(_grpc)?\.pyi?$",
)

LANGUAGES = (
    replace(_PYTHON, interpreters=("python", "pypy", "uv")),
    replace(_PYTHON, files=(".ipynb",), convert=as_python, cell=CELL),
)
