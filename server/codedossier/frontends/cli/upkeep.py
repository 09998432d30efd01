"""The commands that look after indexes and the machine. Each loads what it needs, which no other command does."""

import argparse
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from codedossier.frontends.cli.arguments import Commands, add_json, complete_with
from codedossier.frontends.cli.roots import add_root, open_workspace, root_of
from codedossier.frontends.cli.terminal import ProgressBars, print_json, print_result, show
from codedossier.host import projects
from codedossier.host.location import index_folder
from codedossier.operations.answers.text import Span, Style, Text, faint, row
from codedossier.operations.catalog import find_operation
from codedossier.user_files import TUNING_FILE, Tuning, write_user_file
from codedossier.wording import counted, in_bytes, span_of_days

UPKEEP_COMMANDS = ("projects", "doctor", "snapshot", "tune")
_VERDICT_STYLES: dict[str, Style] = {"ok": "good", "repaired": "good", "warning": "warning", "failed": "danger"}


def _days(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a number of days, got {text!r}")
    return int(text)


def add_upkeep_commands(commands: Commands) -> None:
    listing = commands.add_parser("projects", help="List the indexes, name a workspace, or remove indexes.")
    listing.set_defaults(run=_list_projects)
    add_json(listing)
    actions = listing.add_subparsers(metavar="ACTION")
    name = actions.add_parser("name", help="Name the workspace, for use with --root.")
    name.add_argument("name", help="It takes the place of any earlier name.")
    name.set_defaults(run=_name_project)
    add_root(name)
    remove = actions.add_parser("remove", help="Remove a workspace's index and name. Its files are left alone.")
    complete_with(remove.add_argument("project", type=Path, help="Its name or its folder."), "directory")
    remove.set_defaults(run=_remove_project)
    prune = actions.add_parser("prune", help="Remove the indexes of workspaces that are gone or long unused.")
    prune.add_argument("--days", type=_days, default=90, help="How many days unused is long. Default: 90.")
    prune.add_argument("--dry-run", action="store_true", help="Only show what would be removed.")
    prune.set_defaults(run=_prune_projects)

    doctor = commands.add_parser("doctor", help="Check git, the model, the stores, the watcher and the disk.")
    doctor.set_defaults(run=_doctor)
    add_json(doctor)
    snapshot = commands.add_parser("snapshot", help="Save the index as one file, or start from such a file.")
    snapshot.add_argument("action", choices=("save", "load"))
    complete_with(snapshot.add_argument("file", type=Path, help="The snapshot."), "file")
    snapshot.set_defaults(run=_snapshot)
    add_json(snapshot)
    tune = commands.add_parser("tune", help="Measure and save this machine's best workers, threads and batch size.")
    tune.add_argument("--dry-run", action="store_true", help="Only measure.")
    tune.set_defaults(run=_tune)


def _project_json(project: projects.Project) -> dict[str, Any]:
    return {
        "name": project.name,
        "root": str(project.root),
        "folder": str(project.folder),
        "bytes": project.size_bytes,
        "usedAt": datetime.fromtimestamp(project.used_at, UTC).isoformat(timespec="seconds"),
        "isOpen": project.is_open,
        "exists": project.root.is_dir(),
    }


def _last_use(project: projects.Project) -> str:
    if project.is_open:
        return "open"
    return f"{span_of_days(project.idle_days)} ago" if project.idle_days >= 1 else "today"


def _project_rows(listed: Sequence[projects.Project]) -> Text:
    width = max((len(project.name) + 2 for project in listed if project.name), default=0)
    for project in listed:
        remarks = "" if project.root.is_dir() else "  its folder is gone"
        remarks += "" if project.is_of_this_release else "  another release's"
        figures = f"{in_bytes(project.size_bytes):>8}  {_last_use(project):<14}"
        name = Span(f"{project.name or '':<{width}}", "name")
        yield row(name, faint(figures), Span(str(project.root), "place"), Span(remarks, "warning"))


def _show_projects(listed: Sequence[projects.Project], verb: str) -> int:
    total = in_bytes(sum(project.size_bytes for project in listed))
    show([*_project_rows(listed), row(f"{verb}{counted(len(listed), 'index', 'indexes')}, {total}.")])
    return 0


def _list_projects(options: argparse.Namespace) -> int:
    if not options.json:
        return _show_projects(projects.all_projects(), "")
    print_json({"projects": list(map(_project_json, projects.all_projects()))})
    return 0


def _name_project(options: argparse.Namespace) -> int:
    projects.name_project(root := root_of(options), options.name)
    print(f"--root {options.name} now means {root}.")
    return 0


def _remove_project(options: argparse.Namespace) -> int:
    return _show_projects(projects.remove_project(options.project), "Removed ")


def _prune_projects(options: argparse.Namespace) -> int:
    stale = projects.stale_projects(options.days)
    for project in () if options.dry_run else stale:
        projects.remove_index(project)
    return _show_projects(stale, "Would remove " if options.dry_run else "Removed ")


def _doctor(options: argparse.Namespace) -> int:
    from codedossier.host.doctor import examine

    with closing(ProgressBars()) as bars:
        findings = examine(root_of(options), bars.update)
    if options.json:
        print_json({"checks": [finding._asdict() for finding in findings]})
    else:
        show(
            row(f"{name:<11}", Span(f"{verdict:<10}", _VERDICT_STYLES[verdict]), text)
            for name, verdict, text in findings
        )
    return any(finding.verdict == "failed" for finding in findings)


def _snapshot(options: argparse.Namespace) -> int:
    operation = find_operation(f"{options.action}_snapshot")
    with open_workspace(options) as workspace:
        result = workspace.ask(operation.name, {"file": str(options.file.absolute())})
    print_result(operation, result, options.json)
    return options.action == "load" and has_failed_stage(result)


def has_failed_stage(status: dict[str, Any]) -> bool:
    """An index without vectors still answers, so only the other stages can fail a command."""
    return any(stage["state"] == "failed" for name, stage in status["stages"].items() if name != "vectors")


def _tune(options: argparse.Namespace) -> int:
    from codedossier.indexing.tuning import Trial, tune
    from codedossier.vectors.embeddings import embedder_for

    defaults = {"workers": Tuning().workers, "threads": Tuning().threads, "batchSize": Tuning().batch_size}

    def tell(trial: Trial) -> None:
        unit, remark = "files" if trial.setting == "workers" else "texts", "  the default"
        line = f"{trial.setting:<10}{trial.value:>3}{trial.rate:>8,.0f} {unit} a second"
        show([row(line, faint(remark * (defaults[trial.setting] == trial.value)))])

    best = tune(root := root_of(options), embedder_for(index_folder(root)), tell)
    print(f"Best: workers {best.workers}, threads {best.threads}, batchSize {best.batch_size}.")
    if not options.dry_run:
        print(f"Saved in {write_user_file(TUNING_FILE, best)}. Delete it to go back to the defaults.")
    return 0
