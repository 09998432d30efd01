"""What a person sees: painted answers on stdout, and progress on stderr."""

import json
import sys
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from codedossier.frontends.activities import ACTIVITIES
from codedossier.host.messages import Event
from codedossier.model import StageName
from codedossier.operations.answers.declaration import Operation
from codedossier.operations.answers.text import Code, Row, Style, plain_lines

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_STYLES: dict[Style, str] = {
    "plain": "",
    "heading": "bold",
    "place": "cyan",
    "name": "bold",
    "faint": "dim",
    "good": "green",
    "warning": "yellow",
    "danger": "red",
}


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def print_result(operation: Operation, result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        show(operation.text(result))


def show(text: Iterable[Row | Code]) -> None:
    if sys.stdout.isatty():
        _paint(text)
    else:
        print("\n".join(plain_lines(text)))


def _paint(text: Iterable[Row | Code]) -> None:
    # rich and pygments take a fifth of a second to import, which a script should not pay.
    from rich.console import Console
    from rich.syntax import Syntax
    from rich.text import Text

    console = Console(soft_wrap=True)
    for block in text:
        if isinstance(block, Row):
            console.print(Text.assemble(*((span.text, _STYLES[span.style]) for span in block.spans)))
        else:
            lines = (
                Syntax("", block.language, theme="ansi_dark")
                .highlight("\n".join(block.lines.values()))
                .split(allow_blank=True)
            )
            for gutter, line in zip(block.gutters(), lines, strict=False):
                console.print(Text.assemble((gutter, "dim"), line))


class ProgressBars:
    """A bar for each stage that has work to do. Where stderr is a file, a line as each starts."""

    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._tasks: dict[StageName, TaskID | None] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def update(self, event: Event) -> None:
        with self._lock:
            if self._is_closed or not event.total:
                return
            if event.stage not in self._tasks:
                self._tasks[event.stage] = self._start(ACTIVITIES[event.stage])
            if self._bars and (task := self._tasks[event.stage]) is not None:
                self._bars.update(task, completed=event.total if event.has_ended else event.done, total=event.total)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._bars:
                self._bars.stop()

    def _start(self, activity: str) -> "TaskID | None":
        if not sys.stderr.isatty():
            print(f"{activity}…", file=sys.stderr)
            return None
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        if not self._bars:
            columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
            self._bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bars.start()
        return self._bars.add_task(activity)
