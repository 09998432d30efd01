"""The tickets that commits name."""

from collections.abc import Collection, Iterator
from sqlite3 import Connection

import numpy as np

from codedossier.model import Level
from codedossier.signals.signal import BOTH, Measures, Provider, Signal
from codedossier.store.arrays import as_keys
from codedossier.store.history.reading import file_histories, revision, symbol_histories

_SIGNALS = (Signal("taskIds", BOTH, "Tickets that its commits name, newest first.", form="list"),)


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> Iterator[Measures]:
    tickets = {
        key: list(dict.fromkeys(each for change in history.changes if change.counted for each in change.commit.tickets))
        for key, history in (symbol_histories if level == "symbol" else file_histories)(db, keys)
        if history.changes and history.extent != "lines"
    }
    yield Measures(as_keys(tickets), {"taskIds": np.fromiter(tickets.values(), object)})


PROVIDER = Provider("history", _SIGNALS, _measure, revision)
