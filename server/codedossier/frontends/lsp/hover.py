"""A dossier in a dozen lines. An editor shows it beside the hover of the language's own server."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from lsprotocol import types

from codedossier.frontends.lsp.buffers import ask_about, to_range
from codedossier.frontends.lsp.connection import DossierServer
from codedossier.frontends.lsp.editor_settings import Plugin
from codedossier.frontends.lsp.links import link_markdown
from codedossier.frontends.lsp.places import file_link, locations, place_of
from codedossier.frontends.markdown import command_link, literal, plain_text, prose
from codedossier.operations.answers.histories import Commit
from codedossier.operations.answers.measures import Reading, Signals, value_text
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.editor.commits import shortened
from codedossier.operations.editor.cursor import Activity, Card, Hover
from codedossier.operations.editor.lenses import RISK_SIGNS
from codedossier.ranking.risk import CONCERNS
from codedossier.signals.signal import TOO_FEW_COMMITS
from codedossier.wording import counted, span_of_days

# VS Code makes a hover scroll beyond a dozen lines, so few of them may wrap. The widths are in characters.
_COMMITS_SHOWN = 2
_CALLERS_SHOWN = 3
_SUBJECT_WIDTH = 56
_AUTHOR_WIDTH = 20
_NAME_WIDTH = 56
_REASONS_WIDTH = 150
_BARS = "▁▂▃▄▅▆▇█"
_ONWARD = {
    "History": "showHistory",
    "Callers": "showCallers",
    "Call graph": "showCallGraph",
    "Impact": "showImpact",
    "Similar code": "findSimilar",
}
_SIGNAL_WORDS = {
    "commitCount": lambda value: counted(value, "commit"),
    "fixCount": lambda value: counted(value, "fix", "fixes"),
    "bugFixRate": lambda value: f"{value}% fixes",
    "lines": lambda value: counted(value, "line"),
    "complexity": lambda value: f"complexity {value}",
}


@dataclass(frozen=True)
class _Links:
    plugin: Plugin | None
    root: str
    symbol: str
    # Of the symbols that the card names, by id.
    locations: dict[str, types.Location]

    def to_symbol(self, symbol: Symbol) -> str:
        return file_link(literal(shortened(symbol.qualified_name, _NAME_WIDTH)), self.locations[symbol.id], self.plugin)

    def to_command(self, label: str, command: str, **more: str) -> str:
        argument = {"symbol": self.symbol, "root": self.root, **more}
        return command_link(label, command, argument) if self.plugin == "vscode" else label


def _fitting(texts: Sequence[str], width: int) -> int:
    """How many of them fit, side by side. The first always does."""
    return max(bisect_right(list(accumulate(len(text) + 2 for text in texts)), width), 1)


def sparkline(activity: Activity) -> str:
    """The lowest bar is kept for no commit at all."""
    steps = (len(_BARS) - 1) / max(*activity.commits, 3)
    return "".join(_BARS[math.ceil(commits * steps - 1e-9)] for commits in activity.commits)


def _signal_words(signals: Signals, *names: str) -> Iterator[str]:
    for name in names:
        value, label = signals[name].value, signals[name].label
        if label == TOO_FEW_COMMITS:
            yield f"*{label}*"
        elif isinstance(value, int | float):
            yield _SIGNAL_WORDS[name](round(value)) + (f" *({label})*" if label and label != "typical" else "")


def _heading(card: Card, symbol: Symbol, links: _Links) -> Iterator[str]:
    """The links come early, where they stay in sight below the hover of the language's own server."""
    risk, title = card.dossier.risk, f"**Dossier** · {literal(shortened(symbol.qualified_name, _NAME_WIDTH))}"
    if risk and risk.level in RISK_SIGNS:
        yield f"{title} · **{RISK_SIGNS[risk.level]} {risk.level} risk**"
    else:
        yield title + (" · low risk" if risk and risk.level == "low" else "")
    if links.plugin == "vscode":
        onward = ({"Flow": "showFlow"} if symbol.route else {}) | _ONWARD
        yield " · ".join(links.to_command(label, command) for label, command in onward.items())
    if risk and risk.level in RISK_SIGNS:
        yield " ".join(map(prose, risk.reasons[: _fitting(risk.reasons, _REASONS_WIDTH)]))


