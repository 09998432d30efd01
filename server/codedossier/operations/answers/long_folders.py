"""A long run of folders that an answer's paths share, as a Java package's, is spelt out once."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from codedossier.operations.answers.text import Code, Row, Span, Text, faint, row

_ELLIPSIS = "…"
_LEAST_FOLDERS, _LEAST_LENGTH, _LEAST_USES = 4, 24, 4
# An agent may write it with three dots.
_WRITTEN_ELLIPSIS = re.compile(r"(?:^|(?<=/))(?:…|\.\.\.)(?=/)")


def _runs(path: str) -> Iterator[str]:
    folders = path.split("/")[:-1]
    spans = ((first, end) for first in range(len(folders)) for end in range(first + _LEAST_FOLDERS, len(folders) + 1))
    return (run for first, end in spans if len(run := "/".join(folders[first:end])) >= _LEAST_LENGTH)


def _shortened(span: Span, run: str) -> Span:
    if span.style != "place":
        return span
    return span._replace(text=f"/{span.text}".replace(f"/{run}/", f"/{_ELLIPSIS}/", 1)[1:])


def with_short_paths(text: Iterable[Row | Code]) -> Text:
    blocks = list(text)
    places = Counter(
        span.text.partition(":")[0]
        for each in blocks
        if isinstance(each, Row)
        for span in each.spans
        if span.style == "place"
    )
    uses = Counter[str]()
    for path, count in places.items():
        uses.update(dict.fromkeys(_runs(path), count))
    often = (run for run, count in uses.items() if count >= _LEAST_USES)
    # One that more paths share reads better than a longer one.
    if run := max(often, key=lambda run: uses[run] ** 2 * len(run), default=None):
        yield row(faint(f"{_ELLIPSIS} stands for {run}"))
    for each in blocks:
        yield Row(tuple(_shortened(span, run) for span in each.spans)) if run and isinstance(each, Row) else each


def paths_shortened_to(written: str, paths: Iterable[str]) -> list[str]:
    """Empty unless it has an ellipsis."""
    start, *rest = _WRITTEN_ELLIPSIS.split(written, maxsplit=1)
    return [path for path in paths if path.startswith(start) and path.endswith(rest[0])] if rest else []
