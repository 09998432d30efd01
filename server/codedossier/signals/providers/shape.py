"""Signals from the code as it stands: its size, its branching, and what its file is for."""

from collections.abc import Collection
from sqlite3 import Connection

from codedossier.settings import Level
from codedossier.signals.signal import BOTH, FILES, SYMBOLS, Band, Measures, Provider, Signal, usual_bands
from codedossier.store.database import LISTED, listed
from codedossier.store.files import generation
from codedossier.syntax.words import split_words

# Whole words, so that `author` and `tokenizer` stay out.
_SENSITIVE_WORDS = frozenset(
    """acl auth authentication authenticate authenticator authn authorization authorize authz cert certificate cipher
    cookie cors credential crypt crypto csp csrf decrypt encrypt encryption jwk jwt keystore ldap login mfa oauth otp
    passwd password payment permission policy rbac saml sanitize sanitizer secret secure security session signature
    signin ssl sso sudo tls token totp twofa xss""".split()  # noqa: SIM905
)
_CONTAINER_BANDS = (Band("small"), Band("large", 75, 15), Band("god-module", 95, 40))

_SIGNALS = (
    Signal(
        "lines",
        BOTH,
        "Its length, without its leading comment.",
        (Band("small"), Band("large", 75, 25), Band("decomposition-candidate", 95, 60)),
        file_bands=(Band("small"), Band("large", 75, 300), Band("decomposition-candidate", 95, 800)),
    ),
    Signal(
        "complexity",
        BOTH,
        "One plus its number of branches; for a file, the sum over its functions.",
        usual_bands(6, 12),
        file_bands=usual_bands(40, 120),
    ),
    Signal("nesting", SYMBOLS, "How deep its branches nest.", usual_bands(3, 5)),
    Signal("lineDensity", SYMBOLS, "Characters a line, without indentation.", usual_bands(45, 65)),
    Signal("isDocumented", SYMBOLS, "Whether it has a leading comment or a docstring.", form="flag"),
    Signal("memberCount", SYMBOLS, "The members of a class.", _CONTAINER_BANDS),
    Signal(
        "moduleLines", FILES, "The file's length.", (Band("small"), Band("large", 75, 300), Band("god-module", 95, 800))
    ),
    Signal("moduleMethodCount", FILES, "The functions and methods in the file.", _CONTAINER_BANDS),
    Signal("isTest", FILES, "Whether the file holds tests.", form="flag"),
    Signal("isDocumentation", FILES, "Whether the file is documentation.", form="flag"),
    Signal("isGenerated", FILES, "Whether a program wrote the file.", form="flag"),
    Signal("isMigration", FILES, "Whether the file is a database migration.", form="flag"),
    Signal("pathRisk", FILES, "Whether its path has a word such as auth, crypto, token or permission.", form="flag"),
)


def _is_sensitive(path: str) -> bool:
    words = [word.lower() for word in split_words(path)]
    return any(word in _SENSITIVE_WORDS or word.removesuffix("s") in _SENSITIVE_WORDS for word in words)


def _measure_symbols(db: Connection, among: str, parameters: list[str]) -> Measures:
    members = (
        "(SELECT count(*) FROM symbols AS member WHERE member.file = symbols.file AND member.parent = symbols.key)"
    )
    rows = db.execute(
        f"SELECT key, kind IN ('function', 'method', 'test'), end_line - start_line + 1, complexity, nesting,"
        f" characters, comment_line < start_line OR docstring_lines,"
        f" iif(kind = 'class', {members}, NULL) FROM symbols WHERE key {among}",
        parameters,
    )
    for key, is_function, lines, complexity, nesting, characters, is_documented, member_count in rows:
        yield (
            key,
            {
                "lines": lines,
                "complexity": complexity if is_function else None,
                "nesting": nesting if is_function else None,
                "lineDensity": characters / lines,
                "isDocumented": bool(is_documented),
                "memberCount": member_count,
            },
        )


def _measure_files(db: Connection, among: str, parameters: list[str]) -> Measures:
    rows = db.execute(
        "SELECT id, path, role, lines, count(key), total(complexity) FROM files"
        f" LEFT JOIN symbols ON file = id AND kind IN ('function', 'method') WHERE id {among} GROUP BY id",
        parameters,
    )
    for file_id, path, role, lines, functions, complexity in rows:
        yield (
            file_id,
            {
                "lines": lines,
                "complexity": complexity if functions else None,
                "moduleLines": lines,
                "moduleMethodCount": functions,
                "isTest": role == "test",
                "isDocumentation": role == "documentation",
                "isGenerated": role == "generated",
                "isMigration": role == "migration",
                "pathRisk": _is_sensitive(path),
            },
        )


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> Measures:
    among, parameters = ("NOTNULL", []) if keys is None else (f"IN {LISTED}", [listed(keys)])
    return (_measure_symbols if level == "symbol" else _measure_files)(db, among, parameters)


PROVIDER = Provider("symbols", _SIGNALS, _measure, generation)
