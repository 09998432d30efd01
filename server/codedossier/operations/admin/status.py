"""What the index holds, and how far it has come."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from pydantic import Field

from codedossier.indexing.builds import Builds
from codedossier.indexing.outcomes import present_basis, read_outcome
from codedossier.indexing.pipeline import State
from codedossier.indexing.snapshot import take_snapshot
from codedossier.model import STAGE_NAMES, StageName
from codedossier.operations.admin.configurations import configuration_problems
from codedossier.operations.admin.context import AdminContext
from codedossier.operations.answers.declaration import Answer, Parameters, Part, operation
from codedossier.operations.answers.text import Span, Style, Text, faint, heading, row
from codedossier.settings import SETTINGS_FILE
from codedossier.store.files import (
    count_all_by_language,
    count_files,
    count_lines,
    garbled_paths,
    generation,
    skipped_files,
)
from codedossier.store.graph import Status as CallStatus
from codedossier.store.graph import call_counts
from codedossier.store.links import link_counts
from codedossier.store.symbols import count_symbols
from codedossier.wording import counted, first_few

_SKIPPED_SHOWN = 10
_STATE_STYLES: dict[State, Style] = {"done": "good", "failed": "danger", "running": "warning", "pending": "warning"}


class IndexParameters(Parameters):
    force: bool = Field(False, description="Rebuild all but the vectors, while the present index goes on answering.")


class StageStatus(Part):
    state: State
    done: int
    total: int
    # Why the stage failed, or what its result lacks.
    note: str | None


class SkippedFile(Part):
    path: str
    reason: str


class Status(Answer):
    root: str
    folder: str
    generation: int
    embedder: str
    stages: dict[StageName, StageStatus]
    # Texts of source that have an estimate, until a server is idle and the model embeds them.
    pending_vectors: int
    files: int
    lines: int
    symbols: int
    # The number of files in each language.
    languages: dict[str, int]
    # For each language, the number of call sites with each status.
    calls: dict[str, dict[CallStatus, int]]
    # The same for the links of each framework.
    links: dict[str, dict[CallStatus, int]]
    skipped: list[SkippedFile]
    # Files with bytes that did not decode.
    undecoded: list[str]


def render_status(status: Status) -> Text:
    yield heading(status.root)
    yield row(
        " · ".join([counted(status.files, "file"), counted(status.lines, "line"), counted(status.symbols, "symbol")])
    )
    yield row(faint(", ".join(f"{name} {files:,}" for name, files in list(status.languages.items())[:8])))
    yield row()
    for name, stage in status.stages.items():
        progress = f" {stage.done:,} of {stage.total:,}" if stage.state == "running" and stage.total else ""
        note = f"  {stage.note}" if stage.note else ""
        yield row(f"  {name:<8} ", Span(stage.state + progress, _STATE_STYLES[stage.state]), faint(note))
    if status.pending_vectors:
        estimates = f"{counted(status.pending_vectors, 'text')} of source, which search knows by estimates"
        yield row("  model    ", Span("pending", "warning"), faint(f"  {estimates} until a server is idle"))
    for title, counts in (("Calls", status.calls), ("Links", status.links)):
        yield from (row(), heading(title), *_render_shares(counts)) if counts else ()
    if status.skipped:
        yield row()
        yield from _render_skipped(status.skipped)


def _render_shares(by_name: dict[str, dict[CallStatus, int]]) -> Text:
    for name, counts in sorted(by_name.items(), key=lambda entry: -sum(entry[1].values())):
        total = sum(counts.values())
        shares = " · ".join(f"{number / total:.0%} {status}" for status, number in counts.items())
        yield row(f"  {name:<11}{total:>9,}  ", faint(shares))


def _render_skipped(skipped: list[SkippedFile]) -> Text:
    causes = Counter(file.reason.partition(":")[0] for file in skipped)
    tally = ", ".join(f"{cause} ({number:,})" for cause, number in causes.most_common())
    yield row(Span(f"Skipped {counted(len(skipped), 'file')}", "heading"), f": {tally}")
    # Nobody is surprised that pictures are left out.
    surprising = [file for file in skipped if file.reason != "binary"]
    for file in surprising[:_SKIPPED_SHOWN]:
        yield row("  ", Span(file.path, "place"), faint(f"  {file.reason}"))
    if len(surprising) > _SKIPPED_SHOWN:
        yield row(faint(f"  and {len(surprising) - _SKIPPED_SHOWN:,} more, which the JSON lists"))


def _undecoded_note(paths: list[str], encoding: str) -> str:
    return (
        f"{counted(len(paths), 'file')} did not decode as {encoding} ({first_few(paths, 3)}). "
        f"Set `encoding` in {SETTINGS_FILE} to make them readable."
    )


def _notes(builds: Builds) -> Iterator[str]:
    if builds.answering is not builds.newest:
        yield "The stages shown are those of a rebuild. Until they are done, the earlier index answers."
    if (answering := builds.embeddings.answering) and answering is not builds.embeddings.chosen:
        yield f"Until {builds.embeddings.choice.name} has made every vector, {answering.choice.name} answers."
    # A server may fail between two runs of the stage, whose own note then does not tell.
    trouble = builds.embeddings.chosen and builds.embeddings.chosen.chroma.trouble
    if trouble and trouble != builds.newest.pipeline.stages["vectors"].note:
        yield trouble
    if shortage := builds.shortage.note:
        yield shortage
    if builds.watching_note:
        yield builds.watching_note


def _stage_status(context: AdminContext, stage: StageName, awaited: int | None) -> StageStatus:
    builds = context.builds
    progress, last = builds.newest.pipeline.stages[stage], read_outcome(context.db, stage)
    if awaited and progress.answered >= awaited:
        # A watcher may have started the next run already, which is not the one that was waited for.
        state: State = "failed" if progress.has_failed else "done"
        return StageStatus(state=state, done=progress.done, total=progress.total, note=progress.note)
    still_holds = context.index.database_file.is_relative_to(builds.newest.folder) and last.basis == present_basis(
        context.db
    )
    if stage == "vectors":
        still_holds &= last.has_failed or builds.embeddings.is_complete
    if still_holds and not progress.answered and not progress.total:
        return StageStatus(state="failed" if last.has_failed else "done", done=0, total=0, note=last.note)
    return StageStatus(state=progress.state, done=progress.done, total=progress.total, note=progress.note)


def _status(context: AdminContext, awaited: int | None = None) -> Status:
    """`awaited` is the pipeline's request that the asker has waited for, if there is one."""
    index, db, builds = context.index, context.db, context.builds
    stages = {stage: _stage_status(context, stage, awaited) for stage in STAGE_NAMES}
    undecoded = garbled_paths(db)
    return Status(
        root=str(index.root),
        folder=str(builds.folder),
        generation=generation(db),
        embedder=builds.embeddings.choice.name,
        stages=stages,
        pending_vectors=builds.embeddings.chosen.pending() if builds.embeddings.chosen else 0,
        files=count_files(db),
        lines=count_lines(db),
        symbols=count_symbols(db),
        languages=count_all_by_language(db),
        skipped=[SkippedFile(path=path, reason=reason) for path, reason in skipped_files(db).items()],
        calls={language: counts for language, counts in call_counts(db).items() if any(counts.values())},
        links=link_counts(db),
        undecoded=undecoded,
        notes=[
            *_notes(builds),
            *configuration_problems(db),
            *([_undecoded_note(undecoded, index.settings.encoding)] if undecoded else []),
        ],
    )


@operation(needs=(), uses=["symbols"], render=render_status)
def status(context: AdminContext, asked: Parameters) -> Status:
    """Show what the index holds, which stages are complete, and which files were skipped and why.

    Use it when an answer seems to lack something. To get your bearings, use overview.
    """
    return _status(context)


@operation(needs=(), render=render_status, is_tool=False)
def index(context: AdminContext, asked: IndexParameters) -> Status:
    """Bring every stage of the index up to date. Only what changed is read again."""
    if asked.force:
        context.once("rebuild", context.builds.start)
    return finished_status(context)


def finished_status(context: AdminContext) -> Status:
    """Waits for every stage, which may leave another build answering."""
    built, request = context.finish()
    with take_snapshot(built) as index:
        return _status(replace(context, index=index), request)
