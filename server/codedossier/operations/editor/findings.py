"""A review's findings on the uncommitted change, each on the lines where something is left to do."""

from collections.abc import Callable, Iterator

from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.review.comparison import compared
from codedossier.operations.review.contracts.leftovers import by_breach, finding_of
from codedossier.operations.review.contracts.lost_uses import lost_uses
from codedossier.operations.review.contracts.signatures import misfits
from codedossier.operations.review.report import RULES, Finding, Location, Rule, Severity
from codedossier.store.files import generation, repository_heads


class FindingsParameters(Parameters):
    # The `state` of the answer that the editor has.
    known_state: str | None = None


class Problem(Part):
    rule: Rule
    severity: Severity
    message: str
    path: str
    line: int
    related: list[Location]


class Problems(Answer):
    # It differs whenever the files or the last commit do.
    state: str
    # None if the state is the known one.
    problems: list[Problem] | None


def _problems(finding: Finding) -> Iterator[Problem]:
    """What is left behind is shown at each use, and leads to its cause. Anything else leads to what it names."""
    is_at_uses = finding.rule == "leftBehind"
    cause = [finding.cause.model_copy(update={"text": "The change is here"})] if finding.cause else []
    for place in finding.related if is_at_uses and finding.related else [finding]:
        yield Problem(
            rule=finding.rule,
            severity=finding.severity,
            message=f"{finding.message} {RULES[finding.rule][1]}" if not is_at_uses else finding.message,
            path=place.path,
            line=place.line,
            related=cause if is_at_uses else finding.related,
        )


def _answer(context: Context, asked: FindingsParameters, find: Callable[[Context], list[Finding]]) -> Problems:
    head = repository_heads(context.db).get("")
    if (state := f"{generation(context.db)} {head}") == asked.known_state:
        return Problems(state=state, problems=None)
    # Before the first commit everything is new, and outside git nothing is.
    findings = find(context) if head else []
    return Problems(state=state, problems=[each for finding in findings for each in _problems(finding)])


def _broken_calls(context: Context) -> list[Finding]:
    with compared(context) as comparison:
        leftovers = (*lost_uses(comparison, []), *misfits(comparison)) if comparison.files else ()
        return [
            finding_of(breach, own, comparison.changed_line(breach.path, breach.line, breach.is_in_base))
            for breach, own in by_breach(leftovers).items()
        ]


def _all_findings(context: Context) -> list[Finding]:
    with compared(context) as comparison:
        if not comparison.files:
            return []
        from codedossier.operations.review.operation import find_all  # It brings scipy and networkx.

        return find_all(comparison, [], [])


@operation(needs=["graph"], render=None, is_tool=False)
def first_problems(context: Context, asked: FindingsParameters) -> Problems:
    """The uses and calls that are left behind. They need neither history nor every link joined twice."""
    return _answer(context, asked, _broken_calls)


@operation(needs=["graph"], uses=["history"], render=None, is_tool=False)
def problems(context: Context, asked: FindingsParameters) -> Problems:
    """All findings of `review`."""
    return _answer(context, asked, _all_findings)
