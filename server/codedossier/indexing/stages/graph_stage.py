"""The graph stage: links the files that changed, and those that the changes can affect."""

from itertools import count

from codedossier.indexing.stages.extraction import across_workers, worker_count
from codedossier.indexing.stages.stage import StageRun
from codedossier.linking import relink
from codedossier.store import graph
from codedossier.store.database import set_meta
from codedossier.store.files import generation
from codedossier.store.graph import PendingFile
from codedossier.workers.batching import even_batches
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


def update(run: StageRun) -> str | None:
    with run.database.read() as db:
        current, planned = generation(db), graph.planned_generation(db)
    if current != planned:
        plan = run.child.call(relink.plan_relinking, run.database.path)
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

    is_long = _size(pending) > _LONG_RUN_BYTES
    if first := [file for file in pending if is_long and file.path in run.open_files]:
        link(run.child, first)
    rest = [file for file in pending if not (is_long and file.path in run.open_files)]
    shards = _shards(rest, is_first_graph=planned is None)
    for _ in across_workers(run.child, link, shards, most=min(len(shards), _MAX_WORKERS)):
        pass
    return None


def _shards(files: list[PendingFile], is_first_graph: bool) -> list[list[PendingFile]]:
    """Each shard costs some work twice. That is worth it for an update, where the graph in use is out of date."""
    wanted = 1 if is_first_graph else min(worker_count(), _MAX_WORKERS, _size(files) // _MIN_SHARD_BYTES)
    most_bytes = min(_size(files) // max(wanted, 1) + 1, _MAX_SHARD_BYTES)
    return even_batches(files, lambda file: file.size_bytes, most_bytes)


def _size(files: list[PendingFile]) -> int:
    return sum(file.size_bytes for file in files)
