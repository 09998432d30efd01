"""The `dossier/…` requests: one for each operation, and `dossier/text` for any of them as text."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.alias_generators import to_camel

from codedossier.frontends.lsp.connection import DossierServer, as_response_error
from codedossier.frontends.lsp.folders import SUBJECTS, Json, ask_folder, ask_holder, workspace_at
from codedossier.frontends.lsp.merging import search_everywhere, symbols_everywhere, with_whole_paths
from codedossier.frontends.tool_calls import meant_arguments, meant_budget
from codedossier.model import DossierError, UsageError
from codedossier.operations.answers.declaration import Operation
from codedossier.operations.catalog import PLUGIN_NAMES, PUBLIC_NAMES, find_operation
from codedossier.settings import Table, describe_problem
from codedossier.wording import unknown_name

Model = TypeVar("Model", bound=BaseModel)

_MERGED = {"search": search_everywhere, "symbols_like": symbols_everywhere}


class Question(Table):
    operation: str
    arguments: Json = {}
    # The folder that the user is working in. It answers what has no `root`, is not merged and names no subject.
    active_root: str | None = None


class _TextQuestion(Question):
    """A model may have written the first two."""

    arguments: Any = None
    budget: Any = None
    whole_paths: bool = False


def parse_parameters(model: type[Model], parameters: object) -> Model:
    try:
        return model.model_validate(parameters)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{'.'.join(map(str, first['loc'])) or 'parameters'}: {describe_problem(first)}") from None


async def answer_operation(server: DossierServer, operation: str, given: Any, active_root: str | None = None) -> Json:
    if not isinstance(given, dict):
        return await ask_folder(server, workspace_at(server, None), operation, {} if given is None else given)
    root, arguments = given.get("root"), {name: value for name, value in given.items() if name != "root"}
    if root is None and len(server.roots) > 1:
        if operation in _MERGED:
            return await _MERGED[operation](server, arguments)
        if subject := next(filter(None, map(arguments.get, SUBJECTS)), None):
            return await ask_holder(server, operation, arguments, str(subject))
    return await ask_folder(server, workspace_at(server, active_root if root is None else root), operation, arguments)


def _public_operation(name: str) -> Operation:
    if name not in PUBLIC_NAMES:
        raise UsageError(unknown_name("operation", name, PUBLIC_NAMES))
    return find_operation(name)


async def answer_for_reading(server: DossierServer, asked: Question, stand_in: str | None = None) -> Json:
    """The result, made ready for its text, which has no place for a Symbol's `root`."""
    operation = stand_in or _public_operation(asked.operation).name
    result = await answer_operation(server, operation, asked.arguments, asked.active_root)
    if len(server.roots) > 1 and asked.arguments.get("root") is None:
        if asked.operation in _MERGED:
            return with_whole_paths(result)
        result["notes"].append(f"This is from {result['root']}, one of {len(server.roots)} workspace folders.")
    return result


async def _answer_as_text(server: DossierServer, parameters: Any) -> Json:
    asked = parse_parameters(_TextQuestion, parameters)
    operation, budget = _public_operation(asked.operation), meant_budget(asked.budget)
    arguments = operation.with_budget(meant_arguments(operation, asked.arguments), budget)
    asked = asked.model_copy(update={"arguments": arguments})
    # An agent writes files with no save to tell of it, and asks before the watcher has seen them.
    for workspace in server.roots.values():
        workspace.refresh_soon()
    result = await answer_for_reading(server, asked)
    return {"text": operation.text_within(result, budget, whole_paths=asked.whole_paths)}


def register_request(server: DossierServer, name: str, answer: Callable[[Any], Awaitable[Json]]) -> None:
    @server.feature(f"dossier/{to_camel(name)}")
    async def handle(parameters: Any) -> Json:
        try:
            return await answer(parameters)
        except DossierError as error:
            raise as_response_error(error) from None


def register_requests(server: DossierServer) -> None:
    for name in PUBLIC_NAMES + PLUGIN_NAMES:
        register_request(server, name, partial(answer_operation, server, name))
    register_request(server, "text", partial(_answer_as_text, server))
