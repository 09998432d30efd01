"""Why some lines are there: the commits that wrote them."""

import re
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from codedossier.git.forges import origin_url, ticket_url
from codedossier.history.commits.messages import shown_body
from codedossier.history.lines.origins import Origins, Writing, find_origins
from codedossier.history.repository import Repository
from codedossier.model import DossierError, UsageError
from codedossier.operations.answers import excerpts
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.histories import history_caveats, history_of
from codedossier.operations.answers.lookup import file_of, find_file, find_symbol
from codedossier.operations.answers.parts import SymbolReference
from codedossier.operations.answers.text import Span, Style, Text, faint, place, row
from codedossier.store.files import File, repository_heads
from codedossier.store.history.reading import commits_with_prefix
from codedossier.store.symbols import symbol_at, symbols_in_file
from codedossier.wording import counted

MAX_LINES = 500
_RANGE = re.compile(r"(.+?):(\d{1,9})(?:-(\d{1,9})|:\d+)?")
# What only opens or closes a block is like a thousand other lines, and its past is theirs.
_TRIVIAL = re.compile(r"\W*(?:end|else|try|finally|begin|do|done|fi)?\W*")
_SIGN_STYLES: dict[str, Style] = {"+": "good", "-": "danger", "@": "faint"}
_MAX_LINE_LENGTH = 400


class WhyParameters(Parameters):
    place: SymbolReference = Field(description="path:line, path:first-last, or a symbol.")
    limit: int = Field(5, ge=1, le=100, description="How many commits to list.")


class Ticket(Part):
    id: str
    # None where the remote is on no known forge.
    url: str | None


class Writer(Part):
    sha: str
    author: str
    date: str
    subject: str
    body: str
    is_fix: bool
    tickets: list[Ticket]
    # `introduced` if it was the first to write any of its lines.
    change: Literal["introduced", "edited"]
    # Those of the lines asked about that it wrote, by today's numbers.
    lines: excerpts.Ranges
    # Where the first of them stood then.
    path: str
    line: int
    # Its diff around them, in unified form.
    hunk: str


class Why(Answer):
    path: str
    first_line: int
    last_line: int
    total: int = 0
    # The oldest first, which is the one that introduced the lines.
    commits: list[Writer] = []


def _spelt(ranges: excerpts.Ranges) -> str:
    numbers = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)
    return f"{'line' if numbers.isdigit() else 'lines'} {numbers}"


def _render(why: Why) -> Text:
    yield row(Span(f"{why.path}:{why.first_line}" + f"-{why.last_line}" * (why.last_line > why.first_line), "place"))
    for commit in why.commits:
        deed = f"{commit.change} {_spelt(commit.lines)}" if why.last_line > why.first_line else f"{commit.change} it"
        yield row()
        yield row(
            Span(commit.sha[:10], "name"), faint(f"  {commit.date[:10]}  "), f"{commit.author}  ", Span(deed, "heading")
        )
        yield row(faint("  │ "), Span(commit.subject, "warning" if commit.is_fix else "plain"))
        yield from (row(faint("  │ "), line[:_MAX_LINE_LENGTH]) for line in commit.body.splitlines())
        yield from (row(faint(f"  {ticket.id}  {ticket.url}")) for ticket in commit.tickets if ticket.url)
        if commit.path != why.path:
            yield row(faint("  then at "), place(commit.path, commit.line))
        for line in commit.hunk.split("\n"):
            yield row(faint("    │ "), Span(line[:_MAX_LINE_LENGTH], _SIGN_STYLES.get(line[0], "plain")))


def _find_lines(context: Context, reference: str) -> tuple[File, int, int]:
    if not (found := _RANGE.fullmatch(reference.strip())):
        symbol = find_symbol(context, reference)
        return file_of(context, symbol), symbol.start_line, symbol.end_line
    file, first, last = find_file(context, found[1]), int(found[2]), int(found[3] or found[2])
    if not 1 <= first <= last:
        raise UsageError("place: lines count from 1, and a range is written first-last")
    if first > file.lines:
        raise DossierError(f"{file.path} has {counted(file.lines, 'line')}, so no line {first}")
    return file, first, min(last, file.lines)


