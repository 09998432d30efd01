"""Which files an edit can affect.

Linking a file notes the facts that it read. An edit changes some facts, and the files that read those are linked again.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeAlias
from zlib import crc32

from codedossier.ir.links import MODULE, NO_SYMBOL, Declaration, Links, Op

# With a namespace after it, the name under which the index lists the files that give it bases.
BASES = "<bases>"

# A name that more files declare is common. It is not narrowed down by reading them all, so one more changes little.
MAX_FILES_BY_NAME = 16

# Up to this many hashes are searched for as bytes, which is far quicker than unpacking every file's facts.
_MAX_SEARCHED = 12


# The hash of a few words that say what was read. A collision only links a file needlessly.
Fact: TypeAlias = int


def _hash(text: str) -> int:
    return crc32(text.encode())


def _kind_of_fact(kind: str) -> Callable[..., Fact]:
    """Linking notes the same few facts millions of times, and looking one up is quicker than making it."""
    return lru_cache(maxsize=4096)(lambda *subject: _hash(" ".join((kind, *subject))))


# Of a path: whether there is such a source file, and its text if it is another kind of file.
path_fact = _kind_of_fact("path")
text_fact = _kind_of_fact("text")
# Of a file's name: which paths end in it.
file_name_fact = _kind_of_fact("named")

# Of a path: something was read in that file. The next five say what, though not in which of the files.
file_fact = _kind_of_fact("in")
# Of a name: the members that it names in a module, class or function that is no part of a namespace.
name_fact = _kind_of_fact("name")
# Of a namespace and a name: the same in a part of that namespace.
shared_name_fact = _kind_of_fact("shared")
# Of a name: the same in all classes.
any_member_fact = _kind_of_fact("any")
# Of a class's name: its bases, and the list of its members' names.
bases_fact = _kind_of_fact("bases")
member_names_fact = _kind_of_fact("members")

# Of a key in the index: which namespaces declare it.
holders_fact = _kind_of_fact("holders")
# Of a key: whether and where it is declared in one of the namespaces that `namespace_fact` noted.
member_fact = _kind_of_fact("member")
namespace_fact = _kind_of_fact("namespace")
# Of a key: which files declare it unless it is common, and which do however many they are.
few_files_fact = _kind_of_fact("few")
all_files_fact = _kind_of_fact("all")


def declared_fact(owner: Declaration, name: str) -> Fact:
    return shared_name_fact(owner.namespace, name) if owner.namespace else name_fact(name)


def index_key(family: str, name: str) -> str:
    return f"{family} {name}"


def is_named_after(path: str, name: str) -> bool:
    return path.rpartition("/")[2].partition(".")[0].replace("_", "").lower() == name.lower()


def pack_facts(facts: Iterable[Fact]) -> bytes:
    return array("I", list(facts)).tobytes()


def index_entries(family: str, links: Links) -> set[tuple[str, str]]:
    """The key and namespace of all that can be found in this file without knowing its path."""
    entries = set()
    for declaration in links.declarations:
        if declaration.namespace and declaration.bases:
            entries.add((index_key(family, BASES + declaration.namespace), declaration.namespace))
        if declaration.members and (declaration.namespace or declaration.form == "class"):
            entries.update(
                (index_key(family, name), declaration.namespace)
                for name, members in declaration.members.items()
                if declaration.namespace or _any_has_symbol(links, members)
            )
    return entries


def _any_has_symbol(links: Links, positions: list[int]) -> bool:
    return any(links.declarations[position].symbol != NO_SYMBOL for position in positions)


def _changed_facts(before: Links | None, after: Links | None) -> set[Fact]:
    """What another file can have learnt from this one that no longer holds.

    What lies inside something that came or went is left out, such as the imports in a new function. No file reads
    that without finding the thing itself first.
    """
    old, new = _Fingerprints(before), _Fingerprints(after)
    lasting = old.owners & new.owners
    differing = (key for key in old.digests.keys() | new.digests.keys() if old.digests[key] != new.digests[key])
    return {fact for owner, fact in differing if owner in lasting}


class _Fingerprints:
    """Hashes of all that another file can learn from this one. No line number enters them."""

    def __init__(self, links: Links | None) -> None:
        # An owner is what must be found before a fact can be read. The empty one stands for the file itself.
        self.owners: set[Hashable] = {()}
        self.digests: defaultdict[tuple[Hashable, Fact], list[int]] = defaultdict(list)
        if links:
            digests = _Digests(links)
            for position in range(len(links.declarations)):
                self._describe(links, position, digests)

    def _add(self, owner: Hashable, fact: Fact, *digests: int) -> None:
        self.owners.add(owner)
        self.digests[owner, fact] += digests

    def _describe(self, links: Links, position: int, digests: "_Digests") -> None:
        declaration, place = links.declarations[position], digests.place(position)
        members = declaration.members or {}
        owner = () if declaration.namespace or declaration.form == "module" else place
        self.owners.add(owner)
        if declaration.bases or declaration.form in ("module", "class"):
            self._add(owner, bases_fact(declaration.name), digests.of_declaration(position))
            self._add(owner, member_names_fact(declaration.name), *map(_hash, members))
        for name, found in members.items():
            described = place, *map(digests.of_declaration, found)
            # Any file may add to a namespace, so its members are found through their entries in the index.
            index_entry = (declaration.namespace, name) if declaration.namespace else None
            self._add(index_entry or owner, declared_fact(declaration, name), *described)
            if declaration.form == "class" and _any_has_symbol(links, found):
                self._add((), any_member_fact(name), *described)


class _Digests:
    """Hashes that do not change when an edit elsewhere in the file renumbers terms and declarations."""

    def __init__(self, links: Links) -> None:
        self._links = links
        self._terms: dict[int, int] = {}
        self._declarations: dict[int, int] = {}
        self._places = {MODULE: 0}

    def place(self, position: int) -> int:
        """Of what a declaration and those around it are called."""
        if position not in self._places:
            declaration = self._links.declarations[position]
            symbol = "" if declaration.symbol == NO_SYMBOL else self._links.symbols[declaration.symbol]
            own = _hash(f"{declaration.name} {symbol} {declaration.namespace}")
            self._places[position] = hash((own, self.place(declaration.parent)))
        return self._places[position]

    def of_declaration(self, position: int) -> int:
        if position not in self._declarations:
            self._declarations[position] = 0
            self._declarations[position] = hash(tuple(self._describe(position, self._links.declarations[position])))
        return self._declarations[position]

    def _describe(self, position: int, declaration: Declaration) -> Iterator[tuple[int, ...]]:
        yield _hash(declaration.form), declaration.traits, self.place(position)
        for each in declaration.parameters:
            yield _hash(each.name), each.optional, _hash(each.takes), self._of_term(each.type)
        for terms in ((declaration.value,), declaration.type_parameters, declaration.bases):
            yield tuple(map(self._of_term, terms))
        # Nothing but its members tells one nameless class from another.
        if declaration.form == "class" and not declaration.name:
            yield from ((_hash(name), *map(self.place, found)) for name, found in (declaration.members or {}).items())

    def _of_term(self, position: int) -> int:
        if position not in self._terms:
            term = self._links.terms[position]
            at = term.at
            if term.op == Op.DECLARED:
                at = self.of_declaration(term.at)
            elif term.op in (Op.NAME, Op.SUPER):
                at = self.place(term.at)
            self._terms[position] = hash((term.op, _hash(term.name), at, *map(self._of_term, term.parts)))
        return self._terms[position]


def _finder(facts: set[Fact]) -> Callable[[bytes], bool]:
    """Tells whether packed facts hold any of these."""
    if len(facts) > _MAX_SEARCHED:
        return lambda packed: not facts.isdisjoint(array("I", packed))
    # A match across two hashes is as rare and as harmless as a collision.
    needles = [pack_facts([fact]) for fact in facts]
    return lambda packed: any(map(packed.__contains__, needles))


@dataclass
class Changes:
    """The facts that no longer hold."""

    alone: set[Fact] = field(default_factory=set)
    # Each of these matters only to a file that also read one of its partners.
    paired: defaultdict[Fact, set[Fact]] = field(default_factory=lambda: defaultdict(set))

    def add(self, fact: Fact) -> None:
        self.alone.add(fact)

    def add_path(self, path: str) -> None:
        """A file came or went."""
        self.add(path_fact(path))
        self.add(file_name_fact(path.rpartition("/")[2]))

    def add_declarations(self, path: str, before: Links | None, after: Links | None) -> None:
        try:
            if facts := _changed_facts(before, after):
                self.paired[file_fact(path)] |= facts
        except RecursionError:
            self.add(file_fact(path))

    def add_entry(self, key: str, namespace: str, path: str, lasting: set[tuple[str, int]]) -> None:
        """A file began or ceased to declare a key. `lasting` has the namespace and file of its other declarations."""
        self.add(all_files_fact(key))
        if len({file for _, file in lasting}) <= MAX_FILES_BY_NAME:
            self.add(few_files_fact(key))
        is_crowded = sum(other == namespace for other, _ in lasting) > MAX_FILES_BY_NAME
        if not is_crowded or is_named_after(path, key.partition(" ")[2]):
            self.add(holders_fact(key))
            self.paired[member_fact(key)].add(namespace_fact(namespace))

    def readers(self, facts_by_file: Iterable[tuple[int, bytes]]) -> Iterator[int]:
        """The files that read any of these facts."""
        has_alone, has_paired, has_partner = map(
            _finder, (self.alone, set(self.paired), set().union(*self.paired.values()))
        )
        for file, packed in facts_by_file:
            if has_alone(packed) or (has_paired(packed) and has_partner(packed) and self._has_pair(packed)):
                yield file

    def _has_pair(self, packed: bytes) -> bool:
        facts = set(array("I", packed))
        return any(not facts.isdisjoint(self.paired[each]) for each in facts.intersection(self.paired))

    def __bool__(self) -> bool:
        return bool(self.alone or self.paired)
