"""From what a user types to the symbol or file that they mean."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from sqlite3 import Connection

from rapidfuzz import fuzz, process

from codedossier.model import CALLABLE_KINDS, DossierError, UsageError, text_key
from codedossier.operations.declaration import Context
from codedossier.operations.parts import Symbol
from codedossier.operations.text import printable
from codedossier.store.files import File, all_files, file_at
from codedossier.store.symbols import StoredSymbol, all_names, symbols_by_key, symbols_in_file, symbols_named
from codedossier.wording import counted

MAX_CANDIDATES = 20
_SEPARATOR = re.compile(r"::|\.#?|#|/| > ")
_PLACE = re.compile(r"(.+?):(\d{1,9})(?::\d+)?")


def relative_path(context: Context, path: str) -> str:
    """The path as the index spells it; "" for the root."""
    if Path(path).is_absolute() and (resolved := Path(path).resolve()).is_relative_to(context.index.root):
        path = resolved.relative_to(context.index.root).as_posix()
    normal = posixpath.normpath(Path(path).as_posix())
    if Path(normal).is_absolute() or normal.split("/")[0] == "..":
        raise UsageError(f"{path} is outside the workspace")
    return "" if normal == "." else normal


def find_file(context: Context, path: str) -> File:
    path = relative_path(context, path)
    if file := file_at(context.db, path):
        return file
    if skipped := context.db.execute("SELECT reason FROM skipped WHERE path = ?", [path]).fetchone():
        raise DossierError(f"{path} is not indexed: {skipped[0]}")
    files = {file.path: file for file in all_files(context.db)}
    ending_so = [known for known in files if known.endswith(f"/{path}")]
    if len(ending_so) == 1:
        return files[ending_so[0]]
    near = ending_so or [known for known, _, _ in process.extract(path, list(files), scorer=fuzz.ratio, limit=5)]
    listing = "".join(f"\n  {printable(known)}" for known in near[:MAX_CANDIDATES])
    raise DossierError(
        f"no indexed file is at {path or '.'}" + (f". The nearest paths:{listing}" if near else ""),
        {"candidates": near[:MAX_CANDIDATES]},
    )


def scope_prefix(context: Context, scope: str | None) -> str:
    """A folder as `folder/`, a file as its path, the whole workspace as "". Test paths with `in_scope`."""
    path = relative_path(context, scope or ".")
    if not path:
        return ""
    is_folder = context.db.execute("SELECT 1 FROM files WHERE path > ?1 || '/' AND path < ?1 || '0'", [path]).fetchone()
    return f"{path}/" if is_folder else find_file(context, path).path


def in_scope(path: str, prefix: str) -> bool:
    return path.startswith(prefix) if not prefix or prefix.endswith("/") else path == prefix


def symbol_at(symbols: Sequence[StoredSymbol], line: int) -> StoredSymbol | None:
    """The symbol that is named on the line, else the innermost one around it."""
    if named := [symbol for symbol in symbols if symbol.line == line and symbol.kind != "block"]:
        return min(named, key=lambda symbol: symbol.kind not in CALLABLE_KINDS)
    around = [symbol for symbol in symbols if symbol.comment_line <= line <= symbol.end_line]
    return min(around, key=lambda symbol: symbol.end_line - symbol.comment_line, default=None)


def find_symbol(context: Context, reference: str) -> StoredSymbol:
    """Takes an id, a `path:line` or a name. Raises an error that holds the candidates unless exactly one fits."""
    db, reference = context.db, reference.strip()
    if found := symbols_by_key(db, [text_key(reference)]):
        return found.popitem()[1]
    if place := _PLACE.fullmatch(reference):
        file = find_file(context, place[1])
        if symbol := symbol_at(symbols_in_file(db, file.id), int(place[2])):
            return symbol
        raise DossierError(f"no symbol is at line {place[2]} of {file.path}, which has {counted(file.lines, 'line')}")
    path, _, name = reference.partition("::")
    if name and file_at(db, path):
        fitting = [symbol for symbol in symbols_fitting(db, name) if symbol.path == path]
    else:
        fitting = symbols_fitting(db, reference)
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise _with_candidates(f"{reference!r} fits {len(fitting):,} symbols. Pass one of these ids", fitting)
    if near := _nearest(db, reference):
        raise _with_candidates(f"no symbol is named {reference!r}. The nearest names", near)
    raise DossierError(f"no symbol is named {reference!r}, or anything like it", {"candidates": []})


def _name_parts(name: str) -> list[str]:
    return [part for part in _SEPARATOR.split(name.removesuffix("()")) if part]


def symbols_fitting(db: Connection, reference: str) -> list[StoredSymbol]:
    """The symbols that a name could mean, whichever separators it is written with."""
    bare = reference.partition("(")[0]
    parts = _name_parts(bare)
    if not parts:
        return symbols_named(db, reference)
    # A name may itself hold a separator: `#private`, or a heading such as `Upgrading to 2.0`.
    names = dict.fromkeys([reference, parts[-1], f"#{parts[-1]}", reference.rpartition(" > ")[2]])
    lowered = [part.lower() for part in parts]
    fitting = [
        symbol
        for name in names
        for symbol in symbols_named(db, name)
        if name == reference or _ends_with(symbol, lowered)
    ]
    for is_better in (
        lambda symbol: symbol.kind not in ("section", "block"),
        lambda symbol: symbol.name.removeprefix("#") in (parts[-1], reference),
        lambda symbol: "(" not in reference or symbol.local_id.endswith(reference[len(bare) :].replace(" ", "")),
    ):
        fitting = list(filter(is_better, fitting)) or fitting
    # A class's name means the class, though its constructors may bear it too.
    classes = {symbol.key for symbol in fitting if symbol.kind == "class"}
    return [symbol for symbol in fitting if symbol.parent not in classes]


def _ends_with(symbol: StoredSymbol, lowered: list[str]) -> bool:
    own = _name_parts(symbol.qualified_name.lower())
    file = PurePosixPath(symbol.path.lower())
    # A module is named for its file, a package for its folder.
    return any(
        [*prefix, *own][-len(lowered) :] == lowered for prefix in ((*file.parent.parts, file.stem), file.parent.parts)
    )


def _nearest(db: Connection, reference: str) -> list[StoredSymbol]:
    last = (_name_parts(reference) or [reference])[-1]
    names = process.extract(last, all_names(db), scorer=fuzz.ratio, processor=str.lower, limit=5, score_cutoff=60)
    near = {symbol.key: symbol for name, _, _ in names for symbol in symbols_named(db, name)}
    written = reference.lower()
    return sorted(
        near.values(),
        key=lambda symbol: -max(fuzz.ratio(written, symbol.qualified_name.lower()), fuzz.ratio(written, symbol.name)),
    )[:5]


def _with_candidates(message: str, symbols: Sequence[StoredSymbol]) -> DossierError:
    shown = sorted(symbols, key=lambda symbol: symbol.is_test)[:MAX_CANDIDATES]
    lines = [f"  {printable(symbol.id)}  ({symbol.kind}, line {symbol.line})" for symbol in shown]
    if len(symbols) > len(shown):
        lines.append(f"  and {len(symbols) - len(shown):,} more")
    candidates = [Symbol.of(symbol).model_dump(by_alias=True) for symbol in shown]
    return DossierError("\n".join([f"{message}:", *lines]), {"candidates": candidates})
