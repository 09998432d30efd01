"""The formats of coverage reports. Each gives, for every file, the ways to spell its path and whether each line ran."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

Spellings = tuple[str, ...]
Measured = Iterator[tuple[Spellings, int, bool]]

_GO_BLOCK = re.compile(r"(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)")
_MAX_BLOCK_LINES = 100_000


def _lcov(report: Path) -> Measured:
    from diff_cover.violationsreporters.violations_reporter import LcovCoverageReporter  # It takes long to load.

    if not (text := report.read_text("utf-8-sig")).rstrip().endswith("end_of_record"):
        raise ValueError("its last record is cut short")
    # The parser takes only a file, with no byte order mark, and makes each path relative to the current folder.
    with TemporaryDirectory(prefix="dossier-") as folder:
        (plain := Path(folder, "report")).write_text(text, "utf-8")
        files = LcovCoverageReporter.parse(plain)
    for path, lines in files.items():
        yield from (((str(Path(path).resolve()), path), line, hits > 0) for line, hits in lines.items())


def _go_profile(report: Path) -> Measured:
    for row in report.read_text("utf-8-sig").splitlines():
        if not row or row.startswith("mode:"):
            continue
        if not (block := _GO_BLOCK.fullmatch(row)) or int(block[3]) - int(block[2]) > _MAX_BLOCK_LINES:
            raise ValueError(f"{row[:80]!r} is no block of a Go profile")
        first, last, statements, count = map(int, block.groups()[1:])
        lines = range(first, last + 1) if statements else ()
        yield from (((block[1],), line, count > 0) for line in lines)


def _xml(report: Path) -> Measured:
    from defusedxml.ElementTree import parse

    root = parse(report).getroot()
    if root is not None and root.tag == "report":
        for package in root.iter("package"):
            for file in package.iter("sourcefile"):
                path = (f"{package.attrib['name']}/{file.attrib['name']}",)
                yield from ((path, int(line.attrib["nr"]), int(line.attrib["ci"]) > 0) for line in file.iter("line"))
    elif root is not None and root.find("packages") is not None:
        sources = [source.text.strip() for source in root.iterfind("sources/source") if source.text]
        for file in root.iter("class"):
            name = file.attrib["filename"]
            paths = (*(f"{source}/{name}" for source in sources), name)
            lines = (line.attrib for line in file.iterfind("lines/line"))
            yield from ((paths, int(line["number"]), int(line["hits"]) > 0) for line in lines)
    else:
        raise ValueError("its XML is neither Cobertura's nor JaCoCo's")


def read_lines(report: Path) -> dict[Spellings, dict[int, bool]]:
    """Raises OSError, ValueError, KeyError or SyntaxError."""
    with report.open(encoding="utf-8-sig", errors="replace") as opened:
        start = opened.read(1000).lstrip()
    readers = {"<": _xml, "mode:": _go_profile, "TN:": _lcov, "SF:": _lcov, "#": _lcov}
    if not (reader := next((reader for mark, reader in readers.items() if start.startswith(mark)), None)):
        raise ValueError("it is not LCOV, Cobertura, JaCoCo or a Go profile")
    files = defaultdict[Spellings, dict[int, bool]](dict)
    for spellings, line, was_run in reader(report):
        files[spellings][line] = was_run or files[spellings].get(line, False)
    return files
