"""From what a user types to the symbol or file that they mean."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from rapidfuzz import fuzz, process

from codedossier.frameworks.asking import is_url, routes_for
from codedossier.languages import stub_paths
from codedossier.model import DossierError, NotFound, UsageError, text_key
from codedossier.operations.answers.declaration import Context
from codedossier.operations.answers.long_folders import paths_shortened_to
from codedossier.operations.answers.parts import Symbol
from codedossier.operations.answers.text import printable
from codedossier.store.files import File, all_files, file_at, files_by_id, is_folder, skipped_files
from codedossier.store.graph_arrays import targets_of
from codedossier.store.links import links_named
from codedossier.store.names import name_parts, symbols_fitting
from codedossier.store.symbols import (
    StoredSymbol,
    first_symbols,
    names_starting_with,
    symbol_at,
    symbols_by_key,
    symbols_in_file,
    symbols_named,
)
from codedossier.wording import counted

MAX_CANDIDATES = 20
_SEARCH_INSTEAD = "To find code by what it does, use search"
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
    if reason := skipped_files(context.db).get(path):
        raise DossierError(f"{path} is not indexed: {reason}")
    files = {file.path: file for file in all_files(context.db)}
    ending_so = paths_shortened_to(path, files) or [known for known in files if known.endswith(f"/{path}")]
    if len(ending_so) == 1:
        return files[ending_so[0]]
    near = ending_so or [known for known, _, _ in process.extract(path, list(files), scorer=fuzz.ratio, limit=5)]
    listing = "".join(f"\n  {printable(known)}" for known in near[:MAX_CANDIDATES])
    raise NotFound(
        f"no indexed file is at {path or '.'}" + (f". The nearest paths:{listing}" if near else ""),
        {"candidates": near[:MAX_CANDIDATES]},
    )


def _is_path(context: Context, reference: str) -> bool:
    """A mistyped path is a path still. The first two characters may be a Windows drive."""
    if file_at(context.db, reference):
        return True
    if _handlers(context, reference):
        return False
    return "/" in reference and not re.search(r"[:#]| > ", reference[2:]) and not symbols_fitting(context.db, reference)


def file_of(context: Context, symbol: StoredSymbol) -> File:
    return files_by_id(context.db, [symbol.file])[symbol.file]


def find_symbol_or_file(context: Context, reference: str) -> tuple[StoredSymbol | None, File]:
    """The symbol with its file, or only the file where the reference is a path."""
    if _is_path(context, reference):
        return None, find_file(context, reference)
    symbol = find_symbol(context, reference)
    return symbol, file_of(context, symbol)


def scope_prefix(context: Context, scope: str | None) -> str:
    """A folder as `folder/`, a file as its path, the whole workspace as "". Test paths with `in_scope`."""
    path = relative_path(context, scope or ".")
    if not path:
        return ""
    if is_folder(context.db, path):
        return f"{path}/"
    folders = {posixpath.dirname(file.path) for file in context.index.symbol_table.files.values()}
    fitting = paths_shortened_to(path, folders)
    return f"{fitting[0]}/" if len(fitting) == 1 else find_file(context, path).path


def in_scope(path: str, prefix: str) -> bool:
    return path.startswith(prefix) if not prefix or prefix.endswith("/") else path == prefix


def find_symbol(context: Context, reference: str) -> StoredSymbol:
    """Takes an id, a `path:line`, a name or a URL. Unless exactly one fits, the error holds the candidates."""
    return only_symbol(reference.strip(), find_symbols(context, reference))


def find_symbols(context: Context, reference: str) -> list[StoredSymbol]:
    """All that fit, and at least one. A stub belongs to its implementation."""
    db, reference = context.db, reference.strip()
    if found := list(symbols_by_key(db, [text_key(reference)]).values()) or _handlers(context, reference):
        return found
    if place := _PLACE.fullmatch(reference):
        file = find_file(context, place[1])
        if symbol := symbol_at(symbols_in_file(db, file.id), int(place[2])):
            return [symbol]
        raise DossierError(f"no symbol is at line {place[2]} of {file.path}, which has {counted(file.lines, 'line')}")
    path, _, name = reference.partition("::")
    if name and file_at(db, path):
        fitting = [symbol for symbol in symbols_fitting(db, name) if symbol.path == path]
    else:
        fitting = symbols_fitting(db, reference)
    if fitting := fitting or _inherited(db, reference) or _linked_to(db, reference):
        stubs = {(path, each.qualified_name) for each in fitting for path in stub_paths(each.path)}
        return [each for each in fitting if (each.path, each.qualified_name) not in stubs]
    if is_url(reference):
        raise NotFound(f"no route fits {reference!r}. To list them, use routes", {"candidates": []})
    if near := _nearest(db, reference):
        raise NotFound(*_listing(f"no symbol is named {reference!r}. {_SEARCH_INSTEAD}. The nearest names", near))
    raise NotFound(f"no symbol is named {reference!r}, or anything like it. {_SEARCH_INSTEAD}", {"candidates": []})


def only_symbol(reference: str, fitting: Sequence[StoredSymbol]) -> StoredSymbol:
    if len(fitting) > 1:
        raise DossierError(*_listing(f"{reference!r} fits {len(fitting):,} symbols. Pass one of these ids", fitting))
    return fitting[0]


def _handlers(context: Context, reference: str) -> list[StoredSymbol]:
    """A file's absolute path looks like a URL too."""
    if not is_url(reference) or reference.startswith(f"{context.index.root.as_posix()}/"):
        return []
    return list(symbols_by_key(context.db, {route.handler for route in routes_for(context.db, reference)}).values())


