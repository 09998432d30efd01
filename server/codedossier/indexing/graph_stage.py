"""The graph stage: links the files that changed, and those that the changes can affect."""

from codedossier.graph import relink
from codedossier.indexing.stage import StageRun
from codedossier.store import graph
from codedossier.store.database import set_meta
from codedossier.store.files import generation


def update(run: StageRun) -> str | None:
    if run.rebuild:
        with run.database.write() as db:
            graph.forget_all(db)
            set_meta(db, graph.SURVEYED_KEY, None)
    with run.database.read() as db:
        current, surveyed = generation(db), graph.surveyed_generation(db)
    if current != surveyed:
        survey = run.child.call(relink.survey, run.database.path)
        with run.database.write() as db:
            graph.write_survey(db, survey)
            set_meta(db, graph.SURVEYED_KEY, current)
    with run.database.read() as db:
        total = len(graph.pending_files(db))
    done = 0
    for batch in run.child.stream(relink.link_pending, run.database.path) if total else ():
        with run.database.write() as db:
            for linked in batch:
                graph.write_linked(db, linked)
        done += len(batch)
        run.report(done, total)
    return None
