"""C#."""

import re
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from codedossier.languages.csharp.markup import markup_lines, razor_code
from codedossier.languages.csharp.razor import RAZOR_FILES, RazorReader
from codedossier.languages.csharp.reader import CSharpReader, written_parameters
from codedossier.languages.csharp.rules import CSharpRules
from codedossier.languages.delimiters import CHARACTER, DOUBLE_QUOTED, TRIPLE_QUOTED, Delimiters
from codedossier.languages.language import InlineHandler, Language, SetUp, blank, words
from codedossier.languages.shared.conditionals import conditionals
from codedossier.languages.shared.reader import children, text_of

_MAPPING = re.compile("Map(Get|Post|Put|Patch|Delete)")


def _parameter_types(parameters: Node) -> tuple[str, ...]:
    return tuple(re.sub(r"\s", "", text_of(each.type)) for each in written_parameters(parameters))


def _with_all_branches(source: bytes) -> bytes:
    """The grammar passes over all that follows an `#else` or `#elif`."""
    mended = bytearray(source)
    for directives, holds_statements in conditionals(source) if b"#if" in source else ():
        for start, end in directives if holds_statements else ():
            mended[start:end] = blank(source[start:end])
    return bytes(mended)


def _inline_handler(function: Node) -> InlineHandler | None:
    """The lambda in `app.MapGet("/cart", () => {})`."""
    arguments = function.parent and function.parent.parent
    callee = arguments and arguments.prev_named_sibling
    found = callee and _MAPPING.fullmatch(text_of(callee.child_by_field_name("name")))
    if not found or (url := children(arguments)[0]) == function.parent:
        return None
    return InlineHandler(found[1].upper() + " " + text_of(url).strip('@$"'), function, function)


_CSHARP = Language(
    name="csharp",
    grammar="csharp",
    files=(".cs",),
    folder=Path(__file__).parent,
    reader=CSharpReader,
    rules=CSharpRules(),
    keywords=words("""
            abstract as async await base bool break case catch class const else false for foreach get if in int
            interface internal is namespace new null object out override partial private protected public readonly ref
            return sealed set static string switch this throw true try using var virtual void while
        """),
    wrappers=words("variable_declaration field_declaration event_field_declaration"),
    parameters=_parameter_types,
    delimiters=Delimiters(
        literals=(TRIPLE_QUOTED, r'@\$?"(?:[^"]|"")*+(?:"|\Z)', DOUBLE_QUOTED, CHARACTER, r"#[a-z][^\n]*")
    ),
    overloads=True,
    inline_handler=_inline_handler,
    unwrap=_with_all_branches,
    set_up=SetUp(always=r"\[(OneTime)?SetUp\b|\[(Test|Class)Initialize\b"),
    test_paths=r"(^|/)[\w.]+\.\w*Tests?/|[a-z0-9]Tests?\.cs$",
    migration_paths=r"(^|/)Migrations/",
    generated_paths=r"\.(g|g\.i|[Dd]esigner)\.cs$",
)

LANGUAGES = (
    _CSHARP,
    replace(
        _CSHARP,
        name="razor",
        files=RAZOR_FILES,
        reader=RazorReader,
        unwrap=razor_code,
        markup=markup_lines,
        delimiters=None,
    ),
)
