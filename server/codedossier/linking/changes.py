"""Which files an edit can affect.

Linking a file notes what it depended on. An edit changes some of that, and the files that depended on it are linked
again.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import TypeAlias
from zlib import crc32

from codedossier.frameworks.loading import is_router_type, is_ruled_call
from codedossier.ir.links import FIRST_DETAILED, MODULE, NO_SYMBOL, Declaration, Links, Op
from codedossier.ir.rules import Rules
from codedossier.languages import language_of

# With a namespace after it, the name under which the index lists the files that give it bases.
BASES = "<bases>"
# With a name after it, lists the files that have a function or a class of that name at their top.
TOP_LEVEL = "<top>"

# A name that more files declare is common. It is not narrowed down by reading them all, so one more changes little.
MAX_FILES_BY_NAME = 16

# A search for one hash takes as long as looking at so many of a file's.
_STEPS_PER_SEARCH = 12


# The hash of a few words that say what was read. A collision only links a file needlessly.
Dependency: TypeAlias = int


def _hash(text: str) -> int:
    return crc32(text.encode())


def _kind_of_dependency(kind: str) -> Callable[..., Dependency]:
    """Linking notes the same few dependencies millions of times, and looking one up is quicker than making it."""
    return lru_cache(maxsize=4096)(lambda *subject: _hash(" ".join((kind, *subject))))


# Of a path: whether there is such a source file, and its text if it is another kind of file.
path_dependency = _kind_of_dependency("path")
text_dependency = _kind_of_dependency("text")
# Of a file's name: which paths end in it.
file_name_dependency = _kind_of_dependency("named")

# Of a path: something was read in that file. The next eight say what, though not in which of the files.
file_dependency = _kind_of_dependency("in")
# Of a name: the members that it names in a module, class or function that is no part of a namespace.
name_dependency = _kind_of_dependency("name")
# Of a namespace and a name: the same in a part of that namespace.
shared_name_dependency = _kind_of_dependency("shared")
# Of a name: the same in all classes.
any_member_dependency = _kind_of_dependency("any")
# Of a class's name: its bases, and the list of its members' names.
bases_dependency = _kind_of_dependency("bases")
member_names_dependency = _kind_of_dependency("members")
# Of a declaration's form and name: what frameworks read from it beside types, such as the text of strings.
written_dependency = _kind_of_dependency("written")
# Of a function's name: its parameters, where `Rules.binds_without_parameters`.
parameters_dependency = _kind_of_dependency("parameters")
# Of a function's name: its decorators, and the calls of frameworks that its parameters go into.
wiring_dependency = _kind_of_dependency("wiring")

# Of a key in the index: which namespaces declare it.
holders_dependency = _kind_of_dependency("holders")
# Of a key: whether and where it is declared in one of the namespaces that `namespace_dependency` noted.
member_dependency = _kind_of_dependency("member")
namespace_dependency = _kind_of_dependency("namespace")
# Of a key: which files declare it unless it is common, and which do however many they are.
few_files_dependency = _kind_of_dependency("few")
all_files_dependency = _kind_of_dependency("all")


def declared_dependency(owner: Declaration, name: str) -> Dependency:
    return shared_name_dependency(owner.namespace, name) if owner.namespace else name_dependency(name)


def index_key(family: str, name: str) -> str:
    return f"{family} {name}"


def is_named_after(path: str, name: str) -> bool:
    return path.rpartition("/")[2].partition(".")[0].replace("_", "").lower() == name.lower()


def pack_dependencies(dependencies: Iterable[Dependency]) -> bytes:
    return array("I", sorted(dependencies)).tobytes()


def index_entries(rules: Rules, links: Links) -> set[tuple[str, str]]:
    """The key and namespace of all that can be found in this file without knowing its path."""
    family, entries = rules.family, set()
    for name, members in (links.declarations[MODULE].members or {}).items() if not rules.has_static_types else ():
        if any(links.declarations[each].form in ("function", "class") for each in members):
            entries.add((index_key(family, TOP_LEVEL + name), ""))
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


def ruled_calls(links: Links, function: Declaration) -> list[int]:
    """Only these count, so that other edits to a body link no caller again."""
    return [call for call in function.forwarded if is_ruled_call(links.terms[links.terms[call].parts[0]].name)]


def _router_terms(links: Links, function: Declaration) -> Iterator[int]:
    """Of the parameters that a router may be passed for."""
    return (each.term for each in function.parameters if each.term and is_router_type(links, each.type))


def _changed_dependencies(before: Links | None, after: Links | None, parameters_apart: bool) -> set[Dependency]:
    """What another file can have learnt from this one that no longer holds.

    What lies inside something that came or went is left out, such as the imports in a new function. No file reads
    that without finding the thing itself first.
    """
    old, new = _Fingerprints(before, parameters_apart), _Fingerprints(after, parameters_apart)
    lasting = old.owners & new.owners
    differing = (key for key in old.digests.keys() | new.digests.keys() if old.digests[key] != new.digests[key])
    return {dependency for owner, dependency in differing if owner in lasting}


class _Fingerprints:
    """Hashes of all that another file can learn from this one. No line number enters them."""

    def __init__(self, links: Links | None, parameters_apart: bool) -> None:
        # An owner is what must be found before a dependency can be read. The empty one stands for the file itself.
        self.owners: set[Hashable] = {()}
        self.digests: defaultdict[tuple[Hashable, Dependency], list[int]] = defaultdict(list)
        if links:
            digests, in_full = _Digests(links, parameters_apart=parameters_apart), _Digests(links, in_full=True)
            for position, declaration in enumerate(links.declarations):
                self._describe(links, position, digests)
                self._add((), written_dependency(declaration.form, declaration.name), in_full.of_declaration(position))
                if digests.has_parameters_apart(declaration):
                    parameters = map(hash, digests.of_parameters(declaration))
                    self._add((), parameters_dependency(declaration.name), digests.place(position), *parameters)
                terms = *declaration.decorators, *ruled_calls(links, declaration), *_router_terms(links, declaration)
                if terms:
                    wiring = map(in_full.of_term, terms)
                    self._add((), wiring_dependency(declaration.name), digests.place(position), *wiring)

    def _add(self, owner: Hashable, dependency: Dependency, *digests: int) -> None:
        self.owners.add(owner)
        self.digests[owner, dependency] += digests

    def _describe(self, links: Links, position: int, digests: "_Digests") -> None:
        declaration, place = links.declarations[position], digests.place(position)
        members = declaration.members or {}
        owner = () if declaration.namespace or declaration.form == "module" else place
        self.owners.add(owner)
        if declaration.bases or declaration.form in ("module", "class"):
            self._add(owner, bases_dependency(declaration.name), digests.of_declaration(position))
            self._add(owner, member_names_dependency(declaration.name), *map(_hash, members))
        for name, found in members.items():
            described = place, *map(digests.of_declaration, found)
            # Any file may add to a namespace, so its members are found through their entries in the index.
            index_entry = (declaration.namespace, name) if declaration.namespace else None
            self._add(index_entry or owner, declared_dependency(declaration, name), *described)
            if declaration.form == "class" and _any_has_symbol(links, found):
                self._add((), any_member_dependency(name), *described)


class _Digests:
    """Hashes that do not change when an edit elsewhere in the file renumbers terms and declarations."""

    def __init__(self, links: Links, in_full: bool = False, parameters_apart: bool = False) -> None:
        self._links = links
        self._parameters_apart = parameters_apart
        # Otherwise only types count, so that to edit a string links no caller again.
        self._in_full = in_full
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

    def has_parameters_apart(self, declaration: Declaration) -> bool:
        """Not a lambda, which nothing else would tell from its neighbours. Whether it has any is always read."""
        return self._parameters_apart and declaration.symbol != NO_SYMBOL and bool(declaration.parameters)

    def of_parameters(self, declaration: Declaration) -> Iterator[tuple[int, ...]]:
        for each in declaration.parameters:
            yield _hash(each.name), each.optional, _hash(each.takes), self.of_term(each.type)

    def _describe(self, position: int, declaration: Declaration) -> Iterator[tuple[int, ...]]:
        yield _hash(declaration.form), declaration.flags, self.place(position)
        yield from [()] if self.has_parameters_apart(declaration) else self.of_parameters(declaration)
        for terms in ((declaration.value,), declaration.type_parameters, declaration.bases):
            yield tuple(map(self.of_term, terms))
        if self._in_full:
            yield tuple(map(self.of_term, declaration.decorators))
            yield from (tuple(map(self.of_term, (each.default, *each.decorators))) for each in declaration.parameters)
        # Nothing but its members tells one nameless class from another.
        if declaration.form == "class" and not declaration.name:
            yield from ((_hash(name), *map(self.place, found)) for name, found in (declaration.members or {}).items())

    def of_term(self, position: int) -> int:
        if position not in self._terms:
            term = self._links.terms[position]
            if term.op >= FIRST_DETAILED and not self._in_full:
                return self.of_term(term.parts[0])
            at = 0 if term.op == Op.CALL and not self._in_full else term.at
            if term.op == Op.DECLARED:
                at = self.of_declaration(term.at)
            elif term.op in (Op.NAME, Op.MEMBER, Op.SUPER, Op.ARGUMENT):
                at = self.place(term.at)
            parts = list(map(self.of_term, term.parts))
            # One more string among the alternatives is no other type.
            parts = list(dict.fromkeys(parts)) if term.op == Op.EITHER else parts
            is_single = term.op == Op.EITHER and len(parts) == 1
            self._terms[position] = parts[0] if is_single else hash((term.op, _hash(term.name), at, *parts))
        return self._terms[position]


def term_digest(links: Links, position: int) -> int:
    return _Digests(links, in_full=True).of_term(position)


def _among(wanted: Set[Dependency], read: Sequence[Dependency]) -> Iterable[Dependency]:
    """`read` is in order. A save changes a few dependencies, and a file has hundreds."""
    if _STEPS_PER_SEARCH * len(wanted) > len(read):
        return filter(wanted.__contains__, read)
    return (each for each in wanted if read[bisect_left(read, each) % len(read)] == each)


@dataclass
class Changes:
    """The dependencies that no longer hold."""

    alone: set[Dependency] = field(default_factory=set)
    # Each of these matters only to a file that also read one of its partners.
    paired: defaultdict[Dependency, set[Dependency]] = field(default_factory=lambda: defaultdict(set))

    def add(self, dependency: Dependency) -> None:
        self.alone.add(dependency)

    def add_path(self, path: str) -> None:
        """A file came or went."""
        self.add(path_dependency(path))
        self.add(file_name_dependency(path.rpartition("/")[2]))

    def add_declarations(self, path: str, before: Links | None, after: Links | None) -> None:
        rules = language.rules if (language := language_of(path)) else None
        try:
            if dependencies := _changed_dependencies(before, after, bool(rules and rules.binds_without_parameters)):
                self.paired[file_dependency(path)] |= dependencies
        except RecursionError:
            self.add(file_dependency(path))

    def add_entry(self, key: str, namespace: str, path: str, lasting: set[tuple[str, int]]) -> None:
        """A file began or ceased to declare a key. `lasting` has the namespace and file of its other declarations."""
        self.add(all_files_dependency(key))
        if len({file for _, file in lasting}) <= MAX_FILES_BY_NAME:
            self.add(few_files_dependency(key))
        is_crowded = sum(other == namespace for other, _ in lasting) > MAX_FILES_BY_NAME
        if not is_crowded or is_named_after(path, key.partition(" ")[2]):
            self.add(holders_dependency(key))
            self.paired[member_dependency(key)].add(namespace_dependency(namespace))

    def readers(self, dependencies_by_file: Iterable[tuple[int, bytes]]) -> Iterator[int]:
        """The files that read any of these dependencies."""
        paired = set(self.paired)
        for file, packed in dependencies_by_file:
            read = memoryview(packed).cast("I")
            partners = (self.paired[each] for each in _among(paired, read))
            if any(True for wanted in chain([self.alone], partners) for _ in _among(wanted, read)):
                yield file

    def __bool__(self) -> bool:
        return bool(self.alone or self.paired)
