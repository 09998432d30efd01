"""Reads the command line, asks the workspace, and prints the answer."""

import argparse
import gc
import io
import json
import os
import sqlite3
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from codedossier.frontends.cli.arguments import (
    PATH_PARAMETERS,
    Commands,
    Parser,
    add_json,
    add_parameters,
    complete_with,
    given_arguments,
)
from codedossier.frontends.cli.roots import add_root, given_root, open_workspace
from codedossier.frontends.cli.terminal import print_result
from codedossier.frontends.cli.upkeep import UPKEEP_COMMANDS, add_upkeep_commands, has_failed_stage
from codedossier.frontends.parameters import command_name
from codedossier.frontends.setup.agents import AGENTS
from codedossier.host.location import guessed_root
from codedossier.host.requirements import check_sqlite
from codedossier.model import DossierError, UsageError
from codedossier.operations.answers.declaration import Operation
from codedossier.operations.catalog import PUBLIC_NAMES, find_operation, public_operations
from codedossier.wording import unknown_name

_INTERRUPTED = 130
_PAGES = {"risk_map": "a treemap", "architecture": "the map"}
_OTHER_COMMANDS = ("lsp", "mcp", "export", "setup", "session-start", "completion", *UPKEEP_COMMANDS)


def _operations_for(words: list[str]) -> list[Operation]:
    """Only help needs them all, and loading them all takes time."""
    first, operations = words[0] if words else "", {command_name(name): name for name in PUBLIC_NAMES}
    if first in (*_OTHER_COMMANDS, "--version"):
        return []
    if first in operations:
        return [find_operation(operations[first])]
    if first and not first.startswith("-"):
        raise UsageError(unknown_name("command", first, [*_OTHER_COMMANDS, *operations]))
    return public_operations()


def build_parser(operations: list[Operation]) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = Parser(
        "dossier", description="What a function does, what it is tied to, and how it has lived."
    )
    parser.add_argument("--version", action="store_true", help="Print the version.")
    add_root(parser, None)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for operation in operations:
        _add_operation(commands, operation)
    export = commands.add_parser("export", help="Print every symbol, call site or link, as one JSON object a line.")
    export.add_argument("what", choices=("symbols", "calls", "links"))
    export.set_defaults(run=_run_export)
    lsp = commands.add_parser("lsp", help="Serve the Language Server Protocol on stdio.")
    # Some clients pass this to every server.
    lsp.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    lsp.set_defaults(run=_run_lsp)
    _add_agent_commands(commands)
    add_upkeep_commands(commands)
    completion = commands.add_parser("completion", help="Print a script that has a shell complete these commands.")
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))
    completion.set_defaults(run=_run_completion)
    for command in commands.choices.values():
        add_root(command)
    return parser


def _add_operation(commands: Commands, operation: Operation) -> None:
    name, summary = command_name(operation.name), operation.summary
    command = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(run=_run_operation, operation=operation)
    if operation.name == "index":
        folder = command.add_argument("folder", nargs="?", type=Path, metavar="PATH", help="The same as --root.")
        complete_with(folder, "directory")
    if shown := _PAGES.get(operation.name):
        explanation = f"Write {shown} as one page to share. Default: {name}.html."
        page = command.add_argument(
            "--html", nargs="?", type=Path, const=f"{name}.html", metavar="FILE", help=explanation
        )
        complete_with(page, "file")
        command.set_defaults(run=_run_with_page)
    add_parameters(command, operation)
    if operation.name == "review":
        from codedossier.frontends.cli.review import add_review_options

        add_review_options(command)
        command.set_defaults(run=_run_review)
    add_json(command)


def _add_agent_commands(commands: Commands) -> None:
    mcp = commands.add_parser("mcp", help="Serve the Model Context Protocol on stdio, or over HTTP.")
    explanation = "Serve on this port of 127.0.0.1, to clients that have the token. Default: 7437."
    mcp.add_argument("--http", nargs="?", type=int, const=7437, metavar="PORT", help=explanation)
    mcp.set_defaults(run=_run_mcp)
    setup = commands.add_parser("setup", help="Give a coding agent the server, instructions, skills and a start hook.")
    setup.add_argument("agent", choices=AGENTS)
    setup.add_argument("--dry-run", action="store_true", help="Only show what would change.")
    setup.add_argument("--yes", action="store_true", help="Do not ask, even in a terminal.")
    setup.set_defaults(run=_run_setup)
    hook = commands.add_parser("session-start", help="Print the overview in the form that an agent's start hook needs.")
    hook.add_argument("agent", choices=AGENTS)
    hook.set_defaults(run=_run_session_start)