def _listing(symbols: Sequence[Symbol], total: Reading, links: _Links) -> str:
    shown = symbols[: _fitting([symbol.qualified_name for symbol in symbols], _NAME_WIDTH)]
    rest = round(total.value) - len(shown) if isinstance(total.value, int | float) else 0
    more = f" and {value_text(total.model_copy(update={'value': rest}))} more" if rest > 0 else ""
    return ", ".join(map(links.to_symbol, shown)) + more


def _facts(card: Card, symbol: Symbol, links: _Links) -> Iterator[tuple[str, str]]:
    dossier, signals = card.dossier, card.dossier.signals
    yield "Size", " · ".join(_signal_words(signals, "lines", "complexity"))
    # Many fixes among very many commits are a concern, which a healthy rate beside it would seem to deny.
    fixes = "fixCount" if signals["fixCount"].label in CONCERNS["fixes"]["fixCount"] else "bugFixRate"
    history = " · ".join(_signal_words(signals, "commitCount", fixes))
    if activity := card.activity:
        history += f" · `{sparkline(activity)}` over {span_of_days(max(activity.days, 1))}"
    yield "History", history
    owners = dossier.owners[: _fitting([owner.name for owner in dossier.owners], _NAME_WIDTH)]
    yield "Owners", ", ".join(f"{prose(owner.name)} {owner.share:.0%}" for owner in owners)
    callers, tests = signals["fanIn"].value, signals["testCount"].value
    if callers is not None and (callers or symbol.kind != "test"):
        listed = _listing(dossier.callers[:_CALLERS_SHOWN], signals["fanIn"], links)
        yield "Used by" if symbol.kind == "class" else "Callers", listed or "none that is resolved"
    if card.nearest_tests:
        yield "Tests", _listing(card.nearest_tests, signals["testCount"], links)
    elif isinstance(tests, int) and symbol.kind != "test":
        count = value_text(signals["testCount"])
        yield "Tests", f"{count} reach it from afar" if tests else "none reaches it through a resolved call"


def _commit_line(commit: Commit, links: _Links) -> str:
    day = links.to_command(commit.date[:10], "showRevision", sha=commit.sha)
    author = shortened(commit.author, _AUTHOR_WIDTH)
    return f"{day} {prose(shortened(commit.subject, _SUBJECT_WIDTH))} · {prose(author)}"


async def card_markdown(card: Card, root: str, server: DossierServer) -> str:
    dossier, symbol = card.dossier, card.dossier.symbol
    assert symbol
    named = [*dossier.callers[:_CALLERS_SHOWN], *card.nearest_tests]
    located = await locations(server, root, list(map(place_of, named)))
    links = _Links(server.plugin, root, symbol.id, {each.id: at for each, at in zip(named, located, strict=True)})
    paragraphs = [
        "  \n".join(_heading(card, symbol, links)),
        "  \n".join(f"**{title}** {words}" for title, words in _facts(card, symbol, links) if words),
        "  \n".join(_commit_line(commit, links) for commit in dossier.commits[:_COMMITS_SHOWN]),
        *(f"Note: {prose(note)}" for note in dossier.notes),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _in_clients_format(server: DossierServer, markdown: str) -> types.MarkupContent:
    """A client lists its formats by preference."""
    documents = server.client_capabilities.text_document
    formats = documents.hover.content_format if documents and documents.hover else None
    if formats and formats[0] == types.MarkupKind.PlainText:
        return types.MarkupContent(kind=types.MarkupKind.PlainText, value=plain_text(markdown))
    return types.MarkupContent(kind=types.MarkupKind.Markdown, value=markdown)


def register_hover(server: DossierServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(parameters: types.HoverParams) -> types.Hover | None:
        if not server.settings.hover:
            return None
        root, result = await ask_about(server, "hover", parameters.text_document.uri, parameters.position)
        found = Hover.model_validate(result)
        if not found.range:
            return None
        text = await (
            card_markdown(found.card, root, server) if found.card else link_markdown(server, root, found.links)
        )
        return types.Hover(contents=_in_clients_format(server, text), range=to_range(server, found.range))
