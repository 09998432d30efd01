"""The last stage: every signal over the whole workspace."""

from pathlib import Path
from sqlite3 import Connection

from codedossier.indexing.files.commit_tree import CommitTree
from codedossier.indexing.stages.stage import Stage, StageRun
from codedossier.signals.coverage.reports import coverage_notes, read_reports, report_stamp
from codedossier.signals.refresh import Subjects, refresh, subjects_of
from codedossier.signals.state import is_behind, providers_state, save_state
from codedossier.store.coverage import replace_reports, report_stamps
from codedossier.store.database import snapshot
from codedossier.store.signals import Rewrites
from codedossier.store.symbol_table import SavedSymbolTable, save_symbol_table, saved_symbol_table
from codedossier.workers.memory import give_back_freed_memory

# The saved symbol table is large, so it is written again only when this share of the files has changed.
_SYMBOL_TABLE_DRIFT = 0.01


def _read_subjects(db: Connection) -> tuple[tuple[Subjects, Subjects], SavedSymbolTable | None]:
    """With the symbol table, if it is worth saving again."""
    saved = saved_symbol_table(db)
    symbol_table = saved.at(db)
    drift = sum(file.generation > saved.generation for file in symbol_table.files.values())
    drift += len(saved.files.keys() - symbol_table.files.keys())
    return subjects_of(symbol_table), symbol_table.to_save() if drift > _SYMBOL_TABLE_DRIFT * len(
        symbol_table.files
    ) else None


def _measure(database: Path) -> tuple[str, Rewrites, SavedSymbolTable | None]:
    with snapshot(database) as db:
        subjects, symbol_table = _read_subjects(db)
        give_back_freed_memory()
        return providers_state(db), refresh(db, subjects), symbol_table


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
    state, rewrites, symbol_table = run.workers.main.call(_measure, run.database.path)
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
