"""Lines that name something which a change removed, renamed or moved."""

import re
from collections.abc import Container, Iterator, Mapping
from pathlib import PurePosixPath

from codedossier.languages import language_of
from codedossier.linking.mentions import Mention
from codedossier.operations.review.changes import Change
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.contracts.leftovers import Breach, Leftover
from codedossier.operations.review.contracts.orphans import files_querying_schema, is_markup, orphans, reads_of_columns
from codedossier.operations.review.contracts.overrides import former_bases, former_overrides
from codedossier.operations.review.names import family_of
from codedossier.operations.review.report import Severity
from codedossier.store.files import File, file_at, read_text
from codedossier.store.graph import STATUSES, importing_paths, sites_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.syntax.source import whole_words

# Each has to be linked twice: as it was in the base, and as it is.
MAX_SUSPECT_FILES = 200


def lost_uses(comparison: Comparison, unseen: list[str]) -> Iterator[Leftover]:
    querying = files_querying_schema(comparison)
    suspects = _suspects(comparison, querying)
    if len(suspects) > MAX_SUSPECT_FILES:
        unseen.append(f"Uses of what was removed were looked for in the first {MAX_SUSPECT_FILES} files that name it.")
    suspects = dict(list(suspects.items())[:MAX_SUSPECT_FILES])
    names = {file.path: own for file, own in suspects.items()}
    before, after = comparison.mentions(names, is_in_base=True), comparison.mentions(names)
    for file in suspects:
        yield from _lost_in_file(comparison, file, before[file.path], after[file.path])
        yield from orphans(comparison, file, after[file.path])
        yield from reads_of_columns(comparison, file, after[file.path]) if file.id in querying else ()
        yield from former_overrides(comparison, before[file.path], after[file.path])
    yield from former_bases(comparison)


def _suspects(comparison: Comparison, querying: Container[int]) -> dict[File, set[str]]:
    """Files that have one of the names on a line where the graph binds it to nothing, with those names."""
    db, found = comparison.context.db, dict[File, set[str]]()
    families = {family_of(language.name) for path in comparison.files if (language := language_of(path))}
    for file, names in comparison.files_writing_lost_names.items():
        family = family_of(file.language)
        if not (is_markup(file) or file.id in querying or (family and family in families)):
            continue
        names = {name for name in names if _may_have_used(comparison, file, name)}
        pattern, lines = whole_words(*names), enumerate(comparison.context.lines(file.id) if names else (), 1)
        named = {(number, name) for number, line in lines for name in pattern.findall(line)}
        named -= {(site.line, site.name) for site in sites_in_file(db, file.id) if site.status == "resolved"}
        if named:
            found[file] = {name for _, name in named}
    return found


def _may_have_used(comparison: Comparison, file: File, name: str) -> bool:
    """What a file only imported is of use to itself, to those that import it, and to mocks."""
    if changes := comparison.breaking_by_name.get(name):
        # Every folder has templates of the same few names.
        olds = [each.old.symbol for each in changes if each.old]
        text = file.path + read_text(comparison.context.db, file.id) if olds[0].kind == "template" else ""
        return any(old.kind != "template" or PurePosixPath(old.path).parent.name in text for old in olds)
    return any(
        not is_imported
        or file.path == path
        or (file.role == "test" and f"{PurePosixPath(path).stem}.{name}" in read_text(comparison.context.db, file.id))
        or file.path in importing_paths(comparison.context.db, path)
        for path, is_imported in comparison.undeclared[name]
    )


