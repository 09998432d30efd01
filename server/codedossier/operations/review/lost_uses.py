"""Lines that name something which a change removed, renamed or moved."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from codedossier.languages import language_of
from codedossier.linking.mentions import Mention
from codedossier.operations.review.changes import Change
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.leftovers import Breach, Leftover
from codedossier.operations.review.names import declared_names, family_of, is_compound
from codedossier.operations.review.report import Severity
from codedossier.store.files import File, file_at, read_text
from codedossier.store.graph import STATUSES, edges_from, importing_paths, sites_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key, symbols_named
from codedossier.syntax.source import whole_words

# Each has to be linked twice: as it was in the base, and as it is.
MAX_SUSPECT_FILES = 200

_REDECLARED = ("renamed", "edited")
_TEMPLATE_ENDINGS = (
    ".html",
    ".htm",
    ".xml",
    ".jsp",
    ".ftl",
    ".ftlh",
    ".vm",
    ".j2",
    ".jinja",
    ".jinja2",
    ".ejs",
    ".hbs",
)
# In a template's expression, as a mapper's property or parameter, and as an item of a list of names.
_IN_MARKUP = r"""(?:\{\{|\{%|<%|[$*#]\{)[^}%]*\.NAME(?!\w)|(?:[*#]\{\s*|[pP]roperty=["'])NAME(?![\w.(])"""
_IN_LIST = r"""(?:^|[,(]|[=\s]\[)\s*["']-?NAME["']\s*[,\])]"""


def lost_uses(comparison: Comparison, unseen: list[str]) -> Iterator[Leftover]:
    suspects = _suspects(comparison)
    if len(suspects) > MAX_SUSPECT_FILES:
        unseen.append(f"Uses of what was removed were looked for in the first {MAX_SUSPECT_FILES} files that name it.")
    suspects = dict(list(suspects.items())[:MAX_SUSPECT_FILES])
    names = {file.path: own for file, own in suspects.items()}
    before, after = comparison.mentions(names, is_in_base=True), comparison.mentions(names)
    for file in suspects:
        yield from _lost_in_file(comparison, file, before[file.path], after[file.path])
        yield from _orphans(comparison, file, after[file.path])
        yield from _former_overrides(comparison, before[file.path], after[file.path])
    yield from _former_bases(comparison)


def _suspects(comparison: Comparison) -> dict[File, set[str]]:
    """Files that have one of the names on a line where the graph binds it to nothing, with those names."""
    db, found = comparison.context.db, dict[File, set[str]]()
    families = {family_of(change.body.symbol.language) for change in comparison.breaking.values()}
    families |= {family_of(language.name) for path in comparison.files if (language := language_of(path))}
    for file, names in comparison.files_writing_lost_names.items():
        family = family_of(file.language)
        if family not in families if family else not _is_template(file):
            continue
        names = {name for name in names if _may_have_used(comparison, file, name)}
        pattern, lines = whole_words(*names), enumerate(comparison.context.lines(file.id) if names else (), 1)
        named = {(number, name) for number, line in lines for name in pattern.findall(line)}
        named -= {(site.line, site.name) for site in sites_in_file(db, file.id) if site.status == "resolved"}
        if named:
            found[file] = {name for _, name in named}
    return found


def _is_template(file: File) -> bool:
    return file.path.endswith(_TEMPLATE_ENDINGS) and file.role in ("source", "configuration", "generated")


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
    edited = {(each.symbol.path, each.symbol.line) for each in comparison.written}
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


def _orphans(comparison: Comparison, file: File, mentions: list[Mention]) -> Iterator[Leftover]:
    """Lines that nothing ever bound, and that name a member which nothing has any more."""
    lines, pair = comparison.context.lines(file.id), comparison.files.get(file.path)
    for mention in mentions if file.role != "migration" else ():
        if mention.status in ("resolved", "external") or (pair and mention.line in pair.written_lines):
            continue
        for change in comparison.breaking_by_name.get(mention.name, ()):
            if _looks_like_use(mention, lines[mention.line - 1], change) and _has_no_heir(comparison, file, change):
                yield Leftover(Breach.of(change), comparison.location(file.path, mention.line), "warning")


def _looks_like_use(mention: Mention, line: str, change: Change) -> bool:
    assert change.old
    old, name = change.old.symbol, re.escape(mention.name)
    if change.kind not in ("renamed", "removed") or old.kind not in ("method", "field") or not old.parent:
        return False
    if mention.form == "markup":
        return bool(re.search(_IN_MARKUP.replace("NAME", name), line))
    if mention.form == "string":
        return (
            change.kind == "renamed"
            and mention.name == old.name
            and bool(re.search(_IN_LIST.replace("NAME", name), line))
        )
    is_derived = mention.name not in declared_names(change.old.version, old)
    return mention.form == "mock" or (mention.form == "value" and (change.kind == "renamed" or is_derived))


def _has_no_heir(comparison: Comparison, file: File, change: Change) -> bool:
    """Whether no other member can be meant: none has the name, or the text names this one's class and not theirs."""
    assert change.old
    db, old = comparison.context.db, change.old.symbol
    names = {old.name, *(name for name, own in comparison.breaking_by_name.items() if change in own)}
    heirs = [each for name in names for each in symbols_named(db, name) if each.name == name and each.parent]
    heirs = [each for each in heirs if each.kind in ("method", "field") and not each.is_test]
    if not heirs and is_compound(old.name):
        return True

    def is_named(qualified_name: str) -> bool:
        owner = re.findall(r"\w+", qualified_name)[-2:-1]
        return bool(owner and whole_words(*owner).search(read_text(db, file.id)))

    return _is_template(file) and is_named(old.qualified_name) and not any(is_named(x.qualified_name) for x in heirs)


def _former_overrides(comparison: Comparison, before: list[Mention], after: list[Mention]) -> Iterator[Leftover]:
    """Methods that overrode one which has another name or other parameters now."""
    still = {each.source for each in after if each.form == "override" and each.targets}
    overridden = {each.source: each.targets for each in before if each.form == "override" and each.source not in still}
    for method in symbols_by_key(comparison.context.db, overridden).values():
        for change in filter(None, map(comparison.breaking.get, overridden[method.key])):
            if change.kind in _REDECLARED:
                yield Leftover(Breach.of(change), comparison.location(method.path, method.line))


def _former_bases(comparison: Comparison) -> Iterator[Leftover]:
    """Methods whose override has another name or other parameters now, and so overrides nothing."""
    db = comparison.context.db
    redeclared = {key: each for key, each in comparison.breaking.items() if each.kind in _REDECLARED}
    overriding = {
        edge.source for edge in edges_from(db, (x.body.symbol.key for x in redeclared.values()), ["overrides"])
    }
    names: Mapping[str, set[str]] = defaultdict(set)
    for change in redeclared.values():
        if change.old and change.old.symbol.kind == "method" and change.body.symbol.key not in overriding:
            names[change.old.symbol.path].add(change.old.symbol.name)
    for mention in (each for own in comparison.mentions(dict(names), is_in_base=True).values() for each in own):
        for base in symbols_by_key(db, mention.targets if mention.source in redeclared else ()).values():
            breach = Breach.of(redeclared[mention.source])
            yield Leftover(breach, comparison.location(base.path, base.line), "warning")
