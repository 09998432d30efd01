"""A dossier as a hover. Whatever comes from the repository is escaped, so that it stays text."""

import re
from collections.abc import Iterator
from pathlib import Path

from codedossier.operations.measures import value_text
from codedossier.operations.symbol import Dossier
from codedossier.operations.text import printable
from codedossier.wording import span_of_days

_COMMITS_SHOWN = 3
_SIGNAL_TITLES = {
    "commitCount": "Commits",
    "bugFixRate": "Fixes",
    "ageDays": "Last change",
    "fanIn": "Callers",
    "testCount": "Tests",
    "lines": "Lines",
    "complexity": "Complexity",
}


def literal(text: str) -> str:
    """A code span, in which no renderer finds markup, a link or an icon. Neovim would show backslash escapes."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{printable(text).strip() or ' '}{padding}{fence}"


def _signal_lines(dossier: Dossier) -> Iterator[str]:
    for name, title in _SIGNAL_TITLES.items():
        reading = dossier.signals[name]
        if not isinstance(reading.value, int | float):
            continue
        if name == "ageDays":
            value = f"{span_of_days(reading.value)} ago" if reading.value else "today"
        else:
            value = f"{reading.value:.0f}%" if name == "bugFixRate" else value_text(reading)
        yield f"{title} **{value}**" + (f" ({reading.label})" if reading.label else "")


def _paragraphs(dossier: Dossier, root: Path) -> Iterator[str]:
    assert dossier.symbol
    risk = dossier.risk if dossier.risk and dossier.risk.level != "unknown" else None
    yield f"**Dossier** {literal(dossier.symbol.qualified_name)}" + (f" · **{risk.level} risk**" if risk else "")
    if risk and risk.level != "low":
        owner = str(dossier.signals["owner"].value)
        yield "\n".join(
            f"- {reason.replace(f': {owner} wrote', f': {literal(owner)} wrote')}" for reason in risk.reasons
        )
    yield " · ".join(_signal_lines(dossier))
    if dossier.owners:
        yield "Owners: " + ", ".join(f"{literal(owner.name)} {owner.share:.0%}" for owner in dossier.owners)
    if dossier.commits:
        yield "**Last commits**"
        yield "\n".join(
            f"- {commit.date[:10]} {literal(commit.subject)} by {literal(commit.author)}"
            for commit in dossier.commits[:_COMMITS_SHOWN]
        )
    if dossier.callers:
        total = dossier.signals["fanIn"].value
        yield "**Callers**" if total == len(dossier.callers) else f"**Main callers** of {total}"
        yield "\n".join(
            f"- [{literal(caller.qualified_name)}]({(root / caller.path).as_uri()}#L{caller.line})"
            for caller in dossier.callers
        )
    yield from map(literal, dossier.notes)


def hover_markdown(dossier: Dossier, root: Path) -> str:
    return "\n\n".join(_paragraphs(dossier, root))
