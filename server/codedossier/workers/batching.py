"""Cutting a stage's work into batches, and doing first what somebody is looking at."""

from collections.abc import Callable, Sequence
from itertools import accumulate, filterfalse, groupby
from typing import TypeVar

T = TypeVar("T")


def even_batches(items: Sequence[T], most: int, weight: Callable[[T], int] = lambda item: 1) -> list[list[T]]:
    """Of about equal weight, up to about `most`. Neighbours stay together, since they share much of their work."""
    total = sum(map(weight, items))
    size = total // (1 + total // most) + 1
    numbers = (reached // size for reached in accumulate(map(weight, items)))
    batches = groupby(zip(numbers, items, strict=True), key=lambda each: each[0])
    return [[item for _, item in batch] for _, batch in batches]


def open_first(items: Sequence[T], is_open: Callable[[T], bool], is_long_run: bool = True) -> tuple[list[T], list[T]]:
    """What editors have open, and the rest. A short run is not worth dividing."""
    return (list(filter(is_open, items)), list(filterfalse(is_open, items))) if is_long_run else ([], list(items))
