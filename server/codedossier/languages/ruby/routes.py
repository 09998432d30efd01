"""Rails routes, as uses of the controllers' actions."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from codedossier.languages.language import words
from codedossier.languages.ruby.expressions import ExpressionReader
from codedossier.languages.ruby.names import plural, underscore
from codedossier.languages.ruby.nodes import Call, call_at, literal, literals, statements
from codedossier.languages.ruby.views import template
from codedossier.languages.shared.reader import children

_VERBS = words("get post put patch delete options match root")
_ACTIONS = ("index", "show", "new", "create", "edit", "update", "destroy")
_MAX_DEPTH = 40


@dataclass
class Routes:
    reader: ExpressionReader
    # The blocks of `concern :name do`.
    concerns: dict[str, Node | None] = field(default_factory=dict)

    def read(self, nodes: list[Node], module: str, controller: str = "", depth: int = 0) -> None:
        """`module` is empty or ends in a slash."""
        for node in nodes if depth < _MAX_DEPTH else ():
            if node.type == "call":
                self._read_call(call_at(node), module, controller, depth + 1)
            else:
                self.read(children(node), module, controller, depth + 1)

    def _read_call(self, call: Call, module: str, controller: str, depth: int) -> None:
        inner = underscore(literal(call.option("module"))) or (call.first if call.name == "namespace" else "")
        module = _joined(module, f"{inner}/") if inner else module
        named = literal(call.option("controller")) or (call.first if call.name == "controller" else "")
        controller = named or controller
        blocks = [call.block]
        if call.name in ("resources", "resource"):
            for name, at in literals(*call.positional):
                controller = named or (name if call.name == "resources" else plural(name))
                for action in _actions(call):
                    self._route(_joined(module, controller), action, at)
            blocks += [self.concerns.get(name) for name, _ in literals(call.option("concerns"))]
        elif call.name == "concern":
            self.concerns[call.first], blocks = call.block, []
        elif call.name == "concerns":
            blocks += [self.concerns.get(name) for name, _ in literals(*call.positional)]
        elif call.name in _VERBS:
            self._read_verb(call, module, controller)
        elif hash_ := call.option("controllers"):
            # As `devise_for` and `use_doorkeeper` take them.
            for name, at in literals(*(pair.child_by_field_name("value") for pair in children(hash_))):
                self._route(_joined(module, name), "", at)
        for block in blocks:
            self.read(statements(block), module, controller, depth)

    def _read_verb(self, call: Call, module: str, controller: str) -> None:
        arrow = next(((key, value) for key, value in call.pairs if key.type == "string"), None)
        path = literal(arrow[0]) if arrow else call.first
        target = call.option("to") or (arrow[1] if arrow else None)
        named = literal(target) or (path if call.name == "root" else "")
        action = literal(call.option("action"))
        if "#" in named:
            written, _, action = named.partition("#")
            controller = written or controller
        elif target and not named:
            return
        elif not (action := action or named) and (plain := re.fullmatch(r"/?(?:([\w/-]+)/)?([\w-]+)", path)):
            controller, action = (plain[1] or controller).replace("-", "_"), plain[2].replace("-", "_")
        if controller and action:
            self._route(_joined(module, controller), action, call.at)

    def _route(self, controller: str, action: str, at: Node) -> None:
        """An action needs no method if it has a template."""
        reader = self.reader
        owner = reader.site("read", reader.autoloaded(f"/{controller}_controller"), at, controller)
        if action:
            method = reader.special("declared", action, reader.instance(owner))
            reader.site("read", reader.first(method, template(reader, f"{controller}/{action}")), at, action)


def _joined(module: str, name: str) -> str:
    return name[1:] if name.startswith("/") else module + name


def _actions(call: Call) -> list[str]:
    only, left_out = call.option("only"), [name for name, _ in literals(call.option("except"))]
    usual = _ACTIONS[call.name == "resource" :]
    is_listed = only is not None and (only.type.endswith("array") or bool(literal(only)))
    return [each for each in ([name for name, _ in literals(only)] if is_listed else usual) if each not in left_out]
