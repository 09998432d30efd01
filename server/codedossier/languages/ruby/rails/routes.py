"""Rails routes: their verbs, URLs and names, and the actions that they use."""

import re
from dataclasses import dataclass, field, replace
from typing import cast

from msgspec import structs
from tree_sitter import Node

from codedossier.ir.links import UNKNOWN
from codedossier.languages.ruby.expressions import ExpressionReader
from codedossier.languages.ruby.names import plural, singular, underscore
from codedossier.languages.ruby.nodes import Call, call_at, is_constant, literal, literals, pairs_in, statements
from codedossier.languages.ruby.rails.controllers import VERBS
from codedossier.languages.ruby.rails.devise import DEVISE_ROUTES
from codedossier.languages.ruby.rails.route_scopes import Level, Resource, RouteScope
from codedossier.languages.ruby.rails.views import template
from codedossier.languages.ruby.rails.wiring import (
    COMPUTED,
    MOUNTS,
    WIRING,
    DrawnRoute,
    Mounted,
    mount_key,
    wiring_term,
)
from codedossier.languages.shared.reader import children, text_of

_ACTIONS: dict[str, tuple[Level, str]] = {
    "index": ("collection", "GET"),
    "create": ("collection", "POST"),
    "new": ("new", "GET"),
    "edit": ("member", "GET"),
    "show": ("member", "GET"),
    "update": ("member", "PATCH PUT"),
    "destroy": ("member", "DELETE"),
}
_LEVELS = ("member", "collection", "new", "nested")
_MAX_DEPTH = 40
# Loops and concerns multiply what is written.
_MAX_CALLS = 20_000


def read_routes(reader: ExpressionReader, root: Node) -> None:
    source = reader.text(root)
    engine = re.search(r"([\w:]+)::Engine\.routes", source)
    drawn = "" if ".routes." in source else reader.path.partition("config/routes/")[2].removesuffix(".rb")
    routes = _Routes(reader, f"{engine[1].lstrip(':')}::Engine" if engine else drawn)
    routes.read(children(root), RouteScope(module=f"{underscore(engine[1])}/" if engine else ""))
    routes.write()


