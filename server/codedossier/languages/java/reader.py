"""Java's declarations and imports."""

from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Flag, Op, Parameter
from codedossier.languages.java.annotated import MANAGED, add_lombok_members, annotation_names, list_listener
from codedossier.languages.java.expressions import CONSTRUCTOR, TYPE, ExpressionReader, component_key
from codedossier.languages.shared.reader import child_of_type, children

_MODIFIERS = {"static": Flag.STATIC, "private": Flag.PRIVATE, "public": Flag.EXPORTED, "protected": Flag.EXPORTED}


def package_namespace(name: str) -> str:
    return f"package {name}"


class JavaReader(ExpressionReader):
    def read_file(self, node: Node) -> None:
        package = self.declare("module", "package")
        written = child_of_type(child_of_type(node, "package_declaration"), "identifier", "scoped_identifier")
        self.declarations[package].namespace = package_namespace(self.text(written))
        self.add_base(MODULE, self.term(Op.EXTERNAL, self.text(written)))
        self.read_all(node)
        for name, members in (self.declarations[MODULE].members or {}).items():
            for member in members:
                if self.declarations[member].form == "class":
                    self.add_member(package, member, name)

    def on_package_declaration(self, node: Node) -> None:
        """It was read first."""

    on_module_declaration = on_package_declaration

    def on_import_declaration(self, node: Node) -> None:
        parts = self.text(child_of_type(node, "identifier", "scoped_identifier")).split(".")
        first_class = next((position for position, part in enumerate(parts) if part[:1].isupper()), len(parts))
        term = self.term(Op.EXTERNAL, ".".join(parts[:first_class]))
        outer = term
        for part in parts[first_class:]:
            outer, term = term, self.member(term, part)
        is_wildcard, is_static = child_of_type(node, "asterisk"), child_of_type(node, "static")
        self.site("import", outer if is_static and not is_wildcard else term, node, "import")
        if is_wildcard:
            self.add_base(MODULE, term)
            return
        self.add_member(MODULE, self.declare("alias", parts[-1], value=term))
        if parts[-1].isupper():
            self.add_member(MODULE, self.declare("alias", parts[-1] + TYPE, value=term))
        if is_static:
            self.add_member(MODULE, self.declare("alias", f"{parts[-1]}()", value=self.member(outer, f"{parts[-1]}()")))

    def _read_annotations(self, node: Node) -> tuple[int, ...]:
        return tuple(filter(None, self.read_all(child_of_type(node, "modifiers"))))

    def _read_flags(self, node: Node) -> int:
        modifiers = child_of_type(node, "modifiers")
        written = modifiers.children if modifiers else []
        flags = sum({_MODIFIERS.get(each.type, 0) for each in written})
        if self.owner.form == "class":
            flags |= self.owner.flags & Flag.EXPORTED if self.owner.flags & Flag.ABSTRACT else 0
            flags &= ~0 if self.owner.flags & Flag.EXPORTED else ~Flag.EXPORTED
        return flags | (Flag.OVERRIDE if "Override" in annotation_names(node) else 0)

    def on_class_declaration(self, node: Node) -> None:
        flags = self._read_flags(node) | (Flag.ABSTRACT if node.type == "interface_declaration" else 0)
        owner = self.define("class", node.child_by_field_name("name"), flags=flags)
        self.declarations[owner].decorators = self._read_annotations(node)
        if (name := self.declarations[owner].name).isupper():
            self.add_member(self.scope.owner, owner, name + TYPE)
        with self.inside():
            self.declarations[owner].type_parameters = self.read_type_parameters(node)
            if node.type == "enum_declaration":
                self.add_base(owner, self.builtin("Enum", self.instance(self.declared(owner))))
            for clause in children(node):
                if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
                    for base in children(child_of_type(clause, "type_list") or clause):
                        self.add_base(owner, self.read_type(base))
            self.read_class_body(owner, node.child_by_field_name("body"), node.child_by_field_name("parameters"))
        if annotation_names(node) & MANAGED:
            for constructor in (self.declarations[owner].members or {}).get(CONSTRUCTOR, ()):
                self.declarations[constructor].flags |= Flag.KEPT
        if b"lombok." in self._source:
            with self.inside(owner):
                add_lombok_members(self, owner, node)

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def read_class_body(self, owner: int, body: Node | None, components: Node | None = None) -> None:
        with self.inside(owner) as scope:
            scope.receiver, scope.receiver_class = self.self_of(owner), owner
            self.read_all(body)
            if components:
                self._read_components(components)

    def _read_components(self, components: Node) -> None:
        parameters = self._read_parameters(components)
        members = self.owner.members or {}
        for position, (name, parameter) in enumerate(parameters):
            self.add_member(self.scope.owner, self.declare("variable", component_key(position), value=parameter.type))
            self.define("variable", name, value=parameter.type)
            if f"{parameter.name}()" not in members:
                accessor = self.declare("function", parameter.name, name, value=parameter.type)
                self.add_member(self.scope.owner, accessor, f"{parameter.name}()")
        for constructor in members.get(CONSTRUCTOR, ()):
            if self.declarations[constructor].flags & Flag.ASSIGNED:
                self.declarations[constructor].flags ^= Flag.ASSIGNED
                self.declarations[constructor].parameters = tuple(parameter for _, parameter in parameters)

    def on_enum_constant(self, node: Node) -> None:
        name, enumeration = node.child_by_field_name("name"), self.declared(self.scope.owner)
        arguments = self.read_all(node.child_by_field_name("arguments"))
        if name:
            self.site("call", self.call(enumeration, *arguments), name)
        self.define("variable", name, value=self.instance(enumeration), flags=Flag.KEPT)
        if body := node.child_by_field_name("body"):
            self.read_anonymous_class(self.instance(enumeration), body)

    def on_field_declaration(self, node: Node) -> None:
        annotations = self._read_annotations(node)
        flags, declared = self._read_flags(node), self.read_type(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator"):
            name = declarator.child_by_field_name("name")
            field = self.declarations[self.define("variable", name, flags=flags)]
            field.value, field.decorators = self.read_declarator(declarator, declared), annotations

    on_constant_declaration = on_field_declaration

    def on_method_declaration(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        flags = self._read_flags(node) | (0 if body else Flag.ABSTRACT)
        # A compact constructor takes its parameters from the record, once those have been read.
        flags |= Flag.ASSIGNED if node.type == "compact_constructor_declaration" else 0
        if "constructor" in node.type and flags & Flag.PRIVATE and not children(node.child_by_field_name("parameters")):
            flags |= Flag.KEPT
        flags |= Flag.KEPT if node.type == "annotation_type_element_declaration" else 0
        method = self.declare("function", self.text(name), name, flags=flags)
        heading = child_of_type(node, "modifiers"), node.child_by_field_name("parameters")
        list_listener(self, method, annotation_names(node), heading)
        self.declarations[method].decorators = self._read_annotations(node)
        self.add_member(self.scope.owner, method, CONSTRUCTOR if "constructor" in node.type else f"{self.text(name)}()")
        with self.inside():
            self.declarations[method].type_parameters = self.read_type_parameters(node)
            parameters = [parameter for _, parameter in self._read_parameters(node.child_by_field_name("parameters"))]
            self.declarations[method].parameters = tuple(parameters)
            self.declarations[method].value = self.read_type(node.child_by_field_name("type"))
            for thrown in children(child_of_type(node, "throws")):
                self.read_type(thrown)
            with self.inside(method):
                for each in parameters:
                    self.bind(each.name, self.array_of(each.type) if each.takes == "rest" else each.type)
                self.later(lambda: self.read(body))

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def _read_parameters(self, node: Node | None) -> list[tuple[Node | None, Parameter]]:
        parameters: list[tuple[Node | None, Parameter]] = []
        for written in children(node):
            annotations = self._read_annotations(written)
            if written.type == "formal_parameter":
                name = written.child_by_field_name("name")
                declared = self.with_dimensions(self.read_type(written.child_by_field_name("type")), written)
                parameters.append((name, Parameter(self.text(name), declared, decorators=annotations)))
            elif written.type == "spread_parameter":
                parts = [part for part in children(written) if part.type != "modifiers"]
                name = parts[-1].child_by_field_name("name")
                declared = self.read_type(parts[0]) if len(parts) > 1 else UNKNOWN
                parameters.append((name, Parameter(self.text(name), declared, True, "rest", decorators=annotations)))
        return parameters
