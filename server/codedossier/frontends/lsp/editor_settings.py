"""The user's settings in their editor. They come under `dossier`, in the initialization options and as they change."""

from typing import Literal, get_args

from pydantic import ValidationError
from pydantic.alias_generators import to_camel

from codedossier.model import UsageError
from codedossier.operations.editor.lenses import LensPart
from codedossier.settings import Table, describe_problem
from codedossier.wording import unknown_name

# A client that has the `dossier.…` commands which lenses run.
Plugin = Literal["vscode", "neovim"]


class EditorSettings(Table):
    lenses: tuple[LensPart, ...] = ("route", "clients", "commits", "fixes", "callers")
    hover: bool = True
    call_hierarchy: bool = True
    workspace_symbols: bool = True
    definitions: bool = True
    risk_diagnostics: bool = True
    review_diagnostics: bool = True


def read_plugin(options: object) -> Plugin | None:
    return options["plugin"] if isinstance(options, dict) and options.get("plugin") in get_args(Plugin) else None


def read_settings(options: object) -> EditorSettings | None:
    """None where the client says nothing about Dossier."""
    if not isinstance(options, dict) or options.get("dossier") is None:
        return None
    try:
        # Lua cannot tell an empty table from an empty list.
        return EditorSettings.model_validate(options["dossier"] or {})
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(key for key in first["loc"] if isinstance(key, str))
        if first["type"] == "extra_forbidden":
            raise UsageError(unknown_name("setting", name, map(to_camel, EditorSettings.model_fields))) from None
        raise UsageError(f"the setting {name or 'dossier'} {describe_problem(first)}") from None
