"""Command-line arguments, derived from an operation's parameters. Values stay text: the owner validates them."""

import argparse
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from codedossier.frontends.parameters import command_name, is_positional, parameter_schemas
from codedossier.operations.answers.declaration import Operation

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

# Those that may be a path, or start with one.
PATH_PARAMETERS = {"path", "scope", "symbol", "source", "target", "place"}


class Parser(argparse.ArgumentParser):
    """It takes no abbreviated flag, since a script that used one would break when a release adds a like one."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.allow_abbrev = False


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print the result as JSON.")


def _pairs(has_lists: bool) -> Callable[[str], list[tuple[str, Any]]]:
    def pairs(text: str) -> list[tuple[str, Any]]:
        parts = [pair.partition("=") for pair in text.split(",")]
        if not all(name and value for name, _, value in parts):
            raise argparse.ArgumentTypeError(f"expected NAME=VALUE, got {text!r}")
        return [(name.strip(), value.split("|") if has_lists else value) for name, _, value in parts]

    return pairs


def _choices(schema: dict[str, Any]) -> list[str]:
    return list(schema.get("enum") or schema.get("items", {}).get("enum", ()))


def _option(schema: dict[str, Any]) -> dict[str, Any]:
    choices = _choices(schema)
    metavar = {"metavar": "|".join(choices)} if choices else {}
    match schema.get("type"):
        case "boolean":
            return {"action": argparse.BooleanOptionalAction if schema.get("default") else "store_true"}
        case "array" if choices:
            return {"action": "extend", "type": lambda text: text.split(","), **metavar}
        case "array":
            return {"action": "append"}
        case "object":
            has_lists = schema["additionalProperties"].get("type") == "array"
            return {"action": "extend", "type": _pairs(has_lists), "metavar": "NAME=VALUE,…"}
    return metavar


def complete_with(argument: argparse.Action, kind: Literal["file", "directory"] | list[str]) -> None:
    """For `dossier completion`. Given as `choices`, words would be validated here instead of by the owner."""
    vars(argument)["completes_with"] = kind


def add_parameters(parser: argparse.ArgumentParser, operation: Operation) -> None:
    for name, schema in parameter_schemas(operation).items():
        explanation = schema.get("description", "").replace("%", "%%")
        if schema.get("default") and schema.get("type") != "boolean":
            explanation += f" Default: {schema['default']}."
        if schema["required"]:
            is_several = schema.get("type") == "array" or name == "query"
            added = parser.add_argument(name, nargs="+" if is_several else None, help=explanation)
        elif is_positional(name, schema):
            added = parser.add_argument(name, nargs="*" if name == "query" else "?", default=None, help=explanation)
        else:
            flag = f"--{command_name(name)}"
            added = parser.add_argument(flag, dest=name, default=None, help=explanation, **_option(schema))
        if name == "symbols":
            parser.add_argument(name, nargs="*", action="extend", default=[], help=f"The same as --{name}.")
        if name in PATH_PARAMETERS or name == "paths":
            complete_with(added, "file")
        elif choices := _choices(schema):
            complete_with(added, choices)


def given_arguments(options: argparse.Namespace, operation: Operation) -> dict[str, Any]:
    arguments = {}
    for name, schema in parameter_schemas(operation).items():
        if (value := getattr(options, name)) in (None, []):
            continue
        if schema.get("type") == "object":
            value = dict(value)
        elif name == "query":
            value = " ".join(value)
        arguments[name] = value
    return arguments
