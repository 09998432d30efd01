"""What a change broke: uses of what is gone, calls that no longer fit, and links that lead nowhere."""

from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.contracts.leftovers import by_breach, finding_of
from codedossier.operations.review.contracts.lost_links import lost_links
from codedossier.operations.review.contracts.lost_uses import lost_uses
from codedossier.operations.review.contracts.signatures import misfits
from codedossier.operations.review.report import Finding


def find_left_behind(comparison: Comparison, unseen: list[str]) -> list[Finding]:
    leftovers = (*lost_uses(comparison, unseen), *misfits(comparison), *lost_links(comparison))
    return [
        finding_of(breach, own, comparison.changed_line(breach.path, breach.line, breach.is_in_base))
        for breach, own in by_breach(leftovers).items()
    ]
