"""The history of a symbol or file: its commits, its owners, its tickets and what changes along with it."""

from collections import Counter
from sqlite3 import Connection

from pydantic import Field

from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.extents import overlap
from codedossier.operations.answers.histories import Commit, Owner, history_caveats, history_of, owners_of
from codedossier.operations.answers.lookup import find_symbol_or_file
from codedossier.operations.answers.parts import Symbol, SymbolOrPath
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.store.files import File, files_by_id
from codedossier.store.history.reading import (
    Discount,
    History,
    changed_by,
    file_histories,
)
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.wording import counted

# What changed in fewer of a symbol's commits, or in a smaller share of them, did so by chance.
_LEAST_COMMITS_TOGETHER = 3
_LEAST_SHARE_TOGETHER = 0.2
# A commit to more files than this relates none of them to another.
_MAX_FILES_TOGETHER = 30
_MAX_CO_CHANGES = 8
_OWNERS_SHOWN = 5
_CO_AUTHORS_SHOWN = 2
_TICKETS_SHOWN = 12
_MAX_AUTHOR_WIDTH = 22

_DISCOUNT_WORDS: dict[Discount, str] = {
    "whitespace": "whitespace only",
    "move": "moved unchanged",
    "cosmetic": "only comments or types",
    "picked": "a copy of another commit",
    "ignored": "in .git-blame-ignore-revs",
    "bot": "by a bot",
    "sweeping": "a sweeping change",
    "boundary": "where the shallow clone ends",
    "burst": "part of a burst",
}


class HistoryParameters(Parameters):
    symbol: SymbolOrPath
    limit: int = Field(20, ge=1, le=10_000, description="How many commits to list, newest first.")


class CoChange(Part):
    path: str
    # None for a whole file.
    symbol: Symbol | None
    # How many of the counted commits changed it too, and their share from 0 to 1.
    commits: int
    share: float


class HistoryAnswer(Answer):
    path: str
    # None for a whole file.
    symbol: Symbol | None
    is_known: bool
    # Of all its commits, however few are listed.
    total: int = 0
    commit_count: int = 0
    fix_count: int = 0
    commits: list[Commit] = []
    owners: list[Owner] = []
    task_ids: list[str] = []
    co_changes: list[CoChange] = []


def _render(answer: HistoryAnswer) -> Text:
    yield row(*answer.symbol.title()) if answer.symbol else row(Span(answer.path, "place"))
    if not answer.commits:
        return
    uncounted = answer.total - answer.commit_count
    figures = [counted(answer.commit_count, "commit"), counted(answer.fix_count, "fix", "fixes")]
    yield row(" · ".join(figures), faint(f" · {uncounted:,} more not counted" if uncounted else ""))
    if answer.owners:
        yield row("Owners: ", _first([f"{owner.name} {owner.share:.0%}" for owner in answer.owners], _OWNERS_SHOWN))
    if answer.task_ids:
        yield row("Tickets: ", _first(answer.task_ids, _TICKETS_SHOWN))
    yield row()
    yield from _render_commits(answer.commits, answer.path)
    if answer.co_changes:
        yield row()
        yield heading("Usually changes with")
    for each in answer.co_changes:
        title = each.symbol.title() if each.symbol else (Span(each.path, "place"),)
        yield row("  ", *title, faint(f"  {each.commits} of {answer.commit_count} commits"))


def _first(items: list[str], limit: int) -> str:
    return ", ".join(items[:limit]) + (f" and {len(items) - limit:,} more" if len(items) > limit else "")


def _render_commits(commits: list[Commit], path: str) -> Text:
    width = min(max(len(commit.author) for commit in commits), _MAX_AUTHOR_WIDTH)
    for commit in commits:
        if commit.path != path:
            path = commit.path
            yield row(faint("then in "), Span(path, "place"))
        is_counted_fix = commit.is_fix and commit.counted
        label = "fix" if is_counted_fix and commit.change == "edited" else commit.change
        why = commit.not_counted_because
        yield row(
            faint(f"{commit.sha[:10]}  {commit.date[:10]}  "),
            f"{commit.author[:width]:<{width}}  ",
            Span(f"{label:<11} ", "warning" if is_counted_fix else "faint"),
            faint("│ "),
            Span(commit.subject, "plain" if commit.counted else "faint"),
            faint(f"  (with {_first(commit.co_authors, _CO_AUTHORS_SHOWN)})" if commit.co_authors else ""),
            faint(f"  (not counted: {_DISCOUNT_WORDS[why]})" if why else ""),
        )
        if commit.extracted_from:
            yield row(faint("taken out of "), Span(commit.extracted_from, "place"))


