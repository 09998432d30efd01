"""The history of a symbol or file: its commits, its owners, its tickets and what changes along with it."""

from sqlite3 import Connection

from pydantic import Field

from codedossier.operations.answers.co_changes import CoChange, co_changes
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.histories import Commit, Owner, history_caveats, history_of, owners_of
from codedossier.operations.answers.lookup import find_symbol_or_file
from codedossier.operations.answers.parts import Symbol, SymbolOrPath
from codedossier.operations.answers.text import Span, Text, faint, heading, row
from codedossier.store.files import File
from codedossier.store.history.reading import (
    Discount,
    History,
)
from codedossier.wording import counted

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
        yield row("  ", *each.title(), faint(f"  {each.commits} of {answer.commit_count} commits"))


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
        co_changes=co_changes(db, file, symbol, found),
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
