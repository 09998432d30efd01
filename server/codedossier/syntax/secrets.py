"""Masks keys, tokens and passwords. Every other character stays where it was, so the file parses as before."""

import re
from itertools import accumulate, pairwise
from pathlib import PurePosixPath

_MASK = "*"
# Each starts with plain text, which the regular expression engine finds at the speed of a substring search.
_TOKENS = tuple(
    re.compile(rf"{start}(?<![A-Za-z0-9]{start})(?P<secret>{rest})")
    for start, rest in (
        ("AKIA", r"[A-Z0-9]{16}\b"),
        ("ASIA", r"[A-Z0-9]{16}\b"),
        ("AIza", r"[\w-]{35}"),
        ("ghp_", r"[A-Za-z0-9]{30,}"),
        ("gho_", r"[A-Za-z0-9]{30,}"),
        ("ghs_", r"[A-Za-z0-9]{30,}"),
        ("ghu_", r"[A-Za-z0-9]{30,}"),
        ("ghr_", r"[A-Za-z0-9]{30,}"),
        ("github_pat_", r"\w{40,}"),
        ("glpat-", r"[\w-]{20,}"),
        ("xox", r"[abeprs]-[A-Za-z0-9-]{10,}"),
        ("sk-", r"(?=[\w-]{0,80}\d)[\w-]{20,}"),
        ("sk_", r"(?:live|test)_[A-Za-z0-9]{16,}"),
        ("rk_", r"(?:live|test)_[A-Za-z0-9]{16,}"),
        ("whsec_", r"[A-Za-z0-9]{24,}"),
        ("npm_", r"[A-Za-z0-9]{36}"),
        ("hf_", r"[A-Za-z0-9]{34,}"),
        ("pypi-", r"AgE[\w-]{50,}"),
        (r"SG\.", r"[\w-]{22}\.[\w-]{43}"),
        ("eyJ", r"[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{10,}"),
        (r"hooks\.slack\.com/services/", r"[A-Za-z0-9/]{20,}"),
        ("Bearer ", r"(?=[\w.~+/-]{0,80}\d)[\w.~+/-]{20,}"),
    )
)
_URL_PASSWORD = re.compile(r"://[\w.%+-]{0,100}:(?P<secret>[^\s/@'\"`${}<>\\]{3,200})@")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:(?!-----).){60,20000}", re.DOTALL)
_KEY_MATERIAL = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{24,}|[A-Za-z0-9+/]+={1,2}(?=\s*$)")

_HINTS = tuple(map(re.compile, ("secret", "pass", "pwd", "token", "key", "credential")))
_ASSIGNED = re.compile(
    r"""(?:secret|passw(?:or)?d|pwd|passphrase|token|credentials?
    |(?:api|access|private|secret|auth|encryption|signing)[_.-]?key)
    (?:[_-]?(?:key|base|value))* ["'\]]{0,2} [ \t]* (?::[ \t]*\w+[ \t]*=|:=|=>|[:=]) [ \t]*
    (?: [bur]?(?P<quote>["'`])(?P<quoted>[^\s"'`\\]{6,500})(?P=quote)
      | (?P<bare>[^\s"'`\\,;]{6,500})[ \t]*(?:$|\#) )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_COMPUTED = re.compile(r"[{}<>()]|^[$%@]|^\w+://|^[./~]+\w+/")
_DOTENV_NAME = re.compile(r"(.*\.)?env|\.env\..*|\.envrc")
_DOTENV_EXAMPLES = (".example", ".sample", ".template", ".dist")
_DOTENV_VALUE = re.compile(
    r"""^[ \t]*(?:\#[ \t]*)?(?:export[ \t]+)?[\w.-]+[ \t]*=[ \t]*(?P<secret>"[^"]*"|'[^']*'|.*)""", re.MULTILINE
)


def _masked(match: re.Match[str], group: str | int = "secret") -> str:
    start, end = (position - match.start() for position in match.span(group))
    return match[0][:start] + re.sub(r"[^\n]", _MASK, match[group]) + match[0][end:]


def _looks_random(value: str) -> bool:
    """Words, names and templates are not secrets, whatever they are assigned to."""
    if _COMPUTED.search(value) or re.fullmatch(r"[a-z]+\d*([_.:-][a-z]+\d*)+|[A-Z]+\d*(_[A-Z]+\d*)+", value):
        return False
    has_letter, has_digit = re.search(r"[A-Za-z]", value), re.search(r"\d", value)
    case_changes = len(re.findall(r"[a-z][A-Z]", value))
    return bool(has_letter and has_digit) or (len(value) >= 16 and case_changes >= len(value) // 5)


def mask_tokens(text: str) -> str:
    """The secrets that can be told by their own form, wherever they stand."""
    for pattern in (*_TOKENS, _URL_PASSWORD):
        text = pattern.sub(_masked, text)
    return _PRIVATE_KEY.sub(lambda key: _KEY_MATERIAL.sub(lambda part: _masked(part, 0), key[0]), text)


def mask_secrets(path: str, text: str, is_code: bool) -> str:
    """In code a value without quotes is an expression. In a settings file it is the value itself."""
    name = PurePosixPath(path).name.lower()
    if not is_code and _DOTENV_NAME.fullmatch(name) and not name.endswith(_DOTENV_EXAMPLES):
        text = _DOTENV_VALUE.sub(_masked, text)

    def mask_value(match: re.Match[str]) -> str:
        group = "quoted" if match["quoted"] else "bare"
        return _masked(match, group) if (group == "quoted" or not is_code) and _looks_random(match[group]) else match[0]

    # Trying the pattern on every line would cost more than parsing the file.
    text = mask_tokens(text)
    lines = text.split("\n")
    for number in _lines_with_hints(text.lower()):
        lines[number] = _ASSIGNED.sub(mask_value, lines[number])
    return "\n".join(lines)


def _lines_with_hints(text: str) -> set[int]:
    """Numbered from 0. A search for each word by itself is several times quicker than one for them all."""
    starts = [0, *sorted(found.start() for hint in _HINTS for found in hint.finditer(text))]
    return set(accumulate(text.count("\n", start, end) for start, end in pairwise(starts)))
