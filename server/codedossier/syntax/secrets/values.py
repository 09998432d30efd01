"""Whether a name promises a secret, and whether a value looks like one."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

Span = tuple[int, int]


class Suspicion(IntEnum):
    """What a value is taken for a secret with. Each level includes those before it."""

    NONE = 0
    # A long run that no person would think up.
    RANDOM = 1
    # Letters with digits or signs, such as `hunter2`.
    MIXED = 2
    # Plain words or digits.
    WORDS = 3


_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_UNSPEAKABLE = re.compile(r"^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvz][^aeiouy]{2}", re.IGNORECASE)
_RARE_SIGNS = frozenset("!@#^&*+~")
_SHORTEST_RANDOM = 16
_LONGEST_JUDGED = 200

# These are matched against a name's words, in lower case and with a space before each.
_QUALIFIERS = (
    r"( (\d+|v|value|val|str|string|text|plain|raw|b|base|hex|bytes|hash|digest|default|prod|production|dev|test|live"
    r"|staging|old|new|confirm|confirmation))*$"
)
_PASSWORD = re.compile(
    rf"(pass ?(word|wd|phrase|code)|secret( ?key)?|\w pwd|\w pass|\w pw"
    rf"|(require|store|key|db|bind|root)pass){_QUALIFIERS}"
)
_TOKEN = re.compile(
    r"(token|credentials?|authorization|pwd| pass| pw|bindpw|masterauth|(api|access|app"
    rf"|private|auth|encryption|signing|master|license|account|client|consumer|shared|subscription) ?key){_QUALIFIERS}"
)
_RELATED = re.compile(
    r"pass ?(word|wd|phrase)|secret|token(?!i[sz])|credential|(api|private|access) ?key"
    rf"|(keys?| auth| salt| pepper| sig| signature| cookie| creds| psk| pat| hmac| bearer){_QUALIFIERS}"
)
_ABOUT_A_SECRET = re.compile(
    r" (ids?|name|url|uri|path|file|dir|type|field|label|header|param|prefix|pattern|regexp?|chars|alphabet|charset"
    r"|characters|format|arn|sha( \d+)?|checksum|fingerprint|version)$"
    r"| (public|pub|publishable|site|cache|primary|foreign|sort|partition|idempotency|object|row|project|gpg) ?key"
    r"(?!.* (pass|secret))"
)

_TEMPLATE = re.compile(
    r"[$#%]?\{\{?[^{}]{0,100}\}\}?|<%.{0,100}?%>|<[\w .:/-]{1,60}>|\$\([^()]{0,100}\)|%\(\w+\)\w|\\\(\w+\)"
    r"|^%\w+%$|^@[\w.]+@$|^\[[\w -]+\]$|^__\w+__$"
    r"|(?<![\w$!#%^&*+~])\$[A-Za-z_][\w:.]*+(?!.*[!#%^&*+~])|(?<!\w)%[sdvrq]\b"
)
_NO_LITERAL = re.compile(
    r"\w[\w+]*://|arn:|(\.{0,2}|~)/[a-z._-]{2,}/[\w./-]+$|[A-Z]:\\|[\w./-]+\.(pem|key|crt|json|txt|ya?ml|p12|jks|html?|js|py)$"
    r"|[~^<>=v]*\d+\.[\dx*]|\d{4}-\d\d-\d\d|#[\da-fA-F]{3,8}$|0x[\da-fA-F]{1,8}$|ENC[(\[]|[A-Z]{2,10}-\d{1,6}\W?$|sha\d+[-:]|\^.*\$$"
    r"|[\w.+-]+@[a-z-]+\.[a-z.]+$|@?[a-z][a-z\d/.-]*@\d+\.\d|(?i:(sha|aes|base|utf|[hre]s|argon|pbkdf|oauth)-?\d+)$|(?P<one>.)(?P=one)*$"
)
_REGULAR_EXPRESSION = re.compile(r"\[\^?[^\]]{0,30}(?:a-z|A-Z|0-9|\\[wdWx])|\(\?[:P]")
_EXPRESSION = re.compile(
    r"[*&!:@]?[A-Za-z_][\w.:>-]*[(\[<].*[)\]>(\[]$|[*&!:@?]+[a-z_]+\d?$|[{<(\[].*[])>}]$|\$\d$|--[a-z]"
)
_IDENTIFIER = re.compile(r"[a-z]+\d*([_.:/#-]+[a-z]+\d*)+|[A-Z]+\d*(_[A-Z]+\d*)+|[A-Za-z_]+\d?(\.[A-Za-z_]+\d?)+")
_SPEAKS_OF_SECRETS = re.compile(r"pass|pwd|secret|token|key|credential|auth", re.IGNORECASE)
_STAND_IN = re.compile(
    r"(?<![a-z])(your|example|sample|dummy|fake|placeholder|redacted|change.?(me|it|this)|replace|todo|insert)"
    r"|x{4}|\*{3}|\.{3}|^-----",
    re.IGNORECASE,
)
_COMMON_WORD = re.compile(
    r"\b(true|false|null|none|nil|undefined|yes|no|on|off|string|str|text|number|boolean|object|required|optional|hidden"
    r"|default|empty|enabled|disabled|inherit|always|never|auto|unknown|invalid|missing|wrong|password|passwd|secret"
    r"|passphrase|token|value|input|prompt|filtered|masked|encrypted|bcrypt|varchar|nullable|forgot|reset|change|update"
    r"|is|are|be|to|the|a|an|of|for|in|or|and|not|too|must)\b"
)


@lru_cache(maxsize=4096)
def suspicion_of(name: str) -> Suspicion:
    words = "".join(f" {piece}" for piece in _PIECE.findall(name)).lower()
    if _ABOUT_A_SECRET.search(words):
        return Suspicion.NONE
    if _PASSWORD.search(words):
        return Suspicion.WORDS
    if _TOKEN.search(words):
        return Suspicion.MIXED
    return Suspicion.RANDOM if _RELATED.search(words) else Suspicion.NONE


def is_random(value: str) -> bool:
    """Names and sentences fall into pieces that can be spoken, and chance does not."""
    pieces = _PIECE.findall(value[:_LONGEST_JUDGED])
    length = sum(map(len, pieces))
    if len(value) < _SHORTEST_RANDOM or length < 10 or " " in value or all(map(str.isdigit, pieces)):
        return False
    spoken = [piece for piece in pieces if len(piece) > 2 and piece.isalpha() and not _UNSPEAKABLE.search(piece)]
    share = sum(map(len, spoken)) / length
    # Pieces of a name that separators set apart may be as short as they like.
    joints = len(pieces) - len(re.findall(r"[A-Za-z\d]+", value[:_LONGEST_JUDGED]))
    joints += len(_RARE_SIGNS.intersection(value))
    is_unbroken = value.isalnum() and 4 * len(re.findall(r"[aeiou]", value.lower())) < len(value)
    return (share < 0.45 and (joints > 2 or is_unbroken)) or (share < 0.8 and joints > length / 4.5)


def is_noise(value: str) -> bool:
    """Random with signs, so that what looks like a bracket or a variable in it is chance too."""
    return len(_RARE_SIGNS.intersection(value)) > 1 and is_random(value)


def _is_mixed(value: str) -> bool:
    if " " in value or not re.search(r"[A-Za-z]", value):
        return False
    if _IDENTIFIER.fullmatch(value) and not re.search(r"\d[a-z]|[a-z]\d{3}", value):
        return False
    if re.fullmatch(r"[a-z]+([A-Z][a-z]+)*\d?", value) and _SPEAKS_OF_SECRETS.search(value):
        return False
    is_jumbled = value.isascii() and len(value) >= 10 and len(_PIECE.findall(value)) > len(value) / 3.5
    return bool(re.search(r"\d|[A-Za-z][!@$%^&*]+[A-Za-z]|[a-z]!$", value)) or (is_jumbled and not _is_spoken(value))


def _is_spoken(value: str) -> bool:
    return not any(len(piece) == 1 or _UNSPEAKABLE.search(piece) for piece in _PIECE.findall(value))


def _is_drawn(value: str) -> bool:
    """Too short to be plainly random, yet under a secret's own name there is nothing else that it could be."""
    if len(value) < 8 or not value.isascii() or " " in value or _SPEAKS_OF_SECRETS.search(value):
        return False
    if value.isalpha():
        # One word may be in any language.
        is_word = value.islower() or value.istitle()
        return len(value) >= 10 and not (is_word or _is_spoken(value) or _STAND_IN.search(value))
    signs = set(re.findall(r"[^\w.-]", value))
    return (
        len(signs) > 2 and not re.search(r"[a-z]{4}|[a-z]{3}\(|[A-Z_]{5}", value) and bool(re.search("[A-Za-z]", value))
    )


