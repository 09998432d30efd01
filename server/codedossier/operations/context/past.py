"""What history has to say about the code of a task."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime

from codedossier.operations.answers.co_changes import co_changes
from codedossier.operations.answers.declaration import Context
from codedossier.operations.context.brief import Companion, Precedent
from codedossier.ranking.lexical import Candidates, Lexicon, counted_terms
from codedossier.store.history.commit_search import bodies_of
from codedossier.store.history.reading import Commit, History
from codedossier.store.symbols import StoredSymbol

# What a commit is worth to each symbol that it changed, beside the 1 of the message that matches best.
_FOR_BIRTH, _FOR_LAST_FIX, _FOR_LAST = 0.3, 0.25, 0.15
_BODY_LENGTH = 240
_WITH_COMPANIONS = 3

# With the chance that each is the code that matters most.
Shares = Mapping[StoredSymbol, float]


def _standing(history: History) -> dict[Commit, float]:
    counted = [change for change in history.changes if change.counted]
    points = {change.commit: _FOR_BIRTH * (change.kind == "added") for change in counted}
    if counted:
        points[counted[0].commit] += _FOR_LAST
    if fix := next((commit for commit in points if commit.is_fix), None):
        points[fix] += _FOR_LAST_FIX
    return points


def _opening(body: str) -> str:
    text = " ".join(body.split())
    return text if len(text) <= _BODY_LENGTH else f"{text[:_BODY_LENGTH].rpartition(' ')[0]}…"


def precedents(
    context: Context, query: str, shares: Shares, histories: Mapping[int, History], limit: int
) -> list[Precedent]:
    """Among the commits that changed the code: those whose message is like the query, its birth and its last fix."""
    changed = defaultdict[Commit, dict[StoredSymbol, float]](dict)
    for symbol in (each for each in shares if each.key in histories):
        for commit, points in _standing(histories[symbol.key]).items():
            changed[commit][symbol] = points
    messages = Lexicon(context.index.messages)
    matches = messages.scores(messages.words(counted_terms(query)), Candidates([commit.id for commit in changed]))
    likeness = dict(zip(changed, (matches / matches.max(initial=1e-9)) ** 2, strict=True))
    worth = {
        commit: max(shares[symbol] ** 0.5 * (points + likeness[commit]) for symbol, points in symbols.items())
        for commit, symbols in changed.items()
    }
    chosen = sorted(filter(worth.get, worth), key=lambda commit: (-worth[commit], commit.sha))[:limit]
    bodies = bodies_of(context.db, (commit.id for commit in chosen))
    return [
        Precedent(
            sha=commit.sha,
            author=commit.author,
            date=datetime.fromtimestamp(commit.time, UTC).isoformat(),
            subject=commit.subject,
            body=_opening(bodies[commit.id]),
            is_fix=commit.is_fix,
            changed=[symbol.qualified_name for symbol in changed[commit]],
        )
        for commit in chosen
    ]


def companions(
    context: Context, shares: Shares, histories: Mapping[int, History], test_paths: Collection[str], limit: int
) -> list[Companion]:
    """Of the first few symbols, and without what the answer has already."""
    ids, paths = {each.id for each in shares}, {each.path for each in shares}
    found: dict[str, Companion] = {}
    for symbol in (each for each in list(shares)[:_WITH_COMPANIONS] if each.key in histories):
        file = context.index.symbol_table.files[symbol.file]
        for each in co_changes(context.db, file, symbol, histories[symbol.key]):
            is_said = each.path in test_paths or (each.symbol.id in ids if each.symbol else each.path in paths)
            if not is_said:
                found.setdefault(
                    each.symbol.id if each.symbol else each.path, Companion(**dict(each), of=symbol.qualified_name)
                )
    return list(found.values())[:limit]
