"""What a commit's message and author say about it."""

import re

from codedossier.syntax.secrets import mask_text

_MAX_SUBJECT_LENGTH = 300

_TICKET = re.compile(r"(?<![\w&/#-])(?:AB#\d+|[#!]\d+|[A-Z][A-Z0-9]{1,9}-[1-9]\d*)(?![\w-]|\.\d)", re.ASCII)
# Standards and algorithms that are written like tickets.
_NOT_PROJECTS = re.compile(
    r"(UTF|UCS|SHA\d?|MD|CRC|AES|DES|RSA|HMAC|ISO|IEC|IEEE|ECMA|ES|RFC|PEP|JSR|JEP|CVE|CWE|GHSA|HTTP|TLS|SSL|IPV|BASE"
    r"|[AL]?GPL|BSD|CP|GB|LATIN|WINDOWS|KOI8|UTC|GMT|X86|ARM|JDK|GPT|COVID)-"
)
_MAX_TICKETS = 10

_BOT = re.compile(
    r"\[bot\]|(^|[\s._-])(ro)?bot($|[\s@])|^(dependabot|renovate|greenkeeper|github[ -]actions?|weblate|transifex)\b",
    re.IGNORECASE,
)
_MECHANICAL = re.compile(
    r"^style\b|\b(re-?format\w*|formatt(ing|er)|lint\w*|\w+fmt|prettier|black|ruff|eslint|rubocop|spotless|checkstyle"
    r"|pyupgrade|codemod|copyright|licen[cs]e headers?|code ?style|typos|spelling)\b",
    re.IGNORECASE,
)
# How many source files a commit must modify to be sweeping: with a subject that says so, and with any.
_SWEEPING_IF_MECHANICAL = 10
_SWEEPING = 50


def shown_subject(subject: str) -> str:
    return mask_text(subject)[:_MAX_SUBJECT_LENGTH]


def ticket_ids(message: str) -> list[str]:
    found = dict.fromkeys(ticket for ticket in _TICKET.findall(message) if not _NOT_PROJECTS.match(ticket))
    return list(found)[:_MAX_TICKETS]


def is_bot(name: str, email: str) -> bool:
    return bool(_BOT.search(name) or _BOT.search(email.partition("@")[0]))


def is_sweeping(subject: str, breadth: int) -> bool:
    return breadth >= _SWEEPING or (breadth >= _SWEEPING_IF_MECHANICAL and bool(_MECHANICAL.search(subject)))
