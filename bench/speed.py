"""Reports time, memory and disk by stage, and latency by operation, for repositories or folders of them.

    .venv/bin/python bench/speed.py ~/src/flask ~/src/monoliths --beside "codegraph init ."

It works on clones in a temporary folder, with an index of its own. Run it on an idle machine, on Linux or macOS.
"""

import argparse
import os
import random
import re
import shlex
import statistics
import subprocess
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clients import DOSSIER, Agent, Editor, Refused, git
from codedossier.host.projects import folder_size
from codedossier.model import STAGE_NAMES
from codedossier.syntax.source import decode, size_refusal, text_refusal
from workload import Meter, Symbol, clone, copy_function, long_functions, recent_subjects

SAMPLES, SAVES, PULLED_COMMITS = 100, 10, 100
FIRST_LENS = "a true lens in the first file opened"
BARE_LOG = "log --topo-order --full-history -c --combined-all-paths --raw -p -U0 --full-index -M --"
# Fixed, since each further pattern makes git slower.
BARE_LOG_PATTERNS = ("*.py", "*.rb", "*.java", "*.ts", "*.js")


def say(label: str, figures: str) -> None:
    print(f"  {label:<44}{figures}", flush=True)


def _cpu_of_ended_processes() -> float:
    return os.times().children_user + os.times().children_system


@contextmanager
def timed(label: str) -> Iterator[None]:
    started_at, before = time.perf_counter(), _cpu_of_ended_processes()
    yield
    cpu = _cpu_of_ended_processes() - before
    say(label, f"{time.perf_counter() - started_at:.2f} s" + f", {cpu:.2f} CPU s" * (cpu > 0.1))


@contextmanager
def _peak_memory(label: str, editor: Editor) -> Iterator[None]:
    meter = Meter(editor.process.pid)
    yield
    meter.stop()
    say(label, ", ".join(f"{name} {size / 1e6:,.0f}" for name, size in meter.peak_bytes.most_common()))


def run(root: Path, *command: str) -> None:
    subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def started(root: Path) -> Editor:
    editor = Editor(root)
    editor.initialize()
    return editor


