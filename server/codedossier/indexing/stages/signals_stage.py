"""The last stage: every signal over the whole workspace."""

from codedossier.indexing.files.commit_tree import CommitTree
from codedossier.indexing.stages.stage import Stage, StageRun
from codedossier.signals.coverage.reports import coverage_notes, read_reports, report_stamp
from codedossier.signals.refresh import measure_stale
from codedossier.signals.state import is_behind, save_state
from codedossier.store.coverage import replace_reports, report_stamps
from codedossier.store.signals import Rewrites
from codedossier.store.symbol_table import save_symbol_table
from codedossier.workers.memory import give_back_freed_memory


def _update(run: StageRun) -> str | None:
    _read_new_reports(run)
    _refresh(run)
    with run.database.read() as db:
        return " ".join(coverage_notes(db)) or None


def _read_new_reports(run: StageRun) -> None:
    # The reports on the disk say nothing of a past commit.
    if isinstance(run.inputs.tree, CommitTree):
        return
    stamps = {path: report_stamp(run.root, path) for path in run.settings.coverage}
    with run.database.read() as db:
        if report_stamps(db) == stamps:
            return
    reports = run.workers.main.call(read_reports, run.database.path, run.root, stamps)
    with run.database.write() as db:
        replace_reports(db, reports)


def _refresh(run: StageRun) -> None:
    with run.database.read() as db:
        if not is_behind(db):
            return
    run.report(0, 1)
    # Memory peaks during this stage, and the earlier ones have just freed some.
    give_back_freed_memory()
    state, rewrites, symbol_table = run.workers.main.call(measure_stale, run.database.path)
    with run.database.write() as db:
        rewrites.save(db)
        if symbol_table:
            save_symbol_table(db, symbol_table)
        save_state(db, state, has_changed=rewrites != Rewrites())


STAGE = Stage(
    name="signals",
    needs=("symbols", "graph", "history"),
    update=_update,
    schema="signals.sql",
    rules=(
        *(
            "/model.py",
            "/file_types.py",
            "/ir/**",
            "/languages/**",
            "/syntax/**",
            "/frameworks/**",
            "/linking/**",
            "/graph/**",
        ),
        *("/git/**", "/history/**", "/signals/**", "/store/**", "/indexing/stages/**"),
    ),
    libraries=("tree-sitter-language-pack", "inflection", "json5", "pyyaml", "sqlglot", "diff-cover"),
    niceness=5,
    long_run_seconds=1.5,
)
