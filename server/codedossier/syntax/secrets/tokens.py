"""Secrets that can be told by their own form, wherever they stand."""

import re
from collections.abc import Iterator

from codedossier.syntax.secrets.values import Span, is_random

# How a token starts, what follows that and stays readable, and the secret part. Tokens that start alike share a row,
# since each row is a pass over the text.
_FORMS = (
    ("AKIA", "", r"[A-Z0-9]{16}\b"),
    ("ASIA", "", r"(?=[A-Z]{0,15}\d|\w{16}[\"'])[A-Z2-7]{16}\b"),
    ("AIza", "", r"[\w-]{35}"),
    ("AGE-SECRET-KEY-", "", r"1[A-Z\d]{58}"),
    ("ATATT", "", r"[\w=-]{100,}"),
    ("GOCSPX-", "", r"[\w-]{28}"),
    (r"SG\.", "", r"[\w-]{22}\.[\w-]{43}"),
    ("django-insecure-", "", r"[^\s\"'\\]{30,}"),
    ("eyJ", "", r"[\w-]{8,2000}+\.eyJ[\w-]{8,8000}+\.[\w-]{10,}"),
    ("xox", "", r"[abeoprs]-[A-Za-z0-9-]{10,}"),
    ("xapp-", "", r"\d-[A-Za-z0-9-]{20,}"),
    (r"hooks\.slack\.com/", "(?:services|workflows|triggers)/", r"[A-Za-z0-9/]{20,}"),
)
# Ordinary names start like these too, so the rest must be random.
_FORMS_LIKE_NAMES = (
    ("gh", "[pousr]_", r"[A-Za-z0-9]{30,}"),
    ("github_pat_", "", r"\w{40,}"),
    ("gl", "(?:pat|dt|rt|ft|ptt|cbt|oas|agent|soat)-|sa_|c_", r"[\w=-]{20,}"),
    ("sk", "[-_]", r"[\w-]{20,}"),
    ("rk_", "", r"(?:live|test)_[A-Za-z0-9]{16,}"),
    ("whsec_", "", r"[A-Za-z0-9+/]{24,}"),
    ("npm_", "", r"[A-Za-z0-9]{36}"),
    ("hf_", "", r"[A-Za-z0-9]{34,}"),
    ("gsk_", "", r"[A-Za-z0-9]{48,}"),
    ("pypi-", "", r"Ag[\w-]{50,}"),
    ("rubygems_", "", r"[a-f\d]{48}"),
    ("shp", "(?:at|ca|pa|ss)_", r"[a-fA-F\d]{32}"),
    ("sq0", "(?:atp|csp)-", r"[\w-]{22,}"),
    ("dckr_pat_", "", r"[\w-]{27,}"),
    ("_v1_", "", r"(?<=do[opr]_v1_)[a-f\d]{64}"),
    (r"hvs\.", "", r"[\w-]{24,}"),
    (r"ya29\.", "", r"[\w.-]{30,}"),
    (":AA", "", r"(?<=\d{8}:AA)[\w-]{33}"),
    ("/api/webhooks/", r"\d{17,20}/", r"[\w-]{60,}"),
    ("Bearer ", "", r"[\w.~+/-]{20,}"),
    ("Basic ", "", r"[A-Za-z\d+/]{16,}=*"),
)


def _compiled(start: str, readable: str, secret: str) -> re.Pattern[str]:
    # The `n` of an escaped line feed is no part of a word.
    alone = rf"(?:(?<![A-Za-z0-9]{start})|(?<=\\n{start}))" if start[0].isalpha() else ""
    return re.compile(rf"{start}{alone}(?:{readable})({secret})")


_PATTERNS = [(_compiled(*form), form in _FORMS_LIKE_NAMES) for form in (*_FORMS, *_FORMS_LIKE_NAMES)]

_KEY_HEADER = re.compile(r"BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?----|Private-Lines: \d")
_BASE64_RUN = re.compile(r"(?<!\\)[A-Za-z0-9+/]{16,}=*")
# The last line of a key may be too short to be told from a word by anything but its place.
_LAST_LINE = re.compile(
    r"(?:\\[rn]|\w*+\.\w+\(|[^\w=]){1,80}+([A-Za-z0-9][A-Za-z0-9+/]*+=*|=\w{4})"
    r"(?=(?:\\[rn]|\w*+\.\w+\(|=\w{4}|\W){1,80}+END )"
)
# Room for quotes, indentation and a string builder's calls, and after the header for a cipher's name.
_FIRST_GAP, _GAP = 250, 100


def known_tokens(text: str) -> Iterator[Span]:
    for pattern, must_be_random in _PATTERNS:
        for found in pattern.finditer(text):
            if not must_be_random or is_random(found[1]):
                yield found.span(1)


def private_keys(text: str) -> Iterator[Span]:
    """The lines of base64 after a header. A header that has none is only a string in some code."""
    position = 0
    while header := _KEY_HEADER.search(text, position):
        position = end = header.end()
        limit = end + _FIRST_GAP
        while (run := _BASE64_RUN.search(text, position, limit + 16)) and "END " not in text[end : run.start()]:
            run = _BASE64_RUN.match(text, run.start()) or run
            position = run.end()
            if is_random(run[0]) or "AAAA" in run[0]:
                yield run.span()
                end, limit = position, position + _GAP
        if end > header.end() and (last := _LAST_LINE.match(text, end, end + 2 * _GAP)):
            yield last.span(1)
