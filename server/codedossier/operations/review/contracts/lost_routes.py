"""Requests for a route whose URL, verb or name a change took away."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz

from codedossier.linking.wiring_changes import JoinedRoute, Wiring
from codedossier.operations.review.comparison import Comparison
from codedossier.operations.review.contracts.leftovers import Breach, Leftover, Verdict
from codedossier.operations.review.names import files_writing
from codedossier.store.links import Link, links_in_file
from codedossier.store.symbols import symbols_by_key

# Stands in a link's name for what is computed at run time.
COMPUTED = "…"

_PARAMETER = re.compile(r"\{[^}]*\}")
_TELLING_WORD = re.compile(r"\w{4,}")


def lost_request(comparison: Comparison, was: Link, now: Link) -> Verdict:
    assert comparison.wiring
    before, after = comparison.wiring
    handlers = set(map(comparison.key_now, was.targets))
    if now.status == "external" or not handlers.isdisjoint(now.targets) or set(was.routes) & set(now.routes):
        return None
    # Only a vaguer route, such as a proxy's, catches a request that was not meant for it.
    if now.routes and max(map(_literal_segments, now.routes)) >= max(map(_literal_segments, was.routes)):
        return None
    if not (old := next((each for each in before.routes if each.title in was.routes), None)):
        return None
    if heir := _heir(old, handlers, _new_routes(before, after)):
        return None if COMPUTED in heir.title else (_breach(old, heir), "warning" if now.routes else "error")
    # A handler that is still there may be registered in a way that is not followed.
    is_doubtful = now.routes or symbols_by_key(comparison.context.db, handlers)
    breach = Breach(f"The route {old.title} was removed", old.path, old.line, is_in_base=True)
    return breach, "warning" if is_doubtful else "error"


def _url(title: str) -> str:
    return title.partition(" ")[2]


def _literal_segments(title: str) -> int:
    return sum(bool(segment) and "{" not in segment for segment in _url(title).split("/"))


def _new_routes(before: Wiring, after: Wiring) -> list[JoinedRoute]:
    known = {(each.title, each.name) for each in before.routes}
    return [each for each in after.routes if (each.title, each.name) not in known]


def _heir(old: JoinedRoute, handlers: set[int], new_routes: list[JoinedRoute]) -> JoinedRoute | None:
    """One whose URL is not known may be the same as ever, so it comes first."""
    heirs = (each for each in new_routes if not handlers.isdisjoint(each.handlers))
    return max(heirs, key=lambda each: (COMPUTED in each.title, fuzz.ratio(each.title, old.title)), default=None)


def _breach(old: JoinedRoute, new: JoinedRoute) -> Breach:
    fate = f"is no longer named {old.name}" if old.title == new.title else f"became {new.title}"
    return Breach(f"The route {old.title} {fate}", new.path, new.line)


def quoted_urls(comparison: Comparison) -> Iterator[Leftover]:
    """Strings that hold a changed route's old URL, where no link starts: a constant, a redirect, an unknown client."""
    context, changed = comparison.context, list(_changed_urls(comparison))
    for file, words in files_writing(context, {word for word, _, _ in changed}).items():
        if file.role not in ("source", "test"):
            continue
        linked = {link.line for link in links_in_file(context.db, file.id) if link.channel in ("request", "route")}
        written = pair.written_lines if (pair := comparison.files.get(file.path)) else {}
        for word, pattern, breach in (each for each in changed if each[0] in words):
            for number, line in enumerate(context.lines(file.id), 1):
                if word in line and number not in linked and number not in written and pattern.search(line):
                    yield Leftover(breach, comparison.location(file.path, number), "warning")


def _changed_urls(comparison: Comparison) -> Iterator[tuple[str, re.Pattern[str], Breach]]:
    """For each that no route has any more: its longest word, and a pattern for it between quotes."""
    assert comparison.wiring
    before, after = comparison.wiring
    served, new_routes = {_PARAMETER.sub("{}", _url(each.title)) for each in after.routes}, _new_routes(before, after)
    for old in before.routes if new_routes else ():
        url = _PARAMETER.sub("{}", _url(old.title))
        if url in served or not (words := _TELLING_WORD.findall(url)):
            continue
        heir = _heir(old, set(map(comparison.key_now, old.handlers)), new_routes)
        if heir and COMPUTED not in heir.title:
            path = r"""[^/"'`]+""".join(map(re.escape, url.removesuffix("/").split("{}")))
            yield max(words, key=len), re.compile(rf"""["'`]{path}/?["'`?#]"""), _breach(old, heir)