@operation(needs=["history"], render=_render)
def history(context: Context, asked: HistoryParameters) -> HistoryAnswer:
    """List the commits that changed a symbol or file, with its owners, tickets and what usually changes with it.

    It follows renames and moves. Use it to learn why code is as it is, whom to ask, and what else an edit may need.
    To compare many functions, use search.
    """
    db, (symbol, file) = context.db, find_symbol_or_file(context, asked.symbol)
    found = history_of(db, symbol, file)
    described = Symbol.of(symbol) if symbol else None
    notes = _notes(db, file, found, asked.limit)
    if not found:
        return HistoryAnswer(path=file.path, symbol=described, is_known=False, notes=notes)
    kept = [change.commit for change in found.changes if change.counted]
    return HistoryAnswer(
        path=file.path,
        symbol=described,
        is_known=True,
        total=len(found.changes),
        commit_count=len(kept),
        fix_count=sum(commit.is_fix for commit in kept),
        commits=list(map(Commit.of, found.changes[: asked.limit])),
        owners=owners_of(found),
        task_ids=list(dict.fromkeys(ticket for commit in kept for ticket in commit.tickets)),
        co_changes=_co_changes(db, file, symbol, found),
        notes=notes,
    )


def _notes(db: Connection, file: File, found: History | None, limit: int) -> list[str]:
    if not found:
        return history_caveats(db, file) or ["Its history is not known."]
    notes = []
    if not found.changes:
        notes.append(
            "It was written in a merge, and not changed since." if found.owners else "It is not committed yet."
        )
    elif found.extent == "cutShort":
        unreadable = "History is cut short: an older version of the file could not be read or parsed."
        notes += history_caveats(db, file) or [unreadable]
    elif found.extent == "lines":
        notes.append("These are only the commits that wrote its present lines. Its file's history has the others.")
    if len(found.changes) > limit:
        notes.append(f"{counted(len(found.changes) - limit, 'older commit')} not listed. Raise `limit` to see them.")
    return notes


def _co_changes(db: Connection, file: File, symbol: StoredSymbol | None, own: History) -> list[CoChange]:
    commit_ids = [change.commit.id for change in own.changes if change.counted]
    changed = changed_by(db, commit_ids)
    breadths = Counter(commit_id for commit_id, _, key in changed if key is None)
    together = Counter((other, key) for commit, other, key in changed if breadths[commit] <= _MAX_FILES_TOGETHER)
    least = max(_LEAST_COMMITS_TOGETHER, _LEAST_SHARE_TOGETHER * len(commit_ids))
    often = {place: commits for place, commits in together.items() if commits >= least}
    symbols = symbols_by_key(db, (key for _, key in often if key and symbol))
    peers = [other for other in symbols.values() if symbol and _is_peer(other, symbol)]
    found = [(often[peer.file, peer.key], peer.path, Symbol.of(peer)) for peer in peers]
    # A file is named only where none of its symbols says it more exactly.
    whole_files = {other for other, key in often if key is None} - {file.id, *(peer.file for peer in peers)}
    whole_files -= _former_homes(db, whole_files, own)
    ranked = [*found, *((often[other.id, None], other.path, None) for other in files_by_id(db, whole_files).values())]
    ranked.sort(key=lambda each: (-each[0], each[1]))
    return [
        CoChange(path=path, symbol=peer, commits=commits, share=round(commits / len(commit_ids), 4))
        for commits, path, peer in ranked[:_MAX_CO_CHANGES]
    ]


def _former_homes(db: Connection, file_ids: set[int], own: History) -> set[int]:
    """A file that the symbol once stood in changed with it of necessity, whatever the file is called today."""
    places = {(change.commit.id, change.path) for change in own.changes}
    return {
        file_id
        for file_id, other in file_histories(db, file_ids)
        if any((change.commit.id, change.path) in places for change in other.changes)
    }


def _is_peer(other: StoredSymbol, symbol: StoredSymbol) -> bool:
    """What holds a symbol, or lies in it, changes with it of necessity."""
    return not overlap(other, symbol) and other.kind not in ("class", "block")
