"""Links that a change broke: to routes, templates, hooks, events, statements, columns and settings."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from rapidfuzz import fuzz

from codedossier.ir.links import Flag
from codedossier.ir.wiring import Offer
from codedossier.linking.wiring_changes import Wiring
from codedossier.model import Channel
from codedossier.operations.answers.lookup import file_of
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.contracts.leftovers import Breach, Leftover, Verdict
from codedossier.operations.review.contracts.lost_routes import COMPUTED, lost_request, quoted_urls
from codedossier.operations.review.names import line_naming
from codedossier.operations.review.report import Location
from codedossier.operations.review.versions import indexed_version
from codedossier.store.links import Link
from codedossier.store.symbols import symbols_by_key
from codedossier.syntax.source import whole_words

_NOUNS: dict[Channel, str] = {
    "route": "route",
    "request": "route",
    "template": "template",
    "hook": "hook",
    "event": "event",
    "query": "statement or table",
    "config": "setting",
}


def lost_links(comparison: Comparison) -> Iterator[Leftover]:
    if not comparison.wiring:
        return
    before, after = comparison.wiring
    for path, links in before.links.items():
        present = after.links.get(path, [])
        for was in (each for each in links if each.targets):
            if line := comparison.line_now(path, was.line):
                on_line = [each for each in present if (each.line, each.channel) == (line, was.channel)]
                yield from _lost(comparison, path, line, was, on_line)
        if path in comparison.files:
            yield from _misled(comparison, path, links, present)
    yield from quoted_urls(comparison)


def _lost(comparison: Comparison, path: str, line: int, was: Link, on_line: list[Link]) -> Iterator[Leftover]:
    """For a link whose line is still there."""
    now = next((each for each in on_line if each.name == was.name), None)
    if was.channel == "request" and was.routes:
        verdict = now and lost_request(comparison, was, now)
    elif was.channel in ("config", "event") or (was.channel == "query" and now):
        verdict = _lost_offer(comparison, was, now)
    else:
        verdict = None
    if verdict:
        breach, severity = verdict
        yield Leftover(breach, _location(comparison, path, line, was), severity)
    elif not was.routes and not (now and _leads_somewhere(comparison, was, now)):
        yield from _lost_targets(comparison, path, line, was, {key for each in on_line for key in each.targets})


def _location(comparison: Comparison, path: str, first: int, link: Link) -> Location:
    """A link starts at the first line of its call, and its name may stand further down."""
    name = link.name.rpartition(" " if link.channel in ("request", "template") else ".")[2]
    return comparison.location(path, line_naming(comparison.lines(path), first, name, link) or first)


def _leads_somewhere(comparison: Comparison, was: Link, now: Link) -> bool:
    """A route may fall back on a template. That reads a field through its getter, and a private one in no other way."""
    renamed = (change for key in was.targets if (change := comparison.breaking.get(key)) and change.kind == "renamed")
    if now.channel == "route" and any(change.body.symbol.key not in now.targets for change in renamed):
        return False
    if now.channel != "query" or not set(now.targets) < set(was.targets):
        return bool(now.targets) or now.status == "external"
    context = comparison.context
    left = symbols_by_key(context.db, now.targets).values()
    declared = (each for symbol in left for each in indexed_version(context, file_of(context, symbol)).entities(symbol))
    return any(not each.has(Flag.PRIVATE) for each in declared)


def _lost_targets(comparison: Comparison, path: str, line: int, was: Link, reached: set[int]) -> Iterator[Leftover]:
    """Its target is gone: a template's file, or a symbol that it names in a string or a keyword."""
    if was.channel == "template":
        for template in filter(None, map(comparison.removed_file_of, was.targets)) if not reached else ():
            yield Leftover(_removed_template(comparison, template), _location(comparison, path, line, was))
        return
    for change in filter(None, map(comparison.breaking.get, was.targets)):
        if change.kind == "edited" or (change.new and change.new.symbol.key in reached):
            continue
        names = [name for name, changes in comparison.breaking_by_name.items() if change in changes]
        for named in filter(None, (line_naming(comparison.lines(path), line, name, was) for name in names)):
            yield Leftover(Breach.of(change), comparison.location(path, named))


def _removed_template(comparison: Comparison, path: str) -> Breach:
    old, added = comparison.files[path].old, [pair.new for pair in comparison.files.values() if not pair.old]
    ending = PurePosixPath(path).suffix
    for new in (each for each in added if each and old and each.path.endswith(ending)):
        if old and fuzz.ratio(old.lines, new.lines, score_cutoff=60):
            return Breach(f"The template {path} was renamed to {new.path}", new.path, 1)
    return Breach(f"The template {path} was removed", path, 1, is_in_base=True)


