"""What a lens does in an editor that has no plugin: it lists the callers, and goes to the one that is picked."""

from typing import Any

from lsprotocol import types

from codedossier.frontends.lsp.connection import DossierServer, as_response_error
from codedossier.frontends.lsp.places import locations, place_of
from codedossier.frontends.lsp.requests import answer_operation
from codedossier.model import DossierError
from codedossier.operations.answers.text import printable
from codedossier.operations.editor.places import Place
from codedossier.wording import counted

# An editor may draw each as a button.
_CALLERS_OFFERED = 20


async def _go_to(server: DossierServer, root: str, place: Place) -> None:
    (found,) = await locations(server, root, [place])
    await server.window_show_document_async(types.ShowDocumentParams(found.uri, take_focus=True, selection=found.range))


async def _show_callers(server: DossierServer, subject: dict[str, Any]) -> None:
    found = await answer_operation(server, "callers", subject | {"limit": _CALLERS_OFFERED})
    calls = {}
    for caller in found["callers"]:
        site = next(iter(caller["sites"]), caller)
        calls[printable(f"{caller['qualifiedName']} at {site['path']}:{site['line']}")] = site
    heading = printable(f"{found['symbol']['qualifiedName']} has {counted(found['total'], 'caller')}.")
    window = server.client_capabilities.window
    if not (calls and window and window.show_document and window.show_document.support):
        text = "\n".join([heading, *calls, *map(printable, found["notes"])])
        server.window_show_message(types.ShowMessageParams(types.MessageType.Info, text))
        return
    question = types.ShowMessageRequestParams(
        types.MessageType.Info, heading, list(map(types.MessageActionItem, calls))
    )
    if (picked := await server.window_show_message_request_async(question)) and (site := calls.get(picked.title)):
        await _go_to(server, found["root"], place_of(site | {"uses": found["symbol"]["id"]}))


def register_lens_command(server: DossierServer, name: str) -> None:
    """Not for a plugin, which has a command of that name itself."""

    @server.command(name)
    async def show_callers(subject: dict[str, Any]) -> None:
        try:
            await _show_callers(server, subject)
        except DossierError as error:
            raise as_response_error(error) from None
