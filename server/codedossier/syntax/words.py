"""The words in code and prose, as search sees them."""

import re
from collections.abc import Callable, Iterable, Set
from itertools import chain, filterfalse, islice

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


class _ByToken(dict[bytes, tuple[str, ...]]):
    """Code repeats its identifiers, and looking one up is several times quicker than splitting it."""

    def __init__(self, split: Callable[[str], Iterable[str]]) -> None:
        self._split = split

    def __missing__(self, token: bytes) -> tuple[str, ...]:
        if len(self) > _MAX_TOKENS_KEPT:
            self.clear()
        words = self[token] = tuple(self._split(token.decode()))
        return words

    def words(self, text: str) -> Iterable[str]:
        return chain.from_iterable(map(self.__getitem__, text.encode(errors="replace").translate(_SEPARATE).split()))


def _split(token: str) -> list[str]:
    return _WORD.findall(token if token.isascii() else _CHINESE.sub(_spaced, token))


def _split_telling(token: str) -> Iterable[str]:
    lowered = map(str.lower, _split(token))
    return [word for word in lowered if not word.isdigit() and (len(word) > 1 or not word.isascii())]


_ALL, _TELLING = _ByToken(_split), _ByToken(_split_telling)


def split_words(text: str) -> list[str]:
    return list(_ALL.words(text))


def telling_words(text: str) -> Iterable[str]:
    """Each once and in lower case, less numbers and single letters."""
    return dict.fromkeys(_TELLING.words(text))


def first_telling_words(text: str, count: int, left_out: Set[str], keywords: Set[str]) -> list[str]:
    """The rest of the text is not split."""
    found: list[str] = []
    seen = set(left_out)
    for word in islice(filterfalse(seen.__contains__, filterfalse(keywords.__contains__, _TELLING.words(text))), count):
        seen.add(word)
        found.append(word)
    return found


def compounds(text: str) -> list[str]:
    """The identifiers that have several words, such as `find_user` and `findUser`."""
    return [word for word in re.findall(r"\w+", text) if _JOINT.search(word)]
