"""Finds the references of a symbol, of a name that a symbol had in the last commit, and of a framework's key."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, get_args

from codedossier.languages import is_stub
from codedossier.linking.mentions import Mention, find_mentions
from codedossier.model import Channel
from codedossier.operations.answers.declaration import Context, Part
from codedossier.operations.answers.lookup import file_of
from codedossier.operations.answers.sites import MAX_SITE_TEXT
from codedossier.operations.review.comparison import Comparison, compared
from codedossier.operations.review.names import family_of, files_writing, line_naming, spellings
from codedossier.operations.review.references.judging import BOUND_KINDS, Kind, Surroundings, judge
from codedossier.operations.review.references.subject import Subject, subject_of
from codedossier.operations.review.versions import indexed_version
from codedossier.store.files import File, file_at, files_by_id, repository_heads
from codedossier.store.graph import LINKING, STATUSES, Status, edges_to
from codedossier.store.links import Link, ambiguous_links_to, links_in_file, links_named
from codedossier.store.names import name_parts
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.syntax.source import whole_words

# Each is linked and parsed again.
MAX_FILES = 2000


class Reference(Part):
    path: str
    line: int
    kind: Kind
    # `ambiguous` goes by the name alone. `unresolved` is a use of a name that is gone.
    status: Status
    text: str


class Found(NamedTuple):
    symbol: StoredSymbol | None
    references: list[Reference]
    notes: list[str]


def of_symbols(context: Context, symbols: Sequence[StoredSymbol]) -> Found:
    symbol, notes = symbols[0], list[str]()
    version = indexed_version(context, file_of(context, symbol))
    files = _files_to_read(context, spellings(version, symbol), notes)
    mentions = _mentions(context, files)
    subject = subject_of(context, version, symbols, mentions)
    found = _of_subject(context, subject, files, mentions, _links_to(context, subject.keys))
    return Found(symbol, [each for each in found if (each.path, each.line) != (symbol.path, symbol.line)], notes)


def of_former_name(context: Context, reference: str) -> Found | None:
    """Lines that are as they were count by what they meant in the last commit."""
    if not repository_heads(context.db).get(""):
        return None
    parts, notes = name_parts(reference), list[str]()
    with compared(context) as comparison:
        gone = (each for each in comparison.breaking.values() if each.kind in ("renamed", "removed"))
        change = next((each for each in gone if each.old and _fits(each.old.symbol, reference, parts)), None)
        if not change or not (old := change.old):
            return None
        files = _files_to_read(context, spellings(old.version, old.symbol), notes)
        mentions = _lasting_mentions(comparison, {file.path: own for file, own in files.items()})
        links = [
            (path, line, link)
            for path, own in (comparison.wiring[0].links.items() if comparison.wiring else ())
            for link in own
            if (line := comparison.line_now(path, link.line))
        ]
    found = _of_subject(context, subject_of(context, old.version, [old.symbol], mentions), files, mentions, links)
    for each in (each for each in found if each.status == "resolved"):
        each.status = "unresolved"
    fate = f"renamed to {change.new.symbol.name}" if change.new else "removed"
    notes.append(f"{old.symbol.qualified_name} was {fate} since the last commit. These lines still have the old name.")
    return Found(old.symbol, found, notes)


def of_key(context: Context, key: str, target: StoredSymbol | None) -> Found | None:
    """For a URL, a template, or the name of a route, an event or a setting; else for a name that nothing declares."""
    db = context.db
    named = [link for channel in get_args(Channel) for link in links_named(db, channel, key)]
    sources = symbols_by_key(db, {key for link in named for key in (link.source, *link.targets)})
    places = [(sources[link.source].path, link.line, link) for link in named if link.source in sources]
    places += [
        (sources[defining].path, line, link)
        for link in named
        for defining, line in zip(link.targets, link.lines, strict=False)
        if defining in sources
    ]
    if target and not named:
        places = [each for each in _links_to(context, {target.key}) if not each[2].is_implied]
    found = [_reference(context, path, line, "link", link.status) for path, line, link in places]
    if named or not target:
        found += _lines_writing(context, key if named else "".join(name_parts(key)[-1:]), is_known=bool(named))
    notes = [] if named or target else ["Nothing declares this name. These lines still have it."]
    return Found(target, _surest(found), notes) if found else None


def _lines_writing(context: Context, name: str, is_known: bool) -> list[Reference]:
    """A name that is not known counts only if code uses it in vain."""
    files = _files_to_read(context, [name] if name else [], [])
    mentions, found = _mentions(context, files), []
    for file in files:
        for each in (each for each in mentions[file.path] if each.status != "resolved" and each.line):
            is_prose = each.form == "comment" or file.role == "documentation"
            kind = BOUND_KINDS.get(each.form, "link")
            status: Status = "unresolved" if each.status == "unresolved" and not is_known else "ambiguous"
            found.append(_reference(context, file.path, each.line, "doc" if is_prose else kind, status))
    return found if is_known or any(each.status == "unresolved" for each in found) else []


def _fits(symbol: StoredSymbol, reference: str, parts: list[str]) -> bool:
    whole = [*name_parts(symbol.path.rpartition(".")[0]), *name_parts(symbol.qualified_name)]
    return reference == symbol.id or (bool(parts) and whole[-len(parts) :] == parts)


def _files_to_read(context: Context, names: Collection[str], notes: list[str]) -> dict[File, set[str]]:
    files = files_writing(context, names)
    if len(files) > MAX_FILES:
        notes.append(f"Only {MAX_FILES:,} of the {len(files):,} files with this name were read.")
    return dict(islice(files.items(), MAX_FILES))


def _mentions(context: Context, files: Mapping[File, set[str]]) -> dict[str, list[Mention]]:
    names = {file.path: own for file, own in files.items()}
    with context.index.sandbox() as sandbox:
        return sandbox.call(find_mentions, context.index.database_file, {}, names) if names else {}


def _lasting_mentions(comparison: Comparison, names: Mapping[str, Collection[str]]) -> dict[str, list[Mention]]:
    found = comparison.mentions(names, is_in_base=True)
    for path, present in comparison.mentions({path: names[path] for path in names.keys() & comparison.files}).items():
        moved = ((comparison.line_now(path, each.line) if each.line else 0, each) for each in found[path])
        found[path] = [each._replace(line=line) for line, each in moved if line is not None]
        found[path] += (each for each in present if each.line in comparison.files[path].written_lines)
    return found


def _links_to(context: Context, keys: Collection[int]) -> list[tuple[str, int, Link]]:
    db = context.db
    ids = {edge.file for edge in edges_to(db, keys, LINKING)}
    ids |= {file for key in keys for file, _ in ambiguous_links_to(db, key)}
    # A link from a symbol to itself makes no edge.
    ids |= {symbol.file for symbol in symbols_by_key(db, keys).values()}
    links = ((file.path, link) for file in files_by_id(db, ids).values() for link in links_in_file(db, file.id))
    return [(path, link.line, link) for path, link in links if not set(link.targets).isdisjoint(keys)]


def _of_subject(
    context: Context,
    subject: Subject,
    files: Iterable[File],
    mentions: Mapping[str, list[Mention]],
    links: Iterable[tuple[str, int, Link]],
) -> list[Reference]:
    found, languages = list(_declarations(context, subject)), {family_of(subject.symbol.language)}
    for path, first, link in links:
        if subject.keys.intersection(link.targets) and not link.is_implied and (file := file_at(context.db, path)):
            # A schema's columns are used from another language.
            languages.add(family_of(file.language))
            named = (line_naming(context.lines(file.id), first, name, link) for name in subject.spellings)
            found += (_reference(context, path, line, "link", link.status) for line in named if line)
    for file in files:
        lines, own = context.lines(file.id), [each for each in mentions[file.path] if each.line]
        is_near = file.path == subject.symbol.path or any(subject.keys.intersection(each.targets) for each in own)
        is_near = is_near or bool(subject.owner and any(map(whole_words(subject.owner).search, lines)))
        around = Surroundings(file, is_code=family_of(file.language) in languages, is_near=is_near)
        verdicts = ((each.line, judge(subject, around, each, lines[each.line - 1])) for each in own)
        found += (_reference(context, file.path, line, *verdict) for line, verdict in verdicts if verdict)
    return _surest(found)


def _declarations(context: Context, subject: Subject) -> Iterator[Reference]:
    for each in subject.relatives:
        is_twin = each.qualified_name == subject.symbol.qualified_name or each.parent == subject.symbol.key
        kind: Kind = "stub" if is_stub(each.path) else "alias" if is_twin else "override"
        yield _reference(context, each.path, each.line, kind, "resolved")


def _reference(context: Context, path: str, line: int, kind: Kind, status: Status) -> Reference:
    lines = context.lines(file.id) if (file := file_at(context.db, path)) else []
    text = "".join(lines[line - 1 : line]).strip()[:MAX_SITE_TEXT]
    return Reference(path=path, line=line, kind=kind, status=status, text=text)


def _surest(references: list[Reference]) -> list[Reference]:
    """One for each line."""
    by_line: dict[tuple[str, int], Reference] = {}
    for each in sorted(references, key=lambda each: (each.status == "ambiguous", STATUSES.index(each.status))):
        by_line.setdefault((each.path, each.line), each)
    return list(by_line.values())
