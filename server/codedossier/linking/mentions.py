"""Every place where a file writes one of a few names, with what it is bound to. The graph stores only the uses."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from codedossier.ir.links import UNKNOWN, Flag, Op, Site, Use
from codedossier.ir.values import Unit
from codedossier.languages import language_of
from codedossier.linking.binding import Binder, Binding
from codedossier.linking.earlier import EarlierFiles, EarlierLinker
from codedossier.linking.linker import Linker
from codedossier.store.database import snapshot
from codedossier.store.graph import STATUSES, Status
from codedossier.syntax.mentions import Written, occurrences
from codedossier.syntax.source import whole_words
from codedossier.workers.memory import collection_put_off

Form = Literal["call", "value", "alias", "mock", "override", Written]

# The bases of a binding that went by little more than the name.
GUESSES = ("name", "arity")

# A member's key may also say what kind it is, as in `total()`.
_AFTER_NAME = re.compile(r"[(.].*")
_FORMS: dict[Use, Form] = {
    "call": "call",
    "read": "value",
    "write": "value",
    "delete": "value",
    "alias": "alias",
    "mock": "mock",
}


class Mention(NamedTuple):
    # 0 for an override, which stands where its source does.
    line: int
    name: str
    form: Form
    # None for what the language binds to nothing, such as a string or a local variable.
    status: Status | None = None
    basis: str = ""
    targets: tuple[int, ...] = ()
    # The method that overrides.
    source: int = 0

    @property
    def is_guess(self) -> bool:
        return self.basis in GUESSES


@collection_put_off()
def find_mentions(
    database: Path, earlier: EarlierFiles, names_by_path: Mapping[str, Collection[str]]
) -> dict[str, list[Mention]]:
    """As they were before a change. With no earlier files, as they are."""
    with snapshot(database) as db:
        linker = EarlierLinker(db, earlier)
        return {path: _mentions(linker, path, names) for path, names in names_by_path.items()}


def _mentions(linker: Linker, path: str, names: Collection[str]) -> list[Mention]:
    unit, language, text = linker.unit(path), language_of(path), linker.text(path) or ""
    pattern, lines = whole_words(*names), enumerate(text.split("\n"), 1)
    written = Counter((number, name) for number, line in lines for name in pattern.findall(line))
    if not unit or not language:
        return [Mention(number, name, "markup") for number, name in written]
    binder, found = Binder(linker, 0, unit), list[Mention]()
    # A template is named with its folder.
    shortened = (
        replace(site, name=site.name.rpartition("/")[2]) if "/" in site.name else site for site in unit.links.sites()
    )
    sites = [site for site in shortened if site.name in names and site.use in _FORMS]
    try:
        found += (mention for site in sites for mention in _of_site(binder, site))
        found += _overrides(binder, unit, names)
        bound = Counter((site.line, site.name) for site in sites)
        if rest := written - bound:
            others = [each for each in occurrences(language, text, names) if each[:2] in rest]
            found += _without_sites(binder, unit, others, bound)
    except RecursionError:
        linker.memo.abandon()
    return found


def _of_site(binder: Binder, site: Site) -> Iterator[Mention]:
    use = "read" if site.use in ("alias", "mock") else site.use
    for binding in binder.bindings(use, site.term) or [binder.binding_of_name(site.term)]:
        yield Mention(site.line, site.name, _FORMS[site.use], binding.status, binding.basis, binding.targets)


def _overrides(binder: Binder, unit: Unit, names: Collection[str]) -> Iterator[Mention]:
    for position, owner in enumerate(unit.links.declarations):
        if owner.form == "class":
            for method, overridden in binder.overriding(unit.entity(position), names):
                targets = tuple(each.key for each in overridden if each.has_symbol)
                yield Mention(0, method.declaration.name, "override", "resolved", "class", targets, method.key)


def _without_sites(
    binder: Binder, unit: Unit, others: list[tuple[int, str, Written]], bound: Collection[tuple[int, str]]
) -> Iterator[Mention]:
    imported = _imported(binder, unit, {name for _, name, _ in others})
    # A list of exports may be made of strings.
    listed = {
        each.name
        for each in unit.links.declarations
        if each.form == "alias" and each.flags & Flag.EXPORTED and unit.links.terms[each.value].op == Op.NAME
    }
    for line, name, written in dict.fromkeys(others):
        if (written == "import" or (written == "string" and name in listed)) and (binding := imported.get(name)):
            yield Mention(line, name, "import", binding.status, "import", binding.targets)
        elif (line, name) not in bound or written in ("key", "string", "comment"):
            yield Mention(line, name, written)


def _imported(binder: Binder, unit: Unit, names: Collection[str]) -> dict[str, Binding]:
    """What each name means in the file's imports. One statement may import a method and a field, if there is either."""
    terms, found = unit.links.terms, list[tuple[str, Binding]]()
    for alias in (each for each in unit.links.declarations if each.form == "alias"):
        position, own = alias.value, alias.name
        while position:
            term = terms[position]
            keys = (own, term.name) if term.op == Op.MEMBER else (own,)
            spelt = {_AFTER_NAME.sub("", key) for key in keys}
            found += ((name, binder.binding_of_name(position)) for name in spelt if name in names)
            position, own = term.parts[0] if term.op == Op.MEMBER else UNKNOWN, ""
    return dict(sorted(found, key=lambda each: -STATUSES.index(each[1].status)))
