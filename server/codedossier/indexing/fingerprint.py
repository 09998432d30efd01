"""A fingerprint of the rules of each stage, so that a new release redoes the stages that it changes, and no others.

Comments, docstrings and layout are no part of one. Taking them out needs a parse, which is too slow for every start,
so fingerprints are kept by the bytes of the files that they were made from, and by those files' times and sizes.
"""

import ast
import os
import re
import sys
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from sqlite3 import Connection

import msgspec
from pathspec import GitIgnoreSpec

from codedossier.indexing.stages.catalog import STAGES
from codedossier.indexing.stages.stage import Stage
from codedossier.store.database import get_meta, set_meta_once
from codedossier.user_files import home

_PACKAGE = Path(__file__).parent.parent
_CACHE_FILE = "fingerprints.json"
_COMMENT_MARKERS = {".scm": ";", ".sql": "--", ".rbs": "#", ".pyi": "#"}


def _add_tokens(node: object, tokens: list[str]) -> list[str]:
    """Empty fields are left out, since each release of Python adds some."""
    if isinstance(node, ast.AST):
        tokens.append(type(node).__name__)
        for name in node._fields:
            if (value := getattr(node, name, None)) is not None and value != []:
                tokens.append(name)
                _add_tokens(value, tokens)
        tokens.append(")")
    elif isinstance(node, list):
        tokens.append("[")
        for each in node:
            if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)):
                _add_tokens(each, tokens)
        tokens.append("]")
    else:
        tokens.append(ascii(node))
    return tokens


def essence(file: Path) -> str:
    """The same for two files that differ only in comments and layout."""
    text = file.read_text("utf-8")
    if file.suffix == ".py":
        return " ".join(_add_tokens(ast.parse(text), []))
    if file.suffix == ".toml":
        return ascii(tomllib.loads(text))
    comment = _COMMENT_MARKERS.get(file.suffix, "//")
    return " ".join(filter(None, re.findall(rf"""{comment}.*|("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\w+|\S)""", text)))


def package_files(package: Path = _PACKAGE) -> list[str]:
    paths = []
    for folder, below, names in os.walk(package):
        below[:] = [name for name in below if name != "__pycache__"]
        prefix = Path(folder).relative_to(package).as_posix()
        paths += [f"{prefix}/{name}".removeprefix("./") for name in names]
    return sorted(paths)


def _digest(*parts: bytes) -> str:
    return blake2b(b"\0".join(parts), digest_size=8).hexdigest()


def _versions(libraries: Iterable[str]) -> list[bytes]:
    from importlib.metadata import version  # It is slow to import, and most starts go by the files' times alone.

    return [version(name).encode() for name in libraries]


def make_fingerprints(package: Path = _PACKAGE) -> dict[str, str]:
    paths, essence_of = package_files(package), cache(lambda path: f"{path} {essence(package / path)}".encode())

    def fingerprint(stage: Stage) -> str:
        rules = GitIgnoreSpec.from_lines(stage.rules).match_files(paths)
        return _digest(*map(essence_of, rules), *_versions(stage.libraries))

    return {stage.name: fingerprint(stage) for stage in STAGES}


def _key_of_stamps() -> str:
    """To install or remove a library changes the time of its folder on the import path."""
    paths = [*(f"{_PACKAGE}/{path}" for path in package_files()), *filter(os.path.exists, sys.path)]
    stamps = [(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in map(os.stat, paths)]
    return _digest(repr((paths, stamps)).encode())


def _key_of_contents() -> str:
    contents = (path.encode() + (_PACKAGE / path).read_bytes() for path in package_files())
    return _digest(*contents, *_versions(sorted({name for stage in STAGES for name in stage.libraries})))


@cache
def fingerprints() -> dict[str, str]:
    """By the name of the stage."""
    file, kept = home() / _CACHE_FILE, {}
    with suppress(OSError, msgspec.DecodeError):
        kept = msgspec.json.decode(file.read_bytes(), type=dict[str, dict[str, str]])
    if (by_stamps := _key_of_stamps()) in kept:
        return kept[by_stamps]
    found = kept.get(by_contents := _key_of_contents()) or make_fingerprints()
    with suppress(OSError):
        file.write_bytes(msgspec.json.encode({by_stamps: found, by_contents: found}))
    return found


def fingerprint_of_all() -> str:
    return _digest(*map(str.encode, fingerprints().values()))


def stamp_fingerprints(db: Connection) -> None:
    """Of the stages that have not begun."""
    for name, fingerprint in fingerprints().items():
        set_meta_once(db, f"{name}.rules", fingerprint)


def outdated_stages(db: Connection) -> list[Stage]:
    return [stage for stage in STAGES if get_meta(db, f"{stage.name}.rules") != fingerprints()[stage.name]]
