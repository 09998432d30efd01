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

# Sizes are of packed links, of which a worker links about 300,000 bytes a second. A share starts with empty caches.
_MAX_SHARE_BYTES = 5_000_000
# A smaller share would not make up for starting its worker and filling those caches.
_MIN_SHARE_BYTES = 500_000
# A worker is ended after a larger share.
_LARGE_SHARE_BYTES = 1_000_000
# In a larger run, open files go first.
_LONG_RUN_BYTES = 150_000
# Each may hold 400 MB.
_MAX_WORKERS = 4


def update(run: StageRun) -> str | None:
    with run.database.read() as db:
        current, surveyed = generation(db), graph.surveyed_generation(db)
    if current != surveyed:
        survey = run.child.call(relink.survey, run.database.path)
        with run.database.write() as db:
            graph.write_survey(db, survey)
            set_meta(db, graph.SURVEYED_KEY, current)
    with run.database.read() as db:
        pending = graph.pending_files(db)
    counter = count(1)

    def link(worker: Child, share: list[PendingFile]) -> None:
        for batch in worker.stream(relink.link_files, run.database.path, share):
            # Ending a process frees its millions of objects at once, and gives all their memory back.
            if is_spent := batch[-1].file == share[-1].id and _size(share) > _LARGE_SHARE_BYTES:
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
    shares = _shares(rest, is_first_graph=surveyed is None)
    for _ in across_workers(run.child, link, shares, most=min(len(shares), _MAX_WORKERS)):
        pass
    return None


def _shares(files: list[PendingFile], is_first_graph: bool) -> list[list[PendingFile]]:
    """Each share costs some work twice. That is worth it for an update, where the graph in use is out of date."""
    wanted = 1 if is_first_graph else min(worker_count(), _MAX_WORKERS, _size(files) // _MIN_SHARE_BYTES)
    most_bytes = min(_size(files) // max(wanted, 1) + 1, _MAX_SHARE_BYTES)
    return even_batches(files, lambda file: file.size_bytes, most_bytes)


def _size(files: list[PendingFile]) -> int:
    return sum(file.size_bytes for file in files)