def _from_current_folder(arguments: dict[str, Any], root: Path) -> dict[str, Any]:
    """A shell completes paths from the current folder, so inside the workspace those are taken too."""
    here = Path.cwd().resolve()
    for name in arguments.keys() & PATH_PARAMETERS:
        path, colon, rest = arguments[name].partition(":")
        is_path = name in ("path", "scope") or bool(colon) or "/" in path or "." in path
        # A URL such as `/` or `/media` may be a folder of this machine too.
        is_path = is_path and (not path.startswith("/") or Path(path).resolve().is_relative_to(root))
        if path and is_path and here.is_relative_to(root) and os.path.exists(here / path):  # noqa: PTH110
            arguments[name] = Path(os.path.relpath(here / path, root)).as_posix() + colon + rest
    return arguments


def _ask(options: argparse.Namespace) -> dict[str, Any]:
    with open_workspace(options) as workspace:
        arguments = _from_current_folder(given_arguments(options, options.operation), workspace.root)
        return workspace.ask(options.operation.name, arguments)


def _run_review(options: argparse.Namespace) -> int:
    from codedossier.frontends.cli.review import FORMATS, fails

    review = options.operation.result.model_validate(result := _ask(options))
    if options.format in FORMATS and not options.json:
        print(FORMATS[options.format](review))
    else:
        print_result(options.operation, result, options.json or options.format == "json")
    return fails(review, options)


def _run_operation(options: argparse.Namespace) -> int:
    operation, result = options.operation, _ask(options)
    print_result(operation, result, options.json)
    if result["pending"]:
        print(f"dossier: did not wait for {', '.join(result['pending'])}. `dossier index` does.", file=sys.stderr)
    return operation.name == "index" and has_failed_stage(result)


def _run_with_page(options: argparse.Namespace) -> int:
    if not options.html:
        return _run_operation(options)
    from codedossier.frontends.architecture_page import architecture_page
    from codedossier.frontends.treemap import treemap_page

    # `--html app/cart.py` reads like a scope, and must not overwrite that file.
    if options.html.suffix not in (".html", ".htm"):
        raise UsageError(f"--html: {options.html} should end in .html. A scope goes before --html")
    draw: Callable[[dict[str, Any]], str] = architecture_page
    if options.operation.name == "risk_map":
        options.operation, draw = find_operation("treemap"), treemap_page
    options.html.write_text(draw(_ask(options)), "utf-8", newline="\n")
    print(options.html)
    return 0


def _run_export(options: argparse.Namespace) -> int:
    from codedossier.operations.admin.export import export_rows

    with open_workspace(options) as workspace:
        prepared = workspace.ask("prepare_export", {"what": options.what})
    for note in prepared["notes"]:
        print(f"dossier: {note}", file=sys.stderr)
    for row in export_rows(Path(prepared["database"]), options.what):
        print(json.dumps(row, ensure_ascii=False))
    return 0


def _run_lsp(options: argparse.Namespace) -> int:
    from codedossier.frontends.lsp.server import serve

    return serve(given_root(options))


def _run_mcp(options: argparse.Namespace) -> int:
    if options.http is not None:
        from codedossier.frontends.mcp.http import serve_http

        return serve_http(_project_root(options), options.http)
    from codedossier.frontends.mcp.server import serve

    return serve(given_root(options))


def _project_root(options: argparse.Namespace) -> Path:
    return given_root(options) or guessed_root(Path.cwd())


def _run_setup(options: argparse.Namespace) -> int:
    from codedossier.frontends.setup.commands import set_up

    return set_up(_project_root(options), options.agent, is_dry_run=options.dry_run, may_ask=not options.yes)


def _run_session_start(options: argparse.Namespace) -> int:
    from codedossier.frontends.setup.commands import start_session

    return start_session(_project_root(options), options.agent)


def _run_completion(options: argparse.Namespace) -> int:
    from codedossier.frontends.cli.completion import completion_script

    print(completion_script(build_parser(public_operations()), options.shell))
    return 0


def _run(words: list[str]) -> int:
    parser = build_parser(_operations_for(words))
    options = parser.parse_args(words)
    if options.version:
        from importlib.metadata import version

        print(f"dossier {version('codedossier')}")
        return 0
    if not options.command:
        parser.print_help(sys.stderr)
        return 2
    try:
        if options.command != "doctor":
            check_sqlite()
        return int(options.run(options))
    except DossierError as error:
        if getattr(options, "json", False):
            print(json.dumps({"error": str(error), **error.data}, ensure_ascii=False))
        raise


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
        # Spares the interpreter a search for garbage on its way out.
        gc.freeze()
        return status
    except BrokenPipeError:
        # The reader has seen enough. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (DossierError, OSError, sqlite3.Error) as error:
        print(f"dossier: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except Exception as error:
        print(f"dossier: failed with {error!r}", file=sys.stderr)
        return 1
