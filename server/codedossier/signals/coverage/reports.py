"""Ties a report to the workspace's files, and says what is wrong with it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from sqlite3 import Connection

from codedossier.signals.coverage.formats import Spellings, read_lines
from codedossier.store.coverage import Lines, Report, outdated_paths, report_problems
from codedossier.store.database import snapshot
from codedossier.store.files import File, all_files
from codedossier.wording import counted, first_few, in_bytes

MAX_REPORT_BYTES = 200_000_000


def report_stamp(root: Path, path: str) -> str:
    try:
        status = (root / path).stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _endings(path: str) -> list[str]:
    """The longest first."""
    parts = [part for part in posixpath.normpath(path.replace("\\", "/")).split("/") if part not in ("", "..")]
    return ["/".join(parts[start:]) for start in range(len(parts))]


class _Finder:
    """A report's path may start too early, as one of another machine, or too late, as one within a package."""

    def __init__(self, files: Iterable[File]) -> None:
        self._by_ending = defaultdict[str, list[File]](list)
        for file in files:
            for ending in _endings(file.path):
                self._by_ending[ending].append(file)

    def find(self, spellings: Spellings, report: str) -> File | None:
        """The file with the longest ending in common, and then the nearest to the report. None if several fit."""
        fits: dict[File, tuple[int, int]] = {}
        for endings in map(_endings, spellings):
            for ending in endings:
                # Where only a part fits, it must start from a folder that holds the report.
                named = self._by_ending.get(ending, ())
                fitting = [
                    each for each in named if ending == endings[0] or report.startswith(each.path[: -len(ending)])
                ]
                for file in fitting:
                    fit = len(ending), len(posixpath.commonpath([file.path, report]))
                    fits[file] = max(fit, fits.get(file, fit))
                if fitting:
                    break
        highest = max(fits.values(), default=None)
        best = [file for file, fit in fits.items() if fit == highest]
        return best[0] if len(best) == 1 else None


def _is_described(root: Path, file: File, lines: Mapping[int, bool], made_at_ns: int) -> bool:
    """Whether the report can be of the file as it is now."""
    try:
        return (root / file.path).stat().st_mtime_ns <= made_at_ns and max(lines) <= file.lines
    except OSError:
        return False


def _files_of(root: Path, path: str, finder: _Finder) -> Iterator[tuple[str, str, Lines]]:
    if not (report := (root / path).resolve()).is_relative_to(root):
        raise ValueError("it is a link that leads out of the workspace")
    if not report.is_file():
        raise ValueError("there is no such file")
    if (status := report.stat()).st_size > MAX_REPORT_BYTES:
        raise ValueError(f"it is over the limit of {in_bytes(MAX_REPORT_BYTES)}")
    reported = read_lines(report)
    found = [(file, lines) for spellings, lines in reported.items() if (file := finder.find(spellings, path))]
    if not found or 2 * len(found) < len(reported):
        raise ValueError(f"this workspace has {len(found):,} of its {counted(len(reported), 'file')}")
    merged = defaultdict[File, dict[int, bool]](dict)
    for file, lines in found:
        merged[file] |= {line: was_run or merged[file].get(line, False) for line, was_run in lines.items()}
    for file, lines in merged.items():
        run = sorted(line for line, was_run in lines.items() if was_run)
        blob = file.blob if _is_described(root, file, lines, status.st_mtime_ns) else ""
        yield file.path, blob, Lines(run, sorted(lines.keys() - run))


def read_reports(database: Path, root: Path, stamps: Mapping[str, str]) -> list[Report]:
    with snapshot(database) as db:
        finder = _Finder(all_files(db))
    reports = []
    for path, stamp in stamps.items():
        try:
            reports.append(Report(path, stamp, None, list(_files_of(root, path, finder))))
        except KeyError as error:
            reports.append(Report(path, stamp, f"an element lacks {error}"))
        except (OSError, ValueError, SyntaxError) as error:
            reports.append(Report(path, stamp, " ".join(str(error).split())[:200]))
    return reports


def coverage_notes(db: Connection) -> Iterator[str]:
    for report, problem in report_problems(db).items():
        yield f"The coverage report {report} is not used: {problem}."
    for report, paths in outdated_paths(db).items():
        yield (
            f"The coverage report {report} is older than {counted(len(paths), 'file')}, whose coverage is unknown: "
            f"{first_few(paths, 3)}."
        )
