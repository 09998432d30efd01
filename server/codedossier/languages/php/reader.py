"""PHP's classes, functions and closures."""

import re

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Flag, Op, Parameter
from codedossier.languages.php.eloquent import note_conventions
from codedossier.languages.php.names import CALLED, CONSTRUCTOR, NAMES
from codedossier.languages.php.phpdoc import ATTRIBUTE, doc_comment
from codedossier.languages.php.statements import StatementReader
from codedossier.languages.shared.reader import child_of_type, children
from codedossier.languages.shared.writer import Scope

# A member that only a trait has.
TRAIT = "<trait>"
# Before the name of a property that its class assigns to and does not declare.
ASSIGNED = "="
# The name of a site whose term is the dotted key of a setting that is defined there.
SETTING = "=>"

_SETTINGS_FILE = re.compile(r"(?:^|/)config/((?:[\w-]+/)*[\w-]+)\.php$", re.IGNORECASE)
_BASE_TAGS = ("extends", "implements", "template-extends", "template-implements")


class PhpReader(StatementReader):
    def read_file(self, root: Node) -> None:
        super().read_file(root)
        if (found := _SETTINGS_FILE.search(self.path)) and (returned := child_of_type(root, "return_statement")):
            self._note_settings(found[1].replace("/", "."), child_of_type(returned, "array_creation_expression"))

    def _note_settings(self, outer: str, array: Node | None) -> None:
        if array:
            self.site("read", self.joined(self.scalar, [outer]), array, SETTING)
        for entry in children(array):
            key = self.terms[self.read(child_of_type(entry, "string", "encapsed_string"))]
            if key.op == Op.TEXT and child_of_type(entry, "=>"):
                self.site("read", self.joined(self.scalar, [f"{outer}.{key.name}"]), entry, SETTING)
                self._note_settings(f"{outer}.{key.name}", child_of_type(entry, "array_creation_expression"))

    # What all declarations have

    def _flags(self, node: Node) -> int:
        is_private = any(each.type == "visibility_modifier" and each.text == b"private" for each in node.children)
        is_static = child_of_type(node, "static_modifier")
        return (Flag.PRIVATE if is_private else Flag.EXPORTED) | (Flag.STATIC if is_static else 0)

    def _read_attributes(self, node: Node, comment: Node | None) -> tuple[int, ...]:
        groups = children(node.child_by_field_name("attributes"))
        return *(term for group in groups for term in self.read_all(group) if term), *self.read_annotations(comment)

    def on_attribute(self, node: Node) -> int:
        name, arguments = node.children[0], self.read_all(node.child_by_field_name("parameters"))
        if self.last_name(name) == "DataProvider" and arguments:
            self._note_provider(self.terms[arguments[0]].name, node)
        return self.site("alias", self.call(self.read_class(name), *arguments), name, ATTRIBUTE)

    def _note_provider(self, method: str, node: Node) -> None:
        self.site("read", self.member(self.scope.receiver, method + CALLED), node, method)

    def _add_method(self, method: int, name: str) -> int:
        """It is looked up in lower case. A call on a receiver of unknown type finds it as it is written."""
        if name != name.lower():
            alias = self.declare("alias", name, value=self.declared(method))
            self.add_member(self.scope.owner, alias, name.lower() + CALLED)
        return self.add_member(self.scope.owner, method, name + CALLED)

    # Classes

    def on_class_declaration(self, node: Node) -> int:
        name, comment = node.child_by_field_name("name"), doc_comment(node)
        flags = Flag.EXPORTED | (Flag.ABSTRACT if node.type == "interface_declaration" else 0)
        members = children(node.child_by_field_name("body"))
        with self.at_top():
            owner = self.define_global("class", name, flags) if name else self.declare("class", "")
            self.scope = Scope(self.scope, owner, receiver_class=owner)
            self.owner.type_parameters = self.bind_templates(comment)
            self.scope.receiver = self.self_of(owner)
            self.owner.decorators = self._read_attributes(node, comment)
            self._read_bases(node, comment, [each for each in members if each.type == "use_declaration"])
            for member in members:
                self.read(member)
            self._read_magic_members(comment)
            self._type_properties(owner)
            if node.type == "trait_declaration":
                self.add_member(owner, self.declare("variable", TRAIT))
        return self.declared(owner)

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_anonymous_class = on_class_declaration

    def _read_bases(self, node: Node, comment: Node | None, uses: list[Node]) -> None:
        """In the order in which members are looked for: traits, the parent, interfaces."""
        tags = [
            *self.tags(comment, *_BASE_TAGS),
            *(tag for each in uses for tag in self.tags(doc_comment(each), "use")),
        ]
        stated = {self.terms[term].parts[:1]: term for term in (self.doc_type(tag) for tag in tags)}
        for clause in (*uses, child_of_type(node, "base_clause"), child_of_type(node, "class_interface_clause")):
            for base in [self.read_class(each) for each in children(clause) if each.type in NAMES]:
                self.add_base(self.scope.owner, stated.get((base,)) or self.instance(base))
                if clause and clause.type == "base_clause":
                    self.set_parent(base)
        if node.type == "enum_declaration":
            self.add_base(self.scope.owner, self.instance(self.class_named("\\BackedEnum")))

    def on_use_declaration(self, node: Node) -> None:
        """`A::run insteadof B` and `run as start`."""
        traits = self.either(self.class_named(self.text(each)) for each in children(node) if each.type in NAMES)
        for clause in children(child_of_type(node, "use_list")):
            trait, _, method = self.text(clause.children[0]).rpartition("::")
            alias = self.text(clause.children[-1]) if clause.type == "use_as_clause" else method
            if clause.children[-1].type in NAMES:
                value = self.member(self.class_named(trait) if trait else traits, method + CALLED)
                self.add_member(self.scope.owner, self.declare("alias", alias, value=value), alias.lower() + CALLED)

    def _read_magic_members(self, comment: Node | None) -> None:
        owner = self.scope.owner
        for name, stated in self.stated_variables(comment, "property", "property-read", "property-write").items():
            if stated:
                self.add_member(owner, self.declare("variable", name, value=stated, flags=Flag.FALLBACK))
        for tokens in self.tags(comment, "method"):
            if len(tokens) > 2 and tokens[0] == "static" and tokens[2] != "(":
                tokens.popleft()
            if (result := self.doc_type(tokens)) and len(tokens) > 1 and tokens[1] == "(":
                method = self.declare("function", tokens[0], value=result, flags=Flag.FALLBACK)
                self.add_member(owner, method, tokens[0].lower() + CALLED)

    def _type_properties(self, owner: int) -> None:
        """One without a declared type has those of all that its class assigns to it."""
        for key in [key for key in self.assigned if key[0] == owner]:
            name, value = key[1], self.either(self.assigned.pop(key))
            if not (declared := (self.owner.members or {}).get(name)):
                self.add_member(owner, self.declare("variable", name, value=value), ASSIGNED + name)
            elif (field := self.declarations[declared[0]]).flags & Flag.ASSIGNED:
                field.value = self.either((field.value, value))

    # Properties and constants

    def _define_property(self, name: Node, flags: int, declared: int, value: int = UNKNOWN) -> int:
        flags |= 0 if declared else Flag.ASSIGNED
        field = self.declare("variable", self.text(name), name, value=self.holding(declared, value), flags=flags)
        self.declarations[field].parent = self.scope.receiver_class
        return self.add_member(self.scope.receiver_class, field)

    def on_property_declaration(self, node: Node) -> None:
        comment = doc_comment(node)
        stated, written = self.stated_variables(comment, "var"), self.read_type_in(node, "type")
        attributes = self._read_attributes(node, comment)
        for element in children(node):
            if variable := element.type == "property_element" and element.child_by_field_name("name"):
                name, value = variable.children[-1], self.read_field(element, "default_value")
                declared = self.first(stated.get(self.text(name)) or stated.get("", UNKNOWN), written)
                field = self._define_property(name, self._flags(node), declared, value)
                self.declarations[field].decorators = attributes
        for hook in children(child_of_type(node, "property_hook_list")):
            with self.inside():
                self.read_field(hook, "body")

    def on_const_declaration(self, node: Node) -> None:
        for element in children(node):
            if element.type == "const_element":
                name, value, flags = element.children[0], self.read(element.children[-1]), self._flags(node)
                if self.owner.form == "class":
                    self.define("variable", name, value=value, flags=flags | Flag.STATIC)
                else:
                    self.define_global("variable", name, flags, value)

    def on_enum_case(self, node: Node) -> None:
        self.read_field(node, "value")
        case = self.instance(self.declared(self.scope.owner))
        self.define("variable", node.child_by_field_name("name"), value=case, flags=Flag.EXPORTED | Flag.STATIC)

    # Functions

    def on_function_definition(self, node: Node) -> None:
        with self.at_top():
            self._read_function(self.define_global("function", node.child_by_field_name("name"), Flag.EXPORTED), node)

    def on_method_declaration(self, node: Node) -> None:
        name, flags = node.child_by_field_name("name"), self._flags(node)
        is_magic = self.text(name).startswith("__") and self.text(name) + CALLED != CONSTRUCTOR
        flags |= Flag.ENTRY if is_magic or node.child_by_field_name("attributes") else 0
        flags |= 0 if node.child_by_field_name("body") else Flag.ABSTRACT
        flags |= Flag.KEPT if self.text(name) + CALLED == CONSTRUCTOR else 0
        method = self._add_method(self.declare("function", self.text(name), name, flags=flags), self.text(name))
        note_conventions(self, method, self._read_function(method, node))

    def _read_function(self, function: int, node: Node) -> int:
        """Gives what its body returns."""
        comment = doc_comment(node)
        self.declarations[function].decorators = self._read_attributes(node, comment)
        for tokens in self.tags(comment, "dataProvider"):
            self._note_provider(tokens[0] if tokens else "", node)
        with self.inside(function):
            self.owner.type_parameters = self.bind_templates(comment)
            inherits = self.scope.receiver and "@inheritdoc" in self.text(comment).lower()
            inherited = self.member(self.super_of_self(), self.owner.name + CALLED) if inherits else UNKNOWN
            self.owner.parameters = self._read_parameters(node, self.stated_variables(comment, "param"))
            self._bind_parameters(inherited)
            declared = self.first(self.stated_type(comment, "return"), self.read_type_in(node, "return_type"))
            self.read_field(node, "body")
            returned = self.either(self.scope.returns)
            # The name of a class is declared as a string.
            is_class = declared == self.scalar and self.terms[returned].op == Op.NAME
            self.owner.value = returned if is_class else self.holding(declared, returned)
            if inherited and not declared:
                self.owner.value = self.first(returned, self.call(inherited))
        return returned

    def _read_parameters(self, node: Node, stated: dict[str, int]) -> tuple[Parameter, ...]:
        parameters = []
        for each in children(node.child_by_field_name("parameters")):
            name = each.child_by_field_name("name") or each
            while name.child_count:
                name = name.children[-1]
            self._read_attributes(each, None)
            declared = stated.get(self.text(name)) or self.stated_type(doc_comment(each), "var")
            declared = self.first(declared, self.read_type_in(each, "type"))
            default, is_rest = each.child_by_field_name("default_value"), each.type == "variadic_parameter"
            self.read(default)
            if each.type == "property_promotion_parameter":
                self._define_property(name, self._flags(each), declared)
            parameters.append(Parameter(self.text(name), declared, bool(default), "rest" if is_rest else "one"))
        return tuple(parameters)

    def _bind_parameters(self, model: int) -> None:
        """One without a type has that of the parameter in its place in the function `model`."""
        for position, each in enumerate(self.owner.parameters):
            declared = each.type or (model and self.term(Op.PARAMETER, "", (model,), position))
            self.bind(each.name, self.array_of(declared) if each.takes == "rest" else declared)

    def on_anonymous_function(self, node: Node) -> int:
        # A closure takes the values that variables have where it is written.
        captured = dict(self.scope.names) if node.type == "arrow_function" else {}
        for variable in children(child_of_type(node, "anonymous_function_use_clause")):
            if variable.type == "variable_name":
                captured[self.text(variable)[1:]] = self.read(variable)

        def finish() -> None:
            self.scope.names.update(captured)
            self._bind_parameters(self.contexts.get(self.scope.owner, UNKNOWN))
            declared, value = self.read_type_in(node, "return_type"), self.read_field(node, "body")
            self.owner.value = declared or self.either((value, *self.scope.returns))

        closure = self.declare_lambda(self._read_parameters(node, {}), finish)
        self.declarations[self.terms[closure].at].symbol = self.symbols.named_at(node.start_byte)
        return closure

    on_arrow_function = on_anonymous_function
