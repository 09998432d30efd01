"""What an index holds, in forms that are the same in every index of the same workspace."""

from codedossier.signals import all_signals
from codedossier.store import chroma
from codedossier.store.database import snapshot
from codedossier.store.vectors import VECTORS_FILE
from codedossier.workers.child import Child


def chroma_ids(project):
    """Only one process may have Chroma open, so this closes the project."""
    folder, reader = project.workspace.folder / "chroma", Child()
    project.close()
    held = reader.call(chroma.open_embedded, folder, True)
    reader.close()
    return held.tolist()


def vector_blocks(project):
    """Any new vector changes these."""
    with snapshot(project.workspace.folder / VECTORS_FILE) as db:
        return db.execute("SELECT * FROM blocks").fetchall()


def embedded(project):
    """How many texts the project's last run has embedded itself, as its progress told."""
    totals = [event.total for event in project.events if event.stage == "vectors" and event.done == event.total]
    project.events.clear()
    return max(totals, default=0)


def _signals(project, level):
    names = [name for name, signal in all_signals().items() if signal.is_numeric and level in signal.levels]
    hits = project.ask("search", weights=dict.fromkeys(names, 1), level=level, limit=500)["results"]
    return {hit["id"]: hit["signals"] for hit in hits}


def everything(project, words=(), update=True):
    """Symbols, calls, histories, signals, and the hits of both keyword indexes for some words."""
    if update:
        project.ask("index")
    symbols = project.export("symbols")
    functions = [symbol["id"] for symbol in symbols if symbol["kind"] == "function"]
    histories = {each: project.ask("history", symbol=each) for each in functions}
    return {
        "symbols": symbols,
        "calls": project.export("calls"),
        "links": project.export("links"),
        "histories": {each: (history["commits"], history["owners"]) for each, history in histories.items()},
        "signals": (_signals(project, "symbol"), _signals(project, "file")),
        "hits": {
            word: {hit["id"] for hit in project.ask("search", query=word, mode="keyword", limit=500)["results"]}
            for word in words
        },
    }