class Latencies:
    def __init__(self) -> None:
        self._milliseconds: defaultdict[str, list[float]] = defaultdict(list)

    def time(self, label: str, request: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        started_at = time.perf_counter()
        request(*args, **kwargs)
        self._milliseconds[label].append(1000 * (time.perf_counter() - started_at))

    def time_the_quick_four(self, editor: Editor, subject: str, symbol: Symbol) -> None:
        document = editor.document(symbol["path"])
        column = (
            (editor.root / symbol["path"]).read_bytes().split(b"\n")[symbol["line"] - 1].find(symbol["name"].encode())
        )
        position = {"line": symbol["line"] - 1, "character": max(column, 0)}
        self.time("a search's first list", editor.ask, "search", query=subject, refine=False)
        self.time("callers", editor.ask, "callers", symbol=symbol["id"])
        self.time("lenses", editor.request, "textDocument/codeLens", document)
        self.time("hover", editor.request, "textDocument/hover", {**document, "position": position})

    def report(self, when: str = "") -> None:
        for label, times in self._milliseconds.items():
            p95 = sorted(times)[round(0.95 * (len(times) - 1))]
            say(label + when, f"median {statistics.median(times):,.0f} ms, p95 {p95:,.0f} ms, of {len(times)}")


def _file_to_open(root: Path, repository: Path) -> str:
    """The source file of some size that was changed last."""
    for path in git(repository, "log", "-500", "--format=", "--name-only", "--", *BARE_LOG_PATTERNS).splitlines():
        file = repository / path
        if file.is_file() and file.stat().st_size > 5000 and not re.search("test|spec", path, re.IGNORECASE):
            return file.relative_to(root).as_posix()
    raise SystemExit(f"{repository} has no source file to open")


def _has_true_lens(editor: Editor, path: str) -> bool:
    """With a function's commits and its callers. A lens leaves out what is not known yet."""
    titles = " ".join(
        lens["command"]["title"] for lens in editor.request("textDocument/codeLens", editor.document(path))
    )
    return bool(re.search(r"\d commit", titles) and re.search(r"\d caller", titles))


def _ask_while_indexing(
    root: Path, opened: str, subjects: Sequence[str], note_end: Callable[[str], None], done: threading.Event
) -> Latencies:
    """Through a second server, about one hit of each search, and ever more seldom, to leave the index its cores."""
    latencies, chance = Latencies(), random.Random(0)
    with closing(started(root)) as editor:
        document = {"languageId": "", "version": 1, "text": (root / opened).read_text("utf-8")}
        editor.notify("textDocument/didOpen", {"textDocument": editor.document(opened)["textDocument"] | document})
        while not _has_true_lens(editor, opened) and not done.wait(1):
            pass
        note_end(FIRST_LENS)
        started_at = time.monotonic()
        while not done.wait(max(2, (time.monotonic() - started_at) / 40)):
            query = chance.choice(subjects)
            hits = editor.ask("search", query=query, kinds=["function", "method"], refine=False)["results"]
            with suppress(IndexError, Refused):
                latencies.time_the_quick_four(editor, chance.choice(subjects), hits[0])
    return latencies


def _peak_disk(home: Path, done: threading.Event) -> int:
    peak = 0
    while not done.wait(2):
        peak = max(peak, folder_size(home))
    return peak


def index_cold(root: Path, home: Path, opened: str, subjects: Sequence[str], unit: float | None) -> None:
    started_at, ended_at, done = time.perf_counter(), dict[str, float](), threading.Event()

    def note_end(name: str) -> None:
        ended_at.setdefault(name, time.perf_counter() - started_at)

    def hear(method: str, parameters: Any) -> None:
        if method == "dossier/progress" and parameters["hasEnded"]:
            note_end(parameters["stage"])

    def end_of(name: str) -> str:
        return f"{ended_at[name]:,.1f} s" + (f" ({ended_at[name] / unit:.2f} units)" if unit else "")

    with ThreadPoolExecutor() as pool, closing(Editor(root, hear)) as editor:
        meter = Meter(editor.process.pid)
        editor.initialize()
        # It must own the index before the second server starts.
        _has_true_lens(editor, opened)
        asking = pool.submit(_ask_while_indexing, root, opened, subjects, note_end, done)
        peak_disk = pool.submit(_peak_disk, home, done)
        try:
            status = editor.ask("index")
        finally:
            done.set()
        note_end("all")
        latencies = asking.result()
        meter.stop()
    say("size", f"{status['files']:,} files, {status['lines']:,} lines, {status['symbols']:,} symbols")
    for name in (*STAGE_NAMES, "download", "chroma", "owner", "all"):
        end = f"ends at {end_of(name)}, " if name in ended_at else ""
        trouble = f"; {note}" if (note := status["stages"].get(name, {}).get("note")) else ""
        say(name, f"{end}{meter.cpu_seconds[name]:,.1f} CPU s, {meter.peak_bytes[name] / 1e6:,.0f} MB{trouble}")
    say(FIRST_LENS, f"{end_of(FIRST_LENS)}, in {opened}")
    latencies.report(", while indexing")
    sizes: Counter[str] = Counter()
    for file in (file for file in home.glob("*/**/*") if file.is_file()):
        if store := re.search(r"index\.db|vectors\.db|keywords|messages|chroma|models", str(file.relative_to(home))):
            sizes[store[0]] += file.stat().st_size
    parts = ", ".join(f"{store} {size / 1e6:,.0f}" for store, size in sizes.most_common())
    say("disk", f"{folder_size(home) / 1e6:,.0f} MB: {parts}; {peak_disk.result() / 1e6:,.0f} MB at its peak")


def _time_requests(editor: Editor, subjects: Sequence[str], functions: Sequence[Symbol]) -> None:
    latencies, chance = Latencies(), random.Random(0)
    for subject, symbol in zip(subjects, chance.choices(functions, k=len(subjects)), strict=True):
        latencies.time_the_quick_four(editor, subject, symbol)
    for symbol in chance.choices(functions, k=SAMPLES // 2):
        # A random pair has no path, and one across two repositories would show that at once.
        target = chance.choice([each for each in functions if each["language"] == symbol["language"]])
        preset = chance.choice(["hotspots", "dangerous", "proven"])
        latencies.time("a new search, with the second look", editor.ask, "search", query=chance.choice(subjects))
        latencies.time("ranking with no query", editor.ask, "search", preset=preset)
        latencies.time("trace_path", editor.ask, "tracePath", source=symbol["id"], target=target["id"])
        latencies.time("impact", editor.ask, "impact", symbol=symbol["id"])
        latencies.time("cycles of a folder", editor.ask, "cycles", scope=str(Path(symbol["path"]).parent))
    for _ in range(5):
        latencies.time("cycles of the workspace", editor.ask, "cycles")
    latencies.report()


def _time_saves(editor: Editor, functions: Sequence[Symbol]) -> None:
    def until_it_is_everywhere(symbol: Symbol, name: str) -> None:
        document = editor.document(symbol["path"])
        editor.notify("textDocument/didSave", document)
        (added,) = (
            hit["id"] for hit in editor.ask("search", query=name, refine=False)["results"] if name in hit["name"]
        )
        # It waits for the saved file's own calls.
        editor.ask("callees", symbol=added)
        assert any(
            lens["command"]["arguments"][0]["symbol"] == added
            for lens in editor.request("textDocument/codeLens", document)
        )

    def until_the_graph_has_settled(symbol: Symbol, name: str) -> None:
        latencies.time("a save, until in search, graph and lenses", until_it_is_everywhere, symbol, name)
        while "graph" in editor.ask("routes", limit=1)["pending"]:
            time.sleep(0.1)

    latencies, one_a_file = Latencies(), {each["path"]: each for each in functions if each["name"].isidentifier()}
    for number, symbol in enumerate(random.Random(0).sample(list(one_a_file.values()), min(SAVES, len(one_a_file)))):
        copy_function(editor.root, symbol, name := f"freshlyWritten{number}")
        # A very large function, written twice, can take its file past a limit.
        saved = (editor.root / symbol["path"]).read_bytes()
        if not (size_refusal(len(saved)) or text_refusal(decode(saved, "utf-8"))):
            latencies.time("a save, until its dependants are linked", until_the_graph_has_settled, symbol, name)
        time.sleep(3)
    latencies.report()


def serve(root: Path, subjects: Sequence[str], pulled: str | None) -> Symbol:
    with closing(started(root)) as editor:
        editor.ask("index")
        if pulled:
            with timed(f"a pull of {git(root, 'rev-list', '--count', f'..{pulled}').strip()} commits, every stage"):
                git(root, "merge", "--quiet", "--ff-only", pulled)
                editor.ask("index")
        functions = long_functions(editor)
        with _peak_memory("memory while serving requests", editor):
            _time_requests(editor, subjects, functions)
        with _peak_memory("memory while following saves", editor):
            _time_saves(editor, functions)
        editor.ask("index")
        with closing(started(root)) as heir:
            heir.ask("status")
            with timed("taking over from a killed owner"):
                editor.process.kill()
                heir.ask("callers", symbol=functions[0]["id"])
            heir.ask("index")
    return functions[0]


def start_cold(root: Path, subject: str, symbol: Symbol) -> None:
    started_at = time.perf_counter()
    with closing(started(root)) as editor:
        assert editor.request("textDocument/codeLens", editor.document(symbol["path"]))
        say("reopening, until the first lens", f"{time.perf_counter() - started_at:.2f} s")
    with timed("`dossier mcp`, until its tool list"), closing(Agent(root)) as agent:
        agent.initialize()
        agent.request("tools/list", {})
    for words in (
        ["index"],
        ["callers", symbol["id"]],
        ["search", "--no-refine", "--", subject],
        *[["review"]] * (root / ".git").exists(),
    ):
        with timed(f"`dossier {words[0]}`, with no server"):
            run(root, *DOSSIER, *words)


def _before_a_pull(repository: Path) -> str | None:
    """Goes back far enough for a pull, if the history is long enough. Returns the commit to pull."""
    head, *earlier = git(repository, "rev-list", "--first-parent", f"-{PULLED_COMMITS + 1}", "HEAD").split()
    for commit in earlier:
        if int(git(repository, "rev-list", "--count", f"{commit}..")) >= PULLED_COMMITS:
            git(repository, "reset", "--quiet", "--hard", commit)
            return head
    return None


def _time_bare_log(repositories: Sequence[Path]) -> float:
    """Its CPU seconds are the unit in which machines can be compared."""
    before = _cpu_of_ended_processes()
    with timed("git log with patches, which is a unit"):
        for repository in repositories:
            run(repository, "git", *BARE_LOG.split(), *BARE_LOG_PATTERNS)
    return _cpu_of_ended_processes() - before


def measure(source: Path, scratch: Path, others: Sequence[str], has_bare_log: bool) -> None:
    root, home = scratch / source.name, scratch / "home"
    repositories = clone(source, root)
    subjects, is_one = recent_subjects(repositories, SAMPLES), repositories == [root]
    pulled = _before_a_pull(root) if is_one else None
    print(source.name)
    for number, command in enumerate(others):
        clone(root, copy := scratch / f"other-{number}")
        # It may be one of Dossier's own, and must lend the index below nothing.
        os.environ["DOSSIER_HOME"] = str(scratch / f"other-{number}-home")
        with timed(command):
            run(copy, *shlex.split(command))
    os.environ["DOSSIER_HOME"] = str(home)
    unit = _time_bare_log(repositories) if has_bare_log else None
    index_cold(root, home, _file_to_open(root, repositories[0]), subjects, unit)
    start_cold(root, subjects[0], serve(root, subjects, pulled))
    if is_one:
        git(root, "worktree", "add", "--quiet", "--detach", str(scratch / "second"))
        with timed("a second work tree, every stage"):
            run(scratch / "second", *DOSSIER, "index")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--beside", action="append", default=[], metavar="COMMAND", help="Time it too, in a clone.")
    parser.add_argument("--git-log", action="store_true", help="Time a bare log with patches too.")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Work in this new folder, and leave it behind.")
    options = parser.parse_args()
    for folder in options.folders:
        with TemporaryDirectory() as temporary:
            scratch = options.keep / folder.name if options.keep else Path(temporary)
            measure(folder.resolve(), scratch.resolve(), options.beside, options.git_log)


if __name__ == "__main__":
    main()
