"""Routes that lose a guard."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from codedossier.linking.wiring_changes import JoinedRoute
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.contracts.lost_routes import COMPUTED
from codedossier.operations.review.report import Finding
from codedossier.operations.review.versions import Version
from codedossier.store.links import StoredRoute, all_routes
from codedossier.store.symbols import StoredSymbol, symbols_by_key
from codedossier.wording import counted, first_few

_PRIVILEGED = re.compile(r"admin|super_?user|staff|role|owner|permission|sudo|moderator|policy|authori[sz]", re.I)
_GUARDING = re.compile(
    rf"{_PRIVILEGED.pattern}|auth(?!or(?!i))|guard|log(?:ged)?_?in|signed_?in|secur|protect|jwt|csrf|passport"
    r"|current_?(?:active_?)?user|(?:require|verify|check|ensure)\w*(?:user|token|key|access)",
    re.I,
)
# These take a guard away.
_OPENING = re.compile(r"Public|(?:Allow)?Anonymous|[Pp]ermitAll|Skip\w*Auth\w*|login_not_required|AllowAny")
_REFUSAL = re.compile(r"\b40[13]\b|_40[13]|Unauthori[sz]ed|Forbidden|PermissionDenied|AccessDenied|deny_access", re.I)
_ANNOTATION = re.compile(r"\s*[@\[]([\w.]+)")
_ROUTES_NAMED = 3


class _Loss(NamedTuple):
    # Of the guards, or of what switches them off.
    names: tuple[str, ...]
    is_opened: bool = False


def find_unguarded(comparison: Comparison) -> list[Finding]:
    by_loss: defaultdict[_Loss, dict[str, int]] = defaultdict(dict)
    for loss, title, handler in (*_lost_hooks(comparison), *_lost_annotations(comparison)):
        if not any(title in titles for titles in by_loss.values()):
            by_loss[loss][title] = handler
    return [finding for loss, routes in by_loss.items() if (finding := _finding(comparison, loss, routes))]


def _finding(comparison: Comparison, loss: _Loss, handlers: dict[str, int]) -> Finding | None:
    symbols = symbols_by_key(comparison.context.db, handlers.values())
    places = [
        comparison.location(symbol.path, symbol.line).model_copy(update={"text": title})
        for title, key in handlers.items()
        if (symbol := symbols.get(key))
    ]
    if not places:
        return None
    routes = first_few([each.text for each in places], _ROUTES_NAMED)
    fate = "opened by" if loss.is_opened else "no longer guarded by"
    subject = f"{routes} is" if len(places) == 1 else f"{counted(len(places), 'route')} ({routes}) are"
    return Finding(
        rule="unguarded",
        severity="warning",
        message=f"{subject} {fate} {', '.join(loss.names)}.",
        path=places[0].path,
        line=places[0].line,
        related=places,
        cause=comparison.line_that_lost(loss.names),
    )


def _weakening(lost: Collection[str], gained: Collection[str]) -> tuple[str, ...]:
    """The lost guards for which no gained one stands in. One that asks for a privilege needs another such."""
    has_privileged = any(map(_PRIVILEGED.search, gained))
    return tuple(name for name in lost if not gained or (_PRIVILEGED.search(name) and not has_privileged))


def _lost_hooks(comparison: Comparison) -> Iterator[tuple[_Loss, str, int]]:
    if not comparison.wiring:
        return
    before, after = comparison.wiring
    by_title, by_handler = defaultdict(list), defaultdict(list)
    for route in after.routes:
        by_title[route.title].append(route)
        by_handler[route.title.partition(" ")[0], route.handlers].append(route)
    known = {route.title for route in before.routes}
    for old in before.routes:
        verb, handlers = old.title.partition(" ")[0], tuple(map(comparison.key_now, old.handlers))
        renamed = [
            each for each in by_handler[verb, handlers] if each.title not in known and COMPUTED not in each.title
        ]
        heirs = [each for each in by_title[old.title] if each.handlers == handlers] or by_title[old.title] or renamed
        losses = [_lost_guards(comparison, old, new) for new in heirs]
        if heirs and all(losses) and heirs[0].handlers:
            yield _Loss(losses[0]), heirs[0].title, heirs[0].handlers[0]


def _lost_guards(comparison: Comparison, old: JoinedRoute, new: JoinedRoute) -> tuple[str, ...]:
    old_names, new_names = ({name for name, _ in route.hooks} for route in (old, new))
    kept = {key for _, targets in new.hooks for key in targets}
    lost = [
        name
        for name, targets in dict.fromkeys(old.hooks)
        if name not in new_names and kept.isdisjoint(map(comparison.key_now, targets))
        if _is_guard(comparison, name, targets)
    ]
    gained = [name for name, keys in new.hooks if lost and name not in old_names and _is_guard(comparison, name, keys)]
    return _weakening(lost, gained)


def _is_guard(comparison: Comparison, name: str, targets: tuple[int, ...] = ()) -> bool:
    """By its name or its class's, or since it turns requests away."""
    if "exempt" in name.lower() or _OPENING.fullmatch(name):
        return False
    context = comparison.context
    present = symbols_by_key(context.db, targets).values()
    bodies = [context.lines(each.file)[each.start_line - 1 : each.end_line] for each in present]
    bodies += (change.old.code for key in targets if (change := comparison.breaking.get(key)) and change.old)
    names = (name, *(each.qualified_name for each in present))
    return any(map(_GUARDING.search, names)) or any(_REFUSAL.search(line) for body in bodies for line in body)


