"""The graph stage: links the files that changed, and those that the changes can affect."""

import json
from itertools import count

from codedossier.indexing.stages import symbols_stage
from codedossier.indexing.stages.stage import Stage, StageRun
from codedossier.linking import join, quoted, relink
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


def link_pending(run: StageRun) -> None:
    with run.database.read() as db:
        current, planned = generation(db), graph.planned_generation(db)
        rules, rules_in_use = json.dumps(run.settings.frameworks), graph.own_rules(db)
    if rules != rules_in_use:
        with run.database.write() as db:
            graph.set_own_rules(db, rules)
    if current != planned:
        plan = run.workers.main.call(relink.plan_relinking, run.database.path)
        with run.database.write() as db:
            graph.write_plan(db, plan)
            set_meta(db, graph.PLANNED_KEY, current)
    with run.database.read() as db:
        pending = graph.pending_files(db)
    counter = count(1)

    def link(worker: Child, shard: list[PendingFile]) -> None:
        for batch in worker.stream(relink.link_files, run.database.path, shard):
            # Ending a process frees its millions of objects at once, and gives all their memory back.
            if is_spent := batch[-1].file == shard[-1].id and _size(shard) > _LARGE_SHARD_BYTES:
                worker.stop()
            with run.database.write() as db:
                for linked in batch:
                    graph.write_linked(db, linked)
                    done = next(counter)
            run.report(done, len(pending))
            if is_spent:
                break

    first, rest = open_first(pending, lambda file: file.path in run.open_files, _size(pending) > _LONG_RUN_BYTES)
    if first:
        link(run.workers.main, first)
    run.workers.run_all(link, _shards(rest, 1 if planned is None else run.workers.size), _MAX_WORKERS)
    _join(run)


def _join(run: StageRun) -> None:
    with run.database.read() as db:
        is_due = links.is_join_due(db)
    if is_due:
        joined = run.workers.main.call(join.join_links, run.database.path)
        with run.database.write() as db:
            links.write_joined(db, joined)


def _quote(run: StageRun) -> None:
    with run.database.read() as db:
        is_due = unused.has_files_to_quote(db)
    for rows in run.workers.main.stream(quoted.quote_files, run.database.path) if is_due else ():
        with run.database.write() as db:
            unused.write_quoted(db, rows)


def _shards(files: list[PendingFile], workers: int) -> list[list[PendingFile]]:
    """Each shard costs some work twice. That is worth it for an update, where the graph in use is out of date."""
    wanted = max(min(workers, _MAX_WORKERS, _size(files) // _MIN_SHARD_BYTES), 1)
    return even_batches(files, min(_size(files) // wanted + 1, _MAX_SHARD_BYTES), lambda file: file.size_bytes)


def _size(files: list[PendingFile]) -> int:
    return sum(file.size_bytes for file in files)


def _update(run: StageRun) -> None:
    with run.inputs.files_lock, file_types_of(run.database):
        link_pending(run)
        _quote(run)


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
    warm_up=__name__,
)
