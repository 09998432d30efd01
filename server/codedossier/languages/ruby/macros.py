"""The macros of Ruby, Rails and gems, as `rails.toml` and `gems.toml` describe them."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct, convert
from tree_sitter import Node

from codedossier.languages.ruby.nodes import call_at, statements


class Macro(Struct, forbid_unknown_fields=True):
    """In `defines`, `runs` and `uses`, `{name}` is each name that it takes; `{singular}` and `{plural}` go with it."""

    # What it is called. `*Policy` is the start of a class whose name ends so.
    names: str
    # It counts only if Gemfile.lock has one of these.
    gem: str = ""
    # The title of a run of such lines in a class.
    group: str = ""
    # It is an ordinary call, on any receiver. The rest are written in a class's body.
    anywhere: bool = False
    # It counts only in the block of this macro, or in a class of this name.
    within: str = ""
    # Which of its arguments are names, and the name that it takes when given none. `{method}` is the calling method.
    takes: Literal["each", "first", "second", "rest", "keys", "enum", "enum values"] = "each"
    default: str = ""
    # The methods that it makes, each with its result in RBS. `Model` is the class that the name stands for, `Variable`
    # the instance variable of that name, and `Given` the class among its arguments.
    defines: dict[str, str] = {}
    # Those methods read and write a field.
    field: bool = False
    # The framework uses what it defines, even if no code does.
    implicit: bool = False
    # The methods that it has called, and the options whose values name more of them.
    runs: str = ""
    options: str = ""
    # Whose they are: an instance of the class it is written in, of its receiver, of its first argument, or of a class.
    on: str = "self"
    # Or else of the class named after that one, with this ending.
    companion: str = ""
    # The call's value is that object.
    returns: bool = False
    # A class that it names, as a file would be named.
    uses: str = ""
    # A regular expression for the class's methods that it may call.
    may_run: str = ""
    # The type that gets the calls which the class does not answer.
    fallback: str = ""
    # What `self` is in its blocks and lambdas.
    block: Literal["instance", "class", "relation", "library"] = "instance"


@cache
def _by_name() -> dict[str, list[Macro]]:
    macros: dict[str, list[Macro]] = {}
    for file in ("rails.toml", "gems.toml"):
        for table, rows in tomllib.loads((Path(__file__).parent / file).read_text("utf-8")).items():
            for macro in convert(rows, list[Macro]):
                macro.gem = table if file == "gems.toml" else ""
                for name in macro.names.split():
                    macros.setdefault(name, []).append(macro)
    return macros


def macros_named(name: str) -> list[Macro]:
    return _by_name().get(name, [])


def groups(node: Node) -> Iterator[tuple[str, Node, Node]]:
    """The runs of associations, validations and so on in a class, or in a concern's `included` block."""
    run: list[Node] = []
    title = ""
    for statement in [*statements(node), None]:
        call = call_at(statement) if statement and statement.type in ("call", "identifier") else None
        group = next((each.group for each in macros_named(call.name)), "") if call and not call.receiver else ""
        if group != title:
            if title:
                yield f"({title})", run[0], run[-1]
            run, title = [], group
        run += [statement] if statement else []
        if call and call.name in ("included", "with_options") and call.block:
            yield from groups(call.block)
