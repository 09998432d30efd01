"""What is left of code when its local names, layout and comments are taken away."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz.distance import Indel

from codedossier.languages import language_named

_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(?P<word>[^\W\d]\w*[?!]?(?!=))|\d[\w.]*|\w+|[^\s;,]"""
)
_LOCAL = "·"


class Fingerprint(NamedTuple):
    # Every token, with each local name blanked.
    tokens: list[str]
    # What it does, in any order: the names that it calls or reads from others, and its literals.
    deeds: Counter[str]


def make_fingerprint(lines: Iterable[str], language_name: str, own_name: str = "") -> Fingerprint:
    language = language_named(language_name)
    keywords, comments = (language.keywords, (*language.comments, "* ", "*/")) if language else ((), ())
    text = "\n".join(line for line in lines if not f"{line.strip()} ".startswith(comments))
    tokens, deeds = [], Counter[str]()
    for found in _TOKEN.finditer(text):
        token = found[0]
        if found["text"] or token[0].isdigit():
            token = token.replace("'", '"')
            deeds[token] += 1
        elif found["word"] and token not in keywords:
            is_member = text.endswith((".", ":"), 0, found.start())
            is_shared = is_member or text.startswith("(", found.end()) or token[0].isupper()
            if is_shared and token != own_name:
                deeds[token] += 1
            else:
                token = _LOCAL
        tokens.append(token)
    return Fingerprint(tokens, deeds)


def sequence_likeness(left: Fingerprint, right: Fingerprint) -> float:
    """From 0 to 1. A copy has 1, whatever it and its variables are called."""
    return Indel.normalized_similarity(left.tokens, right.tokens)


def deed_likeness(left: Fingerprint, right: Fingerprint) -> float:
    """From 0 to 1. Code that was rewritten keeps this high. Two that call nothing do not differ in it."""
    either = len(left.deeds.keys() | right.deeds.keys())
    return len(left.deeds.keys() & right.deeds.keys()) / either if either else 1
