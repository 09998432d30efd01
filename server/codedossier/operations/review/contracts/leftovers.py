"""A line that a change broke, and the findings that such lines make."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from codedossier.operations.review.changes import Change
from codedossier.operations.review.report import SEVERITIES, Finding, Location, Severity
from codedossier.syntax.roles import is_test_path
from codedossier.wording import counted

_VERDICTS: dict[Severity, str] = {"error": "left behind", "warning": "that may be left behind", "note": "to check"}


class Breach(NamedTuple):
    """What a change did to something that others rely on."""

    # A sentence without its end, such as "Cart.total was removed".
    text: str
    # Where. The line is one of the base, or else a present one.
    path: str
    line: int
    is_in_base: bool = False
    change: Change | None = None

    @classmethod
    def of(cls, change: Change, fate: str = "") -> "Breach":
        assert change.old
        new = change.body.symbol
        fates = {
            "removed": "was removed",
            "renamed": f"was renamed to {new.name}",
            "moved": f"moved to {new.id}",
            "edited": "has a new signature",
        }
        text = f"{change.old.symbol.qualified_name} {fate or fates[change.kind]}"
        return cls(text, new.path, new.line, not change.new, change)


# Of one use. None if it is not broken.
Verdict = tuple[Breach, Severity] | None


class Leftover(NamedTuple):
    breach: Breach
    location: Location
    severity: Severity = "error"


def by_breach(leftovers: Iterable[Leftover]) -> dict[Breach, list[Leftover]]:
    found: defaultdict[Breach, list[Leftover]] = defaultdict(list)
    for each in leftovers:
        found[each.breach].append(each)
    # Fixing the uses of a class that has moved fixes those of its members.
    olds = {breach: change.old.symbol for breach in found if (change := breach.change) and change.old}
    lost = {old.key for breach, old in olds.items() if breach.change and breach.change.kind != "edited"}
    return {breach: own for breach, own in found.items() if breach not in olds or olds[breach].parent not in lost}


def finding_of(breach: Breach, leftovers: list[Leftover], cause: Location | None) -> Finding:
    by_place = {(each.location.path, each.location.line): each.location for each in leftovers}
    places = [by_place[place] for place in sorted(by_place, key=lambda place: (is_test_path(place[0]), place))]
    severity = min((each.severity for each in leftovers), key=SEVERITIES.index)
    return Finding(
        rule="leftBehind",
        severity=severity,
        message=f"{breach.text}, with {counted(len(places), 'use')} {_VERDICTS[severity]}.",
        path=places[0].path,
        line=places[0].line,
        related=places,
        cause=cause,
    )
