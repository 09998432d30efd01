"""A route as a picture, from its clients through its hooks and calls to its tables, templates and jobs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from codedossier.model import text_key
from codedossier.operations.answers.declaration import Context, Parameters, operation
from codedossier.operations.answers.lookup import find_symbol
from codedossier.operations.answers.parts import ShortText, SymbolReference
from codedossier.operations.calls.flow import Action, Flow, FlowParameters, Step, flow
from codedossier.operations.editor.clients import requests_of
from codedossier.operations.editor.picture import Arrow, Box, BoxMark, Picture, legend_of, symbol_boxes
from codedossier.operations.editor.places import Place
from codedossier.store.files import files_by_id
from codedossier.store.links import StoredRoute, routes_of
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.wording import counted

_MAX_STEPS = 10_000
_MAX_CLIENTS = 8
_MAX_FUNCTIONS = 12
# Each call deeper is another column.
_MAX_DEPTH = 2
_MAX_EFFECTS = 14
_ROUTE = "route"
_IN_ORDER = "In this order"
_FUNCTIONS: tuple[Action, ...] = ("hook", "handler", "calls")
_EFFECTS: dict[Action, BoxMark] = {"renders": "template", "enqueues": "job", "requests": "outside"}


class FlowPictureParameters(Parameters):
    symbol: SymbolReference
    # The verb and URL of one of its routes, where it has several.
    route: ShortText | None = None


def _as_drawn(step: Step) -> Step:
    """Where a template is code, to render it is a call."""
    is_rendering = step.action == "calls" and step.targets[0].kind == "template"
    return step.model_copy(update={"action": "renders", "name": step.targets[0].path}) if is_rendering else step


def _with_ancestors(steps: Iterable[Step]) -> Iterator[tuple[Step, list[Step]]]:
    above: list[Step] = []
    for step in steps:
        above = [each for each in above if each.depth < step.depth]
        yield step, above
        above = [*above, step]


def _effect(step: Step) -> Box:
    """All queries of one table share a box, whichever columns they name."""
    mark, target = _EFFECTS.get(step.action, "table"), next(iter(step.targets), None)
    label, place = step.name, Place(path=step.path, line=step.line)
    if target:
        place = Place(path=target.path, line=target.line, id=target.id)
        label = label.rpartition(".")[0] or label if target.kind == "field" else label
    folder, _, name = label.rpartition("/") if mark == "template" else ("", "", label)
    return Box(
        id=f"{mark} {label}",
        label=name,
        caption=folder or ("" if step.status == "resolved" else step.status),
        tooltip=f"{label}\n{place.path}:{place.line}",
        marks=[mark],
        place=place,
        onward={"symbol": target.id} if target and mark != "table" else None,
    )


def _is_effect(step: Step, above: Sequence[Step]) -> bool:
    """What a template includes, and what a hook reads on its way, belong to their own pictures."""
    is_in_hook = any(each.action == "hook" for each in above)
    if step.action in _FUNCTIONS or any(each.action == "renders" for each in above) or step.name == "…":
        return False
    return not is_in_hook or (step.action != "reads" and len(above) == 1)


def _chosen_functions(paths: Sequence[tuple[Step, list[Step]]]) -> set[str]:
    """Those nearest to the handler, and of these the ones that lead to most."""
    leads_to = Counter(each.targets[0].id for step, above in paths if _is_effect(step, above) for each in above)
    calls = [
        step
        for step, above in paths
        if step.action in _FUNCTIONS
        and 0 < len(above) <= _MAX_DEPTH
        and all(each.action in ("handler", "calls") for each in above)
    ]
    weights = {step.targets[0].id: leads_to[step.targets[0].id] or step.action == "hook" for step in calls}
    calls.sort(key=lambda step: (not weights[step.targets[0].id], step.depth, -weights[step.targets[0].id]))
    own = [step for step, above in paths if step.action in _FUNCTIONS and not above]
    return {step.targets[0].id for step in (*own, *calls[:_MAX_FUNCTIONS])}


class _Drawing:
    def __init__(self, context: Context, handler: StoredSymbol) -> None:
        self._context, self._handler = context, handler
        self.boxes: dict[str, Box] = {}
        self.arrows: dict[tuple[str, str], Arrow] = {}
        self.notes: list[str] = []

    def add_route(self, route: StoredRoute, others: Sequence[StoredRoute]) -> None:
        registered = files_by_id(self._context.db, [route.file])[route.file]
        self.boxes[_ROUTE] = Box(
            id=_ROUTE,
            label=route.title,
            caption=f"and {counted(len(others), 'other route')}" if others else route.name,
            tooltip="\n".join(each.title for each in (route, *others)),
            marks=["subject"],
            frame=_IN_ORDER,
            place=Place(path=registered.path, line=route.line),
        )
        requests = requests_of(self._context, self._handler)
        drawn = list(requests)[:_MAX_CLIENTS]
        for client, box in zip(drawn, symbol_boxes(self._context, drawn).values(), strict=True):
            # A handler may redirect to itself.
            box.id, box.frame, box.place = f"client {box.id}", "Clients", requests[client][0]
            self.boxes[box.id] = box
            self.arrows[box.id, _ROUTE] = Arrow(source=box.id, target=_ROUTE, places=requests[client])
        if len(requests) > len(drawn):
            self.notes.append(f"Not drawn: {counted(len(requests) - len(drawn), 'more client')}.")

    def add_steps(self, steps: Sequence[Step]) -> None:
        paths = list(_with_ancestors(steps))
        chosen = _chosen_functions(paths)
        functions = symbol_boxes(self._context, list(symbols_by_key(self._context.db, map(text_key, chosen)).values()))
        effects = [step for step, above in paths if _is_effect(step, above)]
        by_weight = sorted(effects, key=lambda step: (step.action == "reads", step.depth))
        kept = list(dict.fromkeys(_effect(step).id for step in by_weight))
        for step, above in paths:
            source = next((each.targets[0].id for each in reversed(above) if self._has(each)), None)
            if step.action in _FUNCTIONS and step.targets[0].id in functions:
                self._add_function(step, functions[step.targets[0].id], source)
            elif source and _is_effect(step, above) and (box := _effect(step)).id in kept[:_MAX_EFFECTS]:
                self._join(source, self.boxes.setdefault(box.id, box).id, step)
        hidden = {step.targets[0].id for step in steps if step.action == "calls"} - chosen
        if hidden:
            self.notes.append(f"{counted(len(hidden), 'further function is', 'further functions are')} folded away.")
        if kept[_MAX_EFFECTS:]:
            self.notes.append(f"Not drawn: {', '.join(each.partition(' ')[2] for each in kept[_MAX_EFFECTS:])}.")

    def _has(self, step: Step) -> bool:
        return step.action in _FUNCTIONS and step.targets[0].id in self.boxes

    def _add_function(self, step: Step, box: Box, source: str | None) -> None:
        if step.action == "hook":
            box.marks.append("hook")
        elif step.action == "handler" and _ROUTE not in self.boxes:
            box.marks.append("subject")
        self.boxes[box.id] = box
        if source:
            self._join(source, box.id, step)
        elif _ROUTE in self.boxes:
            box.frame = _IN_ORDER

    def _join(self, source: str, target: str, step: Step) -> None:
        arrow = self.arrows.setdefault((source, target), Arrow(source=source, target=target))
        arrow.places.append(Place(path=step.path, line=step.line, uses=step.targets[0].id if step.targets else None))
        if step.action == "writes" or (step.action == "reads" and arrow.mark == "plain"):
            arrow.mark = "writes" if step.action == "writes" else "reads"
        words = f"{step.action} {step.name}" + (f" ({', '.join(step.columns)})" if step.columns else "")
        arrow.tooltip = "\n".join(dict.fromkeys([*arrow.tooltip.splitlines(), words]))


@operation(needs=["graph"], uses=["history", "signals"], render=None, is_tool=False)
def flow_picture(context: Context, asked: FlowPictureParameters) -> Picture:
    """What leads to a handler, and what it leads to."""
    handler = find_symbol(context, asked.symbol)
    found = flow.run(context, FlowParameters(symbol=asked.symbol, depth=5, limit=_MAX_STEPS))
    assert isinstance(found, Flow)
    drawing = _Drawing(context, handler)
    routes = sorted(routes_of(context.db, [handler.key]), key=lambda route: route.title != asked.route)
    if routes:
        drawing.add_route(routes[0], routes[1:])
    drawing.add_steps(list(map(_as_drawn, found.steps)))
    boxes, arrows = list(drawing.boxes.values()), list(drawing.arrows.values())
    name = routes[0].title if routes else handler.qualified_name
    return Picture(
        title=f"Flow of {name}",
        name=name,
        boxes=boxes,
        arrows=arrows,
        legend=legend_of(boxes, arrows),
        notes=[*drawing.notes, *found.notes],
    )
