"""The rules that a framework's table can hold. docs/frameworks.md describes their selectors and templates."""

import re
from functools import cached_property

from msgspec import Struct

from codedossier.ir.links import Form
from codedossier.model import Channel

_SIGNS = {"*": ".*", "{": "(?:", ",": "|", "}": ")"}


def compiled(patterns: list[str]) -> re.Pattern[str]:
    """In a pattern, `*` is any text and `{a,b}` is either."""
    translated = ("".join(_SIGNS.get(sign) or re.escape(sign) for sign in each) for each in patterns)
    return re.compile("|".join(translated) or "(?!)")


class Names:
    def __init__(self, patterns: list[str]) -> None:
        self.qualified = compiled(patterns)
        # For what cannot be resolved. A pattern that ends in a bare `*` says nothing about that.
        self.last_parts = compiled([last for each in patterns if (last := last_part(each)) != "*" or each == "*"])


def last_part(pattern: str) -> str:
    """After the last dot or `::` that is in no braces."""
    return re.split(r"(?:\.|::)(?![^{]*\})", pattern)[-1]


class EntryRule(Struct, forbid_unknown_fields=True, dict=True):
    """Declarations that a framework or the runtime calls. One of `decorator`, `named` and `member_of` must match."""

    # Qualified names of a decorator, annotation or attribute.
    decorator: list[str] = []
    # The declaration's own name.
    named: list[str] = []
    # Qualified names of a decorator of the class that it is in.
    member_of: list[str] = []
    # What it must be, and what it must be written in. Empty for anything.
    form: list[Form] = []
    inside: list[Form] = []
    # How the name of its file must end.
    files: tuple[str, ...] = ("",)

    @cached_property
    def decorators(self) -> Names:
        return Names(self.decorator)

    @cached_property
    def class_decorators(self) -> Names:
        return Names(self.member_of)

    @cached_property
    def names(self) -> re.Pattern[str]:
        return compiled(self.named)


class WiringRule(Struct, forbid_unknown_fields=True, dict=True, kw_only=True):
    # Qualified names of what is called, or of a decorator.
    call: list[str] = []
    decorator: list[str] = []
    # What a decorator must be written on. Empty for anything.
    form: list[Form] = []
    # Selectors that must give something, and must not.
    given: str = ""
    unless: str = ""

    @cached_property
    def calls(self) -> re.Pattern[str]:
        return compiled(self.call)

    @cached_property
    def decorators(self) -> re.Pattern[str]:
        return compiled(self.decorator)


class RouteRule(WiringRule, kw_only=True):
    url: str
    verb: str = "{@member}"
    router: str = "@receiver"
    handler: str = "@declared"
    name: str = ""
    hooks: str = ""


class PrefixRule(WiringRule, kw_only=True):
    router: str = "@call"
    # URLs, or objects with a `path` and a `method`.
    excluded: str = ""
    url: str = ""
    # The key of the setting that the URL is read from.
    setting: str = ""
    name: str = ""


class MountRule(WiringRule, kw_only=True):
    child: str
    parent: str = "@receiver"
    url: str = ""
    name: str = ""
    # A URL that is given takes the place of the child's own prefix.
    replaces: bool = False
    hooks: str = ""


class HookRule(WiringRule, kw_only=True):
    hook: str
    covers: str = ""
    url: str = ""
    # The methods that run, where the hook is a class.
    methods: list[str] = []
    is_ordered: bool = False
    is_after: bool = False


class RequestRule(WiringRule, kw_only=True):
    verb: str = "{@member}"
    url: str = ""
    # What a relative URL is joined to.
    base: str = ""
    # The key of the setting that holds a base, where the call has none.
    setting: str = ""
    route: str = ""


class OfferRule(WiringRule, kw_only=True):
    channel: Channel
    key: str
    target: str = "@declared"


class UseRule(WiringRule, kw_only=True):
    channel: Channel
    key: str
    # What people know it by, if not by its key.
    name: str = ""
    # The endings that a template's file may have beyond its name.
    suffixes: list[str] = []
    # What stands between the folders in a template's name.
    separator: str = "/"


class TieRule(WiringRule, kw_only=True):
    channel: Channel
    target: str


class Table(Struct, forbid_unknown_fields=True, dict=True):
    # `Rules.family` of the languages that it is for.
    family: str
    # Its file's, unless it says otherwise.
    name: str = ""
    # Qualified names of the routers that answer at the root of a site, and of those that must be mounted.
    applications: list[str] = []
    routers: list[str] = []
    entry: list[EntryRule] = []
    route: list[RouteRule] = []
    prefix: list[PrefixRule] = []
    mount: list[MountRule] = []
    hook: list[HookRule] = []
    request: list[RequestRule] = []
    offer: list[OfferRule] = []
    use: list[UseRule] = []
    tie: list[TieRule] = []

    @property
    def wiring(self) -> list[WiringRule]:
        return [*self.route, *self.prefix, *self.mount, *self.hook, *self.request, *self.offer, *self.use, *self.tie]

    @cached_property
    def first_application(self) -> str:
        """What a parameter without a type is taken for, until a call shows what is passed."""
        name = next(iter(self.applications), "")
        while "{" in name:
            name = re.sub(r"\{([^,{}]*)[^{}]*\}", r"\1", name)
        return name

    @cached_property
    def application_names(self) -> re.Pattern[str]:
        return compiled(self.applications)

    @cached_property
    def router_names(self) -> re.Pattern[str]:
        return compiled(self.applications + self.routers)
