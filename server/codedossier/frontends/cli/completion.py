"""A shell's completion script, written from the parser."""

import argparse

import shtab

from codedossier.ranking.presets import all_filters, all_presets
from codedossier.settings import Settings

_COMPLETERS = {"file": shtab.FILE, "directory": shtab.DIRECTORY}
# A script is written once for all workspaces, so it cannot have a workspace's own.
_BUILT_IN_NAMES = {"preset": list(all_presets(Settings())), "filters": list(all_filters(Settings()))}


def _name_completers(parser: argparse.ArgumentParser) -> None:
    """The parser only says which kind an argument is, so that no other command has to import shtab."""
    for action in parser._actions:
        if isinstance(kind := vars(action).get("completes_with"), str):
            vars(action)["complete"] = _COMPLETERS[kind]
        elif kind:
            action.choices = kind
        elif action.dest in _BUILT_IN_NAMES:
            action.choices = _BUILT_IN_NAMES[action.dest]
        for command in action.choices.values() if isinstance(action, argparse._SubParsersAction) else ():
            _name_completers(command)


def completion_script(parser: argparse.ArgumentParser, shell: str) -> str:
    _name_completers(parser)
    return shtab.complete(parser, shell)
