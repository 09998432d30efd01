"""Plants faults in a repository's functions, and counts how often the tests that `tests` selects fail when all do.

    .venv/bin/python bench/selection.py ~/src/healthchecks "python manage.py test" --fail-fast=--failfast --faults 50

It edits the work tree, which must be clean, and puts each file back. Run it in the project's environment, and in a
network namespace of its own. A fault negates one condition of a function, or raises at the start of one that has none.
A fault that fails its selection needs no other run. The others are planted together for one run of the whole suite,
and are halved only if that fails.
"""

import argparse
import random
import shlex
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node
from tree_sitter_language_pack import get_parser

from codedossier.host.workspace import Workspace
from codedossier.languages import language_of
from codedossier.operations.admin.export import export_rows
from codedossier.syntax.roles import role_of

# By grammar: how to negate a condition, and how to raise.
FAULTS = {
    "python": (b"not (%s)", b"raise RuntimeError('fault')"),
    "javascript": (b"(!%s)", b"throw new Error('fault');"),
    "typescript": (b"(!%s)", b"throw new Error('fault');"),
    "tsx": (b"(!%s)", b"throw new Error('fault');"),
    "java": (b"(!%s)", b"if (true) throw new Error();"),
    "go": (b"!(%s)", b'if true { panic("fault") };'),
}


class Fault(NamedTuple):
    symbol: str
    path: str
    start_byte: int
    end_byte: int
    text: bytes


def descendants(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        yield child
        yield from descendants(child)


def make_fault(root: Path, symbol: dict, chance: random.Random) -> Fault | None:
    path, language = symbol["path"], language_of(symbol["path"])
    if not language or language.grammar not in FAULTS or role_of(path, "") != "source":
        return None
    negation, raising = FAULTS[language.grammar]
    nodes = descendants(get_parser(language.grammar).parse((root / path).read_bytes()).root_node)
    bodies = (node.child_by_field_name("body") for node in nodes if node.start_point[0] + 1 == symbol["line"])
    if not (body := next(filter(None, bodies), None)) or "block" not in body.type or not body.named_children:
        return None
    if branches := [node for node in descendants(body) if node.type == "if_statement"]:
        condition = chance.choice(branches).child_by_field_name("condition")
        return Fault(symbol["id"], path, condition.start_byte, condition.end_byte, negation % condition.text)
    first = body.named_children[0]
    return Fault(symbol["id"], path, first.start_byte, first.start_byte, raising + b"\n" + b" " * first.start_point[1])


@contextmanager
def planted(root: Path, faults: Sequence[Fault]) -> Iterator[None]:
    originals = {fault.path: (root / fault.path).read_bytes() for fault in faults}
    try:
        for fault in sorted(faults, key=lambda fault: -fault.start_byte):
            code = (root / fault.path).read_bytes()
            (root / fault.path).write_bytes(code[: fault.start_byte] + fault.text + code[fault.end_byte :])
        yield
    finally:
        for path, code in originals.items():
            (root / path).write_bytes(code)


class Runs(NamedTuple):
    root: Path
    suite: list[str]
    fail_fast: list[str]
    seconds: int

    def fails(self, arguments: list[str], folder: str = ".") -> bool:
        try:
            command = [*arguments, *self.fail_fast]
            return bool(
                subprocess.run(command, cwd=self.root / folder, capture_output=True, timeout=self.seconds).returncode
            )
        except subprocess.TimeoutExpired:
            return True

    def failing_the_suite(self, faults: Sequence[Fault]) -> list[Fault]:
        with planted(self.root, faults):
            if not faults or not self.fails(self.suite):
                return []
        half = len(faults) // 2
        return [*self.failing_the_suite(faults[:half]), *self.failing_the_suite(faults[half:])] if half else [*faults]


def seeded_faults(workspace: Workspace, root: Path, seed: int, under: tuple[str, ...]) -> Iterator[Fault]:
    database = Path(workspace.ask("prepare_export", {"what": "symbols"})["database"])
    functions = [each for each in export_rows(database, "symbols") if each["kind"] in ("function", "method")]
    (chance := random.Random(seed)).shuffle(functions)
    return filter(None, (make_fault(root, each, chance) for each in functions if each["path"].startswith(under)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("suite", type=shlex.split, help="The command that runs all tests.")
    parser.add_argument("--fail-fast", type=shlex.split, default=[], help="Arguments to add to every run.")
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--under", nargs="+", default=[""], help="How the paths of the files to break start.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=600, help="A run that takes longer has failed.")
    parser.add_argument("--check", action="store_true", help="Run a failing selection again without its fault.")
    options = parser.parse_args()
    root = options.repository.resolve()
    runs = Runs(root, options.suite, options.fail_fast, options.seconds)
    if runs.fails(runs.suite):
        raise SystemExit("The suite fails without a fault.")
    caught, passed, skipped = 0, [], []
    with closing(Workspace(root, lambda event: None, False)) as workspace:
        for fault in islice(seeded_faults(workspace, root, options.seed, tuple(options.under)), options.faults):
            with planted(root, [fault]):
                answer = workspace.ask("tests", {})
                failing = next(
                    (each for each in answer["commands"] if runs.fails(each["arguments"], each["folder"])), None
                )
            # A selection that fails by itself would pass for a catch.
            if failing and options.check and runs.fails(failing["arguments"], failing["folder"]):
                raise SystemExit(f"This fails without a fault: {failing['command']}")
            skipped.append(0 if answer["runAll"] else 1 - len(answer["files"]) / answer["total"])
            caught += bool(failing)
            passed += [] if failing else [fault]
            print(f"{'failed' if failing else 'passed'}  {skipped[-1]:4.0%} skipped  {fault.symbol}", flush=True)
    missed = runs.failing_the_suite(passed)
    print(*(f"missed  {fault.symbol}" for fault in missed), sep="\n")
    print(f"The selection failed for {caught} of the {caught + len(missed)} faults that fail the suite.")
    print(f"Over {len(skipped)} faults, it skipped {statistics.mean(skipped):.0%} of the test files.")


if __name__ == "__main__":
    main()
