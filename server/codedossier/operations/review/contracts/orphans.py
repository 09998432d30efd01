"""Lines that nothing ever bound, and that name a member which nothing has any more."""

from collections.abc import Iterator

from codedossier.languages.language import words
from codedossier.linking.mentions import Mention
from codedossier.operations.review.changes import Body, Change
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.contracts.leftovers import Breach, Leftover
from codedossier.operations.review.names import declared_names, family_of, fits, is_compound, owner_name, spellings
from codedossier.store.files import File, files_by_id, read_text
from codedossier.store.graph import edges_to
from codedossier.store.symbols import StoredSymbol, symbols_named
from codedossier.syntax.source import whole_words

_MARKUP_ENDINGS = words("html htm xml jsp ftl ftlh vm j2 jinja jinja2 ejs hbs")
# In a template's expression, or as a mapper's property or parameter.
_IN_MARKUP = r"""(?:\{\{|\{%|<%|[$*#]\{)[^}%]*\.NAME(?!\w)|(?:[*#]\{\s*|[pP]roperty=["'])NAME(?![\w.(])"""
# As an item of a list of names, or as a symbol. Not as a subscript, which is data's.
_LISTED = r"""(?:^|[,(]|[=\s]\[)\s*["']-?NAME["']\s*[,\])]|[\s(]:NAME(?!\w)"""


def is_markup(file: File) -> bool:
    """A template or a mapper, whose expressions no language reads."""
    return file.path.rpartition(".")[2] in _MARKUP_ENDINGS and file.role in ("source", "configuration", "generated")


def orphans(comparison: Comparison, file: File, mentions: list[Mention]) -> Iterator[Leftover]:
    lines, pair = comparison.context.lines(file.id), comparison.files.get(file.path)
    for mention in mentions if file.role != "migration" else ():
        if mention.status in ("resolved", "external") or (pair and mention.line in pair.written_lines):
            continue
        for change in comparison.breaking_by_name.get(mention.name, ()):
            is_use = _looks_like_use(mention, lines[mention.line - 1], change)
            if is_use and change.old and _is_only_meaning(comparison, file, change.old):
                yield Leftover(Breach.of(change), comparison.location(file.path, mention.line), "warning")


def _looks_like_use(mention: Mention, line: str, change: Change) -> bool:
    """After a removal the name often lives on in data, so less counts than after a rename."""
    old, is_renamed = change.old, change.kind == "renamed"
    if not old or not owner_name(old.symbol) or not (is_renamed or change.kind == "removed"):
        return False
    match mention.form:
        case "markup":
            return fits(_IN_MARKUP, mention.name, line)
        case "string":
            return is_renamed and mention.name == old.symbol.name and fits(_LISTED, mention.name, line)
        case "key":
            return is_renamed and mention.name == old.symbol.name and old.symbol.kind == "field"
        case "call":
            return is_renamed
        case "value":
            return is_renamed or mention.name not in declared_names(old.version, old.symbol)
    return mention.form == "mock"


def _is_only_meaning(comparison: Comparison, file: File, old: Body) -> bool:
    """No other member has the name; or the file is markup that names this one's class, and none of theirs."""
    db, names = comparison.context.db, spellings(old.version, old.symbol)
    namesakes = [each for name in names for each in symbols_named(db, name) if each.name == name]
    rivals = [each for each in namesakes if owner_name(each) and not each.is_test]

    def has_owner_of(member: StoredSymbol) -> bool:
        return bool(whole_words(owner_name(member)).search(read_text(db, file.id)))

    if not rivals and is_compound(old.symbol.name):
        return True
    return is_markup(file) and has_owner_of(old.symbol) and not any(map(has_owner_of, rivals))


def _renamed_columns(comparison: Comparison, language: str) -> Iterator[Change]:
    """Fields of a schema, as a language other than the schema's own sees them."""
    renamed = (each for each in comparison.breaking.values() if each.kind == "renamed")
    fields = (each for each in renamed if each.body.symbol.kind == "field")
    return (each for each in fields if family_of(each.body.symbol.language) != family_of(language))


def files_querying_schema(comparison: Comparison) -> set[int]:
    """Their ids, for a schema in which a column was renamed."""
    db = comparison.context.db
    keys = {symbol.key for change in _renamed_columns(comparison, "") for symbol in change.body.version.symbols}
    files = files_by_id(db, {edge.file for edge in edges_to(db, keys, ["query"])}).values()
    return {file.id for file in files if any(_renamed_columns(comparison, file.language))}


def reads_of_columns(comparison: Comparison, file: File, mentions: list[Mention]) -> Iterator[Leftover]:
    """The rows of a generated client have no known type, so any member that is not bound may be a column."""
    written = pair.written_lines if (pair := comparison.files.get(file.path)) else {}
    unbound = [x for x in mentions if x.form == "value" and x.status != "resolved" and x.line not in written]
    for change in _renamed_columns(comparison, file.language):
        for mention in (each for each in unbound if change.old and each.name == change.old.symbol.name):
            yield Leftover(Breach.of(change), comparison.location(file.path, mention.line), "warning")
