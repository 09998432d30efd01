"""What a commit's message and author say about it."""

import re
from functools import lru_cache

from codedossier.syntax.secrets import mask_text

_MAX_SUBJECT_LENGTH = 300
_MAX_BODY_LENGTH = 1000
_MAX_SHOWN_BODY_LENGTH = 20_000
# Such as `Signed-off-by:` and `git-svn-id:`.
_TRAILER = re.compile(r"^\w+(?:-\w+)+: .*", re.MULTILINE)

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
# Tools that sign as co-authors under a plain name.
_ASSISTANT = re.compile(
    r"^noreply@(anthropic\.com|openai\.com|aider\.chat)$|^(\d+\+)?(copilot|cursoragent|codex|openhands)@", re.IGNORECASE
)
_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:[ \t]*([^<\n]+)(?:<([^>\n]*)>)?", re.IGNORECASE | re.MULTILINE)
_MAX_CO_AUTHORS = 50
_PICKED = re.compile(r"\(cherry[ -]picked from commit ([0-9a-f]{40}(?:[0-9a-f]{24})?)\)")
_REVERTS = re.compile(r"\breverts?\s+commit\s+([0-9a-f]{7,64})\b", re.IGNORECASE)
_REVERTED_SUBJECT = re.compile(r'\b(?:revert|reapply)\b[^"]{0,30}"(.+)"', re.IGNORECASE)
# As in `[2.x] Keep the port (#12) (#15)`.
_BRANCH_AND_REQUESTS = re.compile(r"^\[[^\]]*\]\s*|\s*\((?:backport )?[#!]\d+\)")
_MECHANICAL = re.compile(
    r"^(?:style\b|:art:|:rotating_light:|[🎨🚨])|\b(re-?format\w*|formatt(ing|er)|lint\w*|\w+fmt|prettier|black|ruff|eslint|rubocop|spotless|checkstyle"
    r"|pyupgrade|codemod|copyright|licen[cs]e headers?|code ?style|typos|spelling)\b",
    re.IGNORECASE,
)
_FOR_TYPE_CHECKER = re.compile(
    r"\b(mypy|pyright|pyre|pytype|tsc|type[ -]?(hints?|hinting|annotations?|check\w*))\b", re.IGNORECASE
)
# How many source files a commit must modify to be sweeping: with a subject that says so, and with any.
_SWEEPING_IF_MECHANICAL = 10
_SWEEPING = 50


def shown_subject(subject: str) -> str:
    return mask_text(subject)[:_MAX_SUBJECT_LENGTH]


def searched_body(body: str) -> str:
    return mask_text(_TRAILER.sub("", body).strip())[:_MAX_BODY_LENGTH]


def shown_body(body: str) -> str:
    return mask_text(body.strip())[:_MAX_SHOWN_BODY_LENGTH]


def ticket_ids(message: str) -> list[str]:
    found = dict.fromkeys(ticket for ticket in _TICKET.findall(message) if not _NOT_PROJECTS.match(ticket))
    return list(found)[:_MAX_TICKETS]


def is_bot(name: str, email: str) -> bool:
    return bool(_BOT.search(name) or _BOT.search(email.partition("@")[0]))


def co_authors(body: str) -> list[tuple[str, str]]:
    """The name and address of each that is a person."""
    found = ((name.strip()[:_MAX_SUBJECT_LENGTH], email.strip()) for name, email in _CO_AUTHOR.findall(body))
    people = (person for person in dict.fromkeys(found) if person[0] and not is_bot(*person))
    return [(name, email) for name, email in people if not _ASSISTANT.search(email)][:_MAX_CO_AUTHORS]


def picked_from(body: str) -> bytes | None:
    """A pick of a pick names both, and the original first."""
    return bytes.fromhex(found[1]) if (found := _PICKED.search(body)) else None


def reverted_shas(body: str) -> list[str]:
    """They may be abbreviated."""
    return [sha.lower() for sha in _REVERTS.findall(body)]


def title(subject: str) -> str:
    """Without what a backport or the merge of a pull request adds to it."""
    return _BRANCH_AND_REQUESTS.sub("", subject)


def reverted_title(commit_title: str) -> str | None:
    return found[1] if (found := _REVERTED_SUBJECT.match(commit_title)) else None


@lru_cache(1)
def is_for_type_checker(subject: str) -> bool:
    return bool(_FOR_TYPE_CHECKER.search(subject))


def is_sweeping(subject: str, breadth: int) -> bool:
    return breadth >= _SWEEPING or (breadth >= _SWEEPING_IF_MECHANICAL and bool(_MECHANICAL.search(subject)))
