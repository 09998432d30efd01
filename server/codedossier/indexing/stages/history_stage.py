"""The history stage: each repository's commits and their classification, then every file's and symbol's history."""

import shutil
from itertools import chain
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import replace

from codedossier.history.commits.classification import classify_stored
from codedossier.history.commits.clocks import redate_stored
from codedossier.history.commits.log import read_log
from codedossier.history.planning import Plan, make_plan
from codedossier.history.repository import Repository, RepositoryInfo, read_repository_info
from codedossier.indexing.stages import keyword_sync
from codedossier.indexing.stages.history_backlog import Backlog
from codedossier.indexing.stages.stage import Stage, StageRun
from codedossier.model import text_key
from codedossier.store.database import get_meta
from codedossier.store.files import file_at, generation, read_gaps, repository_heads
from codedossier.store.history import writing
from codedossier.store.history.commits import has_boundary_commit
from codedossier.store.history.reading import BURST_KEY, caveats
from codedossier.store.history.rows import Redating
from codedossier.store.history.traced import files_by_repository, repository_states
from codedossier.workers.batching import open_first


class _Inputs(Struct, frozen=True):
    """What a repository's histories follow from, as far as that can be told without running git."""

    head: str | None = None
    # The newest generation among its files, and their number.
    files: tuple[int, int] = (0, 0)
    encoding: str = ""
    fix_patterns: tuple[str, ...] = ()


class _State(Struct, frozen=True):
    # Those of the last run that ended.
    inputs: _Inputs = _Inputs()
    # The commit whose ancestors are all stored and classified.
    head: str | None = None
    # Keys of the shallow boundary, and of all that classifications follow from.
    boundary: int = 0
    rules: int = 0
    has_all_commits: bool = True
    # When each path that a fetch would change was last changed. Paths are relative to the repository's folder, so
    # that a copy of the index holds elsewhere.
    watched: dict[str, int] = {}

    def has_fetched(self, folder: Path) -> bool:
        return any(_changed_at(folder / path) != time for path, time in self.watched.items())


class _Job(NamedTuple):
    repository: Repository
    info: RepositoryInfo
    plan: Plan
    # To be stored once the plan has been carried out.
    state: _State


def trace_histories(run: StageRun) -> str | None:
    with run.database.read() as db:
        inputs = _inputs(db, run)
        states = {path: msgpack.decode(state, type=_State) for path, state in repository_states(db).items()}
        has_new_bursts = get_meta(db, BURST_KEY, 0) != run.settings.history.fold_bursts_minutes
        open_repositories = {file.repository for path in run.open_files if (file := file_at(db, path))}
        first_generation = generation(db)
        has_leftovers = writing.has_dropped_commits(db)
    stale = [
        path
        for path in inputs
        if path not in states or states[path].inputs != inputs[path] or states[path].has_fetched(run.root / path)
    ]
    backlog, jobs = Backlog(run), []
    for path in chain(*open_first(stale, open_repositories.__contains__)):
        if path not in open_repositories:
            run.yield_to("graph")
        if job := _prepare(run, path, inputs[path], states.get(path, _State())):
            jobs.append(job)
            backlog.add(job.repository, job.plan)
            backlog.trace_open_files(run.workers.main)
    if jobs:
        run.yield_to("graph")
        backlog.trace_all()
    for job in jobs:
        _finish(run, job)
    if stale or has_new_bursts or has_leftovers or states.keys() - inputs.keys():
        with run.database.write() as db:
            for path in states.keys() - inputs.keys():
                writing.remove_repository(db, path)
            # A file that was rewritten meanwhile may have been passed over, and is left to the next run.
            if generation(db) == first_generation:
                writing.clear_away(db)
            if has_new_bursts:
                writing.save_burst_minutes(db, run.settings.history.fold_bursts_minutes)
    with run.database.read() as db:
        return _note(db)


def _inputs(db: Connection, run: StageRun) -> dict[str, _Inputs]:
    files = files_by_repository(db)
    return {
        path: _Inputs(head, files.get(path, (0, 0)), run.settings.encoding, run.settings.history.fix_patterns)
        for path, head in repository_heads(db).items()
    }


