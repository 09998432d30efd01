"""The modules in their layers as a picture, with violations and silent pairs marked."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatch

from codedossier.operations.answers.declaration import Context, Parameters, operation
from codedossier.operations.answers.parts import Scope
from codedossier.operations.architecture.operation import ArchitectureParameters, architecture
from codedossier.operations.architecture.report import Architecture, Edge, Module
from codedossier.operations.architecture.text import Names
from codedossier.operations.editor.picture import Arrow, Box, Picture, legend_of
from codedossier.operations.editor.places import Place
from codedossier.wording import counted, first_few

_MAX_MODULES = 48
_MAX_MARKED = 12
_NAMED = 5
# Of all lines. A module that is tied to no other is drawn only from this size.
_LEAST_UNTIED_SHARE = 0.03


class ArchitecturePictureParameters(Parameters):
    scope: Scope = None


def _holds(module: Module, path: str) -> bool:
    if module.kind == "stated" and fnmatch(path, module.path):
        return True
    return f"{path}/".startswith(f"{module.path}/") or module.path in ("", ".")


def module_at(modules: Collection[Module], path: str) -> Module | None:
    """The innermost that holds a file."""
    return max((each for each in modules if _holds(each, path)), key=lambda each: len(each.path), default=None)


def _box(context: Context, module: Module, name: str, modules: Collection[Module]) -> Box:
    paths = (file.path for file in context.index.symbol_table.files.values() if file.role == "source")
    own = (path for path in paths if _holds(module, path) and module_at(modules, path) is module)
    opened = next(iter(module.most_used), None) or min(own, default=None)
    size = f"{counted(module.files, 'file')} · {counted(module.lines, 'line')}"
    most_used = [f"Most used: {', '.join(module.most_used)}"] if module.most_used else []
    return Box(
        id=module.path,
        label=name,
        caption=size if module.kind != "file" else counted(module.lines, "line"),
        tooltip="\n".join([module.title(), size, *most_used]),
        place=Place(path=opened) if opened else None,
        onward={"scope": module.path} if module.kind == "folder" and module.files > 1 else None,
        frame=f"Layer {module.layer}",
    )


def _title(names: Names, edge: Edge) -> str:
    return "".join(span.text for span in names.edge(edge))


def _dependencies(found: Architecture, names: Names) -> Iterator[Arrow]:
    for each in found.dependencies:
        if not each.is_violation and not each.is_implied:
            yield Arrow(
                source=each.source, target=each.target, tooltip=f"{_title(names, each)}: {counted(each.uses, 'use')}"
            )
    for against in found.violations[:_MAX_MARKED]:
        counts = f"{_title(names, against)}: {counted(against.uses, 'use')}, and {against.uses_back:,} the other way"
        yield Arrow(
            source=against.source,
            target=against.target,
            mark="violation",
            tooltip="\n".join([counts, *(f"{site.path}:{site.line}  {site.text}" for site in against.sites)]),
            places=[Place(path=site.path, line=site.line) for site in against.sites],
        )


def _silent_pairs(found: Architecture) -> list[Arrow]:
    """One arrow for all the pairs between two modules, or inside one."""
    arrows: dict[tuple[str, ...], Arrow] = {}
    for pair in found.silent_coupling:
        ends = tuple(sorted(module.path for path in pair.paths if (module := module_at(found.modules, path))))
        if len(ends) == len(pair.paths):
            arrow = arrows.setdefault(ends, Arrow(source=ends[0], target=ends[1], mark="silent"))
            words = f"{' and '.join(pair.paths)}: together in {counted(pair.together, 'commit')}"
            arrow.tooltip = f"{arrow.tooltip}\n{words}".lstrip()
            arrow.places += [Place(path=path) for path in pair.paths if Place(path=path) not in arrow.places]
    return list(arrows.values())


@operation(needs=["graph"], uses=["history"], render=None, is_tool=False)
def architecture_picture(context: Context, asked: ArchitecturePictureParameters) -> Picture:
    """What `architecture` finds, less the arrows that others imply."""
    parameters = ArchitectureParameters.model_validate({"scope": asked.scope, "limit": _MAX_MARKED})
    found = architecture.run(context, parameters)
    assert isinstance(found, Architecture)
    names = Names(found.modules)
    arrows, notes = [*_dependencies(found, names), *_silent_pairs(found)], []
    tied = {end for arrow in arrows for end in (arrow.source, arrow.target)}
    least = _LEAST_UNTIED_SHARE * sum(each.lines for each in found.modules) if tied else 0
    telling = (each for each in found.modules if each.path in tied or each.lines >= least)
    ranked = sorted(telling, key=lambda each: -each.lines)
    drawn = {each.path for each in ranked[:_MAX_MODULES]}
    boxes = [_box(context, each, names[each.path].text, found.modules) for each in found.modules if each.path in drawn]
    arrows = [arrow for arrow in arrows if {arrow.source, arrow.target} <= drawn]
    if others := [names[each.path].text for each in found.modules if each.path not in drawn]:
        notes.append(f"Not drawn: {counted(len(others), 'small module')} ({first_few(others, _NAMED)}).")
    if found.violations[_MAX_MARKED:]:
        notes.append(f"Of {len(found.violations):,} violations, the {_MAX_MARKED} cheapest to remove are marked.")
    name = found.scope or context.index.root.name
    return Picture(
        title=f"Modules of {name}",
        name=name,
        boxes=boxes,
        arrows=arrows,
        layers=list(dict.fromkeys(box.frame or "" for box in boxes)),
        legend={"plain": "depends on"} | legend_of(boxes, arrows) if arrows else {},
        notes=[*notes, *(note for note in found.notes if "`limit`" not in note)],
    )
