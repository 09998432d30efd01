"""Cutting a stage's files into batches."""

from collections.abc import Callable, Sequence
from itertools import accumulate, groupby
from typing import TypeVar

T = TypeVar("T")


def even_batches(items: Sequence[T], weight: Callable[[T], int], most: int) -> list[list[T]]:
    """Of about equal weight, up to about `most`. Neighbours stay together, since they share much of their work."""
    total = sum(map(weight, items))
    size = total // (1 + total // most) + 1
    numbers = (reached // size for reached in accumulate(map(weight, items)))
    batches = groupby(zip(numbers, items, strict=True), key=lambda each: each[0])
    return [[item for _, item in batch] for _, batch in batches]
