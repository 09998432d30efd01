"""What waits at an old version of a file during a walk, and how that is written down when the walk pauses."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from codedossier.history.commits.ancestry import Origin
from codedossier.history.compare.diff import Positions
from codedossier.history.compare.edits import Span
from codedossier.history.compare.texts import Text
from codedossier.history.file_history import FileHistory, Trail, Waypoint

NO_ROWS: Positions = np.zeros(0, np.intp)


class Followed(NamedTuple):
    file_history: FileHistory
    # Where its lines start in the walk's table of writers.
    first_place: int

    @property
    def places(self) -> slice:
        return slice(self.first_place, self.first_place + len(self.file_history.writers))


@dataclass(slots=True)
class Waiting:
    """All that has been followed back to one version of a file."""

    text: Text
    origin: Origin
    files: set[Trail] = field(default_factory=set)
    definitions: list[tuple[Trail, Span]] = field(default_factory=list)
    # Pairs of arrays: rows of this version, and the places in the walk's table of writers that they stand for.
    lines: list[tuple[Positions, Positions]] = field(default_factory=list)
    # From how many newer versions.
    arrivals: int = 0

    def all_lines(self) -> tuple[Positions, Positions]:
        if len(self.lines) == 1:
            return self.lines[0]
        rows, places = zip(*self.lines, (NO_ROWS, NO_ROWS), strict=True)
        return np.concatenate(rows), np.concatenate(places)

    def is_passed_by(self, trail: Trail) -> bool:
        """Coming by the other side of a merge, a trail may have this and all before it from a stored history."""
        step = trail.steps.get(self.origin.commit.id)
        return step is not None and step.path == self.text.blob.path

    def take_up(self, waypoint: Waypoint, followed: Followed) -> None:
        trails = followed.file_history.trails()
        self.files.update(trails[position] for position in waypoint.files)
        self.definitions += [(trails[position], span) for position, span in waypoint.definitions]
        if waypoint.rows:
            self.lines.append((np.array(waypoint.rows), np.array(waypoint.own_rows) + followed.first_place))
        self.arrivals += 1


def frontiers(everywhere: Iterable[Waiting], followed: Sequence[Followed]) -> list[list[Waypoint]]:
    """For each of the followed files, the versions at which something of it waits."""
    found: list[list[Waypoint]] = [[] for _ in followed]
    first_places = np.array([each.first_place for each in followed])
    # A template shares the trail of its file.
    owners: defaultdict[Trail, list[tuple[int, int]]] = defaultdict(list)
    for number, each in enumerate(followed):
        for position, trail in enumerate(each.file_history.trails()):
            owners[trail].append((number, position))
    for waiting in everywhere:
        commit, earlier = waiting.origin
        waypoints: defaultdict[int, Waypoint] = defaultdict(partial(Waypoint, waiting.text.blob, commit.id, earlier))
        for trail in waiting.files:
            for number, position in owners[trail]:
                waypoints[number].files.append(position)
        for trail, span in dict.fromkeys(waiting.definitions):
            for number, position in owners[trail]:
                waypoints[number].definitions.append((position, span))
        rows, places = waiting.all_lines()
        numbers = first_places.searchsorted(places, "right") - 1
        for number in np.unique(numbers).tolist():
            waypoints[number].rows = rows[numbers == number].tolist()
            waypoints[number].own_rows = (places[numbers == number] - first_places[number]).tolist()
        for number, waypoint in waypoints.items():
            found[number].append(waypoint)
    return found
