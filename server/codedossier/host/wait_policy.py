"""How long a request waits for the stages. Both ways return the build that is to answer, and what it has pending."""

import math
import threading
import time

from codedossier.indexing.build import Build
from codedossier.indexing.builds import Builds
from codedossier.indexing.pipeline import Closed
from codedossier.model import STAGE_NAMES, StageName

COMMAND_WAIT_SECONDS = 30
SERVER_WAIT_SECONDS = 2
# For the stages that an answer can do without. There they take seconds, and those of a moment ago rank as well.
_LARGE_WORKSPACE_WAIT_SECONDS = 0.25
# For a finished index to open, or for saved files. It only runs out when half the workspace has changed.
CATCH_UP_SECONDS = 10
# A disk gets cleared and a service comes back, with no file changing to show it.
_SECONDS_BEFORE_RETRYING = 30
# A mount may report no changes, and the system may run out of watches for new folders, both without a word.
_SECONDS_BETWEEN_WHOLE_SCANS = 60
_POLL_SECONDS = 0.05


def _check_unchanged(builds: Builds, changes: int) -> None:
    """The stages may have found damage or a new encoding, and the request then starts over."""
    builds.settle()
    if changes != builds.changes:
        raise Closed


def wait_as_command(
    builds: Builds, needs: set[StageName], drawn_on: list[StageName], cancelled: threading.Event
) -> tuple[Build, list[StageName]]:
    until = time.monotonic() + COMMAND_WAIT_SECONDS
    if (newest := builds.newest) is not builds.answering and drawn_on and not newest.pipeline.newest_request:
        # With no server and no `dossier index`, nothing else would ever finish a rebuild.
        newest.pipeline.wait(STAGE_NAMES, newest.request(STAGE_NAMES), until, cancelled)
        builds.settle()
    changes, build, newest = builds.changes, builds.answering, builds.newest
    if build.is_outdated and all(newest.pipeline.stages[stage].answered for stage in drawn_on):
        # It has all that this command draws on, and by today's rules.
        build = newest
    request = build.request(drawn_on)
    build.pipeline.wait(needs - {"vectors"}, request, math.inf, cancelled)
    build.pipeline.wait(drawn_on, request, time.monotonic() + COMMAND_WAIT_SECONDS, cancelled)
    _check_unchanged(builds, changes)
    return build, build.pipeline.unanswered(drawn_on, request)


def wait_as_server(
    builds: Builds,
    needs: set[StageName],
    drawn_on: list[StageName],
    opened_at: float,
    cancelled: threading.Event,
    needs_dependants: bool,
) -> tuple[Build, list[StageName]]:
    changes, build, arrived_at = builds.changes, builds.answering, time.monotonic()
    pipeline = build.pipeline
    request, requested_at = pipeline.newest_request, pipeline.requested_at
    has_failures = any(stage.has_failed for stage in builds.newest.pipeline.stages.values())
    if has_failures and arrived_at > requested_at + _SECONDS_BEFORE_RETRYING:
        builds.refresh(())
    elif arrived_at > build.inputs.whole_scan_at + _SECONDS_BETWEEN_WHOLE_SCANS:
        builds.refresh()
    if build.was_finished:
        pipeline.wait(drawn_on, 1, opened_at + CATCH_UP_SECONDS, cancelled)

    def after_the_change(stage: StageName, seconds: float) -> float:
        """Not after this request, or each would be slow for as long as a long stage runs."""
        return min(max(pipeline.stages[stage].awaited_since, build.inputs.changed_at), requested_at) + seconds

    def wait_for_the_saved_files(stage: StageName, until: float) -> None:
        """The files that depend on them may be hundreds. For most requests, those are left pending."""
        while pipeline.unanswered([stage], request) and (now := time.monotonic()) < until:
            if stage == "graph" and build.inputs.is_linking_dependants and not needs_dependants:
                return
            pipeline.wait([stage], request, min(until, now + _POLL_SECONDS), cancelled)

    # The scan comes first, since it finds out whether anything has changed.
    awaited: list[StageName] = ["symbols", "graph"] if "graph" in needs else ["symbols"] if "symbols" in needs else []
    for stage in [stage for stage in awaited if pipeline.stages[stage].answered]:
        wait_for_the_saved_files(stage, after_the_change(stage, CATCH_UP_SECONDS))
    for stage in sorted(needs, key=STAGE_NAMES.index):
        # A run that has taken this long in a large workspace is not about to end.
        if not (build.stores.is_large and arrived_at > after_the_change(stage, CATCH_UP_SECONDS)):
            wait_for_the_saved_files(stage, arrived_at + SERVER_WAIT_SECONDS)
    seconds = _LARGE_WORKSPACE_WAIT_SECONDS if build.stores.is_large else SERVER_WAIT_SECONDS
    for stage in drawn_on:
        # The signals come last and cover the whole workspace, so they would use up that time after every save.
        if stage != "signals" or not build.stores.is_large:
            pipeline.wait([stage], request, after_the_change(stage, seconds), cancelled)
    _check_unchanged(builds, changes)
    return build, build.pipeline.unanswered(drawn_on, request)
