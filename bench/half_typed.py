"""Breaks real files as typing and merging do, and counts the definitions and calls that are kept.

    python bench/half_typed.py REPOSITORY... [--files 40] [--seed 1]

A definition is kept if it has its id and its first line, and a call if it has its name, its line and its caller. What
stood on a line that was changed is not counted.
"""

import argparse
import random
import re
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from codedossier.ir.links import decode_links
from codedossier.languages import language_of
from codedossier.syntax.extract import extract
from codedossier.syntax.source import decode

# By language: a half-written function, a branch that is not closed, and the start of a string of several lines.
TYPED = {
    "python": (["def ", "def hal", "def half(self, "], ["if ready", "for each in "], '"""Half'),
    "typescript": (["function hal", "async half(a, ", "half() {"], ["if (ready) {", "if (rea"], "const s = `half"),
    "java": (["public void hal", "void half(int a, ", "void half() {"], ["if (ready) {", "if (rea"], "/* half"),
    "csharp": (["public void Hal", "void Half(int a, ", "void Half() {"], ["if (ready) {", "if (rea"], "/* half"),
    "go": (["func hal", "func half(a int, ", "func half() {"], ["if ready {", "if rea"], "s := `half"),
    "rust": (["pub fn hal", "fn half(a: u8, ", "fn half() {"], ["if ready {", "match rea"], "/* half"),
    "ruby": (["def ", "def hal", "def half(a, "], ["if ready", "items.each do |item|"], "s = 'half"),
}
TYPED["javascript"] = TYPED["typescript"]
Fact = tuple[str, str, int, str]


def facts_of(path: str, lines: list[str], rows: list[int]) -> set[Fact]:
    """`rows` has the number that each line had before the file was broken, and 0 for a new or changed one."""
    facts = extract(path, "\n".join(lines))
    links, numbers = decode_links(facts.links), [0, *rows, 0]
    found = {
        ("definitions", each.local_id, numbers[each.line], "") for each in facts.definitions if each.kind != "block"
    }
    for site in links.sites():
        caller = links.symbols[site.source] if site.source >= 0 else ""
        if site.use == "call":
            found.add(("calls", site.name, numbers[site.line], "" if caller.startswith("(top") else caller))
    return found


def breakages(path: str, lines: list[str], chance: random.Random) -> Iterator[tuple[str, int, int, list[str]]]:
    """The kind of each, the rows that it replaces, and the new lines."""
    language = language_of(path)
    assert language
    headers, branches, long_string = TYPED[language.name]
    functions = [each for each in extract(path, "\n".join(lines)).definitions if each.kind in ("function", "method")]
    functions = [each for each in functions if each.end_line - each.line > 2 and lines[each.end_line - 1].strip()]
    if not functions:
        return
    function = chance.choice(functions)
    head, last = function.line - 1, function.end_line - 1
    margin = re.sub(r"\S.*", "", lines[head])
    body = [
        row for row in range(function.docstring[1] if function.docstring else head + 1, last + 1) if lines[row].strip()
    ]
    is_start = re.compile(r"\s*(return|let|var|const|if|for|self|this|[a-z_]+ :?=)\b").match
    if not (statements := [row for row in body if is_start(lines[row])]):
        return
    row = chance.choice(statements)
    inner = re.sub(r"\S.*", "", lines[row])
    yield "bracket", row, row, [inner + chance.choice(["x = foo(1,", "x = [foo(", "foo(bar(1)"])]
    yield "string", row, row, [inner + chance.choice(['x = "half', 'foo("half', long_string])]
    yield "branch", row, row, [inner + chance.choice(branches)]
    yield "statement", row, row, [inner + chance.choice(["x = ", "foo.", "x = y +"])]
    yield "function", function.comment_line - 1, function.comment_line - 1, [margin + chance.choice(headers), ""]
    yield "cut line", row, row + 1, [lines[row][: chance.randrange(len(inner) + 1, len(lines[row]) + 1)]]
    if (bracket := lines[head].rfind(")")) > 0:
        yield "cut header", head, head + 1, [lines[head][:bracket]]
    if ends := [row for row in body if lines[row].strip() in ("}", "end", "})", "});")]:
        yield "missing end", (end := chance.choice(ends)), end + 1, []
    at = chance.choice([row, head])
    base = chance.choice([[], ["||||||| base", lines[at]]])
    yield "conflict", at, at + 1, ["<<<<<<< HEAD", lines[at], *base, "=======", lines[at] + " ", ">>>>>>> side"]


def measure(root: Path, most_files: int, seed: int, totals: dict[str, Counter[str]]) -> None:
    listed = subprocess.run(["git", "-C", root, "ls-files", "-z"], capture_output=True, text=True, check=True).stdout
    paths = [path for path in listed.split("\0") if (language := language_of(path)) and language.name in TYPED]
    chance = random.Random(seed)
    for path in chance.sample(paths, min(most_files, len(paths))):
        lines = decode((root / path).read_bytes(), "utf-8").split("\n")
        numbers = list(range(1, len(lines) + 1))
        whole = facts_of(path, lines, numbers)
        for kind, start, end, new in breakages(path, lines, chance):
            started_at = time.process_time()
            rows = numbers[:start] + [0] * len(new) + numbers[end:]
            found = facts_of(path, lines[:start] + new + lines[end:], rows)
            expected = {fact for fact in whole if not start < fact[2] <= end}
            counts = Counter(fact[0] for fact in expected) + Counter(f"{fact[0]} kept" for fact in expected & found)
            counts.update(files=1, whole=expected <= found, ms=round(1000 * (time.process_time() - started_at)))
            for row in (kind, root.name, "all"):
                totals[row].update(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    asked, totals = parser.parse_args(), defaultdict[str, Counter[str]](Counter)
    for root in asked.repositories:
        measure(root, asked.files, asked.seed, totals)
    print(f"{'':14}{'files':>6}{'nothing lost':>14}{'definitions':>13}{'calls':>8}{'ms':>6}")
    for row, count in sorted(totals.items()):
        definitions, calls = (count[f"{what} kept"] / max(count[what], 1) for what in ("definitions", "calls"))
        files = count["files"]
        print(f"{row:14}{files:6}{count['whole'] / files:14.1%}{definitions:13.1%}{calls:8.1%}{count['ms'] // files:6}")


if __name__ == "__main__":
    main()
