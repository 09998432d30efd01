"""What the blocks around a Rails route add to its URL and to its name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

Level = Literal["", "resources", "resource", "member", "collection", "new", "nested"]

# These add nothing to the URL or name of a resource.
_CANONICAL = ("index", "create", "new", "show", "update", "destroy")
_OPTIONAL = re.compile(r"\(([^()]*)\)")
_MAX_OPTIONAL_PARTS = 4


@dataclass(frozen=True)
class Resource:
    path: str = ""
    member_name: str = ""
    collection_name: str = ""
    # Empty for a singular resource.
    parameter: str = ""


@dataclass(frozen=True)
class RouteScope:
    # Empty, or ends in a slash.
    module: str = ""
    controller: str = ""
    path: str = ""
    name: str = ""
    level: Level = ""
    resource: Resource = Resource()
    is_shallow: bool = False
    shallow_path: str = ""
    shallow_name: str = ""
    # The defaults that `scope` gives to the routes in it, the patterns of parameters, and the variables of loops.
    options: Mapping[str, str] = field(default_factory=dict)
    patterns: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)

    def under(self, path: str, name: str) -> "RouteScope":
        inner = replace(self, path=f"{self.path}/{path}", name=_name(self.name, name))
        if self.level == "nested":
            return inner
        return replace(inner, shallow_path=f"{self.shallow_path}/{path}", shallow_name=_name(self.shallow_name, name))

    def on(self, level: Level) -> "RouteScope":
        resource, path, name = self.resource, self.path, self.name
        if self.is_shallow and resource.parameter and level in ("member", "nested"):
            path, name = self.shallow_path, self.shallow_name
        parameter = f"{resource.member_name}_{resource.parameter}" if level == "nested" else resource.parameter
        last = "new" if level == "new" else f":{parameter}" if resource.parameter and level != "collection" else ""
        name = _name(name, resource.member_name) if level == "nested" else name
        return replace(self, level=level, path=f"{path}/{resource.path}/{last}", name=name)

    def nested(self) -> "RouteScope":
        return self.on("nested") if self.level in ("resources", "resource") else self

    def word_for(self, action: str) -> str:
        return "" if action in _CANONICAL and self.level in ("member", "collection", "new") else action

    def route_name(self, word: str) -> str:
        word, resource = re.sub("[-/]", "_", word.strip("/")), self.resource
        match self.level:
            case "collection":
                return _name(word, self.name, resource.collection_name)
            case "new":
                return _name(word, "new", self.name, resource.member_name)
            case "member":
                return _name(word, self.name, resource.member_name)
        return _name(self.name, word)

    def urls(self, path: str) -> list[str]:
        """One for each choice of its optional parts."""
        urls = [f"{self.path}/{path}".replace("(.:format)", "")]
        for _ in range(_MAX_OPTIONAL_PARTS):
            urls = [*dict.fromkeys(_OPTIONAL.sub(kept, url, count=1) for url in urls for kept in ("", r"\1"))]
        tidy = ("/" + re.sub("/+", "/", _OPTIONAL.sub("", url)).strip("/") for url in urls)
        return [*dict.fromkeys(re.sub(r":(\w+)", self._constrained, url) for url in tidy)]

    def _constrained(self, parameter: re.Match[str]) -> str:
        is_number = self.patterns.get(parameter[1]) in (r"/\d+/", "/[0-9]+/")
        return rf"{parameter[0]}(\d+)" if is_number else parameter[0]


def _name(*words: str) -> str:
    return "_".join(filter(None, words))
