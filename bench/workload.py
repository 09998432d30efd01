"""What the benchmarks do to a workspace, and how they watch what that costs."""

import random
import re
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from clients import Editor, git
from codedossier.workers import child

Symbol = dict[str, Any]


def clone(source: Path, target: Path) -> list[Path]:
    """Takes a repository or a folder of them, each at its present commit. Returns the clones."""
    sources = [source] if (source / ".git").exists() else sorted(each.parent for each in source.glob("*/.git"))
    clones = [target / each.relative_to(source) for each in sources]
    for each, copy in zip(sources, clones, strict=True):
        git(each, "clone", "--quiet", "--shared", "--no-checkout", ".", str(copy))
        git(copy, "checkout", "--quiet", "-B", "bench", git(each, "rev-parse", "HEAD").strip())
    return clones


def recent_subjects(repositories: list[Path], number: int) -> list[str]:
    logs = (git(each, "log", "--no-merges", f"-{number}", "--format=%s") for each in repositories)
    subjects = [subject for log in logs for subject in log.splitlines()]
    return random.Random(0).choices(subjects, k=number)


def long_functions(editor: Editor) -> list[Symbol]:
    """The 500 longest, which have more callers, callees and history than most."""
    found: list[Symbol] = editor.ask("search", filters=["coreLogic"], weights={"lines": 1}, limit=500)["results"]
    return found


def copy_function(root: Path, symbol: Symbol, name: str) -> None:
    """An edit that suits any language: a function is written a second time, under a new name."""
    lines = (root / symbol["path"]).read_bytes().splitlines(keepends=True)
    copy, at = lines[symbol["startLine"] - 1 : symbol["endLine"]], symbol["line"] - symbol["startLine"]
    copy[at] = re.sub(rb"\b" + re.escape(symbol["name"].encode()), name.encode(), copy[at], count=1)
    lines[symbol["endLine"] : symbol["endLine"]] = [b"\n", *copy]
    (root / symbol["path"]).write_bytes(b"".join(lines))


def _private_bytes(process: psutil.Process) -> int:
    """Mapped files are left out where the system tells them apart, since it can drop those at any time."""
    memory = process.memory_info()
    return int(memory.rss - getattr(memory, "shared", 0))


class Meter:
    """Samples a server and all below it. A worker counts for its stage, as does any git that it runs."""

    def __init__(self, pid: int) -> None:
        self.peak_bytes: Counter[str] = Counter()
        self.bytes_now = 0
        self._owner = psutil.Process(pid)
        self._seconds: dict[tuple[str, int], float] = {}
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def cpu_seconds(self) -> Counter[str]:
        """A process's last moments may be missed."""
        seconds: Counter[str] = Counter()
        for (name, _), spent in list(self._seconds.items()):
            seconds.update({name: spent, "all": spent})
        return seconds

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopped.wait(0.4):
            with suppress(psutil.Error):
                self._sample()
        self._sample()

    def _sample(self) -> None:
        now: Counter[str] = Counter()
        below = {process.pid: process for process in self._owner.children(recursive=True)}
        for process in (self._owner, *below.values()):
            with suppress(psutil.Error), process.oneshot():
                worker = below.get(process.ppid(), process)
                # A process that is dying has no command line, and must not be counted again as the owner's.
                if not (words := worker.cmdline()):
                    continue
                name = words[-1] if child.__name__ in " ".join(words) else "owner"
                times = process.cpu_times()
                # Git's time reaches its worker's when it ends, which also catches those too brief to be seen.
                if process is worker and process is not self._owner:
                    running = sum(sum(each.cpu_times()[:2]) for each in below.values() if each.ppid() == process.pid)
                    self._seconds[name, process.pid] = sum(times[:4]) + running
                elif process is self._owner:
                    self._seconds[name, process.pid] = sum(times[:2])
                now.update(dict.fromkeys((name, "all"), _private_bytes(process)))
        self.bytes_now, self.peak_bytes = now["all"], self.peak_bytes | now
