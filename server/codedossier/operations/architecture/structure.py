"""How much each module depends on each other, and the layers that follow from it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from codedossier.graph.layering import Matrix, Tangle, layers, tangles
from codedossier.model import Channel, Role
from codedossier.operations.architecture.modules import Group
from codedossier.store.arrays import Keys, distinct, locate
from codedossier.store.file_ties import Ties

CODE_ROLES: tuple[Role, ...] = ("source", "configuration", "generated")
# The ties in which one file names what it needs of another.
LAYERED = ("imports", "imports deferred", "uses", "route", "template", "query")
# With these a framework keeps two sides apart, so they may run in any direction.
LOOSE: tuple[Channel, ...] = ("request", "event", "hook", "config")
_IMPORTS = ("imports", "imports deferred")
_MOST_IMPORTS_OF_NO_FACADE = 2
_FIRM = ("imports", "route", "template")


@dataclass(frozen=True)
class Structure:
    """A module is a position in `groups`."""

    groups: list[Group]
    # By file id. -1 for a file that is in no module.
    module_of: Keys
    # The ties from one module to another: those that make the layers, and the links that do not.
    layered: Ties
    loose: Ties
    stated_layers: Keys | None

    @classmethod
    def of(cls, groups: list[Group], ties: Ties, last_file: int, stated_layers: Keys | None = None) -> "Structure":
        module_of = np.full(last_file + 1, -1, np.int64)
        for number, group in enumerate(groups):
            module_of[[file.id for file in group.files]] = number
        sources, targets = module_of[ties.sources], module_of[ties.targets]
        between = ties.where((sources >= 0) & (targets >= 0) & (sources != targets))
        return cls(groups, module_of, between.of_kinds(LAYERED), between.of_kinds(LOOSE), stated_layers)

    def without_handed_uses(self) -> "Structure":
        """A template reads what it is handed, so it does not depend on the module that renders it."""
        ties, count = self.layered, len(self.groups)
        renders = ties.where(is_render := ties.are_of_kinds(("template",)))
        renderers = distinct(renders.targets * count + self.module_of[renders.sources])
        is_handed = locate(renderers, ties.sources * count + self.module_of[ties.targets])[1]
        return replace(self, layered=ties.where(is_render | ~is_handed))

    def past_facades(self) -> "Structure":
        """A lone file that mostly passes names on is no dependency of its importers. Their uses lead past it."""
        ties = self.layered
        is_bare = ties.are_of_kinds(_IMPORTS) & ~ties.has_pair_in(ties.where(~ties.are_of_kinds(_IMPORTS)))
        bare, other = (np.bincount(ties.sources[each], minlength=len(self.module_of)) for each in (is_bare, ~is_bare))
        lone = [group.files[0].id for group in self.groups if group.kind == "file"]
        facades = [file for file in lone if bare[file] > max(other[file], _MOST_IMPORTS_OF_NO_FACADE)]
        return replace(self, layered=ties.where(~(is_bare & np.isin(ties.targets, facades))))

    def excusing(self, templates: Keys) -> "Structure":
        """One folder holds the templates of every layer. Where only they run against the layers, it is no fault."""
        ties = self.layered
        of_code = ties.where(~np.isin(ties.sources, templates) & ~ties.are_of_kinds(("template",)))
        is_only_templates = self.is_violation & (self.summed(of_code) == 0)
        if not (is_excused := is_only_templates[self.module_of[ties.sources], self.module_of[ties.targets]]).any():
            return self
        loose = Ties._make(map(np.append, self.loose, ties.where(is_excused).of_kinds(("template",))))
        return replace(self, layered=ties.where(~is_excused), loose=loose).excusing(templates)

    def summed(self, ties: Ties) -> Keys:
        uses = np.zeros((len(self.groups), len(self.groups)), np.int64)
        np.add.at(uses, (self.module_of[ties.sources], self.module_of[ties.targets]), ties.uses)
        return uses

    @cached_property
    def uses(self) -> Keys:
        return self.summed(self.layered)

    @cached_property
    def tangles(self) -> list[Tangle]:
        """A use weighs half where its file loads without the other, which is how people get around a cycle."""
        ties = self.layered
        return tangles(self.uses + self.summed(ties.where(ties.has_pair_in(ties.of_kinds(_FIRM)))))

    @cached_property
    def is_violation(self) -> Matrix:
        if self.stated_layers is not None:
            return (self.uses > 0) & (self.stated_layers[:, None] < self.stated_layers)
        is_cut = np.zeros(self.uses.shape, bool)
        for source, target in (edge for tangle in self.tangles for edge in tangle.cut):
            is_cut[source, target] = True
        return is_cut

    @property
    def uses_against(self) -> int:
        return int(self.uses[self.is_violation].sum())

    @cached_property
    def layers(self) -> Keys:
        return layers((self.uses > 0) & ~self.is_violation) if self.stated_layers is None else self.stated_layers

    @cached_property
    def users(self) -> Keys:
        """By file id: how many files of other modules depend on it."""
        pairs = distinct(self.layered.targets * len(self.module_of) + self.layered.sources)
        return np.bincount(pairs // len(self.module_of), minlength=len(self.module_of))

    @cached_property
    def files_using(self) -> Keys:
        """How many files of each module depend on each other module."""
        count = len(self.groups)
        files, targets = np.divmod(distinct(self.layered.sources * count + self.module_of[self.layered.targets]), count)
        return np.bincount(self.module_of[files] * count + targets, minlength=count * count).reshape(count, count)

    @cached_property
    def instability(self) -> list[float | None]:
        """Robert Martin's measure: the share of a module's couplings that lead out of it. None where it has none."""
        couplings = zip(self.files_using.sum(axis=1).tolist(), self.files_using.sum(axis=0).tolist(), strict=True)
        return [round(out / (out + into), 2) if out + into else None for out, into in couplings]