def _lost_offer(comparison: Comparison, was: Link, now: Link | None) -> Verdict:
    """For a setting, an event or a statement that a changed file no longer offers under its key."""
    assert comparison.wiring
    before, after = comparison.wiring
    is_unbound, title = not (now and now.targets), f"The {_NOUNS[was.channel]} {was.name}"
    for path, offers in before.offers.items():
        kept = {each.key for each in after.offers.get(path, ())}
        for offer in offers:
            if offer.key in kept or offer.channel != was.channel or not _is_offer_for(offer, was):
                continue
            if heir := _renamed_offer(comparison, path, offer, before, after):
                prefix, name, suffix = offer.key.partition(was.name)
                new_name = heir.key.removeprefix(prefix).removesuffix(suffix) if name else heir.key
                breach = Breach(f"{title} was renamed to {new_name}", path, heir.line)
                # A key that is a symbol's name makes one finding with that symbol's other uses.
                change = comparison.breaking.get(offer.source)
                is_symbols = change and change.old and change.old.symbol.name in offer.key
                return Breach.of(change) if change and is_symbols else breach, "error" if is_unbound else "warning"
            # An event may go unheard, and a variable may come from the environment alone.
            is_needed = was.channel == "query" or (was.channel == "config" and not was.name.isupper())
            if is_unbound and is_needed and comparison.breaking.keys().isdisjoint(offer.targets):
                return Breach(f"{title} was removed", path, offer.line, is_in_base=True), "warning"
    return None


def _is_offer_for(offer: Offer, link: Link) -> bool:
    """A key may say more than the name that people know, such as the package or the emitter."""
    return link.name.lower() in offer.key.lower() and not set(offer.targets).isdisjoint(link.targets)


def _renamed_offer(comparison: Comparison, path: str, offer: Offer, before: Wiring, after: Wiring) -> Offer | None:
    """One that took its place under a new key. If another file still has the old key, nothing may use the new."""
    known, pair = {each.key for each in before.offers[path]}, comparison.files[path]
    is_still_offered = (offer.channel, offer.key) in after.used
    heirs = [
        each
        for each in after.offers.get(path, ())
        if each.channel == offer.channel and each.key not in known
        if not (is_still_offered and (each.channel, each.key) in after.used)
        if each.line in pair.replacement_of(offer.line) or each.line == comparison.line_now(path, offer.line)
    ]
    heirs = [each for each in heirs if len(heirs) == 1 or fuzz.ratio(each.key, offer.key, score_cutoff=70)]
    return max(heirs, key=lambda each: fuzz.ratio(each.key, offer.key), default=None)


def _misled(comparison: Comparison, path: str, before: list[Link], after: list[Link]) -> Iterator[Leftover]:
    """Links that the change rewrote into ones that lead nowhere. What they led to is left with its old name."""
    assert comparison.wiring
    pair, used = comparison.files[path], comparison.wiring[1].used
    known, kept = ({(each.channel, each.name) for each in links} for links in (before, after))
    fresh = [each for each in after if each.status == "unresolved" and (each.channel, each.name) not in known]
    for was in (each for each in before if each.targets and each.channel not in ("route", "hook")):
        is_shared = was.channel in ("config", "event", "query") and (was.channel, was.name) in used
        if is_shared or (was.channel, was.name) in kept:
            continue
        lines = {*pair.replacement_of(was.line), comparison.line_now(path, was.line)}
        for now in (each for each in fresh if each.channel == was.channel and each.line in lines):
            if now.name.count(COMPUTED) <= was.name.count(COMPUTED):
                breach = Breach(f"{now.name} leads to no {_NOUNS[now.channel]}, as {was.name} did", path, now.line)
                yield from (Leftover(breach, each, "warning") for each in _still_offered(comparison, was))


def _still_offered(comparison: Comparison, was: Link) -> Iterator[Location]:
    """A stretch of text may define many keys, so the line with this one is looked for."""
    pattern = whole_words(was.name.rpartition(".")[2])
    for target in symbols_by_key(comparison.context.db, was.targets).values():
        lines = enumerate(comparison.lines(target.path)[target.line - 1 : target.end_line], target.line)
        if was.channel not in ("config", "query"):
            yield comparison.location(target.path, target.line)
        elif named := next((number for number, line in lines if pattern.search(line)), None):
            yield comparison.location(target.path, named)
