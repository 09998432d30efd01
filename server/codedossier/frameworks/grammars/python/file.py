"""What the grammars of Python's frameworks ask of the file that they read."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from codedossier.frameworks.literals import items, texts
from codedossier.frameworks.origins import Expression, arguments, origins
from codedossier.frameworks.places import Place, line_of, site_place, sites_by_symbol
from codedossier.frameworks.selectors import Selected, definitions, name_of
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Entity, Instance, Reference, Unit
from codedossier.ir.wiring import HOLE, Hook

_SETTINGS = re.compile(r"(^|/)((\w+_)?settings(_\w+)?|settings/\w+)\.py$")


def argument(call: Expression, *places: str) -> Expression | None:
    """The first that is given, by position or keyword."""
    written = arguments(call)
    found = next((written[each] for each in places if each in written), None)
    return found.parts[0] if found and found.term.op == Op.KEYWORD else found


def is_literally(expression: Expression | None, truth: str) -> bool:
    return expression is not None and expression.term.op == Op.HOLDS and expression.term.name == truth


@dataclass
class PythonFile:
    linker: Linker
    unit: Unit
    sites: Sequence[Site]
    framework: str

    @property
    def is_settings(self) -> bool:
        return bool(_SETTINGS.search(self.unit.path)) and not self.unit.path.rpartition("/")[2].startswith("test_")

    def imports(self, *packages: str) -> bool:
        terms = self.unit.links.terms
        return any(term.op == Op.IMPORT and term.name.partition(".")[0] in packages for term in terms)

    def declarations(self, form: str) -> list[Entity]:
        found = (self.unit.entity(at) for at, each in enumerate(self.unit.links.declarations) if each.form == form)
        return [each for each in found if each.has_symbol]

    def calls(self, names: Container[str]) -> Iterator[tuple[Place, Expression]]:
        """By the name that is written."""
        for site in self.sites:
            if site.use == "call" and site.name in names:
                yield self.at(site), Expression(self.unit, site.term)

    def at(self, site: Site) -> Place:
        return site_place(self.framework, self.unit, site)

    @cached_property
    def _sites_by_symbol(self) -> dict[int, list[Site]]:
        return sites_by_symbol(self.sites)

    def inside(self, entity: Entity, written: Expression | None = None) -> Place:
        """Where a declaration of this file has that expression, or else where it starts."""
        own = self._sites_by_symbol.get(entity.declaration.symbol, [])
        line = line_of(written if written and written.unit is self.unit else None, own)
        return Place(framework=self.framework, line=line, source=entity.key)

    def names(self, expression: Expression | None) -> list[str]:
        return [each.name for each in origins(self.linker, expression) if each.name] if expression else []

    def is_named(self, expression: Expression | None, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.fullmatch, self.names(expression)))

    def made_by(self, expression: Expression | None, pattern: re.Pattern[str]) -> list[Expression]:
        """The calls of that name whose result it is."""
        makers = dict.fromkeys(each.made_by for each in origins(self.linker, expression)) if expression else ()
        return [each for each in makers if each and each.term.op == Op.CALL and self.is_named(each.parts[0], pattern)]

    def as_view(self, view: Expression) -> Expression | None:
        """The `Class.as_view(…)` that made it."""
        makers = [view, *filter(None, (each.made_by for each in origins(self.linker, view)))]
        calls = (each for each in makers if each.term.op == Op.CALL and each.parts[0].term.op == Op.MEMBER)
        return next((each for each in calls if name_of(each) == "as_view"), None)

    def texts(self, expression: Expression | None) -> list[str]:
        """Those that are known whole, if any is: they are the defaults of what can be set at run time."""
        found = (texts(self.linker, expression) or (HOLE,)) if expression else ()
        return [each for each in found if HOLE not in each] or list(found)

    def text(self, expression: Expression | None) -> str:
        return next(iter(self.texts(expression)), "")

    def items(self, expression: Expression | None) -> Sequence[Expression]:
        return items(self.linker, expression) if expression else ()

    def value(self, variable: Entity) -> Expression:
        return Expression(variable.unit, self.linker.as_written(variable).value)

    def members(self, owner: Entity, name: str) -> list[Entity]:
        """Of a module or class, inherited ones too."""
        receiver = Instance(owner) if owner.declaration.form == "class" else Reference(owner)
        return [each for each in entities(self.linker.member(receiver, name)) if each.has_symbol]

    def attribute(self, owner: Entity, name: str) -> Expression | None:
        variables = [each for each in self.members(owner, name) if each.declaration.form == "variable"]
        return self.value(variables[-1]) if variables else None

    def library_bases(self, owner: Entity) -> list[str]:
        bases = self.linker.as_written(owner).bases
        return [name for base in bases for name in self.names(Expression(owner.unit, base))]

    def module(self, dotted: str) -> list[Entity]:
        return entities(rules_of(self.unit).module(self.linker, self.unit, dotted)) if dotted.strip(".") else []

    def imported(self, dotted: str) -> list[Entity]:
        """What a text such as "shop.middleware.Audit" names."""
        module, _, name = dotted.rpartition(".")
        return [each for found in self.module(module) for each in self.members(found, name)]

    def hook(self, at: Place, selected: Selected, router: str, methods: Sequence[str] = ("__call__",)) -> Hook:
        """A text is a dotted path."""
        found = self.imported(selected) if isinstance(selected, str) else definitions(self.linker, selected)
        classes = [each for each in found if each.declaration.form == "class"]
        found += [each for owner in classes for name in methods for each in self.members(owner, name)]
        if isinstance(selected, Expression):
            is_external = any(each.is_external for each in origins(self.linker, selected))
        else:
            is_external = isinstance(selected, str) and HOLE not in selected and not self.module(selected.split(".")[0])
        targets = tuple(dict.fromkeys(each.key for each in found))
        name = name_of(selected).rpartition(".")[2]
        return Hook(**at, name=name, targets=targets, is_external=is_external, router=router)
