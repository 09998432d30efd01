"""A fingerprint of the rules of each stage, so that a new release redoes the stages that it changes, and no others.

Comments, docstrings and layout are no part of one. Taking them out needs a parse, which is too slow for every start,
so fingerprints are kept by the bytes of the files that they were made from.
"""

import ast
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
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


def _python_tokens(node: object) -> Iterator[str]:
    """Empty fields are left out, since each release of Python adds some."""
    if isinstance(node, list):
        yield "["
        for each in node:
            is_docstring = isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)
            yield from () if is_docstring else _python_tokens(each)
        yield "]"
    elif isinstance(node, ast.AST):
        yield type(node).__name__
        for name, value in ast.iter_fields(node):
            if value is not None and value != []:
                yield name
                yield from _python_tokens(value)
        yield ")"
    else:
        yield ascii(node)


def essence(file: Path) -> str:
    """The same for two files that differ only in comments and layout."""
    text = file.read_text("utf-8")
    if file.suffix == ".py":
        return " ".join(_python_tokens(ast.parse(text)))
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


def make_fingerprints(package: Path = _PACKAGE) -> dict[str, str]:
    paths, essence_of = package_files(package), cache(lambda path: f"{path} {essence(package / path)}".encode())

    def fingerprint(stage: Stage) -> str:
        rules = GitIgnoreSpec.from_lines(stage.rules).match_files(paths)
        return _digest(*map(essence_of, rules), *(version(name).encode() for name in stage.libraries))

    return {stage.name: fingerprint(stage) for stage in STAGES}


@cache
def fingerprints() -> dict[str, str]:
    """By the name of the stage."""
    libraries = sorted({name for stage in STAGES for name in stage.libraries})
    contents = (path.encode() + (_PACKAGE / path).read_bytes() for path in package_files())
    key, file = _digest(*contents, *(version(name).encode() for name in libraries)), home() / _CACHE_FILE
    with suppress(OSError, msgspec.DecodeError, KeyError):
        return msgspec.json.decode(file.read_bytes(), type=dict[str, dict[str, str]])[key]
    made = make_fingerprints()
    with suppress(OSError):
        file.write_bytes(msgspec.json.encode({key: made}))
    return made


def fingerprint_of_all() -> str:
    return _digest(*map(str.encode, fingerprints().values()))


def stamp_fingerprints(db: Connection) -> None:
    """Of the stages that have not begun."""
    for name, fingerprint in fingerprints().items():
        set_meta_once(db, f"{name}.rules", fingerprint)


def outdated_stages(db: Connection) -> list[Stage]:
    return [stage for stage in STAGES if get_meta(db, f"{stage.name}.rules") != fingerprints()[stage.name]]
