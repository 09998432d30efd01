"""A review for CI: as a Markdown comment, as SARIF, and as an exit status."""

import argparse
import json
import re
import sys
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from codedossier.frontends.markdown import literal
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import printable
from codedossier.operations.review.report import RULES, SEVERITIES, Finding, Location, Review
from codedossier.wording import first_few

_SARIF_LINKS = 10


def _prose(text: str) -> str:
    """A word that is more than letters may come from the repository, so it is set as code."""
    plain = re.compile(r"\(?[^\W_]+%?[,.:)]*")
    return " ".join(word if plain.fullmatch(word) else literal(word) for word in printable(text).split())


def _place(path: str, line: int) -> str:
    return literal(f"{path}:{line}")


def _title(symbol: Symbol) -> str:
    return f"{_place(symbol.path, symbol.line)} {literal(symbol.qualified_name)}"


def _section(title: str, entries: Sequence[str], limit: int | None) -> Iterator[str]:
    if entries:
        yield from ("", f"### {title}", "", *(f"- {entry}" for entry in entries[:limit]))
    if limit and len(entries) > limit:
        yield f"- and {len(entries) - limit:,} more"


def _finding(finding: Finding, limit: int) -> str:
    related = [f"  - {_place(each.path, each.line)} {literal(each.text)}" for each in finding.related[:limit]]
    return "\n".join(
        [f"**{finding.severity}** {_place(finding.path, finding.line)} {_prose(finding.message)}", *related]
    )


def markdown(review: Review) -> str:
    limit = review.limit
    changes = [f"{_title(each)}, {each.extent()}. {_prose(' '.join(each.reasons))}" for each in review.changes]
    uncovered = [f"{_title(each)}: {first_few(list(map(str, each.lines)), limit)}" for each in review.uncovered]
    lines = [
        f"## {review.title()}",
        *_section("Findings", [_finding(each, limit) for each in review.findings], None),
        *_section("Read first", changes, limit),
        *_section("Other changed files", [f"{literal(x.path)}, {x.change}" for x in review.other_files()], limit),
        *_section("Routes that run it", [literal(each.route) for each in review.routes], limit),
        *_section("Jobs and listeners that run it", list(map(_title, review.jobs)), limit),
        *_section("Run all tests", list(map(_prose, review.run_all)), limit),
        *_section("Tests to run", [literal(each.path) for each in review.tests], limit),
        *_section("No way from a test to these is known", list(map(_title, review.untested)), limit),
        *_section("No test ran these new lines", uncovered, limit),
        *_section("Who knows this code", [f"{literal(each.name)} {each.share:.0%}" for each in review.reviewers], None),
        *_section("Notes", list(map(_prose, review.notes)), None),
    ]
    return "\n".join(map(str.rstrip, lines))


def _sarif_location(place: Finding | Location) -> dict[str, Any]:
    artifact = {"uri": quote(place.path), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": place.line}}}


def _sarif_text(text: str) -> str:
    """In SARIF, square brackets make a link and braces a placeholder."""
    return re.sub(r"[\[\]\\]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")


def _sarif_rule(rule: str, meaning: str, remedy: str) -> dict[str, Any]:
    texts = {"shortDescription": meaning, "fullDescription": f"{meaning} {remedy}", "help": remedy}
    return {"id": rule, **{field: {"text": text} for field, text in texts.items()}}


def _sarif_result(finding: Finding) -> dict[str, Any]:
    """GitHub shows a result only on a line that the pull request changed, and other places only through links."""
    links = [f"[{_sarif_text(f'{each.path}:{each.line}')}]({number})" for number, each in enumerate(finding.related, 1)]
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": " ".join([_sarif_text(finding.message), *links[:_SARIF_LINKS]])},
        "locations": [_sarif_location(finding.cause or finding)],
        "relatedLocations": [
            {"id": number, "message": {"text": _sarif_text(each.text)}, **_sarif_location(each)}
            for number, each in enumerate(finding.related, 1)
        ],
    }


def sarif(review: Review) -> str:
    rules = [_sarif_rule(rule, *texts) for rule, texts in RULES.items()]
    unseen = [{"level": "warning", "message": {"text": _sarif_text(sentence)}} for sentence in review.unseen]
    run = {
        "tool": {"driver": {"name": "Dossier", "version": version("codedossier"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": unseen}],
        "results": list(map(_sarif_result, review.findings)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, ensure_ascii=False, indent=2)


FORMATS = {"markdown": markdown, "sarif": sarif}


def add_review_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json", *FORMATS), default="text", help="Default: text.")
    explanation = "Exit with status 1 if a finding is at least this severe, or a part of the change could not be seen."
    parser.add_argument("--fail-on", choices=SEVERITIES, help=explanation)
    parser.add_argument("--allow-unseen", action="store_true", help="With --fail-on, go by the findings alone.")


def fails(review: Review, options: argparse.Namespace) -> bool:
    if not options.fail_on:
        return False
    if review.unseen and not options.allow_unseen:
        print("dossier: the review could not see all that it had to. --allow-unseen passes that.", file=sys.stderr)
        return True
    return any(SEVERITIES.index(each.severity) <= SEVERITIES.index(options.fail_on) for each in review.findings)
