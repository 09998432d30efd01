"""How an operation is declared. Requests, commands, tools and the reference are all derived from this."""

import inspect
import re
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from codedossier.model import Cancelled, StageName, UsageError
from codedossier.operations.answers.long_folders import with_short_paths
from codedossier.operations.answers.text import Span, Text, row, within_budget
from codedossier.settings import Table, describe_problem
from codedossier.store.files import read_text
from codedossier.syntax.source import split_lines
from codedossier.wording import unknown_name

if TYPE_CHECKING:
    from codedossier.indexing.snapshot import IndexSnapshot  # A command that only relays never loads the stores.

_FILES_HELD = 200


class Parameters(Table):
    """Give each field a description. A required field is positional on the command line, as are `query` and `scope`."""

    def needs(self) -> tuple[StageName, ...]:
        """Stages that these particular arguments need, beside those that the operation always does."""
        return ()

    def open_file(self) -> str | None:
        """The path that these arguments show to be open in an editor."""
        return None


class Part(BaseModel):
    """A piece of a result. Its keys are camelCase in JSON."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, defer_build=True)


class Answer(Part):
    # Stages that the answer draws on and that had not caught up. Filled in by the owner.
    pending: list[StageName] = []
    # The answer's blind spots, and what it cut, as whole sentences.
    notes: list[str] = []

    def is_empty(self) -> bool:
        """Whether it found nothing, so that it has to say what was not looked at."""
        return False

    def is_mermaid(self) -> bool:
        """Whether its text is a diagram, which a plain line after it would keep from being drawn."""
        return False

    def note_failure(self, sentence: str) -> None:
        """For a stage that it draws on."""
        self.notes.append(sentence)


def _render_notes(answer: Answer) -> Text:
    notes = list(answer.notes)
    if answer.pending:
        notes.append(f"Still being indexed: {', '.join(answer.pending)}. The answer may be incomplete.")
    if answer.is_mermaid():
        # A second `%%` would open a directive.
        notes = [f"  %% {re.sub('%+', '%', note)}" for note in notes]
    elif notes:
        yield row()
    for note in notes:
        yield row(Span(note, "warning"))


@dataclass(frozen=True)
class Context:
    """What an operation reads from. It does not change while the operation runs."""

    index: "IndexSnapshot"
    cancelled: threading.Event
    _lines: dict[int, list[str]] = field(default_factory=dict, init=False)

    @property
    def db(self) -> Connection:
        return self.index.db

    def lines(self, file_id: int) -> list[str]:
        if file_id not in self._lines:
            if len(self._lines) >= _FILES_HELD:
                self._lines.clear()
            self._lines[file_id] = split_lines(read_text(self.db, file_id))
        return self._lines[file_id]

    def stop_if_cancelled(self) -> None:
        """For long loops. SQL is interrupted without it."""
        if self.cancelled.is_set():
            raise Cancelled


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    context: type[Context]
    parameters: type[Parameters]
    result: type[Answer]
    needs: tuple[StageName, ...]
    uses: tuple[StageName, ...]
    # Offered to language models.
    is_tool: bool
    # It judges a change by the files that depend on it, so a server waits until those are linked again.
    needs_dependants: bool
    # It takes the kind of context, and the parameters, that its function declares.
    run: Callable[[Any, Any], Answer]
    render: Callable[[Any], Text] | None

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    def parse(self, arguments: object) -> Parameters:
        if not isinstance(arguments, dict):
            raise UsageError(f"{self.name}: the parameters must be an object")
        try:
            return self.parameters.model_validate(arguments)
        except ValidationError as error:
            raise UsageError(f"{self.name}: {'; '.join(map(self._describe, error.errors()[:3]))}") from None

    def with_budget(self, arguments: dict[str, Any], tokens: int) -> dict[str, Any]:
        """Most operations are cut to a tool's budget. One that shares it out itself has it as a parameter."""
        return arguments | {"budget": tokens} if "budget" in self.parameters.model_fields else arguments

    def text(self, result: dict[str, Any], *, whole_paths: bool = False) -> Text:
        """An editor that makes links of the paths needs them whole."""
        answer = self.result.model_validate(result)
        yield from self._body(answer, whole_paths)
        yield from _render_notes(answer)

    def text_within(self, result: dict[str, Any], tokens: int, *, whole_paths: bool = False) -> str:
        answer = self.result.model_validate(result)
        return within_budget(self._body(answer, whole_paths), tokens, _render_notes(answer))

    def _body(self, answer: Answer, whole_paths: bool) -> Text:
        assert self.render
        return self.render(answer) if whole_paths else with_short_paths(self.render(answer))

    def _describe(self, error: ErrorDetails) -> str:
        name = ".".join(key for key in error["loc"] if isinstance(key, str))
        if error["type"] == "extra_forbidden":
            return unknown_name("parameter", name, map(to_camel, self.parameters.model_fields))
        if error["type"] == "missing":
            return f"{name} is required"
        return f"{name}: {describe_problem(error)}" if name else describe_problem(error)


def operation(
    *,
    needs: Iterable[StageName],
    uses: Iterable[StageName] = (),
    render: Callable[[Any], Text] | None,
    is_tool: bool = True,
    needs_dependants: bool = False,
) -> Callable[[Callable[[Any, Any], Answer]], Operation]:
    """Declares `def name(context: Context, asked: SomeParameters) -> SomeAnswer`, with its docstring.

    The docstring's first line is the summary; the rest tells a model when to use the operation and when not to.
    It cannot answer without the stages in `needs`, and answers better with those in `uses`.
    """

    def declare(function: Callable[[Any, Any], Answer]) -> Operation:
        context, parameters, result = get_type_hints(function).values()
        description = inspect.getdoc(function) or ""
        return Operation(
            function.__name__,
            description,
            context,
            parameters,
            result,
            tuple(needs),
            tuple(uses),
            is_tool,
            needs_dependants,
            function,
            render,
        )

    return declare
