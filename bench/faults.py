"""Does harm to a running Dossier while three clients ask it questions whose answers are known.

    .venv/bin/python bench/faults.py --kills 300

It kills owners, relays, workers and git at random moments, fills the disk, and truncates or deletes each kind of file
in the index, both while it is open and while it is closed. It works on a repository of its own making, on Linux or
macOS. The exit status is 1 after any wrong answer, hang, orphan or lost index.
"""

import argparse
import os
import random
import re
import resource
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, cycle
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory

import psutil

from clients import DOSSIER, Agent, Editor, Refused, ServerGone, family, git

MODULES = 30
HANG_SECONDS = 120
ORPHAN_SECONDS = 5
# Each question, and what any right answer has. The edits touch none of this.
QUESTIONS: list[tuple[str, str, str, list[str]]] = [
    ("callers", "symbol", "tax_rate", [f"price{number}\\b" for number in range(MODULES)]),
    ("history", "symbol", "tax_rate", ["Fix the rounding", "Start"]),
    ("search", "query", "send an invoice", [r"\n1\. .*send_invoice"]),
]
ADMITTED = re.compile(r"[Ss]till being indexed|stage failed")


class Shell:
    """A client that starts a command for each question."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.process: subprocess.Popen[str] | None = None

    def initialize(self) -> None:
        pass

    def text(self, operation: str, **arguments: object) -> str:
        command = [*DOSSIER, operation, *map(str, arguments.values())]
        self.process = subprocess.Popen(command, cwd=self.root, text=True, stdout=PIPE, stderr=PIPE)
        printed, complaint = self.process.communicate()
        if self.process.returncode:
            raise ServerGone if self.process.returncode < 0 else Refused(complaint)
        return printed

    def close(self) -> None:
        pass


Client = Editor | Agent | Shell


class Trial:
    def __init__(self, root: Path, home: Path, seed: int) -> None:
        self.root, self.home, self.chance = root, home, random.Random(seed)
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self.clients: dict[str, Client] = {}
        # While no file of the index has been harmed, even an answer that is still catching up has the old facts.
        self.must_keep_facts = True
        self.written = 0
        self._answered: Counter[str] = Counter()

    def fault(self, kind: str, detail: str) -> None:
        self.faults.append(kind)
        print(f"{kind.upper()}: {detail[:1500]}", flush=True)

    def make_repository(self) -> None:
        files = {
            f"m{n}.py": f"from tax import tax_rate\n\ndef price{n}():\n    return tax_rate()\n" for n in range(MODULES)
        }
        files |= {"tax.py": "def tax_rate():\n    return 1\n", "billing.py": "def send_invoice():\n    pass\n"}
        git(self.root, "init", "-q")
        for subject, changed in (("Start", files), ("Fix the rounding", {"tax.py": "def tax_rate():\n    return 2\n"})):
            for path, text in changed.items():
                (self.root / path).write_text(text)
            git(self.root, "add", "-A")
            git(self.root, "commit", "-qm", subject)

    def _word(self) -> str:
        return "".join(self.chance.choices("bcdfghjklm", k=6))

    def edit(self) -> None:
        """Keeps every stage at work. Each function that it has written stays."""
        draft, number = self.root.parent / "draft", self.written + 1
        draft.write_text("".join(f"def step{number}x{part}():\n    return {self._word()}\n" for part in range(20)))
        draft.replace(self.root / f"churn{number}.py")
        self.written = number
        if self.chance.random() < 0.3:
            git(self.root, "add", "-A")
            git(self.root, "commit", "-qm", f"Step {number}")

    def ask(self, client: Client, chance: random.Random) -> None:
        newest = [("symbol", "symbol", f"step{self.written}x0", [f"churn{self.written}.py"])] if self.written else []
        question = operation, name, value, expected = chance.choice(QUESTIONS + newest)
        must_be_right = self.must_keep_facts and question in QUESTIONS
        try:
            answer = client.text(operation, **{name: value})
        except Refused as refusal:
            answer = f"Refused: {refusal}"
        if all(re.search(pattern, answer) for pattern in expected):
            self.counts["right answers"] += 1
        elif ADMITTED.search(answer) and not (must_be_right and self.must_keep_facts):
            self.counts["answers that said they were incomplete"] += 1
        else:
            self.fault(
                "lost index" if ADMITTED.search(answer) else "wrong answer", f"{client} {operation} {value}: {answer}"
            )

    def _keep_asking(self, name: str, start: Callable[[Path], Client], stopped: threading.Event) -> None:
        chance = random.Random(name)
        while not stopped.is_set():
            client = self.clients[name] = start(self.root)
            with suppress(ServerGone):
                client.initialize()
                while not stopped.wait(0.1):
                    watchdog = threading.Timer(HANG_SECONDS, self._hung, [name])
                    watchdog.start()
                    try:
                        self.ask(client, chance)
                    finally:
                        watchdog.cancel()
                    self._answered[name] += 1
            client.close()

    def _hung(self, name: str) -> None:
        self.fault("hang", f"the {name} client had no answer in {HANG_SECONDS} s")
        if process := self.clients[name].process:
            process.kill()

    @contextmanager
    def three_clients(self) -> Iterator[None]:
        stopped, kinds = threading.Event(), {"LSP": Editor, "MCP": Agent, "CLI": Shell}
        threads = [threading.Thread(target=self._keep_asking, args=(*each, stopped)) for each in kinds.items()]
        for thread in threads:
            thread.start()
        try:
            self.await_answers()
            yield
        finally:
            stopped.set()
            for thread in threads:
                thread.join()

    def await_answers(self) -> None:
        """Until each client has had a whole question answered."""
        before, deadline = self._answered.copy(), time.monotonic() + 2 * HANG_SECONDS
        while any(self._answered[name] < before[name] + 2 for name in ("LSP", "MCP", "CLI")):
            if time.monotonic() > deadline:
                self.fault("hang", "a client's server keeps dying")
                return
            time.sleep(0.1)

    def await_any_answer(self) -> None:
        before, deadline = self._answered.total(), time.monotonic() + HANG_SECONDS
        while self._answered.total() == before and time.monotonic() < deadline:
            time.sleep(0.02)

    def _processes_by_role(self, more: list[int]) -> dict[str, list[psutil.Process]]:
        heads = [*more, *(each.process.pid for each in list(self.clients.values()) if each.process)]
        roles = defaultdict(list)
        for process in (process for pid in heads for process in family(pid)):
            with suppress(psutil.Error):
                if process.pid not in heads:
                    role = "git" if process.name() == "git" else "a worker"
                else:
                    role = "an owner" if any(each.path.endswith(".db") for each in process.open_files()) else "a relay"
                if process.status() != psutil.STATUS_ZOMBIE:
                    roles[role].append(process)
        return roles

    def kill_one(self, role: str, more: list[int]) -> bool:
        with suppress(psutil.Error, IndexError):
            victim = self.chance.choice(self._processes_by_role(more)[role])
            children = victim.children(recursive=True)
            victim.kill()
            self.counts[f"kills of {role}"] += 1
            threading.Timer(ORPHAN_SECONDS, self._check_orphans, [children]).start()
            return True
        return False

    def _check_orphans(self, processes: list[psutil.Process]) -> None:
        for process in processes:
            with suppress(psutil.Error):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    self.fault("orphan", " ".join(process.cmdline()))

    def run(self, *words: str, limit: Callable[[], None] | None = None) -> subprocess.CompletedProcess[str]:
        command = [*DOSSIER, *words]
        return subprocess.run(
            command, cwd=self.root, capture_output=True, text=True, timeout=HANG_SECONDS, preexec_fn=limit
        )

    def check_whole(self, after: str) -> None:
        """The next run finishes, and leaves what a fresh index has."""
        done = self.run("index")
        symbols = self.run("export", "symbols").stdout.count('"function"')
        if done.stdout.count(" done") != 5 or symbols != MODULES + 2 + 20 * self.written:
            self.fault("lost index", f"after {after}, {symbols} functions: {done.stdout} {done.stderr}")
        for operation, _, value, expected in QUESTIONS:
            answer = self.run(operation, value)
            if not all(re.search(pattern, answer.stdout) for pattern in expected):
                self.fault("wrong answer", f"after {after}: {answer.stdout} {answer.stderr}")


def kill_at_random(trial: Trial, kills: int) -> None:
    rebuild: subprocess.Popen[bytes] | None = None
    with trial.three_clients():
        for role in trial.chance.choices(["an owner", "a worker", "a relay", "git"], [3, 4, 2, 1], k=kills):
            trial.edit()
            if trial.chance.random() < 0.15 and (not rebuild or rebuild.poll() is not None):
                rebuild = subprocess.Popen(
                    [*DOSSIER, "index", "--force"], cwd=trial.root, stdout=DEVNULL, stderr=DEVNULL
                )
            # On a slow machine the clients would otherwise spend the whole run starting up.
            trial.await_any_answer()
            time.sleep(trial.chance.expovariate(2))
            # Git runs only now and then. Where none is caught in a second, another takes its place.
            for attempt in chain([role] * 50, cycle(["a worker", "an owner"])):
                if trial.kill_one(attempt, [rebuild.pid] if rebuild and rebuild.poll() is None else []):
                    break
                time.sleep(0.02)
    if rebuild:
        rebuild.wait(HANG_SECONDS)
    trial.check_whole("the kills")


@contextmanager
def _full_disk(trial: Trial, room: int, is_real: bool) -> Iterator[Callable[[], None] | None]:
    """Without a small disk to fill, a cap on the size of files makes writes fail much as a full one does."""
    if not is_real:
        yield lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        return
    ballast = trial.home / "ballast"
    ballast.write_bytes(bytes(max(psutil.disk_usage(str(trial.home)).free - room, 0)))
    yield None
    ballast.unlink()


def fill_the_disk(trial: Trial, rounds: int, is_real: bool) -> None:
    for room in [100_000, 0, 40_000, 250_000, 600_000, 1_500_000][:rounds]:
        trial.edit()
        with _full_disk(trial, room, is_real) as limit:
            for words in (["index"], ["index", "--force"], ["callers", "tax_rate"]):
                done = trial.run(*words, limit=limit)
                said = done.stdout + done.stderr
                names_the_cause = re.search(r"disk|space|too large", said, re.IGNORECASE)
                is_right = words[0] == "index" or all(re.search(each, said) for each in QUESTIONS[0][3])
                if "Traceback" in said or not (names_the_cause if done.returncode else is_right):
                    trial.fault("wrong answer", f"{words} with {room} bytes of room: {said}")
                trial.counts[f"commands {'refused' if done.returncode else 'answered'} on a full disk"] += 1
        trial.check_whole(f"a disk with {room} bytes of room")


def _store_files(trial: Trial) -> dict[str, Path]:
    """One file of each kind."""
    files = (file for file in trial.home.glob("*/**/*") if file.is_file())
    return {
        re.sub(r"[0-9a-f-]{32,}|\d+", "*", "/".join(file.relative_to(trial.home).parts[1:])): file for file in files
    }


def _harm(trial: Trial, kind: str, how: str) -> None:
    with suppress(KeyError, FileNotFoundError):
        file = _store_files(trial)[kind]
        file.unlink() if how == "deleted" else os.truncate(file, file.stat().st_size // 2)
        trial.counts[f"files {how}"] += 1


def damage_files(trial: Trial, most: int | None) -> None:
    def plan() -> list[tuple[str, str]]:
        harms = [(kind, how) for kind in sorted(_store_files(trial)) for how in ("truncated", "deleted")]
        return trial.chance.sample(harms, len(harms))[:most]

    trial.must_keep_facts = False
    for kind, how in plan():
        _harm(trial, kind, how)
        trial.check_whole(f"{kind} was {how}")
    with trial.three_clients():
        for kind, how in plan():
            faults = len(trial.faults)
            _harm(trial, kind, how)
            trial.edit()
            trial.await_answers()
            if len(trial.faults) > faults:
                print(f"That was after {kind} was {how} while open.")
    trial.check_whole("damage to open files")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--full-disks", type=int, default=6, help="How many amounts of room to try, up to 6.")
    parser.add_argument("--damages", type=int, help="How many to try, closed and open each. Default: all.")
    parser.add_argument("--small-disk", type=Path, help="A folder on a disk of 200 MB or so, to be really filled.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, TemporaryDirectory(dir=options.small_disk) as home:
        os.environ["DOSSIER_HOME"] = home
        (root := Path(scratch).resolve() / "shop").mkdir()
        trial = Trial(root, Path(home), options.seed)
        trial.make_repository()
        trial.check_whole("the first run")
        kill_at_random(trial, options.kills)
        fill_the_disk(trial, options.full_disks, is_real=bool(options.small_disk))
        damage_files(trial, options.damages)
    for name, number in sorted(trial.counts.items()):
        print(f"{number:>6} {name}")
    print(f"{len(trial.faults):>6} faults", *Counter(trial.faults).items())
    return bool(trial.faults)


if __name__ == "__main__":
    sys.exit(main())