def _changed_at(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0


def _note(db: Connection) -> str | None:
    if not repository_heads(db):
        if read_gaps(db).refusals:
            return "History is missing: git refuses the repository."
        cause = "this folder is not in a git repository" if shutil.which("git") else "git is not installed"
        return f"History is missing: {cause}."
    return " ".join(f"{path}: {caveat}" if path else caveat for path, caveat in caveats(db).items()) or None


def _save_state(db: Connection, path: str, state: _State, caveat: str | None) -> None:
    writing.save_state(db, path, msgpack.encode(state), caveat)


def _prepare(run: StageRun, path: str, inputs: _Inputs, stored: _State) -> _Job | None:
    """Reads the commits, and finds out which files are to be traced."""
    if not inputs.head:
        with run.database.write() as db:
            writing.drop_all(db, path)
            _save_state(db, path, _State(inputs), "History is missing: the branch has no commits yet.")
            writing.save_dates(db, path, Redating(None, []))
        return None
    repository = Repository(run.database.path, run.root, path, inputs.head, inputs.encoding)
    info = run.workers.main.call(read_repository_info, repository)
    repository = repository._replace(prefix=info.prefix)
    state = _update_commits(run, repository, info, inputs, stored)
    plan = run.workers.main.call(make_plan, repository)
    return _Job(repository, info, plan, replace(state, inputs=inputs))


def _finish(run: StageRun, job: _Job) -> None:
    path, info, state = job.repository.path, job.info, job.state
    with run.database.write() as db:
        writing.drop_file_histories_at(db, path, job.plan.obsolete_paths)
        is_whole = state.has_all_commits and not writing.has_partial_file_histories(db, path)
        if is_whole:
            state = replace(state, watched={info.shallow_file: state.watched[info.shallow_file]})
        _save_state(db, path, state, _caveat(db, path, info, is_whole))


def _caveat(db: Connection, path: str, info: RepositoryInfo, is_whole: bool) -> str | None:
    if info.boundary and has_boundary_commit(db, path):
        return "History is cut short: this is a shallow clone. `git fetch --unshallow` brings the rest."
    if not is_whole:
        return "History is cut short: git lacks some old objects, as in a partial clone. Nothing was fetched."
    return None


def _update_commits(
    run: StageRun, repository: Repository, info: RepositoryInfo, inputs: _Inputs, stored: _State
) -> _State:
    path, boundary = repository.path, text_key(repr(sorted(info.boundary)))
    rules = text_key(repr((info.mailmap, sorted(info.ignored), inputs.fix_patterns)))
    watched = {each: _changed_at(repository.folder / each) for each in (info.shallow_file, *info.fetch_marks)}
    may_have_more = stored.has_fetched(repository.folder) or stored.head != inputs.head
    starts_afresh = (boundary, inputs.encoding) != (stored.boundary, stored.inputs.encoding) or (
        may_have_more and not stored.has_all_commits
    )
    state = _State(_Inputs(encoding=inputs.encoding), None, boundary, rules, starts_afresh or stored.has_all_commits)
    with run.database.write() as db:
        if starts_afresh:
            writing.drop_all(db, path)
        if may_have_more:
            writing.drop_partial_file_histories(db, path)
        if rules != stored.rules:
            writing.drop_classifications(db, path)
        # With no head in the state, a run that follows a crash compares every commit.
        _save_state(db, path, state, caveats(db).get(path))
    stored_head, done = None if starts_afresh else stored.head, 0
    for batch in run.workers.main.stream(read_log, repository, stored_head) if stored_head != inputs.head else ():
        with run.database.write() as db:
            writing.save_log(db, batch)
            if not batch.is_whole:
                state = replace(state, has_all_commits=False)
                _save_state(db, path, state, None)
        done += len(batch.commits)
        # Reading the log is about a fifth of the work.
        run.report(done, 5 * batch.total)
    redating = run.workers.main.call(redate_stored, repository) if stored_head != inputs.head else None
    classified = run.workers.main.call(classify_stored, repository, info, inputs.fix_patterns)
    with run.database.write() as db:
        if redating:
            writing.save_dates(db, path, redating)
        writing.save_classifications(db, path, classified)
        state = replace(state, head=inputs.head, watched=watched)
        _save_state(db, path, state, caveats(db).get(path))
    return state


def _update(run: StageRun) -> str | None:
    note = trace_histories(run)
    keyword_sync.sync_messages(run)
    return note


STAGE = Stage(
    name="history",
    needs=("symbols",),
    update=_update,
    schema="history.sql",
    # Of a language it uses the definitions, and nothing about calls.
    rules=(
        *("/model.py", "/syntax/**", "!/syntax/passages.py", "/languages/**"),
        *("!/languages/**/*rules.py", "!/languages/**/*reader.py", "!/languages/*/expressions.py"),
        *("!/languages/*/prelude.*", "!/languages/*/calls.scm", "!/languages/*/*.toml", "!/languages/shared/**"),
        *("/languages/shared/conditionals.py", "/git/**", "/history/**", "/store/history/**", "/store/packing.py"),
        *("/store/schema/history.sql", "/store/keywords.py", "/indexing/stages/keyword_*.py"),
        *("/indexing/stages/history_stage.py", "/indexing/stages/parser_guard.py"),
        *("!/history/lines/**", "!/history/scheduling.py", "!/git/forges.py", "/indexing/stages/history_backlog.py"),
    ),
    libraries=("tree-sitter-language-pack",),
    niceness=5,
    warm_up=__name__,
)