def _worth_following(lines: list[str], first: int, last: int) -> list[int]:
    numbers = [number for number in range(first, last + 1) if lines[number - 1].strip()]
    return [number for number in numbers if not _TRIVIAL.fullmatch(lines[number - 1])] or numbers or [first]


def _earlier_paths(context: Context, file: File, line: int) -> list[str]:
    """Where the code at a line, and its file, stood at their last commits."""
    symbol = symbol_at(symbols_in_file(context.db, file.id), line)
    histories = (history_of(context.db, each, file) for each in (symbol, None))
    return [each.changes[0].path for each in histories if each and each.changes and each.extent != "lines"]


def _by_commit(writings: list[Writing]) -> list[Writing]:
    """One for each, with the hunk of the first file."""
    found: dict[str, Writing] = {}
    for each in writings:
        known = found.setdefault(each.sha, each)
        known.introduced.update(each.introduced)
        known.edited.update(each.edited)
    return list(found.values())


def _most_telling(writings: list[Writing], limit: int) -> list[Writing]:
    """The oldest, and those that wrote most. Of equals, the later."""
    later = sorted(writings[:0:-1], key=lambda each: -2 * len(each.introduced) - len(each.edited))
    kept = {each.sha for each in [*writings[:1], *later][:limit]}
    return [each for each in writings if each.sha in kept]


def _writer(context: Context, repository: Repository, origins: Origins, writing: Writing, remote: str) -> Writer:
    (commit,) = commits_with_prefix(context.db, writing.sha, repository.path)
    return Writer(
        sha=commit.sha,
        author=commit.author,
        date=datetime.fromtimestamp(commit.time, UTC).isoformat(),
        subject=commit.subject,
        body=shown_body(origins.messages[commit.sha].body),
        is_fix=commit.is_fix,
        tickets=[Ticket(id=ticket, url=ticket_url(remote, ticket)) for ticket in commit.tickets],
        change="introduced" if writing.introduced else "edited",
        lines=excerpts.as_ranges(writing.introduced | writing.edited),
        path=writing.path,
        line=writing.line,
        hunk=writing.patch,
    )


@operation(needs=["history"], render=_render)
def why(context: Context, asked: WhyParameters) -> Why:
    """Show the commit that introduced some lines, and those that edited them, with messages and diffs.

    It sees through moves and reformatting, which git blame does not.
    """
    index, (file, first, last) = context.index, _find_lines(context, asked.place)
    if last - first >= MAX_LINES:
        raise UsageError(f"place: that is {last - first + 1:,} lines, and the limit is {MAX_LINES}. Use history")
    answer, caveats = Why(path=file.path, first_line=first, last_line=last), history_caveats(context.db, file)
    head = file.repository is not None and repository_heads(context.db).get(file.repository)
    if not head or not history_of(context.db, None, file):
        answer.notes += caveats or ["Its history is not known."]
        return answer
    repository = Repository(index.database_file, index.root, file.repository or "", head, index.settings.encoding)
    numbers = _worth_following(context.lines(file.id), first, last)
    with index.sandbox() as sandbox:
        origins = sandbox.call_with_parser(
            find_origins, repository, file, numbers, _earlier_paths(context, file, first)
        )
    with repository.open() as objects:
        remote = origin_url(objects)
    writings = _by_commit(origins.writings)
    committed = [each for each in writings if each.sha]
    answer.total = len(committed)
    answer.commits = [
        _writer(context, repository, origins, each, remote) for each in _most_telling(committed, asked.limit)
    ]
    for each in writings[len(committed) :]:
        answer.notes.append(f"Not committed yet: {_spelt(excerpts.as_ranges(each.introduced | each.edited))}.")
    if origins.cut_short:
        answer.notes += [
            f"Older than the history that is known: {_spelt(excerpts.as_ranges(origins.cut_short))}.",
            *caveats,
        ]
    if len(committed) > asked.limit:
        answer.notes.append(
            f"{counted(len(committed) - asked.limit, 'more commit')} wrote less. Raise `limit` to see them."
        )
    return answer
