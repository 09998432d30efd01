"""TypeScript and JavaScript, with JSX, and the components of Vue, Svelte and Astro."""

import json
from dataclasses import replace
from pathlib import Path

import json5
from tree_sitter import Node

from codedossier.languages.delimiters import DOUBLE_QUOTED, SINGLE_QUOTED, SLASHED, Delimiters
from codedossier.languages.language import Language, SetUp, parameter_names, words
from codedossier.languages.shared.reader import text_of
from codedossier.languages.typescript.handlers import inline_handler
from codedossier.languages.typescript.markup import braced_code, markup_lines, vue_code
from codedossier.languages.typescript.reader import TypeScriptReader
from codedossier.languages.typescript.rules import TypeScriptRules
from codedossier.languages.typescript.runners import RUNNERS
from codedossier.languages.typescript.source import mended

_COMMENTED_JSON = (
    "tsconfig*.json",
    "jsconfig.json",
    ".babelrc",
    ".babelrc.json",
    "babel.config.json",
    "jest.config.json",
)
_TYPE_START = r"""
    \??:\s*(?:[^\s'"`\d]|['"].*[|,;)]|$) | (?<!\ )< | <\w | (?<=[\w)\]])!(?!=) | \?[,)]
    | \b(?:as|satisfies|implements|override|readonly|public|private|protected)\b
    | ^\s*(?:import\ )?(?:type|interface)\b
    # A line of a long type:
    | ^\s*(?:[<>|&?:\[{}]|\).*:|\w+\ extends\ |[\w.]+(?:<|(?:\[\])?,?;?\s*$)|\w+(?:\?:|:\s*[^\s'"`\d]))
    | ^\s*(?:(?:export|function|static|async)\ )*[\w#$]*(?:<.*|\(|\(.*:.*[^{\s])\s*$  # an overload
"""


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
    type_start=_TYPE_START,
    type_declarations=("type ", "interface ", "declare ", "export type ", "export interface "),
    delimiters=Delimiters(
        literals=(r"`(?:[^`\\]|\\.)*+(?:`|\Z)", DOUBLE_QUOTED, SINGLE_QUOTED, SLASHED), block_starts=(" {", " => {")
    ),
    parameters=_parameters,
    inline_handler=inline_handler,
    stubs=((".d.ts", ".js"), (".d.ts", ".jsx"), (".d.mts", ".mjs"), (".d.cts", ".cjs")),
    set_up=SetUp(always=r"^\s*(test\.)?before(Each|All)?\("),
    runners=RUNNERS,
    manifests={"package.json": json.loads} | dict.fromkeys(_COMMENTED_JSON, json5.loads),
    test_paths=r"([./_-](test|spec)|\.cy)\.\w+$|(^|/)(__mocks__|cypress|e2e)/",
    migration_paths=r"(^|/)migrations?/\d",
    generated_paths=r"\.(min|bundle)\.[cm]?js$|_pb\.(d\.)?\w+$",
    configuration_paths=r"(\.config|(^|/)\.\w+rc)\.\w+$",
)

LANGUAGES = (
    replace(_TYPESCRIPT, unwrap=mended, interpreters=("deno", "bun", "tsx", "ts-node")),
    replace(_TYPESCRIPT, grammar="tsx", files=(".tsx",)),
    # One grammar for both keeps one set of node types, and it reads most of Flow's annotations too.
    replace(
        _TYPESCRIPT,
        name="javascript",
        grammar="tsx",
        files=(".js", ".jsx", ".mjs", ".cjs", ".es6", ".jsm", ".gs", "Jakefile"),
        interpreters=("node", "nodejs", "zx"),
        queries=("definitions.scm", "untyped.scm"),
    ),
    replace(_TYPESCRIPT, name="vue", files=(".vue",), unwrap=vue_code, markup=markup_lines),
    replace(_TYPESCRIPT, name="svelte", files=(".svelte",), unwrap=braced_code, markup=markup_lines),
    replace(_TYPESCRIPT, name="astro", grammar="tsx", files=(".astro",), unwrap=braced_code, markup=markup_lines),
)
