"""Phrases that messages in every layer share."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def nearest(word: str, choices: Iterable[str], limit: int = 3) -> list[str]:
    from rapidfuzz import fuzz, process  # Every process imports this module, and few meet a wrong name.

    found = process.extract(word, list(choices), scorer=fuzz.ratio, processor=str.lower, limit=limit, score_cutoff=55)
    return [choice for choice, _, _ in found]


def unknown_name(what: str, word: str, choices: Iterable[str]) -> str:
    """Offers the nearest names, or all of them where none is near."""
    choices = sorted(choices)
    if near := nearest(word, choices):
        return f"unknown {what} {word!r}; did you mean {' or '.join(near)}?"
    return f"unknown {what} {word!r}; " + (f"choose from {', '.join(choices)}" if choices else "there is none")


def span_of_days(days: float) -> str:
    for unit, length in (("year", 365.25), ("month", 30.4), ("week", 7)):
        if days >= 2 * length:
            return counted(int(days / length), unit)
    return counted(int(days), "day")


def in_bytes(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.{0 if size >= 1e7 else 1}f} MB"


def first_few(words: Sequence[str], limit: int) -> str:
    return ", ".join(words[:limit]) + (", …" if len(words) > limit else "")
