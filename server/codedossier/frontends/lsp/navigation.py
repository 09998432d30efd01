"""The standard call hierarchy, workspace symbols and definitions. A language's own server has them too, often."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types

from codedossier.frontends.lsp.buffers import ask_about, locate_document
from codedossier.frontends.lsp.connection import DossierServer, as_response_error
from codedossier.frontends.lsp.folders import Json
from codedossier.frontends.lsp.links import definition
from codedossier.frontends.lsp.places import locations, place_of
from codedossier.frontends.lsp.requests import answer_operation
from codedossier.graph.walk import Direction
from codedossier.model import DossierError, Kind
from codedossier.operations.editor.places import Place

_MAX_CALLS = 1000
_KINDS: dict[Kind, types.SymbolKind] = {
    "method": types.SymbolKind.Method,
    "class": types.SymbolKind.Class,
    "field": types.SymbolKind.Field,
    "template": types.SymbolKind.File,
    "block": types.SymbolKind.Module,
}


async def _items(server: DossierServer, root: str, symbols: Sequence[Json]) -> list[types.CallHierarchyItem]:
    """A symbol has a root of its own where several folders are open."""
    places = [place_of(each | {"path": str(Path(each.get("root", root), each["path"]))}) for each in symbols]
    items = []
    for symbol, found in zip(symbols, await locations(server, root, places), strict=True):
        line = found.range.start.line - symbol["line"]
        first, end = (types.Position(max(line + each, 0), 0) for each in (symbol["startLine"], symbol["endLine"] + 1))
        item = types.CallHierarchyItem(
            name=symbol["qualifiedName"],
            kind=_KINDS.get(symbol["kind"], types.SymbolKind.Function),
            detail=symbol["path"],
            uri=found.uri,
            range=types.Range(first, end),
            selection_range=found.range,
            data=symbol["id"],
        )
        items.append(item)
    return items


async def _prepare(
    server: DossierServer, parameters: types.CallHierarchyPrepareParams
) -> list[types.CallHierarchyItem] | None:
    if not server.settings.call_hierarchy:
        return None
    root, result = await ask_about(server, "named_at", parameters.text_document.uri, parameters.position)
    return await _items(server, root, [result["symbol"]]) if result.get("symbol") else None


async def _calls(
    server: DossierServer, item: types.CallHierarchyItem, direction: Direction
) -> list[tuple[types.CallHierarchyItem, list[types.Range]]]:
    if not (found := locate_document(server, item.uri)):
        return []
    workspace, path = found
    root, symbol = str(workspace.root), item.data or f"{path}:{item.selection_range.start.line + 1}"
    try:
        result = await server.ask(workspace, direction, {"symbol": symbol, "limit": _MAX_CALLS})
        neighbours = result[direction]
        places = [
            Place(
                path=site["path"], line=site["line"], uses=(result["symbol"] if direction == "callers" else each)["id"]
            )
            for each in neighbours
            for site in each["sites"]
        ]
        sites, items = iter(await locations(server, root, places)), await _items(server, root, neighbours)
    except DossierError as error:
        raise as_response_error(error) from None
    return [(item, [next(sites).range for _ in each["sites"]]) for item, each in zip(items, neighbours, strict=True)]


async def _incoming(
    server: DossierServer, parameters: types.CallHierarchyIncomingCallsParams
) -> list[types.CallHierarchyIncomingCall]:
    calls = await _calls(server, parameters.item, "callers")
    return [types.CallHierarchyIncomingCall(from_=item, from_ranges=sites) for item, sites in calls]


async def _outgoing(
    server: DossierServer, parameters: types.CallHierarchyOutgoingCallsParams
) -> list[types.CallHierarchyOutgoingCall]:
    calls = await _calls(server, parameters.item, "callees")
    return [types.CallHierarchyOutgoingCall(to=item, from_ranges=sites) for item, sites in calls]


async def _symbols(server: DossierServer, parameters: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    if not server.settings.workspace_symbols:
        return []
    try:
        found = await answer_operation(server, "symbols_like", {"name": parameters.query})
        items = await _items(server, found["root"], found["symbols"])
    except DossierError:
        # The editor asks at every key, and would show the error each time.
        return []
    return [
        types.SymbolInformation(
            name=item.name, kind=item.kind, location=types.Location(uri=item.uri, range=item.selection_range)
        )
        for item in items
    ]


class _Feature(NamedTuple):
    # The first method is the one that is registered.
    handlers: dict[str, Callable[..., Any]]
    options: object
    is_wanted: bool
    # Whether the client can be told of it, and of its end, after the start.
    is_dynamic: bool


class Navigation:
    """Claims each feature only while its setting is on, since VS Code shows just one server's call hierarchy."""

    def __init__(self, server: DossierServer) -> None:
        self._server = server
        self._handled: set[str] = set()
        self._registered: set[str] = set()
        server.settings_listeners.append(self.follow_settings)

    def advertise(self) -> None:
        """pygls advertises whatever has a handler when `initialize` returns."""
        for feature in self._features():
            if feature.is_wanted and not feature.is_dynamic:
                self._handle(feature)

    def follow_settings(self) -> None:
        for feature in self._features():
            self._handle(feature)
            method = next(iter(feature.handlers))
            if not feature.is_dynamic or feature.is_wanted == (method in self._registered):
                continue
            self._registered ^= {method}
            if feature.is_wanted:
                registration = types.Registration(id=method, method=method, register_options=feature.options)
                self._server.client_register_capability(types.RegistrationParams(registrations=[registration]))
            else:
                ended = types.Unregistration(id=method, method=method)
                self._server.client_unregister_capability(types.UnregistrationParams(unregisterations=[ended]))

    def _handle(self, feature: _Feature) -> None:
        for method in feature.handlers.keys() - self._handled:
            self._handled.add(method)
            self._server.feature(method)(feature.handlers[method])

    def _features(self) -> list[_Feature]:
        client, settings = self._server.client_capabilities, self._server.settings
        hierarchy = client.text_document.call_hierarchy if client.text_document else None
        symbols = client.workspace.symbol if client.workspace else None
        definitions = client.text_document.definition if client.text_document else None
        return [
            _Feature(
                {types.TEXT_DOCUMENT_DEFINITION: definition},
                {"documentSelector": [{"scheme": "file"}]},
                settings.definitions,
                bool(definitions and definitions.dynamic_registration),
            ),
            _Feature(
                {
                    types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY: _prepare,
                    types.CALL_HIERARCHY_INCOMING_CALLS: _incoming,
                    types.CALL_HIERARCHY_OUTGOING_CALLS: _outgoing,
                },
                {"documentSelector": [{"scheme": "file"}]},
                settings.call_hierarchy,
                bool(hierarchy and hierarchy.dynamic_registration),
            ),
            _Feature(
                {types.WORKSPACE_SYMBOL: _symbols},
                {},
                settings.workspace_symbols,
                bool(symbols and symbols.dynamic_registration),
            ),
        ]
