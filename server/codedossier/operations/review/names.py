"""How a symbol's name is spelt where it is used, and which files have such a spelling."""

import re
from collections.abc import Collection, Sequence

from codedossier.graph.possible import written_name
from codedossier.ir.rules import rules_of
from codedossier.languages import language_named
from codedossier.operations.answers.declaration import Context
from codedossier.operations.review.versions import Version
from codedossier.store.files import File, all_files, read_text
from codedossier.store.links import Link
from codedossier.store.symbols import StoredSymbol
from codedossier.syntax.source import whole_words

# A link starts at the first line of its call, and a column's name may stand this far below.
_MAX_CALL_LINES = 40
_FIRST_ARGUMENT_LINES = 4
_COMPOUND = re.compile(r"[^\W_]_+[^\W_]|[a-z0-9][A-Z]")
_MEMBER_KEY = re.compile(r"(?:self\.)?([\w$]+[?!]?)(?:=|\(\))?")


def declared_names(version: Version, symbol: StoredSymbol) -> set[str]:
    """Its own, and those of the accessors that are generated for it. A template's is without its endings."""
    if symbol.kind == "template":
        return {symbol.name.partition(".")[0].removeprefix("_")}
    own = {each.declaration.name for each in version.entities(symbol)}
    return {found[1] for name in own if (found := _MEMBER_KEY.fullmatch(name))} | {written_name(symbol)}


def spellings(version: Version, symbol: StoredSymbol) -> set[str]:
    """Also those that a framework derives from its name."""
    derived = rules_of(version.unit).spellings(symbol.name) if version.unit else []
    return declared_names(version, symbol).union(derived)


def members_by_owner(version: Version | None) -> dict[str, dict[str, bool]]:
    """The names that its modules and classes declare, with whether each is only imported."""
    found: dict[str, dict[str, bool]] = {}
    declarations = version.unit.links.declarations if version and version.unit else []
    for owner in (each for each in declarations if each.form in ("module", "class")):
        own = found.setdefault(owner.namespace or owner.name, {})
        for key, members in (owner.members or {}).items():
            if name := _MEMBER_KEY.fullmatch(key):
                is_imported = all(declarations[each].form == "alias" for each in members)
                own[name[1]] = is_imported and owner is declarations[0]
    return found


def owner_name(symbol: StoredSymbol) -> str:
    """That of the class which it is a member of. Empty if there is none."""
    is_member = symbol.kind == "method" or (symbol.kind == "field" and symbol.parent)
    return "".join(re.findall(r"\w+", symbol.qualified_name)[-2:-1]) if is_member else ""


def fits(pattern: str, name: str, line: str) -> bool:
    """`NAME` in the pattern stands for the name."""
    return bool(re.search(pattern.replace("NAME", re.escape(name)), line))


def is_compound(name: str) -> bool:
    """A single word may mean anything, while `unit_price` hardly stands anywhere by chance."""
    return bool(_COMPOUND.search(name))


def family_of(language_name: str) -> str | None:
    """None for a text without calls."""
    language = language_named(language_name)
    return language.rules.family if language and language.rules else None


def files_writing(context: Context, names: Collection[str]) -> dict[File, set[str]]:
    """With the names that each has. Tests come last."""
    found, pattern = {}, whole_words(*names)
    for file in sorted(all_files(context.db), key=lambda file: file.role == "test") if names else ():
        context.stop_if_cancelled()
        text = read_text(context.db, file.id)
        # A pattern is far slower to search for than a few words.
        if present := [name for name in names if name in text]:
            lines = (line for line in text.split("\n") if any(name in line for name in present))
            if written := {name for line in lines for name in pattern.findall(line)}:
                found[file] = written
    return found


def line_naming(lines: Sequence[str], first: int, name: str, link: Link) -> int | None:
    """Where a link that starts at `first` has a name. That may be part of a longer one: `owner__email`, `byEmail`."""
    pattern = re.compile(rf"(?:(?<![^\W_]){re.escape(name)}|{re.escape(name[:1].upper() + name[1:])})(?![a-z0-9])")
    is_column = link.channel == "query" and "." in link.name
    count = _MAX_CALL_LINES if is_column else _FIRST_ARGUMENT_LINES if link.name.endswith(name) else 1
    return next((n for n, line in enumerate(lines[first - 1 : first - 1 + count], first) if pattern.search(line)), None)
