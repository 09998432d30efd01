"""On a URL, a template's name, an event or a setting's key: the other end, in a hover and for Go to Definition."""

from collections.abc import Sequence

from lsprotocol import types

from codedossier.frontends.lsp.buffers import ask_about, to_range
from codedossier.frontends.lsp.connection import DossierServer
from codedossier.frontends.lsp.places import file_link, locations, place_of
from codedossier.frontends.markdown import command_link, literal
from codedossier.model import Channel
from codedossier.operations.editor.cursor import LinksAt
from codedossier.operations.editor.link_ends import End, WrittenLink
from codedossier.operations.editor.places import Place

_ENDS_SHOWN = 5
_KEY_TEXT_WIDTH = 50
# What the link is, and what its other end does.
_WORDS: dict[Channel, tuple[str, str]] = {
    "route": ("route", "Handled by"),
    "request": ("request", "Handled by"),
    "template": ("template", "Renders"),
    "hook": ("hook", "Runs"),
    "event": ("event", "Heard by"),
    "config": ("setting", "Defined in"),
}


def _ends(links: Sequence[WrittenLink]) -> list[End]:
    return list({(end.id, end.key_line): end for link in links for end in link.ends}.values())


def _place(end: End) -> Place:
    return Place(path=end.path, line=end.key_line) if end.key_line else place_of(end)


def _end_line(server: DossierServer, end: End, location: types.Location) -> str:
    where = f"{end.path}:{location.range.start.line + 1}"
    if end.kind in ("template", "block"):
        text = f" {literal(end.key_text[:_KEY_TEXT_WIDTH])}" if end.key_text else ""
        return file_link(literal(end.path if end.kind == "template" else where), location, server.plugin) + text
    return f"{file_link(literal(end.qualified_name), location, server.plugin)} in {literal(where)}"


async def link_markdown(server: DossierServer, root: str, links: Sequence[WrittenLink]) -> str:
    link, ends = links[0], _ends(links)
    noun, verb = _WORDS[link.channel]
    names = list(dict.fromkeys(name for each in links for name in each.routes or [each.name]))
    more = f" and {len(names) - 1} more" if names[1:] else ""
    located = await locations(server, root, [_place(end) for end in ends[:_ENDS_SHOWN]])
    rows = [_end_line(server, end, location) for end, location in zip(ends, located, strict=False)]
    rows += [f"and {len(ends) - _ENDS_SHOWN:,} more"] if ends[_ENDS_SHOWN:] else []
    title = f"**{verb}{' one of' if link.status == 'ambiguous' else ''}**"
    paragraphs = [
        f"**Dossier** · {noun} {literal(names[0])}{more}",
        "  \n".join([title, *rows]) if rows[1:] else f"{title} {rows[0]}",
    ]
    if server.plugin == "vscode" and noun in ("route", "request") and len(ends) == 1:
        handler = {"symbol": ends[0].id, "root": root}
        flow = command_link("Flow", "showFlow", handler | {"route": names[0]})
        paragraphs.append(f"{flow} · {command_link('Clients', 'showClients', handler)}")
    return "\n\n".join(paragraphs)


async def definition(
    server: DossierServer, parameters: types.DefinitionParams
) -> list[types.Location] | list[types.LocationLink] | None:
    """Only for links. A name in the code is for the language's own server."""
    if not server.settings.definitions:
        return None
    root, result = await ask_about(server, "links_at", parameters.text_document.uri, parameters.position)
    if not (links := LinksAt.model_validate(result).links):
        return None
    found = await locations(server, root, list(map(_place, _ends(links))))
    documents = server.client_capabilities.text_document
    if not (documents and documents.definition and documents.definition.link_support):
        return found
    # With this the editor underlines the whole URL, and not just one word of it.
    origin = to_range(server, links[0].range)
    return [types.LocationLink(each.uri, each.range, each.range, origin) for each in found]
