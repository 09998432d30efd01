"""The words in code and prose, as search sees them."""

import re

# `parseHTTPHeader2` gives parse, HTTP, Header and 2.
_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_JOINT = re.compile(r"[^_]_[^_]|[a-z][A-Z]")
_CHINESE = re.compile(r"[\u3400-\u9fff]+")


def _spaced(chinese: re.Match[str]) -> str:
    import rjieba  # It loads its dictionary, which takes a fifth of a second.

    return f" {' '.join(rjieba.cut_for_search(chinese[0]))} "


def split_words(text: str) -> list[str]:
    if not text.isascii():
        text = _CHINESE.sub(_spaced, text)
    return _WORD.findall(text)


def compounds(text: str) -> list[str]:
    """The identifiers that have several words, such as `find_user` and `findUser`."""
    return [word for word in re.findall(r"\w+", text) if _JOINT.search(word)]
