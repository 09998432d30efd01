"""The words in code and prose, as search sees them."""

import re
from collections.abc import Callable, Iterable, Set
from itertools import chain, filterfalse, islice
from typing import TypeVar

T = TypeVar("T")

# `parseHTTPHeader2` gives parse, HTTP, Header and 2.
_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
# Makes a space of every ASCII character that is in no word.
_SEPARATE = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_MAX_TOKENS_KEPT = 30_000
_JOINT = re.compile(r"[^_]_[^_]|[a-z][A-Z]")
_CHINESE = re.compile(r"[\u3400-\u9fff]+")


def _spaced(chinese: re.Match[str]) -> str:
    import rjieba  # It loads its dictionary, which takes a fifth of a second.

    return f" {' '.join(rjieba.cut_for_search(chinese[0]))} "


def tokens(text: str) -> list[bytes]:
    """The stretches of it that hold words."""
    return text.encode(errors="replace").translate(_SEPARATE).split()


class ByToken(dict[bytes, T]):
    """Code repeats its identifiers, and looking one up is several times quicker than splitting it."""

    def __init__(self, make: Callable[[str], T]) -> None:
        self._make = make

    def __missing__(self, token: bytes) -> T:
        if len(self) > _MAX_TOKENS_KEPT:
            self.clear()
        made = self[token] = self._make(token.decode())
        return made


def split_token(token: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(token if token.isascii() else _CHINESE.sub(_spaced, token)))


def _split_telling(token: str) -> tuple[str, ...]:
    lowered = map(str.lower, split_token(token))
    return tuple([word for word in lowered if not word.isdigit() and (len(word) > 1 or not word.isascii())])


_ALL, _TELLING = ByToken(split_token), ByToken(_split_telling)


def _words(text: str, by_token: ByToken[tuple[str, ...]]) -> Iterable[str]:
    return chain.from_iterable(map(by_token.__getitem__, tokens(text)))


def split_words(text: str) -> list[str]:
    return list(_words(text, _ALL))


def telling_words(text: str) -> Iterable[str]:
    """Each once and in lower case, less numbers and single letters."""
    return dict.fromkeys(_words(text, _TELLING))


def first_telling_words(text: str, count: int, left_out: Set[str], keywords: Set[str]) -> list[str]:
    """The rest of the text is not split."""
    found: list[str] = []
    seen = set(left_out)
    telling = filterfalse(keywords.__contains__, _words(text, _TELLING))
    for word in islice(filterfalse(seen.__contains__, telling), count):
        seen.add(word)
        found.append(word)
    return found


def compounds(text: str) -> list[str]:
    """The identifiers that have several words, such as `find_user` and `findUser`."""
    return [word for word in re.findall(r"\w+", text) if _JOINT.search(word)]
