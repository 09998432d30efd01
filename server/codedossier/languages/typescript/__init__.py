"""TypeScript and JavaScript, with JSX, and the scripts of Vue and Svelte files."""

import re
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from codedossier.languages.language import Language, parameter_names, words
from codedossier.languages.reader import text_of
from codedossier.languages.typescript.reader import TypeScriptReader
from codedossier.languages.typescript.rules import TypeScriptRules

_SCRIPT = re.compile(rb"""^[ \t]*<script\b(?:"[^"]*"|'[^']*'|[^>"'])*>(.*?)</script>""", re.DOTALL | re.MULTILINE)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def _scripts(source: bytes) -> bytes:
    code = bytearray(source.translate(_BLANKS))
    for script in _SCRIPT.finditer(source):
        code[script.start(1) : script.end(1)] = script[1]
    return bytes(code)


def _parameters(node: Node) -> tuple[str, ...]:
    return (text_of(node),) if node.type == "identifier" else parameter_names(node)


_TYPESCRIPT = Language(
    name="typescript",
    grammar="typescript",
    files=(".ts", ".mts", ".cts"),
    folder=Path(__file__).parent,
    reader=TypeScriptReader,
    rules=TypeScriptRules(),
    keywords=words("""
        abstract any as async await boolean break case catch class const continue declare default do else enum export
        extends false finally for from function if implements import in instanceof interface keyof let new null number
        of private protected public readonly return static string super switch this throw true try type typeof
        undefined unknown var void while yield
    """),
    wrappers=words("export_statement lexical_declaration variable_declaration ambient_declaration"),
    prefixes=words("decorator"),
    parameters=_parameters,
    test_paths=r"[./_-](test|spec|cy)\.\w+$|(^|/)(__mocks__|cypress|e2e)/",
    migration_paths=r"(^|/)migrations?/\d",
    generated_paths=r"\.(min|bundle)\.\w+$|_pb\.(d\.)?\w+$",
    configuration_paths=r"(\.config|(^|/)\.\w+rc)\.\w+$",
)

LANGUAGES = (
    _TYPESCRIPT,
    replace(_TYPESCRIPT, grammar="tsx", files=(".tsx",)),
    # One grammar for both keeps one set of node types, and it reads most of Flow's annotations too.
    replace(_TYPESCRIPT, name="javascript", grammar="tsx", files=(".js", ".jsx", ".mjs", ".cjs")),
    replace(_TYPESCRIPT, name="vue", files=(".vue",), unwrap=_scripts),
    replace(_TYPESCRIPT, name="svelte", files=(".svelte",), unwrap=_scripts),
)