def _annotations(version: Version, symbol: StoredSymbol) -> set[str]:
    """With a class's mixins, and any argument that opens it, as in `@PreAuthorize("permitAll()")`."""
    header = version.lines[symbol.start_line - 1 : symbol.line]
    names = {found[1].rpartition(".")[2] for line in header if (found := _ANNOTATION.match(line))}
    names.update(re.findall(r"\w+Mixin\b", header[-1].replace(symbol.name, "")) if symbol.kind == "class" else ())
    return names.union(filter(_OPENING.fullmatch, re.findall(r"\w+", " ".join(header[:-1]))))


def _lost_annotations(comparison: Comparison) -> Iterator[tuple[_Loss, str, int]]:
    """An annotation on a handler or on its class, which a library enforces with no hook that is seen."""
    routes = cache(lambda: [each for each in all_routes(comparison.context.db) if not each.is_test])
    for old, new in ((each.old, each.new) for each in comparison.changes if each.old and each.new):
        before, after = (_annotations(body.version, body.symbol) for body in (old, new))
        if before == after:
            continue
        symbols = {each.key: each for each in new.version.symbols}
        for route in (each for each in routes() if each.handler in symbols):
            keys = [key for key in (route.handler, symbols[route.handler].parent) if key]
            if new.symbol.key not in keys:
                continue
            present = {name for key in keys for name in _annotations(new.version, symbols[key])}
            lost = [name for name in sorted(before - present) if _is_guard(comparison, name)]
            gained = [name for name in present - before if _is_guard(comparison, name)]
            if opening := tuple(filter(_OPENING.fullmatch, sorted(after - before))):
                yield _Loss(opening, is_opened=True), route.title, route.handler
            elif (names := _weakening(lost, gained)) and not _has_new_hook(comparison, route):
                yield _Loss(names), route.title, route.handler


def _has_new_hook(comparison: Comparison, route: StoredRoute) -> bool:
    """A guard may have moved from the handler to its router."""
    sides = ([each for each in side.routes if each.title == route.title] for side in comparison.wiring or ())
    hooks = [{hook for each in routes for hook in each.hooks} for routes in sides]
    return bool(hooks) and any(_is_guard(comparison, *hook) for hook in hooks[1] - hooks[0])
