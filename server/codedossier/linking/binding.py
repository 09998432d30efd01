"""Links one file: its sites become edges, and its declarations say what they extend and override."""

from collections.abc import Container, Iterable, Iterator

from msgspec import Struct

from codedossier.frameworks.matching import is_entry_point
from codedossier.frameworks.origins import Expression
from codedossier.frameworks.wiring import facts_in_code
from codedossier.ir.links import NO_SYMBOL, SELF, Flag, Op, Site, Term, Use
from codedossier.ir.rules import entities, rules_of
from codedossier.ir.values import OPAQUE, Entity, External, Instance, Reference, Unit, Values
from codedossier.ir.wiring import AnyFact, encode_facts
from codedossier.linking import calls
from codedossier.linking.changes import pack_dependencies
from codedossier.linking.flow import Flow
from codedossier.linking.linker import Linker
from codedossier.linking.outside import imported_library, library_names, may_stay_inside
from codedossier.model import symbol_key
from codedossier.store.graph import WHOLE_FILE, ImplicitUse, LinkedFile, LinkedSite, Relation, Status

_IMPLICIT_USES: tuple[tuple[int, ImplicitUse], ...] = (
    (Flag.ENTRY, "entry point"),
    (Flag.OVERRIDE, "override"),
    (Flag.EXPORTED, "export"),
    (Flag.KEPT | Flag.FALLBACK, "kept"),
)
# What runs when a property is used in each way.
_ACCESSORS: dict[Use, int] = {"read": Flag.GETTER, "write": Flag.SETTER, "delete": Flag.DELETER}


class Binding(Struct, gc=False):
    """What a `LinkedSite` says beside where it is."""

    relation: Relation
    status: Status
    basis: str = ""
    targets: tuple[int, ...] = ()


def link_file(linker: Linker, file_id: int, unit: Unit) -> LinkedFile:
    binder = Binder(linker, file_id, unit)
    # An absurdly long chain of declarations costs the site at its end, and no more.
    sites = unit.links.sites()
    for site in sites:
        try:
            binder.bind(site)
        except RecursionError:
            linker.memo.abandon()
            if site.use == "call":
                binder.add(site, Binding("calls", "unresolved"))
    for position in range(len(unit.links.declarations)):
        try:
            binder.relate(unit.entity(position))
        except RecursionError:
            linker.memo.abandon()
    binder.linked.wiring = _wiring(linker, unit, sites, binder.called)
    binder.linked.dependencies = pack_dependencies(linker.memo.take_dependencies())
    unit.links.release_terms()
    return binder.linked


def _wiring(linker: Linker, unit: Unit, sites: list[Site], called: dict[int, list[Entity]]) -> bytes:
    facts: dict[AnyFact, None] = {}
    try:
        for fact in facts_in_code(linker, unit, sites, called):
            facts[fact] = None
    except RecursionError:
        linker.memo.abandon()
    return encode_facts(list(facts)) if facts else b""


def _keys(found: Iterable[Entity]) -> tuple[int, ...]:
    return tuple(sorted({entity.key for entity in found if entity.has_symbol}))