@dataclass
class _Routes:
    reader: ExpressionReader
    inside: str
    # The blocks of `concern :name do`.
    concerns: dict[str, Node | None] = field(default_factory=dict)
    found: list[tuple[DrawnRoute, Node, tuple[int, int]]] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    calls: int = 0

    def write(self) -> None:
        """A path helper gives a URL, so it names the other verbs of that URL too."""
        named = {_shape(route.url): route.name for route, _, _ in reversed(self.found) if route.name}
        for route, at, parts in self.found:
            whole = structs.replace(route, name=route.name or named.get(_shape(route.url), ""))
            self.reader.site("read", wiring_term(self.reader, whole, *parts), at, WIRING)

    def read(self, nodes: list[Node], scope: RouteScope, depth: int = 0) -> None:
        for node in nodes if depth < _MAX_DEPTH else ():
            if node.type != "call":
                self.read(children(node), scope, depth + 1)
            elif self.calls < _MAX_CALLS:
                self.calls += 1
                self._read_call(call_at(node), scope, depth + 1)

    def _read_call(self, call: Call, scope: RouteScope, depth: int) -> None:
        if call.name in ("resources", "resource"):
            for written in call.positional:
                self._read_resource(call, written, self._scoped(call, scope.nested()), depth)
        elif call.name == "concern":
            self.concerns[call.first] = call.block
        elif call.name == "concerns":
            self._read_concerns(call.positional, scope, depth)
        elif call.name in (*VERBS, "match", "root") and not call.receiver:
            self._read_verb(call, scope)
        elif call.name in ("draw", "mount") and not call.receiver:
            self._read_mount(call, scope.nested())
        elif call.name == "devise_for" and not call.receiver:
            self._read_devise(call, scope)
        else:
            # As `use_doorkeeper` takes them.
            for name, at in literals(*(value for _, value in pairs_in(children(call.option("controllers"))))):
                self._use(_joined(scope.module, name), "", at)
            for inner in self._scopes_in(call, scope) if call.block else ():
                self.read(statements(call.block), inner, depth)

    def _read_concerns(self, names: list[Node | None] | list[Node], scope: RouteScope, depth: int) -> None:
        for name, _ in literals(*names):
            self.read(statements(self.concerns.get(name)), scope, depth)

    def _scopes_in(self, call: Call, scope: RouteScope) -> list[RouteScope]:
        first = self._text(next(iter(call.positional), None), scope)
        if call.name in _LEVELS and not call.receiver:
            return [scope.on(cast(Level, call.name))]
        if call.name == "each" and (items := literals(call.receiver)) and call.block:
            variable = text_of(call.block.child_by_field_name("parameters")).strip("| ")
            return [replace(scope, variables={**scope.variables, variable: item}) for item, _ in items]
        if call.name == "namespace":
            inner = scope.nested().under(
                self._option(call, "path", scope, first), self._option(call, "as", scope, first)
            )
            return [self._scoped(call, inner, first)]
        if call.name == "scope":
            scope = scope.under(self._option(call, "path", scope, first), self._option(call, "as", scope))
        inner = self._scoped(call, scope)
        return [replace(inner, controller=first) if call.name == "controller" else inner]

    def _scoped(self, call: Call, scope: RouteScope, module: str = "") -> RouteScope:
        """With the options that any call may have."""
        module = underscore(self._option(call, "module", scope, module))
        pairs = call.pairs + pairs_in(children(call.option("constraints")))
        shallow = "true" if call.name == "shallow" else text_of(call.option("shallow"))
        options = {key: self._option(call, key, scope) for key in ("to", "action") if call.option(key)}
        return replace(
            scope,
            module=_joined(scope.module, f"{module}/") if module else scope.module,
            controller=self._option(call, "controller", scope, scope.controller),
            is_shallow=shallow == "true" if shallow else scope.is_shallow,
            shallow_path=self._option(call, "shallow_path", scope, scope.shallow_path),
            shallow_name=self._option(call, "shallow_prefix", scope, scope.shallow_name),
            options={**scope.options, **options},
            patterns={**scope.patterns, **{literal(key): text_of(value) for key, value in pairs}},
        )

    def _read_resource(self, call: Call, at: Node, scope: RouteScope, depth: int) -> None:
        written, is_plural = self._text(at, scope), call.name == "resources"
        name = self._option(call, "as", scope, written)
        member = singular(name) if is_plural else name
        resource = Resource(
            path=self._option(call, "path", scope, written),
            member_name=member,
            collection_name=f"{name}_index" if is_plural and member == name else name,
            parameter=self._option(call, "param", scope, "id") if is_plural else "",
        )
        controller = self._option(call, "controller", scope, written if is_plural else plural(written))
        scope = replace(scope, resource=resource, controller=controller, level=cast(Level, call.name))
        self.read(statements(call.block), scope, depth)
        self._read_concerns([call.option("concerns")], scope, depth)
        for action in _actions(call):
            level, verbs = _ACTIONS[action]
            inner = scope.on(level)
            word = inner.word_for(action)
            self._add(verbs.split(), inner.urls(word), self._new_name(inner.route_name(word)), inner, action, at)

    def _read_verb(self, call: Call, scope: RouteScope) -> None:
        on = literal(call.option("on")) or {"resources": "nested", "resource": "member"}.get(scope.level)
        scope = self._scoped(call, scope.on(cast(Level, on)) if on in _LEVELS else scope)
        arrow = next(((key, value) for key, value in call.pairs if key.type == "string"), None)
        first = arrow[0] if arrow else next(iter(call.positional), None)
        written = self._text(first, scope)
        target = self._text(arrow[1], scope) if arrow else scope.options.get("to", "")
        if call.name == "root":
            written, target = "", target or written
        is_symbol = first is not None and first.type == "simple_symbol"
        path = self._option(call, "path", scope, scope.word_for(written)) if is_symbol else written
        plain = written.replace("(.:format)", "") if re.fullmatch(r"[\w/-]+(\(\.:format\))?", written) else ""
        controller, action = _target(target, plain.replace("-", "_"), scope)
        if call.option("as"):
            word = self._option(call, "as", scope)
            name = word and scope.route_name(word)
            self.names.add(name)
        else:
            word = "root" if call.name == "root" else plain
            name = self._new_name(scope.route_name(scope.word_for(word))) if word.strip("/") else ""
        self._add(_verbs(call), scope.urls(path), name, replace(scope, controller=controller), action, call.at)

    def _read_devise(self, call: Call, scope: RouteScope) -> None:
        """Which routes there are depends on the model. It has those for which it is given a controller of its own."""
        path, skipped = self._option(call, "path", scope, call.first), dict(literals(call.option("skip")))
        start = len(self.found)
        renamed = {
            literal(key): self._text(value, scope) for key, value in pairs_in(children(call.option("path_names")))
        }
        for key, value in pairs_in(children(call.option("controllers"))):
            inner = replace(scope, controller=self._text(value, scope))
            self._use(_joined(scope.module, inner.controller), "", value or key)
            for verbs, ending, name, action in (
                DEVISE_ROUTES.get(literal(key), ()) if literal(key) not in skipped else ()
            ):
                url = "/".join([path, *(renamed.get(part, part) for part in ending.split("/"))])
                named = self._new_name(scope.route_name(name.format(singular(call.first))))
                self._add(verbs.split(), scope.urls(url), named, inner, action, value or key)
        self.found[start:] = [
            (structs.replace(route, is_inherited=True), at, to) for route, at, to in self.found[start:]
        ]

    def _read_mount(self, call: Call, scope: RouteScope) -> None:
        arrow = next(((key, value) for key, value in call.pairs if is_constant(key)), None)
        engine, at = arrow or (next(iter(call.positional), None), call.option("at"))
        mounted = call.first if call.name == "draw" else text_of(engine).lstrip(":")
        reader, holder = self.reader, self.reader.declare("module", MOUNTS)
        reader.declarations[holder].namespace = MOUNTS
        for url in scope.urls(self._text(at, scope)):
            term = wiring_term(reader, Mounted(url, scope.name if call.name == "draw" else "", self.inside))
            reader.add_member(holder, reader.declare("variable", MOUNTS, value=term), mount_key(mounted))

    def _new_name(self, name: str) -> str:
        """Rails gives a name that it derives to the first route alone."""
        is_new = name not in self.names
        self.names.add(name)
        return name if is_new else ""

    def _add(self, verbs: list[str], urls: list[str], name: str, scope: RouteScope, action: str, at: Node) -> None:
        controller = _joined(scope.module, scope.controller)
        is_known = scope.controller and action and COMPUTED not in controller + action
        parts = self._use(controller, action, at) if is_known else (UNKNOWN, UNKNOWN)
        action = "" if controller.startswith("rails/") else action
        self.found += ((DrawnRoute(verb, url, name, action, self.inside), at, parts) for verb in verbs for url in urls)

    def _use(self, controller: str, action: str, at: Node) -> tuple[int, int]:
        """An action needs no method if it has a template."""
        reader = self.reader
        owner = reader.site("read", reader.autoloaded(f"/{controller}_controller"), at, controller)
        if not action:
            return UNKNOWN, owner
        method = reader.special("declared", action, reader.instance(owner))
        return reader.site("read", reader.first(method, template(reader, f"{controller}/{action}")), at, action), owner

    def _option(self, call: Call, name: str, scope: RouteScope, default: str = "") -> str:
        return self._text(value, scope) if (value := call.option(name)) else default

    def _text(self, node: Node | None, scope: RouteScope) -> str:
        if node is None or node.type in ("nil", "false"):
            return ""
        if node.type in ("string", "delimited_symbol"):
            return "".join(self._text(part, scope) for part in node.named_children)
        if node.type == "interpolation" and node.named_child_count == 1:
            return self._text(node.named_children[0], scope)
        if node.type in ("string_content", "simple_symbol"):
            visible = self.reader.visible(node.start_byte + (node.type == "simple_symbol"), node.end_byte)
            return visible if isinstance(visible, str) else COMPUTED
        if node.type == "call" and call_at(node).name == "redirect":
            return "#"
        return scope.variables.get(text_of(node), COMPUTED)


