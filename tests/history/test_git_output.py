"""Git's output, cut short, garbled or full of odd names, gives right results or a clean shortfall."""

import io
import random
import subprocess
import sys
from contextlib import closing

import pytest

from codedossier.git import parsing
from codedossier.git.objects import Objects
from codedossier.history.commits.log import read_log
from codedossier.history.repository import Repository
from codedossier.model import Interrupted
from codedossier.store.database import Database, index_schema
from project import Project

NAMES = ["plain.py", "a b é.py", "0" * 40, "R100", "end"]
if sys.platform != "win32":
    NAMES += ["--end--\n.py", 'tab\t"quote".py', f":100644 100644 {'a' * 40} {'b' * 40} M"]
SUBJECTS = ["Plain", f"commit {'a' * 40}", "Zwölf \x01\x1e %x00", "/end"]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    repo = Project(tmp_path_factory.mktemp("odd"))
    repo.shas = [
        repo.commit(f"{subject}\n\n{subject}\n", {name: f"{name}\n{subject}\n" for name in NAMES})
        for subject in SUBJECTS
    ]
    repo.git("switch", "-qc", "side", "HEAD~")
    repo.commit("Side", {"plain.py": "side\n"})
    repo.git("merge", "--no-commit", "main", check=False)
    repo.head = repo.commit("Merge", {"plain.py": "both\n"})
    return repo


@pytest.fixture(scope="module")
def outputs(odd):
    """What each command really printed."""
    seen = {}

    class Recorded(Objects):
        def output(self, *arguments, **options):
            seen["last"], succeeded = super().output(*arguments, **options)
            return seen["last"], succeeded

    objects, shas = Recorded(odd.root), [*odd.shas, odd.head]
    questions = {"parents": odd.head, "messages": shas, "new_blobs": shas, "files": odd.head}
    return {name: (getattr(objects, name)(argument), seen["last"])[1] for name, argument in questions.items()}


# Each gives a list of the smallest records.
PARSERS = [
    ("parents", lambda data: list(parsing.parents(data).items())),
    ("messages", lambda data: list(parsing.messages(data).items())),
    ("new_blobs", lambda data: [(sha, file) for sha, files in parsing.new_blobs(data).items() for file in files]),
    ("new_blobs", lambda data: list(parsing.file_changes(data))),
    ("files", parsing.tree_files),
]


def garbled(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        noise = chance.choice([b"", b"\0", b"\n", b" ", b":", b"9" * 5000, chance.randbytes(3), data[other:][:99]])
        data[at : at + chance.choice([0, 1, 7, 41])] = noise
    return bytes(data)


def test_odd_names_and_messages_come_back_as_they_are(odd):
    first, second = odd.shas[:2]
    with closing(Objects(odd.root)) as objects:
        messages = objects.messages(odd.shas)
        assert [messages[sha].subject for sha in odd.shas] == SUBJECTS
        assert {blob.path for blob in objects.files(first)} == set(NAMES)
        assert {blob.path for blob, _ in objects.new_blobs([second])[second]} == set(NAMES)
        assert objects.changes("1" * 40, first) is None
        contents = {new.path: objects.read(new.id.hex(), 999) for _, new in objects.changes(second, first)}
        assert contents == {name: f"{name}\n{SUBJECTS[1]}\n".encode() for name in NAMES}


@pytest.mark.parametrize(("command", "parse"), PARSERS)
def test_a_stream_cut_anywhere_gives_its_first_records(outputs, command, parse):
    data = outputs[command]
    whole = parse(data)
    assert whole
    for end in range(0, len(data), 3):
        part = parse(data[:end])
        assert part == whole[: len(part)]


@pytest.mark.parametrize(("command", "parse"), PARSERS)
def test_a_garbled_stream_still_gives_its_other_records(outputs, command, parse):
    chance, whole = random.Random(0), parse(outputs[command])
    kept = sum(record in whole for _ in range(300) for record in parse(garbled(outputs[command], chance)))
    assert kept > 300 * len(whole) / 3


def test_a_blob_is_read_whole_or_not_at_all():
    answer = b"%b blob 6\nab\ncd\n\n" % (b"a" * 40)
    assert parsing.read_object(io.BytesIO(answer), 6) == (b"ab\ncd\n", True)
    assert parsing.read_object(io.BytesIO(answer), 2) == (b"ab\n", False)
    assert {parsing.read_object(io.BytesIO(answer[:end]), 6) for end in range(len(answer))} == {(None, False)}
    chance = random.Random(0)
    for _ in range(300):
        content, _ = parsing.read_object(io.BytesIO(garbled(answer, chance)), 6)
        assert content is None or len(content) <= 7


@pytest.mark.parametrize("seed", range(2))
def test_a_log_from_a_failing_git_says_that_it_is_not_whole(odd, tmp_path, monkeypatch, seed):
    Database(tmp_path / "index", index_schema()).close()
    repository, chance = Repository(tmp_path / "index", odd.root, "", odd.head, "utf-8"), random.Random(seed)
    whole, real = list(read_log(repository, None)), Objects.output

    def cut(*arguments, **options):
        output, succeeded = real(*arguments, **options)
        return (output[: chance.randrange(len(output) + 1)], False) if chance.random() < 0.4 else (output, succeeded)

    def garble(*arguments, **options):
        return garbled(real(*arguments, **options)[0], chance), False

    for fault in [cut] * 10 + [garble] * 10:
        monkeypatch.setattr(Objects, "output", fault)
        batches = list(read_log(repository, None))
        assert batches == whole or not all(batch.is_whole for batch in batches)


@pytest.mark.skipif(sys.platform == "win32", reason="only a signal tells a kill from a failure")
def test_a_git_that_was_killed_is_not_taken_for_missing_objects(odd):
    first, second = odd.shas[:2]
    with closing(Objects(odd.root)) as objects:
        for question in (lambda: objects.changes(second, first), lambda: objects.read(f"{first}:plain.py", 99)):
            answer = question()
            for server in objects._servers.values():
                server.proc.kill()
            with pytest.raises(Interrupted):
                question()
            assert question() == answer


def test_a_process_ends_cleanly_while_git_still_serves_it(odd):
    script = "import sys; from codedossier.git.objects import Objects\n"
    script += "(o := Objects(sys.argv[1])).read('HEAD', 999)"
    done = subprocess.run([sys.executable, "-c", script, odd.root], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
