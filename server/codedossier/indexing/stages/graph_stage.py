"""The graph stage: links the files that changed, and those that the changes can affect.

The linker is imported where there is work for it, which spares a command on an unchanged workspace.
"""

import json
from collections.abc import Callable
from functools import partial

from codedossier.indexing.stages import symbols_stage
from codedossier.indexing.stages.stage import Stage, StageRun
from codedossier.store import graph, links, unused
from codedossier.store.database import set_meta
from codedossier.store.file_types import file_types_of
from codedossier.store.files import generation
from codedossier.store.graph import PendingFile
from codedossier.workers.batching import even_batches, open_first
from codedossier.workers.child import Child

# Sizes are of packed links, of which a worker links about 300,000 bytes a second. A shard starts with empty caches.
_MAX_SHARD_BYTES = 5_000_000
# A smaller shard would not make up for starting its worker and filling those caches.
_MIN_SHARD_BYTES = 500_000
# A worker is ended after a larger shard.
_LARGE_SHARD_BYTES = 1_000_000
# In a larger run, open files go first.
_LONG_RUN_BYTES = 150_000
# Each may hold 400 MB.
_MAX_WORKERS = 4
# More than these are a pull or a switch of branch.
_FILES_OF_A_SAVE = 20

Shard = list[PendingFile]


class _Overtaken(Exception):
    """A newer change waits to be written. What is still pending stays marked."""


def _plan(run: StageRun) -> set[int]:
    """Marks what is to be linked. Returns the files that have themselves changed or gone."""
    with run.database.read() as db:
        current, planned = generation(db), graph.planned_generation(db)
        rules, rules_in_use = json.dumps(run.settings.frameworks), graph.own_rules(db)
    if rules != rules_in_use:
        with run.database.write() as db:
            graph.set_own_rules(db, rules)
    if current == planned:
        return set()
    from codedossier.linking.relink import plan_relinking

    plan = run.workers.main.call(plan_relinking, run.database.path)
    with run.database.write() as db:
        graph.write_plan(db, plan)
        set_meta(db, graph.PLANNED_KEY, current)
    return {*plan.removed, *(file for file, *_ in plan.changed)}


def _link(run: StageRun, is_update: bool, note_linked: Callable[[int], None], worker: Child, shard: Shard) -> None:
    from codedossier.linking.relink import link_files

    for batch in worker.stream(link_files, run.database.path, shard, is_update):
        is_last = batch[-1].file == shard[-1].id
        # Ending a process frees its millions of objects at once, and gives all their memory back.
        if is_spent := is_last and _size(shard) > _LARGE_SHARD_BYTES:
            worker.stop()
        with run.database.write() as db:
            for linked in batch:
                graph.write_linked(db, linked)
        note_linked(len(batch))
        if is_spent:
            break
        if is_update and not is_last and run.inputs.files_lock.is_wanted:
            raise _Overtaken


def link_pending(run: StageRun) -> None:
    with run.database.read() as db:
        is_update = graph.planned_generation(db) is not None
    changed = _plan(run)
    with run.database.read() as db:
        pending = graph.pending_files(db)
    done: list[int] = []

    def note_linked(files: int) -> None:
        done.append(files)
        run.report(sum(done), len(pending))

    link, is_save = partial(_link, run, is_update, note_linked), is_update and 0 < len(changed) <= _FILES_OF_A_SAVE
    first, rest = open_first(
        pending,
        lambda file: file.path in run.open_files or (is_save and file.id in changed),
        _size(pending) > _LONG_RUN_BYTES,
    )
    if first:
        link(run.workers.main, first)
    run.inputs.is_linking_dependants = is_save and _size(rest) > _LONG_RUN_BYTES
    # Nobody waits for a save's dependants, and a second worker would double their memory.
    workers = run.workers.size if is_update and not is_save else 1
    run.workers.run_all(link, _shards(rest, workers), 1 if is_save else _MAX_WORKERS)
    _join(run)


def _join(run: StageRun) -> None:
    with run.database.read() as db:
        if not links.is_join_due(db):
            return
    from codedossier.linking.join import join_links

    joined = run.workers.main.call(join_links, run.database.path)
    with run.database.write() as db:
        links.write_joined(db, joined)


def _quote(run: StageRun) -> None:
    with run.database.read() as db:
        if not unused.has_files_to_quote(db):
            return
    from codedossier.linking.quoted import quote_files

    for rows in run.workers.main.stream(quote_files, run.database.path):
        with run.database.write() as db:
            unused.write_quoted(db, rows)


def _shards(files: list[PendingFile], workers: int) -> list[Shard]:
    """Each shard costs some work twice. That is worth it for an update, where the graph in use is out of date."""
    wanted = max(min(workers, _MAX_WORKERS, _size(files) // _MIN_SHARD_BYTES), 1)
    return even_batches(files, min(_size(files) // wanted + 1, _MAX_SHARD_BYTES), lambda file: file.size_bytes)


def _size(files: list[PendingFile]) -> int:
    return sum(file.size_bytes for file in files)


def _update(run: StageRun) -> None:
    while True:
        with run.inputs.files_lock.held_last(), file_types_of(run.database):
            try:
                link_pending(run)
                _quote(run)
                return
            except _Overtaken:
                continue
            finally:
                run.inputs.is_linking_dependants = False


STAGE = Stage(
    name="graph",
    needs=("symbols",),
    update=_update,
    schema="graph.sql",
    rules=(
        *symbols_stage.STAGE.rules,
        *("/ir/**", "/languages/**/*rules.py", "/languages/*/prelude.*", "/frameworks/**", "/linking/**"),
        *("/store/schema/graph.sql", "/store/graph.py", "/store/links.py", "/indexing/stages/graph_stage.py"),
    ),
    libraries=(*symbols_stage.STAGE.libraries, "json5", "pyyaml", "sqlglot"),
    niceness=3,
    warm_up="codedossier.linking.relink",
)
