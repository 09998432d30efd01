"""What requests a route's handler, outside tests."""

from collections.abc import Collection

from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.parts import Symbol, SymbolReference
from codedossier.operations.editor.places import Place
from codedossier.store.graph import edges_to
from codedossier.store.links import links_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key


class ClientsParameters(Parameters):
    symbol: SymbolReference


class Client(Symbol):
    requests: list[Place]


class Clients(Answer):
    symbol: Symbol
    clients: list[Client]


def client_keys(context: Context, handlers: Collection[int]) -> dict[int, set[int]]:
    edges, table = edges_to(context.db, handlers, ["request"]), context.index.symbol_table
    rows = table.find({edge.source for edge in edges})
    sources = set(table.keys[rows[~table.is_test[rows]]].tolist())
    found: dict[int, set[int]] = {handler: set() for handler in handlers}
    for edge in edges:
        found[edge.target] |= {edge.source} & sources
    return found


def requests_of(context: Context, handler: StoredSymbol) -> dict[StoredSymbol, list[Place]]:
    """Each client, with the lines on which it requests the handler."""
    return {
        client: [
            Place(path=client.path, line=link.line, uses=handler.id)
            for link in links_in_file(context.db, client.file)
            if (link.source, link.channel, link.status) == (client.key, "request", "resolved")
            and handler.key in link.targets
        ]
        for client in symbols_by_key(context.db, client_keys(context, [handler.key])[handler.key]).values()
    }


@operation(needs=["graph"], render=None, is_tool=False)
def clients(context: Context, asked: ClientsParameters) -> Clients:
    """Those that a handler's lens counts."""
    handler = find_symbol(context, asked.symbol)
    found = [Client.of(client, requests=places) for client, places in requests_of(context, handler).items()]
    return Clients(symbol=Symbol.of(handler), clients=found)
