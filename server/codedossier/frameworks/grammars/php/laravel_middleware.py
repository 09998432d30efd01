"""Laravel's middleware: the names that a kernel gives to classes, and what covers an application or a controller."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from codedossier.frameworks.grammars.php.classes import (
    Step,
    chains,
    classes_in,
    classes_named,
    has_base,
    listed,
    listed_texts,
    methods_named,
    own_methods,
    own_values,
    pairs,
)
from codedossier.frameworks.literals import texts
from codedossier.frameworks.origins import Expression, names_of
from codedossier.frameworks.places import Place, line_of, site_place
from codedossier.frameworks.selectors import name_of
from codedossier.ir.links import SELF, Flag, Op, Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.ir.wiring import WHOLE_PROJECT, Hook, Offer, symbol_router
from codedossier.languages.language import words

LARAVEL = "laravel"
WHOLE_APPLICATION = WHOLE_PROJECT + LARAVEL

_BUILT_IN = words(
    "api auth auth.basic auth.session bindings cache.headers can guest password.confirm signed throttle verified web"
)
_CONFIGURATION = "Illuminate.Foundation.Configuration.Middleware"


def hooks(linker: Linker, at: Place, values: Sequence[Expression], router: str = "") -> tuple[Hook, ...]:
    """One that is given by a name gets its targets when the facts of all files are joined."""
    found: list[Hook] = []
    for each in listed(linker, values):
        if names := texts(linker, each):
            found += (
                Hook(**at, name=name, targets=(), is_external=name.partition(":")[0] in _BUILT_IN, router=router)
                for name in names
            )
        elif each.term.op != Op.DECLARED:
            targets = _handlers(linker, [each])
            is_external = not targets and bool(names_of(linker, each))
            found.append(Hook(**at, name=name_of(each), targets=targets, is_external=is_external, router=router))
    return tuple(found)


def _handlers(linker: Linker, values: Sequence[Expression]) -> tuple[int, ...]:
    classes = (owner for each in listed(linker, values) for owner in classes_named(linker, each))
    return tuple(key for each in classes for key in methods_named(linker, [each], "handle") or [each.key])


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Hook | Offer]:
    for kernel in (each for each in classes_in(unit) if has_base(each, "HttpKernel", "Kernel")):
        yield from _in_kernel(linker, kernel, sites)
    is_bootstrap = unit.path.endswith("bootstrap/app.php")
    for chain in chains(unit, sites) if is_bootstrap or any(site.name == "middleware" for site in sites) else ():
        receiver = chain[0].call.parts[0].parts[0]
        if chain[0].name == "middleware" and receiver.term.name == SELF:
            yield from _in_controller(linker, unit.entity(receiver.parts[0].parts[0].term.at), chain)
        elif is_bootstrap and _CONFIGURATION in names_of(linker, receiver):
            yield from (fact for step in chain for fact in _configured(linker, step))


def _offer(linker: Linker, at: Place, names: Sequence[str], values: Sequence[Expression]) -> Iterator[Offer]:
    if targets := _handlers(linker, values):
        yield from (Offer(**at, channel="hook", key=f"{LARAVEL} {name}", targets=targets) for name in names)


def _in_kernel(linker: Linker, kernel: Entity, sites: Sequence[Site]) -> Iterator[Hook | Offer]:
    def at(value: Expression) -> Place:
        return Place(framework=LARAVEL, line=line_of(value, sites), source=kernel.key)

    for each in listed(linker, own_values(kernel, "middleware")):
        yield from hooks(linker, at(each), [each], WHOLE_APPLICATION)
    for mapping in own_values(kernel, "middlewareAliases", "routeMiddleware", "middlewareGroups"):
        for name, value in pairs(mapping):
            yield from _offer(linker, at(value), texts(linker, name), [value])


def _configured(linker: Linker, step: Step) -> Iterator[Hook | Offer]:
    at, arguments = site_place(LARAVEL, step.call.unit, step.site), step.arguments
    match step.name:
        case "append" | "prepend" | "use":
            yield from hooks(linker, at, arguments, WHOLE_APPLICATION)
        case "alias" if arguments:
            for name, value in pairs(arguments[0]):
                yield from _offer(linker, at, texts(linker, name), [value])
        case "web" | "api":
            added = [each for each in step.call.parts[1:] if each.term.name != "remove"]
            yield from _offer(linker, at, [step.name], added)
        case "group" | "appendToGroup" | "prependToGroup" if arguments:
            yield from _offer(linker, at, texts(linker, arguments[0]), arguments[1:])


def _in_controller(linker: Linker, controller: Entity, chain: list[Step]) -> Iterator[Hook]:
    """`$this->middleware('auth')->except('index')`."""
    first = chain[0]
    options = {step.name: step.arguments for step in chain[1:]}
    options |= {key.term.name: [value] for each in first.arguments[1:] for key, value in pairs(each)}
    only, others = (listed_texts(linker, options.get(each, ())) for each in ("only", "except"))
    for hook in hooks(linker, site_place(LARAVEL, controller.unit, first.site), first.arguments[:1]):
        for action in own_methods(controller):
            name = action.declaration.name
            if not action.has(Flag.PRIVATE) and name not in others and (not only or name in only):
                yield replace(hook, router=symbol_router(action.key))