def _target(target: str, path: str, scope: RouteScope) -> tuple[str, str]:
    """The controller and the action, which a plain path may stand for. A redirect has neither."""
    if "#" in target:
        controller, _, action = target.partition("#")
        return controller or scope.controller, action
    if action := scope.options.get("action") or target:
        return scope.controller, action
    controller, _, action = path.strip("/").rpartition("/")
    return controller or scope.controller, action or COMPUTED


def _verbs(call: Call) -> list[str]:
    if call.name in VERBS:
        return [call.name.upper()]
    listed = [name for name, _ in literals(call.option("via"))] or ["get" if call.name == "root" else "all"]
    return [verb.upper() if verb in VERBS else "ANY" for verb in listed]


def _shape(url: str) -> str:
    """Without the patterns of its parameters."""
    return re.sub(r"\([^)]*\)", "", url)


def _joined(module: str, name: str) -> str:
    return name[1:] if name.startswith("/") else module + name


def _actions(call: Call) -> list[str]:
    only, left_out = call.option("only"), [name for name, _ in literals(call.option("except"))]
    is_listed = only is not None and (only.type.endswith("array") or bool(literal(only)))
    wanted = [name for name, _ in literals(only)] if is_listed else list(_ACTIONS)[call.name == "resource" :]
    return [each for each in _ACTIONS if each in wanted and each not in left_out]
