"""Grades Kotlin's calls against bytecode.

    kotlinc -Xno-optimize SOURCES -d CLASSES
    dossier export calls | python bench/kotlin_calls.py CLASSES SOURCES

Run it in the workspace's root. A site is a call in the bytecode whose name is written as a call on that line of the
source, so operators, properties and inline functions are left out.
A method without a body is known by its file and name alone, and an `expect` by its name.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from call_grades import Site, lines_of, report

Place = tuple[str, int]

_CALL = re.compile(r'(\d+): invoke\w+ .*// \w*Method (?:(\S+)\.)?"?([^":]+)"?:(\S+)')


@dataclass
class Class:
    name: str
    source: Path
    bases: list[str]
    # By name and descriptor: the lines of its code by their offsets, and the text of its listing.
    methods: dict[tuple[str, str], tuple[dict[int, int], str]] = field(default_factory=dict)


def read_classes(folder: Path, sources: list[Path]) -> Iterator[Class]:
    command = ["javap", "-p", "-c", "-l", "-s", *map(str, folder.rglob("*.class"))]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    packages = {path: re.search(r"(?m)^package ([\w.]+)|\Z", path.read_text())[1] for path in sources}
    for file, heading, body in re.findall(r'(?ms)^Compiled from "(.*?)"\n(.*?)\{\n(.*?)^\}', listing):
        name, *bases = (each.replace(".", "/") for each in re.findall(r"\w+(?:\.[\w$]+)+", _erased(heading)))
        package = name.rpartition("/")[0].replace("/", ".")
        for source in (path for path in sources if path.name == file and packages[path] == package):
            found = Class(name, source, bases)
            for method, descriptor, code in re.findall(
                r"(?m)^  \S.*?(\S+)\(.*\n +descriptor: (\S+)\n((?:    .*\n)*)|\Z", body
            ):
                lines = {int(offset): int(line) for line, offset in re.findall(r"line (\d+): (\d+)", code)}
                found.methods["<init>" if "." in method else method, descriptor] = lines, code
            yield found


def _erased(heading: str) -> str:
    while "<" in heading:
        heading = re.sub(r"<[^<>]*>", "", heading)
    return heading


def written_name(owner: str, method: str) -> str:
    """Without what the compiler adds, as in `access$total` and `total$default`."""
    return re.split("[/$]", owner)[-1] if method == "<init>" else re.split("[$-]", method.removeprefix("access$"))[0]


def declarations(classes: dict[str, Class], owner: str, method: str, descriptor: str) -> set[Place]:
    if not (found := classes.get(owner)):
        # `@JvmMultifileClass` makes a class for each file, and one without a source that hands on to them.
        parts = (name for name in classes if name.startswith(f"{owner}__"))
        return {place for part in parts for place in declarations(classes, part, method, descriptor)}
    if (method, descriptor) not in found.methods:
        return next(filter(None, (declarations(classes, base, method, descriptor) for base in found.bases)), set())
    lines, code = found.methods[method, descriptor]
    name = written_name(owner, method)
    if re.search(r"^access\$|\$default$", method) or "DefaultConstructorMarker" in descriptor:
        for _, other, inner, signature in reversed(_CALL.findall(code)):
            if (inner, signature) != (method, descriptor) and written_name(other or owner, inner) == name:
                return declarations(classes, other or owner, inner, signature)
    pattern = rf"\bclass {name}\b|^\s*(\w+ )*constructor\(" if method == "<init>" else rf"\bfun\b[^(=]*\b{name}`?\("
    text = lines_of(found.source)
    written = [number for number, line in enumerate(text, 1) if re.search(pattern, line)]
    if method == "copy" and not written:
        written = [
            number
            for number, line in enumerate(text, 1)
            if re.search(rf"\bclass {written_name(owner, '<init>')}\b", line)
        ]
    # The code of an annotated constructor starts above its name.
    before = [number for number in written if lines and number <= lines[min(lines)]]
    return {(str(found.source), number) for number in before[-1:] or written}


def expectations(places: set[Place], name: str, sources: list[Path]) -> set[Place]:
    """The source names an `expect`, where the bytecode has its `actual`."""
    if not any("actual " in lines_of(path)[line - 1] for path, line in places):
        return set()
    pattern = re.compile(rf"\bexpect .*\b{name}\(")
    return {(str(path), at) for path in sources for at, line in enumerate(lines_of(path), 1) if pattern.search(line)}


def sites(classes: dict[str, Class]) -> dict[Site, set[Place]]:
    found: dict[Site, set[Place]] = defaultdict(set)
    for each in classes.values():
        text = lines_of(each.source)
        for lines, code in each.methods.values():
            for offset, owner, method, descriptor in _CALL.findall(code):
                line = lines.get(max((start for start in lines if start <= int(offset)), default=-1), len(text) + 1)
                name = written_name(owner or each.name, method)
                written = re.sub(rf"\b(fun\b[^(=]*|class )\b{name}\b", "", text[line - 1]) if line <= len(text) else ""
                if name and re.search(rf"(?<![\w@]){re.escape(name)}(<.*>)? ?[({{]", written):
                    found[str(each.source), line, name] |= declarations(classes, owner or each.name, method, descriptor)
    return found


def main() -> None:
    sources = [path for folder in sys.argv[2:] for path in Path(folder).rglob("*.kt")]
    truths = sites({each.name: each for each in read_classes(Path(sys.argv[1]), sources)})
    for (_, _, name), places in truths.items():
        places |= expectations(places, name, sources)
    report(truths, lambda target: (target["path"], target["line"]))


if __name__ == "__main__":
    main()
