"""Looking after the index itself: snapshots, and the doctor's examination of its stores."""

from pathlib import Path

from codedossier.indexing import snapshot_files
from codedossier.indexing.snapshot import take_snapshot
from codedossier.model import DossierError
from codedossier.operations.admin.context import AdminContext
from codedossier.operations.admin.status import Status, finished_status, render_status
from codedossier.operations.answers.declaration import Answer, Parameters, operation
from codedossier.operations.answers.text import Span, Text, row
from codedossier.store.database import is_sound
from codedossier.wording import in_bytes


class SnapshotParameters(Parameters):
    # An absolute path, since the owner may stand in another folder.
    file: Path


class SavedSnapshot(Answer):
    file: str
    bytes: int


class Examination(Answer):
    # Each store by its name, and whether it was found sound. One that was not has been made again.
    stores: dict[str, bool]
    has_bad_settings: bool
    status: Status


def _render_saved(saved: SavedSnapshot) -> Text:
    yield row("Saved ", Span(saved.file, "place"), f", {in_bytes(saved.bytes)}.")


@operation(needs=(), render=_render_saved, is_tool=False)
def save_snapshot(context: AdminContext, asked: SnapshotParameters) -> SavedSnapshot:
    """Brings every stage up to date, and writes the index to one file."""
    build, _ = context.finish()
    failures = {name: stage.note for name, stage in build.pipeline.stages.items() if stage.has_failed}
    if stage := next((name for name in failures if name != "vectors"), None):
        raise DossierError(f"no snapshot was saved, since the {stage} stage failed: {failures[stage]}")
    try:
        with take_snapshot(build, context.builds.embeddings.answering) as index:
            snapshot_files.save_snapshot(index, asked.file)
    except OSError as error:
        raise DossierError(f"{asked.file} could not be written: {error.strerror}") from None
    notes = [f"The snapshot lacks vectors: {note}" for note in failures.values()]
    return SavedSnapshot(file=str(asked.file), bytes=asked.file.stat().st_size, notes=notes)


@operation(needs=(), render=render_status, is_tool=False)
def load_snapshot(context: AdminContext, asked: SnapshotParameters) -> Status:
    """Takes a snapshot as the index, and indexes what the checkout has otherwise."""
    notes = context.once("load", lambda: snapshot_files.load_snapshot(asked.file, context.builds))
    status = finished_status(context)
    status.notes += notes
    return status


@operation(needs=(), render=None, is_tool=False)
def check_stores(context: AdminContext, asked: Parameters) -> Examination:
    """Reads every store through, makes again those that are damaged, and finishes the index."""
    builds, stores = context.builds, {}
    for database in (builds.answering.stores.database, builds.embeddings.database):
        stores[database.path.name] = is_sound(database.path)
        if not stores[database.path.name]:
            builds.settle(database.path)
    stores |= builds.answering.stores.check_keywords()
    builds.finish(context.cancelled)
    if vectors := builds.embeddings.chosen:
        stores["chroma"] = vectors.chroma.check()
    return Examination(
        stores=stores, status=finished_status(context), has_bad_settings=bool(builds.answering.inputs.settings_problem)
    )