class Binder:
    def __init__(self, linker: Linker, file_id: int, unit: Unit) -> None:
        self.linked = LinkedFile(file_id)
        # The workspace's functions that each call term runs.
        self.called: dict[int, list[Entity]] = {}
        self._linker = linker
        self._unit = unit
        self._rules = rules_of(unit)
        self._flow = Flow(linker, unit)
        # A file uses the same term in the same way many times.
        self._bindings: dict[tuple[Use, int], list[Binding]] = {}
        self._exported: set[Entity] = set()
        # Ancestors are shared, so their members are listed for the first heir alone.
        self._exported_owners: set[Entity] = set()
        self._sources = [symbol_key(unit.path, local_id) for local_id in unit.links.symbols]

    def add(self, site: Site, to: Binding) -> None:
        if site.source != NO_SYMBOL:
            source = self._sources[site.source]
            self.linked.sites.append(
                LinkedSite(source, site.line, site.name, to.relation, to.status, to.basis, to.targets)
            )

    def bind(self, site: Site) -> None:
        for binding in self.bindings(site.use, site.term):
            self.add(site, binding)

    def bindings(self, use: Use, term: int) -> list[Binding]:
        found = self._bindings.get((use, term))
        if found is None:
            found = self._bindings[use, term] = self._bind_term(use, term)
        return found

    def binding_of_name(self, term: int) -> Binding:
        """Also for what makes no edge: a module, or something from outside the workspace."""
        found = self._flow.referents(term)
        if own := [each for each in entities(found) if each.unit.path]:
            return Binding("uses", "resolved", "import", _keys(own))
        return Binding("uses", "external" if found else "unresolved")

    def _bind_term(self, use: Use, term: int) -> list[Binding]:
        if use == "call":
            return self._bind_call(term)
        if use == "operator":
            return [each for each in self._bind_call(term) if each.status == "resolved"]
        if use in _ACCESSORS:
            return self._bind_use(term, use)
        if use in ("import", "deferred import"):
            imported = self._imported(term)
            for entity in imported:
                self._add_import(entity, is_deferred=use != "import")
            if not any(entity.unit.path for entity in imported):
                name = imported_library(self._linker, Expression(self._unit, term))
                self.linked.libraries.update([(WHOLE_FILE, "imports", name)] if name else ())
        return []

    def _imported(self, position: int) -> list[Entity]:
        """Importing a name from a module imports that module, wherever the name is declared."""
        found, term = entities(self._flow.referents(position)), self._flow.terms[position]
        if term.op == Op.MEMBER and not any(entity.declaration.form == "module" for entity in found):
            return entities(self._flow.referents(term.parts[0])) or found
        return found

    def _add_import(self, entity: Entity, is_deferred: bool = False) -> None:
        path = entity.unit.path
        if path and path != self._unit.path:
            self.linked.imports[path] = self.linked.imports.get(path, True) and is_deferred

    def _resolved(self, relation: Relation, term: int, targets: list[Reference]) -> Binding:
        """Also adds the imports that it implies."""
        basis = next((each.doubt for each in targets if each.doubt), "") or self._basis(term, targets[0].entity)
        if self._rules.implicit_imports and basis in ("scope", "import", "class"):
            for target in targets:
                self._add_import(target.entity)
        return Binding(relation, "resolved", basis, _keys([each.entity for each in targets]))

    def _basis(self, position: int, target: Entity) -> str:
        term = self._flow.terms[position]
        if term.op == Op.APPLY:
            return self._basis(term.parts[0], target)
        if term.op in (Op.NAME, Op.DECLARED):
            is_inherited = self._rules.implicit_receiver and target.parent.declaration.form == "class"
            return "scope" if target.unit is self._unit or is_inherited else "import"
        if term.op != Op.MEMBER:
            return "type"
        receiver = self._flow.terms[term.parts[0]]
        if receiver.op == Op.SUPER or (receiver.op == Op.TYPE_VARIABLE and receiver.name == SELF):
            return "self"
        forms = [v.entity.declaration.form for v in self._flow.value(term.parts[0]) if isinstance(v, Reference)]
        return "import" if "module" in forms else "class" if "class" in forms else "type"

    def _bind_call(self, position: int) -> list[Binding]:
        call = self._flow.terms[position]
        callee = call.parts[0]
        variables = [
            each for each in self._flow.referents(callee) if isinstance(each, Reference) and _holds_value(each.entity)
        ]
        if variables and self._rules.calls_variables:
            self.called[position] = entities(self._flow.value(callee))
            return [self._resolved("calls", callee, variables)]
        bindings = self._bind_use(callee) if variables else []
        found = self._flow.callees(call)
        targets: list[Reference] = []
        possible = list(found.possible)
        for each in found.certain:
            constructors = self._constructors(call, each) if each.entity.declaration.form == "class" else []
            # Where a constructor is called, the class itself is only used.
            if constructors and each.entity.has_symbol:
                bindings.append(self._resolved("uses", callee, [each]))
            if len(constructors) > 1:
                possible += constructors
            else:
                targets += constructors or [each]
        if known := [each for each in targets if each.entity.has_symbol]:
            self.called[position] = entities(known)
            return bindings + self._resolved_calls(callee, known)
        if (candidates := _keys(entities(possible))) or (found.is_ambiguous and not possible):
            return [*bindings, Binding("calls", "ambiguous", "", candidates)]
        is_external = found.outside or any(not each.entity.unit.path for each in targets + possible)
        if found.outside and may_stay_inside(self._linker, Expression(self._unit, callee)):
            is_external = False
        return [*bindings, Binding("calls", "external" if is_external else "unresolved")]

    def _constructors(self, call: Term, made: Reference) -> list[Reference]:
        return [each for each in calls.constructors(self._flow, made, call.parts[1:]) if each.entity.has_symbol]

    def _resolved_calls(self, callee: int, targets: list[Reference]) -> list[Binding]:
        written = self._flow.terms[callee]
        is_super = written.op == Op.MEMBER and self._flow.terms[written.parts[0]].op == Op.SUPER
        by_relation: dict[Relation, list[Reference]] = {}
        for each in targets:
            relation = _field_access(each.entity) or ("calls exactly" if is_super else "calls")
            by_relation.setdefault(relation, []).append(each)
        return [self._resolved(relation, callee, related) for relation, related in by_relation.items()]

    def _bind_use(self, term: int, use: Use = "read") -> list[Binding]:
        found, written = self._flow.referents(term), self._flow.terms[term]
        if not found or found == (OPAQUE,):
            may_be_ours = written.op == Op.MEMBER and self._linker.few_paths(self._rules, written.name) != set()
            return [Binding("reads" if use == "read" else "writes", "ambiguous")] if may_be_ours else []
        by_relation: dict[Relation, list[Reference]] = {}
        for each in found:
            if isinstance(each, Reference) and each.entity.has_symbol and (relation := _relation(each.entity, use)):
                by_relation.setdefault(relation, []).append(each)
        return [self._resolved(relation, term, targets) for relation, targets in by_relation.items()]

    def relate(self, entity: Entity) -> None:
        declaration = entity.declaration
        flags = declaration.flags | self._rules.implied_flags(self._linker, entity)
        if entity.has_symbol and is_entry_point(self._linker, entity):
            flags |= Flag.ENTRY
        if flags and (reason := next((reason for flag, reason in _IMPLICIT_USES if flags & flag), None)):
            self._add_implicit_use(entity, reason)
        if declaration.form == "alias" and flags & Flag.EXPORTED:
            self._export(entities(self._flow.referents(declaration.value)))
        if declaration.form != "class":
            return
        for base in self._own_bases(entity):
            is_implemented = base.has(Flag.ABSTRACT) and not entity.has(Flag.ABSTRACT)
            self._add_relation(entity, "implements" if is_implemented else "extends", [base])
        for written in declaration.bases if entity.has_symbol else ():
            if not any(each.unit.path for each in entities(self._flow.value(written))):
                names = library_names(self._linker, Expression(self._unit, written))
                self.linked.libraries.update((entity.key, "extends", name) for name in names[:1])
        self._add_relation(entity, "implements", self._rules.implemented(self._linker, entity))
        for method, overridden in self.overriding(entity):
            self._add_relation(method, "overrides", overridden)
            if overridden:
                self._add_implicit_use(method, "override")
            elif not method.has(Flag.PRIVATE | Flag.STATIC) and self._has_external_ancestor(entity):
                self._add_implicit_use(method, "possible override")

    def _export(self, waiting: list[Entity]) -> None:
        """A class takes its public members with it, inherited ones too."""
        linker = self._linker
        while waiting:
            entity = waiting.pop()
            if entity in self._exported or not entity.has_symbol or entity.has(Flag.PRIVATE):
                continue
            self._exported.add(entity)
            self._add_implicit_use(entity, "export")
            for owner in entities(linker.mro(entity)) if entity.declaration.form == "class" else ():
                if owner in self._exported_owners:
                    continue
                self._exported_owners.add(owner)
                names = [name for name in linker.member_names(owner) if not name.startswith("_")]
                waiting += (member for name in names for member in linker.declared_in(owner, name))

    def _own_bases(self, entity: Entity) -> list[Entity]:
        values: Values = sum((self._flow.value(term) for term in entity.declaration.bases), ())
        return [each.entity for each in values if isinstance(each, Instance)]

    def overriding(self, owner: Entity, names: Container[str] | None = None) -> Iterator[tuple[Entity, list[Entity]]]:
        """Each member that can override, or those of the names, with what it does."""
        for name, members in (owner.declaration.members or {}).items():
            for method in map(self._unit.entity, members if name != self._rules.constructor else ()):
                is_wanted = names is None or method.declaration.name in names
                if is_wanted and method.has_symbol and method.declaration.form in self._rules.overridable:
                    yield method, self._rules.overridden(self._linker, owner, name, method)

    def _has_external_ancestor(self, entity: Entity) -> bool:
        return self._rules.overrides_silently and any(isinstance(v, External) for v in self._linker.mro(entity))

    def _add_relation(self, entity: Entity, relation: Relation, targets: list[Entity]) -> None:
        if entity.has_symbol:
            self.linked.relations += ((entity.key, relation, key) for key in _keys(targets) if key != entity.key)

    def _add_implicit_use(self, entity: Entity, reason: ImplicitUse) -> None:
        if entity.has_symbol:
            self.linked.implicit_uses.setdefault(entity.key, reason)


def _holds_value(entity: Entity) -> bool:
    return entity.has_symbol and (entity.declaration.form in ("variable", "type") or entity.has(Flag.GETTER))


def _field_access(method: Entity) -> Relation | None:
    return "reads" if method.has(Flag.READER) else "writes" if method.has(Flag.WRITER) else None


def _relation(target: Entity, use: Use) -> Relation | None:
    if access := _field_access(target):
        return access
    if target.has(Flag.GETTER | Flag.SETTER):
        return "calls" if target.has(_ACCESSORS[use]) and target.has(Flag.DELETER) == (use == "delete") else None
    if use != "read":
        return "writes"
    form = target.declaration.form
    return "reads" if form == "variable" else "passes" if form == "function" else "uses"
