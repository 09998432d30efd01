"""How soon a review's diagnostics follow a save, and what lenses take meanwhile. It edits a clone, and puts it back.

python bench/diagnostics.py ~/redmine app/models/issue.rb [more files]
"""

import statistics
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from clients import Editor, family

_SAVES_PER_FILE = 2
_REQUESTS_AT_REST = 20
_PAUSE_SECONDS = 0.1
_REST_SECONDS = 5


def _cpu_seconds(editor: Editor) -> float:
    seconds = 0.0
    for process in family(editor.process.pid):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def _say(what: str, seconds: list[float]) -> None:
    print(f"{what}: median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s, of {len(seconds)}")


def main(root: Path, paths: list[str]) -> None:
    shown: dict[str, list[Any]] = {}

    def hear(method: str, parameters: Any) -> None:
        if method == "textDocument/publishDiagnostics":
            shown[parameters["uri"]] = [each for each in parameters["diagnostics"] if each.get("code") == "leftBehind"]

    editor = Editor(root, hear)
    editor.initialize()
    editor.notify("workspace/didChangeConfiguration", {"settings": {"dossier": {"riskDiagnostics": False}}})
    editor.ask("index")
    waits, costs, quiet, busy = (list[float]() for _ in range(4))

    def lenses(path: str, times: list[float]) -> Any:
        started_at = time.perf_counter()
        found = editor.request("textDocument/codeLens", editor.document(path))
        times.append(time.perf_counter() - started_at)
        return found

    def save(path: str, text: str, is_broken: bool) -> tuple[float, float]:
        (root / path).write_text(text, "utf-8")
        started_at, cpu = time.perf_counter(), _cpu_seconds(editor)
        editor.notify("textDocument/didSave", editor.document(path))
        # The first waits for the save to be indexed, with or without diagnostics.
        lenses(path, [])
        while any(shown.values()) != is_broken:
            time.sleep(_PAUSE_SECONDS)
            lenses(path, busy)
        return time.perf_counter() - started_at, _cpu_seconds(editor) - cpu

    for path in paths:
        text = (root / path).read_text("utf-8")
        for _ in range(_REQUESTS_AT_REST):
            found = lenses(path, quiet)
        called = [each["range"] for each in found if each["command"]["title"] in ("2 callers", "3 callers")]
        for name in called[:_SAVES_PER_FILE]:
            lines = text.split("\n")
            line, column = name["start"]["line"], name["start"]["character"]
            lines[line] = f"{lines[line][:column]}renamed_{lines[line][column:]}"
            try:
                wait, cost = save(path, "\n".join(lines), is_broken=True)
            finally:
                save(path, text, is_broken=False)
            waits.append(wait)
            costs.append(cost)
            # For the rest of the review that followed the mending.
            time.sleep(_REST_SECONDS)
            editor.ask("index")
    editor.close()
    _say("from a save to its diagnostics", waits)
    _say("CPU of all processes in that time", costs)
    _say("lenses at rest", quiet)
    _say("lenses while the review runs", busy)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