def _lost_in_file(
    comparison: Comparison, file: File, before: list[Mention], after: list[Mention]
) -> Iterator[Leftover]:
    """Lines that were bound to something, are still there, and are now bound to nothing."""
    # A call of a variable is both a read of it and a call of whatever it holds. The better bound comes last.
    bound = sorted((each for each in after if each.status), key=lambda each: -STATUSES.index(each.status or "resolved"))
    now = {(each.line, each.name): each for each in bound}
    for was in (each for each in before if each.status in ("resolved", "external") and each.line):
        if not (present := _successor(comparison, file, was, now)) or present.status == "resolved":
            continue
        line = present.line
        changes = [comparison.breaking[key] for key in was.targets if key in comparison.breaking]
        for change in changes:
            if severity := _severity(comparison, file, was, present, change):
                yield Leftover(Breach.of(change), comparison.location(file.path, line), severity)
        if not changes and (breach := _undeclared(comparison, file, was, present)):
            severity = "error" if present.status == "unresolved" else "warning"
            yield Leftover(breach, comparison.location(file.path, line), severity)


def _successor(
    comparison: Comparison, file: File, was: Mention, now: Mapping[tuple[int, str], Mention]
) -> Mention | None:
    """On the same line, or on one that was written in its place. That may mean something else, if it means anything."""
    if line := comparison.line_now(file.path, was.line):
        return now.get((line, was.name))
    rewritten = (now.get((line, was.name)) for line in comparison.files[file.path].replacement_of(was.line))
    return next((each for each in rewritten if each and each.status == "unresolved" and each.form == was.form), None)


def _severity(comparison: Comparison, file: File, was: Mention, now: Mention, change: Change) -> Severity | None:
    """None if the use is not lost."""
    if change.new and change.new.symbol.key in now.targets:
        return None
    # An action renders the template of its name, unless its body says otherwise.
    edited = ((each.symbol.path, each.symbol.line) for each in comparison.written)
    if change.body.symbol.kind == "template" and (file.path, now.line) in edited:
        return None
    # A call that was bound by its name alone may have meant another method of that name all along.
    if was.is_guess:
        return "warning" if now.status == "unresolved" else None
    assert change.old
    paths = [change.old.symbol.path, *[file.path] * (now.form != "import")] if change.kind != "edited" else []
    if now.status == "external" and any(_is_replaced(comparison, path, change.old.symbol) for path in paths):
        return None
    # Once a method is gone, its calls may reach one that the class inherits from a library.
    may_be_inherited = now.status == "external" and change.body.symbol.kind == "method" and change.kind != "edited"
    return "warning" if now.status == "ambiguous" or may_be_inherited else "error"


def _is_replaced(comparison: Comparison, path: str, old: StoredSymbol) -> bool:
    """Whether the change brings in a library's namesake: it wrote a line that has the name and is no use of it."""
    db = comparison.context.db
    if not (file := file_at(db, path)) or path not in comparison.files:
        return False
    uses = {site.line for site in sites_in_file(db, file.id) if site.name == old.name}
    written = [line for number, line in comparison.files[path].written_lines.items() if number not in uses]
    if not (lines := list(filter(whole_words(old.name).search, written))):
        return False
    # An import from a module of ours that does not exist looks like one from a library.
    words = {word for line in lines for word in re.findall(r"\w+", line)}
    return old.kind == "method" or words.isdisjoint(PurePosixPath(old.path).parent.parts)


def _undeclared(comparison: Comparison, file: File, was: Mention, now: Mention) -> Breach | None:
    """For a name that was no symbol of its own: an export, an import, an alias or a generated accessor."""
    places = [path for path, _ in comparison.undeclared.get(was.name, ())]
    homes = {each.path for each in symbols_by_key(comparison.context.db, was.targets).values()}
    is_lost = now.status == "unresolved" or (now.status == "external" and not homes.isdisjoint(places))
    if not places or not is_lost or was.is_guess:
        return None
    imported = (path for path in places if file.path in importing_paths(comparison.context.db, path))
    path = file.path if file.path in places else next(imported, places[0])
    old, pattern = comparison.files[path].old, whole_words(was.name)
    gone = [n for n, line in enumerate(old.lines if old else (), 1) if pattern.search(line)]
    line = next((number for number in gone if not comparison.line_now(path, number)), 1)
    return Breach(f"{path} no longer provides {was.name}", path, line, is_in_base=True)
