"""Signals from the code as it stands: its size, its branching, and what its file is for."""

from collections.abc import Collection
from sqlite3 import Connection

import numpy as np

from codedossier.model import Level
from codedossier.signals.signal import BOTH, FILES, SYMBOLS, Band, Measures, Provider, Signal, usual_bands
from codedossier.store.arrays import as_keys
from codedossier.store.files import generation
from codedossier.store.measures import file_generations, file_shapes, member_parents, symbol_shapes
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


def _measure_symbols(db: Connection, wanted: Collection[int] | None) -> Measures:
    keys, is_function, is_class, lines, complexity, nesting, characters, is_documented = symbol_shapes(db, wanted)
    parents = member_parents(db, wanted)
    members = np.searchsorted(parents, keys, "right") - np.searchsorted(parents, keys)
    values = {
        "lines": lines,
        "complexity": np.where(is_function, complexity, np.nan),
        "nesting": np.where(is_function, nesting, np.nan),
        "lineDensity": characters / lines,
        "isDocumented": is_documented,
        "memberCount": np.where(is_class, members, np.nan),
    }
    return Measures(keys, values)


def _measure_files(db: Connection, wanted: Collection[int] | None) -> Measures:
    ids, paths, roles, lines, functions, complexity = np.array(file_shapes(db, wanted), object).reshape(-1, 6).T
    values = {
        "lines": lines,
        "complexity": np.where(functions, complexity, np.nan),
        "moduleLines": lines,
        "moduleMethodCount": functions,
        "isTest": roles == "test",
        "isDocumentation": roles == "documentation",
        "isGenerated": roles == "generated",
        "isMigration": roles == "migration",
        "pathRisk": np.fromiter(map(_is_sensitive, paths), bool),
    }
    return Measures(as_keys(ids), values)


def _measure(db: Connection, level: Level, keys: Collection[int] | None) -> list[Measures]:
    return [(_measure_symbols if level == "symbol" else _measure_files)(db, keys)]


PROVIDER = Provider("symbols", _SIGNALS, _measure, generation, file_generations)
