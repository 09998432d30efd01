"""Measures which numbers of workers and threads, and which batch size, are quickest on this machine."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from codedossier.embedding.choice import EmbedderChoice
from codedossier.indexing.files.discovery import WorkTree
from codedossier.indexing.stages.extraction import extract_all
from codedossier.languages import language_of
from codedossier.model import DossierError
from codedossier.syntax.passages import embedding_text_of
from codedossier.syntax.source import decode, split_lines
from codedossier.user_files import Tuning, usable_cores
from codedossier.workers.child import Child

_SAMPLE_BYTES = 600_000
_SAMPLE_TEXTS = 256
_LINES_PER_TEXT = 12
_BATCH_SIZES = (4, 8, 16, 32, 64)
# Less of a gain than this is noise, and not worth more memory.
_WORTHWHILE = 1.05

File = tuple[str, bytes]


class Trial(NamedTuple):
    setting: str
    value: int
    # Files or texts a second.
    rate: float


def _sample(root: Path) -> list[File]:
    tree, files, size = WorkTree(root), [], 0
    entries = [entry for entry in tree.scan().entries if language_of(entry.path)]
    for entry in random.Random(0).sample(entries, len(entries)):
        with suppress(OSError):
            files.append((entry.path, tree.read(entry)))
            if (size := size + len(files[-1][1])) > _SAMPLE_BYTES:
                break
    if not size:
        raise DossierError(f"{root} has no source files to measure with. Run this in a project")
    return files


def _rate(units: int, work: Callable[[], object]) -> float:
    """The better of two runs, since the first also loads what it needs."""

    def seconds() -> float:
        started_at = time.perf_counter()
        work()
        return time.perf_counter() - started_at

    return units / min(seconds(), seconds())


def _parsing_rate(files: Sequence[File], workers: int) -> float:
    with ExitStack() as stack, ThreadPoolExecutor(workers) as threads:
        children = [stack.enter_context(closing(Child())) for _ in range(workers)]
        return _rate(
            workers * len(files), lambda: [*threads.map(lambda each: extract_all(each, files, "utf-8"), children)]
        )


def _embedding_rate(model: str, texts: list[str], tuning: Tuning) -> float:
    from codedossier.embedding.onnx import OnnxEmbedder  # Slow to import, and a service has no use for it.

    embedder, texts = OnnxEmbedder(model, True, tuning), texts * tuning.threads
    return _rate(len(texts), lambda: embedder.embed_passages(texts))


def _best(setting: str, values: Sequence[int], measure: Callable[[int], float], told: Callable[[Trial], None]) -> int:
    """Of those that are about the quickest, the first."""
    trials = []
    for value in values:
        trials.append(Trial(setting, value, measure(value)))
        told(trials[-1])
    return next(trial.value for trial in trials if trial.rate * _WORTHWHILE >= max(each.rate for each in trials))


def _texts(files: Sequence[File]) -> Iterator[str]:
    lines = list(chain.from_iterable(split_lines(decode(data, "utf-8")) for _, data in files))
    for start in range(0, len(lines), _LINES_PER_TEXT)[:_SAMPLE_TEXTS]:
        yield embedding_text_of("\n".join(lines[start : start + _LINES_PER_TEXT]))


def tune(root: Path, embedder: EmbedderChoice, told: Callable[[Trial], None]) -> Tuning:
    files, cores, default = _sample(root), usable_cores(), Tuning()
    counts = sorted({default.workers, cores, *(2**power for power in range(cores.bit_length()))})
    best = replace(default, workers=_best("workers", counts, lambda each: _parsing_rate(files, each), told))
    if embedder.provider != "onnx":
        return best
    texts = list(_texts(files))

    def rate_with(**changes: int) -> float:
        return _embedding_rate(embedder.model, texts, replace(best, **changes))

    best = replace(best, threads=_best("threads", counts, lambda each: rate_with(threads=each), told))
    return replace(best, batch_size=_best("batchSize", _BATCH_SIZES, lambda each: rate_with(batch_size=each), told))