def _is_plain_password(value: str) -> bool:
    if _COMMON_WORD.search(value.lower()):
        return False
    is_phrase = re.fullmatch(r"[a-z\d]+([ -][a-z\d]+){2,}", value) and not _SPEAKS_OF_SECRETS.search(value)
    is_words = re.fullmatch(r"[a-z]+|\d+|([A-Z][a-z]+){2,}|[A-Z]{8,}", value)
    return bool(is_phrase or (is_words and not re.search(r"Pass|Key|Token|PASS|SECRET", value)))


@lru_cache(maxsize=1024)
def is_secret(value: str, suspicion: Suspicion) -> bool:
    if len(value) < 6 or not suspicion or (_NO_LITERAL.match(value) and not is_noise(value)):
        return False
    literal = _TEMPLATE.sub("", value := value[:_LONGEST_JUDGED])
    if _REGULAR_EXPRESSION.search(value):
        return False
    if is_random(literal) or is_noise(value):
        return True
    if suspicion > Suspicion.RANDOM and 2 * len(literal) > len(value) and _is_drawn(literal):
        return True
    if suspicion == Suspicion.RANDOM or literal != value or _EXPRESSION.match(value) or _STAND_IN.search(value):
        return False
    if any(map(is_random, re.findall(r"[\w+/=-]{20,}", value))):
        return True
    return _is_mixed(value) or (suspicion == Suspicion.WORDS and _is_plain_password(value))


_SCHEME = re.compile(r"(?i:bearer|basic|token|bot|apikey|ssws) +")
_VARIABLE_WITH_DEFAULT = re.compile(r"\$\{[\w.-]+:[-=]?(.*)\}")
_INTERPOLATION = re.compile(r"[$#]\{[\w.]+\}")


def secret_at(text: str, start: int, end: int, suspicion: Suspicion) -> Iterator[Span]:
    """What is to be masked of a value, if anything."""
    if scheme := _SCHEME.match(text, start, end):
        start = scheme.end()
    if default := _VARIABLE_WITH_DEFAULT.fullmatch(text, start, end):
        start, end = default.span(1)
    if is_secret(text[start:end], suspicion):
        for name in _INTERPOLATION.finditer(text, start, end):
            yield start, name.start()
            start = name.end()
        yield start, end
