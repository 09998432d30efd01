"""What a language's folder declares."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from codedossier.ir.rules import Rules
from codedossier.languages.delimiters import Delimiters
from codedossier.languages.runner import Runner
from codedossier.languages.shared.reader import Reader, text_of

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blank(text: bytes) -> bytes:
    """Spaces in the place of all but the line feeds."""
    return text.translate(_BLANKS)


def blank_matches(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    return pattern.sub(lambda found: blank(found[0]), text)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def parameter_names(parameters: Node) -> tuple[str, ...]:
    return tuple(_parameter_name(node) for node in parameters.named_children if not node.is_extra)


def _parameter_name(node: Node) -> str:
    while node.named_child_count:
        node = node.child_by_field_name("name") or node.child_by_field_name("pattern") or node.named_child(0)
    return text_of(node)


class InlineHandler(NamedTuple):
    name: str
    # The nodes on its first and its last line.
    first: Node
    last: Node


@dataclass(frozen=True, kw_only=True)
class SetUp:
    """What runs before a test. The patterns are searched for in a definition's lines, up to that of its name."""

    # Runs for every test in its group, class or file.
    always: str
    # Runs for the tests that name it.
    on_request: str = ""
    # A group of tests or of set-up that others include by its title.
    shared: str = ""
    # Given a test's path, the other files whose set-up holds for it too, outermost first. `*` is any file name.
    files: Callable[[str], list[str]] = lambda path: []


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    """One grammar and the files that it reads. CONTRIBUTING.md has the capture names."""

    name: str
    # The grammar's name in tree-sitter-language-pack.
    grammar: str
    # How a file's name ends, such as ".py", or the whole of it, such as "Rakefile". Letter case counts only to tell
    # two endings apart.
    files: tuple[str, ...]
    # The programs that a script's first line may name, without a version.
    interpreters: tuple[str, ...] = ()
    # Where `queries` and `branches.scm` lie.
    folder: Path
    queries: tuple[str, ...] = ("definitions.scm",)
    keywords: frozenset[str]
    # Without these two a language has symbols and history, but no calls.
    reader: type[Reader] | None = None
    rules: Rules | None = None
    # How a comment's lines begin.
    comments: tuple[str, ...] = ("//", "/*")
    # How a comment or a docstring of several lines opens and closes.
    block_comments: tuple[tuple[str, str], ...] = (("/*", "*/"),)
    # Set where types have no effect at run time, and `types.scm` then finds them. It is a verbose regular expression
    # for the earliest place in a line where one may start. A commit that changes code before that is spared a parse.
    type_start: str = ""
    # How a top-level declaration that is nothing but a type begins. An edit to its types is a change to it.
    type_declarations: tuple[str, ...] = ()
    indents_blocks: bool = False
    # Types of node that belong to the definition inside them, such as `export`.
    wrappers: frozenset[str] = frozenset()
    # Types of node that belong to the definition after them, such as a decorator.
    prefixes: frozenset[str] = frozenset()
    # Describes each parameter in a `@parameters` capture, by its type if `overloads` is set.
    parameters: Callable[[Node], tuple[str, ...]] = parameter_names
    overloads: bool = False
    # Finds the doc comment of a definition, if the language puts it inside.
    docstring: Callable[[Node], Node | None] | None = None
    # Blanks out what the grammar cannot read, such as markup, leaving all code and every line feed in its place.
    unwrap: Callable[[bytes], bytes] | None = None
    # Makes code of a file that only holds it, such as a notebook. The result is what is stored and quoted.
    convert: Callable[[str], str] | None = None
    # Fits the line that starts each cell of such a file, and gives its number.
    cell: re.Pattern[str] | None = None
    # Finds the first and the last line of the markup beside a file's code, which is a template.
    markup: Callable[[str], tuple[int, int] | None] | None = None
    # With these, a file that does not parse is mended.
    delimiters: Delimiters | None = None
    # Finds runs of statements in a class that belong together, as a title, a first and a last node. Each is a block.
    groups: Callable[[Node], Iterable[tuple[str, Node, Node]]] | None = None
    # Names a `@handler` after the route that it is written in. Without a name it is no symbol.
    inline_handler: Callable[[Node], InlineHandler | None] = lambda function: None
    # Tests stand beside the code that they test, so `@test` counts in every file.
    inline_tests: bool = False
    # How the name of a file ends that only declares the types of another, with how that one's does.
    stubs: tuple[tuple[str, str], ...] = ()
    # The whole file is one symbol.
    is_template: bool = False
    set_up: SetUp | None = None
    # The first that takes a test file, in the nearest folder that any recognises, runs it.
    runners: tuple[Runner, ...] = ()
    # The files that say where its modules are, by a glob of their names, each with a parser that raises ValueError.
    manifests: Mapping[str, Callable[[str], object]] = field(default_factory=dict)
    # Regular expressions that are searched for in a path, beside those that hold for every language.
    test_paths: str = ""
    migration_paths: str = ""
    generated_paths: str = ""
    configuration_paths: str = ""
