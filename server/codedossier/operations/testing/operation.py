"""The `tests` operation."""

from collections.abc import Sequence

from pydantic import Field

from codedossier.model import DossierError, UsageError
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.likely_tests import TestFile, cut_short, subject_of, suite_of, unknown_ways
from codedossier.operations.answers.lookup import find_symbol_or_file
from codedossier.operations.answers.parts import MAX_ENTRIES, GitRevision, Symbol, SymbolOrPath
from codedossier.operations.answers.text import Text, heading, printable, row, section
from codedossier.operations.review.comparison import compared
from codedossier.operations.review.reach import ChangeTests, tests_of_change, whole_file
from codedossier.operations.testing.commands import Command, commands_for
from codedossier.ranking.testing.likelihood import Subject
from codedossier.ranking.testing.selection import select_tests
from codedossier.ranking.testing.suite import Suite
from codedossier.store.symbols import symbols_in_file
from codedossier.wording import counted, first_few

_SHOWN = 15


class TestsParameters(Parameters):
    symbols: tuple[SymbolOrPath, ...] = Field((), max_length=MAX_ENTRIES, description="Symbols or files.")
    base: GitRevision | None = Field(None, description="As in review.")
    commit: GitRevision | None = Field(None, description="As in review.")
    thorough: bool = Field(False, description="Add the files with only an unlikely way.")


class Tests(Answer):
    # The likeliest first.
    files: list[TestFile] = []
    # How many test files the workspace has.
    total: int = 0
    # Why the commands run all tests, if they do.
    run_all: list[str] = []
    commands: list[Command] = []
    # The symbols to which no way from a test is known.
    untested: list[Symbol] = []

    def is_empty(self) -> bool:
        return not self.files


def _render(tests: Tests) -> Text:
    chosen = "All" if tests.run_all else f"{len(tests.files):,}"
    yield heading(f"{chosen} of {counted(tests.total, 'test file')} to run")
    yield from (row("  ", reason) for reason in tests.run_all[:_SHOWN])
    yield from section("Commands", tests.commands, None)
    yield from (row("  ", each.command) for each in tests.commands)
    yield from section("The likeliest first", tests.files, _SHOWN)
    yield from (file.row() for file in tests.files[:_SHOWN])


def _answer(context: Context, suite: Suite, found: ChangeTests) -> Tests:
    selection, run_all, untested = found
    if untested and suite.paths and not selection.files and not run_all:
        run_all = ["Nothing says which of them might run this code."]
    files = {**dict.fromkeys(file.id for file in selection.files), **(suite.paths if run_all else {})}
    commands, without_runner = commands_for(context, files, is_all=bool(run_all))
    notes = [*unknown_ways(suite, [each.qualified_name for each in untested]), *cut_short(selection)]
    if selection.left_out and not run_all:
        notes.append(f"Left out as unlikely: {counted(selection.left_out, 'file')} with a way. `thorough` adds them.")
    if without_runner:
        notes.append(f"No command is known for {printable(first_few(without_runner, 5))}.")
    return Tests(
        files=list(map(TestFile.of, selection.files)),
        total=len(suite.paths),
        run_all=run_all,
        commands=commands,
        untested=list(map(Symbol.of, untested)),
        notes=notes,
    )


def tests_of(context: Context, subjects: Sequence[Subject], is_thorough: bool = False) -> Tests:
    """The whole answer for some code. `subject_of` makes a subject of a symbol."""
    suite = suite_of(context)
    selection = select_tests(suite, subjects, context.stop_if_cancelled, is_thorough=is_thorough)
    return _answer(context, suite, ChangeTests(selection, [], [each.symbol for each in selection.unreached]))


def _named(context: Context, reference: str) -> Subject:
    symbol, file = find_symbol_or_file(context, reference)
    if symbol:
        return subject_of(context, symbol)
    if not (symbols := symbols_in_file(context.db, file.id)):
        raise DossierError(f"{file.path} is empty")
    return whole_file(symbols, context.lines(file.id))


def _of_change(context: Context, asked: TestsParameters) -> Tests:
    with compared(context, asked.base, asked.commit) as comparison:
        suite, files = suite_of(comparison.context), comparison.files
        answer = _answer(comparison.context, suite, tests_of_change(comparison, suite, asked.thorough))
    if not answer.files and not answer.run_all:
        nothing = "Nothing has changed. Give `symbols`, or for committed work `base` (such as main) or `commit`."
        answer.notes.append("The change touches no code that a test is known to run." if files else nothing)
    return answer


@operation(needs=["graph"], uses=["history"], render=_render, needs_dependants=True)
def tests(context: Context, asked: TestsParameters) -> Tests:
    """List the tests to run for a change or for symbols, with the commands that run them.

    With no parameters, it takes the uncommitted change. It runs nothing itself.
    """
    if not asked.symbols:
        return _of_change(context, asked)
    if asked.base or asked.commit:
        raise UsageError("give `symbols`, or a change as `base` or `commit`, but not both")
    return tests_of(context, [_named(context, each) for each in asked.symbols], asked.thorough)
