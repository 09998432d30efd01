"""The `dossier/…` requests: one for each operation, and `dossier/text` for any of them as text."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError
from pydantic.alias_generators import to_camel

from codedossier.frontends.lsp.connection import DossierServer, as_response_error, local_path
from codedossier.host.workspace import Workspace
from codedossier.model import DossierError, UsageError
from codedossier.operations.catalog import PLUGIN_NAMES, PUBLIC_NAMES, find_operation
from codedossier.operations.text import DEFAULT_TOKEN_BUDGET, LEAST_TOKEN_BUDGET
from codedossier.settings import Table, describe_problem
from codedossier.wording import unknown_name


class _TextParameters(Table):
    operation: str
    arguments: dict[str, Any] = {}
    budget: int = Field(DEFAULT_TOKEN_BUDGET, ge=LEAST_TOKEN_BUDGET)


def request_name(operation: str) -> str:
    return f"dossier/{to_camel(operation)}"


def _choose_workspace(server: DossierServer, root: object) -> Workspace:
    if not server.roots:
        raise DossierError("no folder is open, so there is nothing to index")
    if root is None:
        return next(iter(server.roots.values()))
    if isinstance(root, str) and (found := server.locate(local_path(root) or Path(root))):
        return found[0]
    raise UsageError(f"root: should be one of {', '.join(map(str, server.roots))}")


def _stamp_root(value: Any, root: str) -> None:
    if isinstance(value, dict) and "qualifiedName" in value:
        value["root"] = root
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _stamp_root(inner, root)


async def answer_operation(server: DossierServer, operation: str, arguments: Any) -> dict[str, Any]:
    arguments = {} if arguments is None else arguments
    workspace = _choose_workspace(server, arguments.pop("root", None) if isinstance(arguments, dict) else None)
    result = await server.ask(workspace, operation, arguments)
    if len(server.roots) > 1:
        _stamp_root(result, str(workspace.root))
    # Paths are relative to this, and it need not be the folder that the editor has open.
    return {"root": str(workspace.root), **result}


async def _answer_as_text(server: DossierServer, parameters: Any) -> dict[str, Any]:
    try:
        asked = _TextParameters.model_validate(parameters)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{'.'.join(map(str, first['loc']))}: {describe_problem(first)}") from None
    if asked.operation not in PUBLIC_NAMES:
        raise UsageError(unknown_name("operation", asked.operation, PUBLIC_NAMES))
    result = await answer_operation(server, asked.operation, asked.arguments)
    return {"text": find_operation(asked.operation).text_within(result, asked.budget)}


def register_request(server: DossierServer, name: str, answer: Callable[[Any], Awaitable[dict[str, Any]]]) -> None:
    @server.feature(request_name(name))
    async def handle(parameters: Any) -> dict[str, Any]:
        try:
            return await answer(parameters)
        except DossierError as error:
            raise as_response_error(error) from None


def register_requests(server: DossierServer) -> None:
    for name in PUBLIC_NAMES + PLUGIN_NAMES:
        register_request(server, name, partial(answer_operation, server, name))
    register_request(server, "text", partial(_answer_as_text, server))
