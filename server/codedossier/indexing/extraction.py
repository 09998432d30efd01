"""Turning files into rows, in worker processes that may crash."""

import os
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import TypeVar

from codedossier.indexing.child import Child, ChildCrashed, time_limit
from codedossier.indexing.passages import gists
from codedossier.languages import language_of
from codedossier.model import symbol_key, text_key
from codedossier.store.files import pack_text
from codedossier.store.writing import Extracted, SymbolRow
from codedossier.syntax.extract import extract
from codedossier.syntax.secrets import mask_secrets
from codedossier.syntax.source import decode, split_lines, text_refusal

T = TypeVar("T")
R = TypeVar("R")

MAX_SECONDS_PER_FILE = 20
MAX_WORKERS = 8


def _extract_file(path: str, data: bytes, encoding: str) -> Extracted | str:
    decoded = decode(data, encoding)
    if refusal := text_refusal(decoded):
        return refusal
    text = mask_secrets(path, decoded, is_code=language_of(path) is not None)
    facts = extract(path, text)
    lines = split_lines(text)
    characters_before = [0, *accumulate(len(line.strip()) for line in lines)]
    keys = [symbol_key(path, definition.local_id) for definition in facts.definitions]
    rows = [
        SymbolRow(
            key=keys[ordinal],
            ordinal=ordinal,
            parent=None if found.parent is None else keys[found.parent],
            local_id=found.local_id,
            name=found.name,
            qualified_name=found.qualified_name,
            kind=found.kind,
            line=found.line,
            column=found.column,
            start_line=found.start_line,
            end_line=found.end_line,
            comment_line=found.comment_line,
            docstring_line=found.docstring[0] if found.docstring else 0,
            docstring_lines=found.docstring[1] - found.docstring[0] + 1 if found.docstring else 0,
            is_test=facts.role == "test" or found.kind == "test",
            complexity=found.complexity,
            nesting=found.nesting,
            characters=characters_before[min(found.end_line, len(lines))] - characters_before[found.start_line - 1],
        )
        for ordinal, found in enumerate(facts.definitions)
    ]
    # A replacement character that the file spells out itself is no fault of the encoding.
    is_garbled = text.count("\ufffd") > data.count("\ufffd".encode())
    keyed_gists = [
        (key, part, text_key(gist), gist)
        for key, parts in zip(keys, gists(path, facts, lines), strict=True)
        for part, gist in enumerate(parts)
    ]
    return Extracted(
        facts.language,
        facts.role,
        len(lines),
        is_garbled,
        text != decoded,
        facts.links,
        pack_text(text),
        rows,
        keyed_gists,
    )


def _extract_files(files: Sequence[tuple[str, bytes]], encoding: str) -> Iterator[Extracted | str]:
    for path, data in files:
        try:
            with time_limit(MAX_SECONDS_PER_FILE):
                outcome = _extract_file(path, data, encoding)
        except Exception as error:
            outcome = f"its parser failed: {error!r}"
        yield outcome


def extract_all(worker: Child, files: Sequence[tuple[str, bytes]], encoding: str) -> list[Extracted | str]:
    """Each file's rows, or the reason why it is skipped."""
    outcomes: list[Extracted | str] = []
    suspect = None
    while len(outcomes) < len(files):
        try:
            for outcome in worker.stream(_extract_files, files[len(outcomes) :], encoding):
                outcomes.append(outcome)
        except ChildCrashed as crash:
            if crash.stalled:
                outcomes.append(f"stalled its parser for {MAX_SECONDS_PER_FILE} s")
            elif suspect == len(outcomes):
                outcomes.append("crashed its parser")
            else:
                # Something else may have killed the worker, so a file is blamed only the second time.
                suspect = len(outcomes)
    return outcomes[: len(files)]


def across_workers(first: Child, job: Callable[[Child, T], R], batches: Sequence[T]) -> Iterator[R]:
    """Runs the batches on `first` and on as many short-lived workers as there is work and cores for."""
    extra = [Child() for _ in range(min(os.cpu_count() or 1, MAX_WORKERS, len(batches) // 2) - 1)]
    idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
    for worker in (first, *extra):
        idle.put(worker)

    def run(batch: T) -> R:
        worker = idle.get()
        try:
            return job(worker, batch)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(1 + len(extra))
    try:
        yield from threads.map(run, batches)
    finally:
        for worker in extra:
            worker.close()
        threads.shutdown(cancel_futures=True)
