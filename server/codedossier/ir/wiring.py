"""What one file says about how an application is wired. The facts of all files are joined into links."""

from typing import TypeAlias

from msgspec import Struct, msgpack

from codedossier.model import Channel

# Stands in a text for a stretch that is computed at run time.
HOLE = "\0"

# A router is whatever routes are registered on, known by a text that is the same in every file. One that starts like
# this answers at the root of a site unless it is mounted. Any other has no known URL until it is.
APPLICATION = "application "
# This one stands for a framework's whole application. Each project in the workspace has its own.
WHOLE_PROJECT = "project "


def symbol_router(key: int) -> str:
    """A class with routes, or a single handler that hooks cover."""
    return f"symbol {key}"


class Fact(Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True):
    framework: str
    line: int
    # The symbol that it is written in.
    source: int
    # It is about a parameter that has no type, and holds only if a router of its framework is passed for that.
    is_tentative: bool = False


class Hook(Fact, frozen=True, kw_only=True):
    """A middleware, guard, filter or dependency."""

    name: str
    targets: tuple[int, ...]
    is_external: bool = False
    # It covers the routes of this router and of those below it, if their URL there starts with `prefix`.
    router: str = ""
    prefix: str = ""
    # Patterns of which its URL must fit one, if there are any, and patterns that it must not fit.
    included: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    # It runs after the handler, or when that fails.
    is_after: bool = False
    # In its own file, it covers only what is registered after it.
    is_ordered: bool = False


class Route(Fact, frozen=True, kw_only=True):
    router: str
    verb: str
    url: str
    handlers: tuple[int, ...]
    is_external: bool = False
    name: str = ""
    hooks: tuple[Hook, ...] = ()
    # Those of its own or of its mounts that it does without.
    lifted: tuple[Hook, ...] = ()


class Prefix(Fact, frozen=True, kw_only=True):
    """What a router puts before its own URLs and names. Several for one router are alternatives."""

    router: str
    url: str = ""
    name: str = ""
    # The setting that it is read from, where `url` is not known. Its default counts.
    setting: str = ""
    # The verbs and URL patterns of the routes that do without it.
    excluded: tuple[tuple[str, str], ...] = ()


class Mount(Fact, frozen=True, kw_only=True):
    parent: str
    child: str
    url: str = ""
    name: str = ""
    # `url` takes the place of the child's own prefix.
    replaces: bool = False
    # The start of `url` that the server adds to the application's own links.
    context: str = ""
    hooks: tuple[Hook, ...] = ()
    lifted: tuple[Hook, ...] = ()


class Request(Fact, frozen=True, kw_only=True):
    """For a URL, or else for a route by its name."""

    verb: str = "ANY"
    url: str = ""
    route: str = ""
    # The URL is without the `context` of the mount.
    is_inside: bool = False
    # The setting whose default, if there is one, a relative URL is joined to.
    setting: str = ""
    # Its client is of no known kind, so it is a link only where one route fits it beyond doubt.
    is_presumed: bool = False


class Offer(Fact, frozen=True, kw_only=True):
    """A listener of an event, a definition of a setting, a table or a statement, under the key that uses know it by."""

    channel: Channel
    key: str
    targets: tuple[int, ...]
    # It counts only where no other has the key.
    is_fallback: bool = False
    # A setting's, where that may be the start of a URL.
    default: str | None = None


class Use(Fact, frozen=True, kw_only=True):
    """Leads to each offer of its key, or to the template of that name."""

    channel: Channel
    key: str
    # What else it may be offered as, the likeliest first.
    other_keys: tuple[str, ...] = ()
    # What people know it by, where the key is made up.
    name: str = ""
    basis: str = "name"
    # Without an offer it is no link at all, as a signal that nothing listens to.
    is_optional: bool = False


class Tie(Fact, frozen=True, kw_only=True):
    """A link whose targets the file itself names, as in `send_mail.delay()`."""

    channel: Channel
    name: str
    targets: tuple[int, ...]
    basis: str = "type"


AnyFact: TypeAlias = Hook | Route | Prefix | Mount | Request | Offer | Use | Tie

encode_facts = msgpack.Encoder().encode
decode_facts = msgpack.Decoder(list[AnyFact]).decode
