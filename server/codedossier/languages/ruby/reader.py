"""Decides what a call is: a macro, a part of some framework's own language, or only a call."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Flag, Op, Parameter
from codedossier.languages.language import words
from codedossier.languages.ruby.declarations import Body
from codedossier.languages.ruby.expansion import Expansion
from codedossier.languages.ruby.expressions import ExpressionReader
from codedossier.languages.ruby.macros import Macro, macros_named
from codedossier.languages.ruby.mixins import HANDLERS
from codedossier.languages.ruby.mocks import read_mocks
from codedossier.languages.ruby.names import (
    EXAMPLE,
    INSTANCE_SIDE,
    MODEL,
    RELATION,
    TOP,
    VIEW,
    gem_key,
    macro_namespace,
    underscore,
)
from codedossier.languages.ruby.nodes import Call, call_at, is_constant, literal, literals, statements
from codedossier.languages.ruby.rails import views
from codedossier.languages.ruby.rails.controllers import FILTERS, VERBS, read_filters, read_tested_action
from codedossier.languages.ruby.rails.routes import read_routes
from codedossier.languages.ruby.rails.schema import read_schema
from codedossier.languages.shared.writer import SymbolMap

_ROUTES_FILE = re.compile(r"(^|/)config/routes(/.*)?\.rb$")
_HELPERS_FILE = re.compile(r"(^|/)app/helpers/")
_SYMBOL = re.compile(r"(?:(?<![\w:]):|\bdef )(\w+[?!]?)")
_AFFIXED_TABLE = re.compile(r'"#\{table_name_prefix\}(\w+)(?:#\{table_name_suffix\})?"')
_CLASS_MAKERS = words("Struct.new Data.define Class.new")
_EVALUATING = words("class_eval class_exec module_eval module_exec")
_FROM_OUTSIDE = words("include extend prepend define_method alias_method") | _EVALUATING
_GROUPS = words("describe context feature shared_examples shared_examples_for shared_context")
_LETS = words("let let! subject subject!")
_RENDERING = words("render render_to_string partial!")
_ON_LOAD = {"active_record": MODEL, "action_view": VIEW, "action_controller": "ActionController::Base"}


class RubyReader(ExpressionReader):
    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        # What a template's instance variables belong to.
        self._controller = UNKNOWN
        # The functions that `let` makes in the open groups of tests and in the innermost, and what that describes.
        self._lets: dict[str, int] = {}
        self._own_lets: dict[str, int] | None = None
        self._described = UNKNOWN
        self._is_test = bool(re.search(r"spec|test", path))

    def read_file(self, root: Node) -> None:
        if self.path.endswith(views.TEMPLATE_FILES):
            self._controller = views.enter_template(self)
        elif self.path.endswith("Gemfile"):
            self.scope.receiver = self.builtin(TOP)
        elif self.path.endswith(".gemspec"):
            self.add_member(MODULE, self.declare("variable", gem_key(posixpath.dirname(self.path))))
        elif _ROUTES_FILE.search(self.path):
            read_routes(self, root)
            self.scope.receiver = self.term(Op.EXTERNAL)
        self.read(root)

    # Classes and methods

    @contextmanager
    def class_body(self, written: Node, is_module: bool = False) -> Iterator[int]:
        described = self._described
        with super().class_body(written, is_module) as owner:
            name = self.declarations[owner].name
            self.body.within = (name,)
            if is_module and name.endswith("Helper") and _HELPERS_FILE.search(self.path):
                self.link(self.reopen(VIEW), "include", self.term(Op.NAMESPACE, self.namespace_of(owner)))
                self.link(owner, "fallback", self.instance(self.constant(f"::{VIEW}")))
            subject, ending = re.split(r"(?=[A-Z][a-z]*$)|$", name, maxsplit=1)
            for macro in macros_named(f"*{ending}"):
                self.declarations[owner].flags |= Flag.OVERRIDE * macro.implicit
                Expansion(self, macro, Call(name, written, None, [], None), UNKNOWN, subject).apply()
            yield owner
        self._described = described

    def read_method(self, holder: int, side: str, name: str, at: Node, node: Node) -> int:
        if not side and not self.body.flags and self.namespace_of(holder).endswith(("Controller", "Mailer")):
            views.render_action(self, name, at)
        method = super().read_method(holder, side, name, at, node)
        if side and name == "current":
            # By custom one of the class, even where the code shows only its stand-in for none.
            self.declarations[method].value = self.first(
                self.special("named", underscore(self.declarations[holder].name), self.declared(holder)),
                self.declarations[method].value,
            )
        return method

    def on_assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        call = call_at(right) if right and right.type == "call" else None
        if left and is_constant(left) and call and f"{self.text(call.receiver)}.{call.name}" in _CLASS_MAKERS:
            return self._make_class(left, call)
        if self.text(left) == "self.table_name" and self.holder != MODULE:
            affixed = _AFFIXED_TABLE.fullmatch(self.text(right))
            if table := affixed[1] if affixed else literal(right):
                self.link(self.holder, "table", self.term(Op.EXTERNAL, table))
        return super().on_assignment(node)

    def _make_class(self, name: Node, call: Call) -> int:
        is_plain = self.text(call.receiver) == "Class"
        superclasses = self.read_arguments(call.positional[:1]) if is_plain else [self.term(Op.BUILTIN, "Struct")]
        with self.class_body(name) as owner:
            for superclass in superclasses:
                self.link(owner, "superclass", superclass)
            for field, at in literals(*call.positional):
                self.add_member(owner, self.declare("function", field, at, flags=Flag.READER))
                setter = self.add_member(owner, self.declare("function", f"{field}=", at, flags=Flag.WRITER))
                self.declarations[setter].parameters = (Parameter("value"),)
            self.read(call.block)
        return self.declared(owner)

    def on_instance_variable(self, node: Node) -> int:
        if self._controller:
            return self.member(self._controller, self.text(node))
        return super().on_instance_variable(node)

    # Calls

    def invoke(self, call: Call, receiver: int) -> int:
        if not call.receiver and call.name in self._lets:
            return self._read_let(call, receiver)
        if call.name == "described_class" and self._described:
            return self._described
        if call.block and call.name in _GROUPS and self.owner.form != "function" and self._is_test_group(call):
            return self._read_group(call)
        if call.block and call.name in _LETS and self._own_lets is not None:
            return self._read_let(call, receiver)
        if call.name == "define" and self.text(call.receiver).startswith("ActiveRecord::Schema"):
            read_schema(self, call)
            return UNKNOWN
        if call.name == "tests" and not call.receiver and call.arguments and is_constant(call.arguments[0]):
            self._described = self.constant(self.text(call.arguments[0]))
        if call.name in VERBS and not call.receiver:
            read_tested_action(self, call, self._described)
        if call.name in FILTERS and not call.receiver and self.body.takes_macros:
            read_filters(self, call)
        if self._is_test:
            read_mocks(self, call)
        if call.name in _RENDERING:
            views.render(self, call)
        if (host := self._class_changed_by(call)) is not None:
            with self.evaluating(Body(), host, self.class_itself(host)):
                return self._read_macro(call, receiver)
        if self.body.takes_macros and receiver == self.scope.receiver:
            return self._read_macro(call, receiver)
        return self._read_call(call, receiver)

    def _read_call(self, call: Call, receiver: int) -> int:
        macros = macros_named(call.name)
        values = [Expansion(self, each, call, receiver).apply() for each in macros if each.anywhere] if macros else ()
        if call.block and call.name in ("instance_eval", "instance_exec") and call.receiver:
            with self.blocks_run_on(Body(takes_macros=False), self.holder, receiver):
                return self.plain_call(call, receiver)
        return self.first(*values, self.plain_call(call, receiver))

    def _class_changed_by(self, call: Call) -> int | None:
        """For `Cart.include Priced` and the like."""
        if call.name == "on_load" and call.first in _ON_LOAD:
            return self.reopen(_ON_LOAD[call.first])
        if call.name == "include" and not call.receiver and self.scope.outer is None and self.holder == MODULE:
            return self.reopen(TOP)
        if call.name not in _FROM_OUTSIDE or not call.receiver:
            return None
        if call.name == "include" and self.text(call.receiver) == "config":
            return self.reopen(EXAMPLE)
        return self.reopen_constant(call.receiver) if is_constant(call.receiver) else None

    def _read_macro(self, call: Call, receiver: int) -> int:
        macros = [each for each in macros_named(call.name) if not each.anywhere and self._is_within(each)]
        # In a method, a word such as `state` or `layout` is a macro only if it is given names.
        macros = macros if call.first or not self.body.macro else []
        for macro in macros:
            Expansion(self, macro, call, receiver).apply()
        if (handler := HANDLERS.get(call.name)) and (call.arguments or call.block or not self.body.macro):
            handler(self, call)
        # Without the gem, the workspace may have a macro of its own by that name.
        elif macros and (macros[0].block != "instance" or macros[0].within or not macros[0].gem):
            with self._inside_macro(call, macros[0]):
                return self.plain_call(call, receiver)
        elif self.owner.form == "class" and not call.receiver and call.name not in _EVALUATING:
            return self._read_unknown_macro(call, receiver)
        return self._read_call(call, receiver)

    def _is_within(self, macro: Macro) -> bool:
        return not macro.within or macro.within in self.body.within

    @contextmanager
    def _inside_macro(self, call: Call, macro: Macro) -> Iterator[None]:
        host, body = self.host(), Body(takes_macros=False, self_side=INSTANCE_SIDE)
        if macro.block == "class":
            body, receiver = replace(self.body, within=(*self.body.within, call.name)), self.scope.receiver
        elif macro.block == "relation":
            model = Expansion(self, macro, call, UNKNOWN).model(call.first) if macro.uses else self.declared(host)
            receiver = self.builtin(RELATION, self.instance(model))
        else:
            receiver = self.self_of(host) if macro.block == "instance" else self.term(Op.EXTERNAL, "?")
        with self.blocks_run_on(body, host, receiver):
            yield

    def _read_unknown_macro(self, call: Call, receiver: int) -> int:
        """The workspace may define it. Its symbols may name methods, and its blocks may run on an instance."""
        host = self.host()
        self.link(host, "include", self.term(Op.NAMESPACE, macro_namespace(call.name)))
        if symbols := _SYMBOL.findall(self.text(call.at.parent) if call.arguments or call.block else ""):
            self.link(host, "pattern", self.term(Op.EXTERNAL, "|".join(map(re.escape, symbols))))
        with self.blocks_run_on(replace(self.body), host, self.either((receiver, self.self_of(host)))):
            return self._read_call(call, receiver)

    # Tests

    def _is_test_group(self, call: Call) -> bool:
        return self.text(call.receiver) in ("", "RSpec") and self._is_test

    def _read_group(self, call: Call) -> int:
        """Its tests see every `let` around them, wherever in its group that is written."""
        holder, outer, lets = self.holder, (self._lets, self._own_lets, self._described), {}
        if holder == MODULE:
            holder = self.reopen(f"<examples> {self.path}")
            if not self.declarations[holder].bases:
                self.link(holder, "superclass", self.term(Op.BUILTIN, EXAMPLE))
        arguments = self.read_arguments(call.arguments)
        if call.arguments and is_constant(call.arguments[0]):
            self._described = arguments[0]
            lets["subject"] = self.declare("function", "subject", value=self.instance(self._described))
        for let in (call_at(node) for node in statements(call.block) if node.type == "call"):
            if let.name in _LETS and let.block:
                function = self.declare("function", let.first or let.name, let.arguments[0] if let.first else let.at)
                lets[let.first or "subject"] = function
                lets |= {"subject": function} if let.name.startswith("subject") else {}
        self._lets, self._own_lets = self._lets | lets, lets
        with self.evaluating(Body(takes_macros=False, self_side=INSTANCE_SIDE), holder, self.self_of(holder)):
            self.read(call.block)
        self._lets, self._own_lets, self._described = outer
        return UNKNOWN

    def _read_let(self, call: Call, receiver: int) -> int:
        """Its definition if it has a block, else a use."""
        if not (call.block and call.name in _LETS):
            return self.plain_call(call, receiver, self.declared(self._lets[call.name]))
        value = self.read_block(call.block)
        if function := (self._own_lets or {}).get(call.first or "subject"):
            self.declarations[function].value = value
        return UNKNOWN