def _inherited(db: Connection, reference: str) -> list[StoredSymbol]:
    """A member that is named through a class which inherits it."""
    *outer, name = name_parts(reference) or [reference]
    owners = {each.key for each in symbols_fitting(db, ".".join(outer)) if each.kind == "class"} if outer else set()
    members, seen = symbols_named(db, name), set(owners)
    while owners := targets_of(db, owners, ["extends", "implements"]) - seen:
        if found := [each for each in members if each.parent in owners]:
            return found
        seen |= owners
    return []


def _linked_to(db: Connection, reference: str) -> list[StoredSymbol]:
    """A template by its path or its name, and the first definition of a setting by its key."""
    file = file_at(db, reference)
    if file and (templates := [each for each in symbols_in_file(db, file.id) if each.kind == "template"]):
        return templates
    templates_named = {key for link in links_named(db, "template", reference) for key in link.targets}
    definitions = {key for link in links_named(db, "config", reference) for key in link.targets}
    return list(symbols_by_key(db, templates_named).values()) or first_symbols(db, definitions, 1)


def _nearest(db: Connection, reference: str) -> list[StoredSymbol]:
    last = (name_parts(reference) or [reference])[-1]
    known = names_starting_with(db, "")
    names = process.extract(last, known, scorer=fuzz.ratio, processor=str.lower, limit=5, score_cutoff=60)
    near = {symbol.key: symbol for name, _, _ in names for symbol in symbols_named(db, name)}
    written = reference.lower()
    return sorted(
        near.values(),
        key=lambda symbol: -max(fuzz.ratio(written, symbol.qualified_name.lower()), fuzz.ratio(written, symbol.name)),
    )[:5]


def _listing(message: str, symbols: Sequence[StoredSymbol]) -> tuple[str, dict[str, Any]]:
    """An error's message and data."""
    shown = sorted(symbols, key=lambda symbol: symbol.is_test)[:MAX_CANDIDATES]
    lines = [f"  {printable(symbol.id)}  ({symbol.kind}, line {symbol.line})" for symbol in shown]
    if len(symbols) > len(shown):
        lines.append(f"  and {len(symbols) - len(shown):,} more")
    candidates = [Symbol.of(symbol).model_dump(by_alias=True) for symbol in shown]
    return "\n".join([f"{message}:", *lines]), {"candidates": candidates}
