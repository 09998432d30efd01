"""Kotlin's declarations and imports."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Flag, Form, Op, Parameter
from codedossier.languages.java.annotated import list_listener
from codedossier.languages.java.expressions import CONSTRUCTOR, TYPE
from codedossier.languages.java.reader import package_namespace
from codedossier.languages.kotlin import generated
from codedossier.languages.kotlin.statements import VARIABLES, StatementReader
from codedossier.languages.kotlin.types import CALLED, COMPANION, after, name_at, of_type
from codedossier.languages.shared.reader import child_of_type, children, text_of
from codedossier.languages.shared.writer import Scope

_MODIFIERS = {"private": Flag.PRIVATE, "override": Flag.OVERRIDE, "actual": Flag.OVERRIDE, "operator": Flag.KEPT}
_BODIES = ("class_body", "enum_class_body")


def _modifiers(node: Node) -> set[str]:
    """With the last names of its annotations."""
    written = children(child_of_type(node, "modifiers"))
    return {re.split("[@:.]", text_of(each).partition("(")[0])[-1] for each in written}


class KotlinReader(StatementReader):
    def read_file(self, root: Node) -> None:
        name = self.text(child_of_type(child_of_type(root, "package_header"), "identifier"))
        self.package = self.declare("module", "package")
        self.declarations[self.package].namespace = package_namespace(name)
        self.add_base(MODULE, self.term(Op.EXTERNAL, name))
        # Initializers see the parameters of their class's primary constructor, and its functions do not.
        self._initializer_scopes: dict[int, Scope] = {}
        self.on_any(root)
        for key, members in (self.declarations[MODULE].members or {}).items():
            for member in members:
                declaration = self.declarations[member]
                if declaration.form != "alias" and not declaration.flags & Flag.PRIVATE:
                    self.add_member(self.package, member, key)
        generated.add_file_class(self, self.package, " ".join(map(self.text, of_type(root, "file_annotation"))))

    def on_package_header(self, node: Node) -> None:
        """It was read first."""

    on_file_annotation = on_getter = on_setter = on_package_header

    def on_import_header(self, node: Node) -> None:
        parts = [name_at(each) for each in children(child_of_type(node, "identifier"))] or [""]
        is_wildcard = child_of_type(node, "wildcard_import")
        first_class = next((at for at, part in enumerate(parts) if part[:1].isupper()), len(parts) - (not is_wildcard))
        outer = term = self.term(Op.EXTERNAL, ".".join(parts[:first_class]))
        for part in parts[first_class:]:
            outer, term = term, self.member(term, part)
        self.site("import", term, node, "import")
        if is_wildcard:
            self.add_base(MODULE, term)
            return
        name = name_at(child_of_type(child_of_type(node, "import_alias"), "type_identifier")) or parts[-1]
        self.add_member(MODULE, self.declare("alias", name, value=term))
        self.add_member(MODULE, self.declare("alias", name + CALLED, value=self.member(outer, parts[-1] + CALLED)))

    def _flags(self, node: Node) -> int:
        modifiers = _modifiers(node)
        flags = sum({_MODIFIERS.get(each, 0) for each in modifiers})
        is_top = self.scope.owner == MODULE
        if not modifiers & {"private", "internal"} and (is_top or self.owner.flags & Flag.EXPORTED):
            flags |= Flag.EXPORTED if self.owner.form in ("module", "class") else 0
        # A call binds to the `expect`, and one `actual` or another runs.
        return flags | (Flag.FALLBACK if is_top and "actual" in modifiers else 0)

    def _declare(self, form: Form, node: Node, name: Node | None, key: str = "") -> int:
        """A member of what is being read, with the modifiers and annotations of `node`."""
        position = self.declare(form, name_at(name), name, flags=self._flags(node))
        self.declarations[position].decorators = self.read_annotations(child_of_type(node, "modifiers"))
        self.add_member(self.scope.owner, position, key)
        return position

    def on_type_alias(self, node: Node) -> None:
        alias = self.declarations[self._declare("type", node, child_of_type(node, "type_identifier"))]
        with self.inside():
            alias.type_parameters = self.read_type_parameters(node)
            alias.value = self.read_type_of(node)

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        owner = self._declare("class", node, child_of_type(node, "type_identifier"))
        declaration = self.declarations[owner]
        declaration.flags |= Flag.ABSTRACT if child_of_type(node, "interface") else 0
        if declaration.name.isupper():
            self.add_member(self.scope.owner, owner, declaration.name + TYPE)
        self._read_class(owner, node)
        if "data" in _modifiers(node):
            generated.add_data_members(self, owner)

    def on_object_declaration(self, node: Node) -> None:
        owner = self._declare("class", node, child_of_type(node, "type_identifier"))
        self._read_class(owner, node)
        generated.add_instance(self, owner)

    def on_companion_object(self, node: Node) -> None:
        name = name_at(child_of_type(node, "type_identifier")) or "Companion"
        owner = self.add_member(self.scope.owner, self.declare("class", name, flags=self._flags(node) & ~Flag.PRIVATE))
        self.add_member(self.scope.owner, owner, COMPANION)
        self._read_class(owner, node)
        generated.add_statics(self, self.scope.owner, owner)

    def on_object_literal(self, node: Node) -> int:
        owner = self.declare("class", "")
        self._read_class(owner, node)
        return self.instance(self.declared(owner))

    def on_enum_entry(self, node: Node) -> None:
        name, enumeration = child_of_type(node, "simple_identifier") or node, self.declared(self.scope.owner)
        self.read_call(enumeration, name, node)
        entry = self.declarations[self._declare("variable", node, name)]
        entry.value, entry.flags = self.instance(enumeration), entry.flags | Flag.KEPT
        if child_of_type(node, "class_body"):
            owner = self.declare("class", "")
            self.add_base(owner, entry.value)
            self._read_class(owner, node)

    def _read_class(self, owner: int, node: Node) -> None:
        declaration = self.declarations[owner]
        with self.inside():
            declaration.type_parameters = self.read_type_parameters(node)
            if child_of_type(node, "enum"):
                self.add_base(owner, self.builtin("Enum", self.instance(self.declared(owner))))
            specifiers = [part for each in of_type(node, "delegation_specifier") for part in children(each)]
            for each in specifiers:
                self.add_base(owner, self.read_type(child_of_type(each, "user_type") or each))
            with self.inside(owner) as scope:
                scope.receiver, scope.receiver_class = self.self_of(owner), owner
                self.bind(f"this@{declaration.name}", scope.receiver)
                self.bind("this", UNKNOWN)
                parameters = self._read_primary_constructor(child_of_type(node, "primary_constructor"))
                self._initializer_scopes[owner] = replace(scope, outer=scope, names=parameters)
            with self.inside():
                self.scope.names.update(parameters)
                self._read_delegations(specifiers)
            outer, self.scope = self.scope, scope
            self._read_members(child_of_type(node, *_BODIES))
            self.scope = outer

    def _read_delegations(self, specifiers: list[Node]) -> None:
        for specifier in specifiers:
            if specifier.type == "explicit_delegation":
                self.read(after(specifier, "by"))
            elif written := child_of_type(specifier, "user_type"):
                with self.without_sites():
                    named, name = self.type_name(written)
                self.read_call(named, name, specifier)

    def _read_members(self, body: Node | None) -> None:
        for member in body.named_children if body else ():
            self.read(member)

    def _read_primary_constructor(self, node: Node | None) -> dict[str, int]:
        """It has the symbol of its class. Gives the parameters that are no properties."""
        if node is None:
            return {}
        constructor = self.declare("function", self.owner.name, flags=self._flags(node) & Flag.PRIVATE)
        declaration = self.declarations[self.add_member(self.scope.owner, constructor, CONSTRUCTOR)]
        declaration.symbol = self.owner.symbol
        declaration.decorators = self.read_annotations(child_of_type(node, "modifiers"))
        plain: dict[str, int] = {}
        for written in of_type(node, "class_parameter"):
            name, is_property = (
                child_of_type(written, "simple_identifier"),
                child_of_type(written, "binding_pattern_kind"),
            )
            with self.inside() as scope:
                scope.names |= plain
                parameter = self._read_parameter(written, child_of_type(written, "modifiers"), after(written, "="))
            declaration.parameters += (parameter,)
            if is_property:
                field = self.define("variable", name, value=self._held(parameter), flags=self._flags(written))
                self.declarations[field].decorators, parameter.decorators = parameter.decorators, ()
                generated.add_accessors(self, field, is_mutable=self.text(is_property) == "var")
            else:
                plain[parameter.name] = self._held(parameter)
        return plain

    def _read_initializer(self, node: Node | None, expected: int = UNKNOWN) -> int:
        outer, self.scope = self.scope, self._initializer_scopes.get(self.scope.owner, self.scope)
        with self.inside():
            count = len(self.sites)
            value = self.made_anew(self.read_as(node, expected), count)
        self.scope = outer
        return value

    def on_anonymous_initializer(self, node: Node) -> None:
        outer, self.scope = self.scope, self._initializer_scopes.get(self.scope.owner, self.scope)
        with self.inside(self.declare("function", "")):
            self.on_any(node)
        self.scope = outer

    # Functions

    def on_function_declaration(self, node: Node) -> None:
        name, body = child_of_type(node, "simple_identifier"), child_of_type(node, "function_body")
        function = self._declare("function", node, name, name_at(name) + CALLED)
        declaration = self.declarations[function]
        declaration.flags |= Flag.ABSTRACT if body is None else Flag.ENTRY if declaration.name == "main" else 0
        heading = child_of_type(node, "modifiers"), child_of_type(node, "function_value_parameters")
        list_listener(self, function, _modifiers(node), heading)
        with self._inside_member(function, node):
            result = self._read_body(body)
            declaration.value = declaration.value or result

    def on_secondary_constructor(self, node: Node) -> None:
        owner, constructor = (
            self.scope.owner,
            self._declare("function", node, child_of_type(node, "constructor"), CONSTRUCTOR),
        )
        self.declarations[constructor].name = self.owner.name
        with self._inside_member(constructor, node):
            if delegation := child_of_type(node, "constructor_delegation_call"):
                keyword = delegation.children[0]
                superclass = self.term(Op.SPECIAL, "superclass", self.declarations[owner].bases)
                self.read_call(self.declared(owner) if keyword.type == "this" else superclass, keyword, delegation)
            self.read(child_of_type(node, "statements"))

    @contextmanager
    def _inside_member(self, position: int, node: Node) -> Iterator[None]:
        """Reads the heading of a function or a property, and opens its body."""
        declaration = self.declarations[position]
        with self.inside():
            declaration.type_parameters = self.read_type_parameters(node)
            receiver = self.read_type_in(node, "receiver")
            declaration.value = self.read_type_of(child_of_type(node, "variable_declaration") or node)
            written = of_type(child_of_type(node, "function_value_parameters"), "parameter")
            declaration.parameters = tuple(self._read_parameter(each, _modifiers_before(each)) for each in written)
            self.set_receiver(position, receiver)
            with self.inside(position) as scope:
                if receiver:
                    scope.receiver = receiver
                    scope.names |= {f"this@{declaration.name}": receiver, "this": UNKNOWN}
                for parameter, each in zip(declaration.parameters, written, strict=True):
                    if (sign := each.next_sibling) and sign.type == "=":
                        parameter.optional = True
                        self.read_as(sign.next_named_sibling, parameter.type)
                    self.bind(parameter.name, self._held(parameter))
                yield

    def _read_parameter(self, node: Node, modifiers: Node | None, default: Node | None = None) -> Parameter:
        name, declared = name_at(child_of_type(node, "simple_identifier")), self.read_type_of(node)
        self.read_as(default, declared)
        is_rest = any(self.text(each) == "vararg" for each in children(modifiers))
        annotations = self.read_annotations(modifiers)
        return Parameter(name, declared, is_rest or bool(default), "rest" if is_rest else "one", decorators=annotations)

    def _held(self, parameter: Parameter) -> int:
        return self.array_of(parameter.type) if parameter.takes == "rest" else parameter.type

    def _read_body(self, body: Node | None) -> int:
        """Gives the value of one that is an expression."""
        if expression := after(body, "="):
            return self.read_result(expression)
        self.read(body)
        return UNKNOWN

    # Properties

    def on_property_declaration(self, node: Node) -> None:
        written, delegate = child_of_type(node, *VARIABLES), child_of_type(node, "property_delegate")
        name = child_of_type(written, "simple_identifier")
        if name is None or (node.parent and node.parent.type == "statements"):
            with self.without_sites():
                declared = self.read_type_of(written)
            count = len(self.sites)
            value = self.made_anew(self.read_as(after(node, "="), declared), count)
            self.bind_variable(written, value or self._read_delegate(delegate))
            return
        field = self._declare("variable", node, name)
        declaration, accessors = self.declarations[field], _accessors(node)
        with self._inside_member(field, node):
            result = UNKNOWN
            for accessor in accessors:
                self.bind("field", declaration.value)
                self.bind_variable(child_of_type(accessor, "parameter_with_optional_type"), declaration.value)
                declaration.decorators += self.read_annotations(child_of_type(accessor, "modifiers"))
                body = self._read_body(child_of_type(accessor, "function_body"))
                result = body if accessor.type == "getter" else result
        value = self._read_initializer(after(node, "="), declaration.value) or self._read_delegate(delegate) or result
        declaration.value = self.holding(declaration.value, value)
        generated.add_accessors(self, field, self.text(child_of_type(node, "binding_pattern_kind")) == "var")

    def _read_delegate(self, delegate: Node | None) -> int:
        if delegate is None:
            return UNKNOWN
        return self.operate(delegate, self._read_initializer(after(delegate, "by")), "getValue", UNKNOWN, UNKNOWN)


def _modifiers_before(parameter: Node) -> Node | None:
    before = parameter.prev_named_sibling
    return before if before and before.type == "parameter_modifiers" else None


def _accessors(node: Node) -> list[Node]:
    """On lines of their own, the grammar puts them beside their property."""
    found, following = of_type(node, "getter", "setter"), node.next_named_sibling
    while following and (following.is_extra or following.type in ("getter", "setter")):
        found += [] if following.is_extra else [following]
        following = following.next_named_sibling
    return found
