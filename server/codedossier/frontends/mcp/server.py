"""Serves the operations as tools, the skills as prompts and the catalogs as resources."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from codedossier.frontends import guidance
from codedossier.frontends.mcp.roots import ASK_FOR_ROOTS, WorkspaceFinder
from codedossier.frontends.mcp.tool_list import tools
from codedossier.frontends.threads import in_thread
from codedossier.frontends.tool_calls import meant_arguments, meant_budget
from codedossier.host.workspace import Workspace
from codedossier.model import DossierError, UsageError
from codedossier.operations.answers.text import DEFAULT_TOKEN_BUDGET, printable, row, within_budget
from codedossier.operations.catalog import find_operation
from codedossier.wording import unknown_name

Request = ServerRequestContext[Any]

_SCHEME = "dossier://"
_TASK = types.PromptArgument(name="task", description="What to apply it to.", required=False)


def _skills() -> dict[str, guidance.Guide]:
    """A client puts the server's name before a prompt's."""
    return {skill.name.removeprefix("dossier-"): skill for skill in guidance.skills()}


def _catalogs() -> Mapping[str, Callable[..., object]]:
    from codedossier.operations.admin.glossary import CATALOGS  # The tool list need not wait for the ranking code.

    return CATALOGS


async def _answer(workspace: Workspace, name: str, given: dict[str, Any]) -> str:
    if name not in tools():
        raise UsageError(unknown_name("tool", name, tools()))
    operation = find_operation(name)
    arguments = meant_arguments(operation, given)
    budget = meant_budget(arguments.pop("budget", None))
    arguments = operation.with_budget(arguments, budget)
    # The agent may have written a file too recently for the watcher to have told.
    workspace.refresh_soon()
    return operation.text_within(await in_thread(partial(workspace.ask, name, arguments)), budget)


async def _list_tools(finder: WorkspaceFinder, request: Request, _: object) -> types.ListToolsResult:
    # Every client asks this first, so indexing starts before the first question. That question gets any error.
    with suppress(DossierError):
        await finder.find(request.session)
    return types.ListToolsResult(tools=list(tools().values()))


async def _call_tool(
    finder: WorkspaceFinder, request: Request, call: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    try:
        if not (workspace := await finder.find(request.session, call.input_responses)):
            return ASK_FOR_ROOTS
        text = await _answer(workspace, call.name, call.arguments or {})
    except DossierError as error:
        text = within_budget(map(row, str(error).split("\n")), DEFAULT_TOKEN_BUDGET)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
    return types.CallToolResult(content=[types.TextContent(text=text)])


async def _list_prompts(request: Request, _: object) -> types.ListPromptsResult:
    prompts = [
        types.Prompt(name=name, description=each.description, arguments=[_TASK]) for name, each in _skills().items()
    ]
    return types.ListPromptsResult(prompts=prompts)


async def _get_prompt(request: Request, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
    if not (skill := _skills().get(asked.name)):
        raise MCPError(types.INVALID_PARAMS, unknown_name("prompt", asked.name, _skills()))
    task = (asked.arguments or {}).get(_TASK.name)
    content = types.TextContent(text=f"{skill.body}\nThe task:\n\n{task}" if task else skill.body)
    return types.GetPromptResult(
        description=skill.description, messages=[types.PromptMessage(role="user", content=content)]
    )


async def _list_resources(request: Request, _: object) -> types.ListResourcesResult:
    resources = [
        types.Resource(uri=_SCHEME + name, name=name, description=catalog.__doc__, mime_type="text/markdown")
        for name, catalog in _catalogs().items()
    ]
    return types.ListResourcesResult(resources=resources)


async def _list_resource_templates(request: Request, _: object) -> types.ListResourceTemplatesResult:
    """A client asks this of any server that has resources."""
    return types.ListResourceTemplatesResult(resource_templates=[])


async def _read_resource(
    finder: WorkspaceFinder, request: Request, asked: types.ReadResourceRequestParams
) -> types.ReadResourceResult | types.InputRequiredResult:
    if not (catalog := _catalogs().get(asked.uri.removeprefix(_SCHEME))):
        raise MCPError(
            types.INVALID_PARAMS, unknown_name("resource", asked.uri, (_SCHEME + name for name in _catalogs()))
        )
    try:
        if not (workspace := await finder.find(request.session, asked.input_responses)):
            return ASK_FOR_ROOTS
        workspace.refresh_soon()
        entries = (await in_thread(partial(workspace.ask, "glossary", {})))["catalogs"][catalog.__name__]
    except DossierError as error:
        raise MCPError(types.INTERNAL_ERROR, str(error)) from None
    text = "\n".join([f"{catalog.__doc__}\n", *(f"- {printable(line)}" for line in entries)])
    return types.ReadResourceResult(
        contents=[types.TextResourceContents(uri=asked.uri, mime_type="text/markdown", text=text)]
    )


def mcp_server(finder: WorkspaceFinder) -> Server[Any]:
    async def roots_changed(request: Request, _: object) -> None:
        finder.forget()

    server = Server(
        "dossier",
        version=version("codedossier"),
        instructions=guidance.instructions(),
        on_list_tools=partial(_list_tools, finder),
        on_call_tool=partial(_call_tool, finder),
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_resource_templates,
        on_read_resource=partial(_read_resource, finder),
    )
    server.add_notification_handler("notifications/roots/list_changed", types.NotificationParams, roots_changed)
    return server


async def _serve(finder: WorkspaceFinder) -> None:
    server = mcp_server(finder)
    async with stdio_server() as (incoming, outgoing):
        # Closed in here, since the loop waits for its threads when it ends.
        with closing(finder):
            await server.run(incoming, outgoing, server.create_initialization_options())


def serve(root: Path | None) -> int:
    asyncio.run(_serve(WorkspaceFinder(root)))
    return 0
