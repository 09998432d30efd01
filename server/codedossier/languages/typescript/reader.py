"""The declarations, imports and exports of TypeScript and JavaScript."""

from msgspec.structs import replace
from tree_sitter import Node

from codedossier.ir.links import MODULE, NO_SYMBOL, SELF, UNKNOWN, Declaration, Flag, Op, Use
from codedossier.languages.shared.reader import child_of_type, children
from codedossier.languages.typescript.expressions import FUNCTIONS, ExpressionReader
from codedossier.languages.typescript.markup import COMPONENT_FILES

# The position of the declaration that holds what other files can import.
EXPORTS = 1
# The export that `module.exports = x` makes.
WHOLE_MODULE = "export="
# Where files without imports or exports put their functions and classes.
GLOBALS = "globals"


class TypeScriptReader(ExpressionReader):
    def read_file(self, node: Node) -> None:
        self.declarations.append(Declaration("module", "exports"))
        self._expandos: dict[int, int] = {}
        self.read_all(node)
        if self.path.endswith(COMPONENT_FILES):
            self._export_markup()
        is_script = not self.declarations[EXPORTS].members and all(term.op != Op.IMPORT for term in self.terms)
        if is_script and self.path.endswith((".js", ".d.ts")):
            shared = self.declare("module", GLOBALS)
            self.declarations[shared].namespace = GLOBALS
            for members in (self.declarations[MODULE].members or {}).values():
                for member in members:
                    if self.declarations[member].form != "variable":
                        self.add_member(shared, member)

    def _export_markup(self) -> None:
        """To use a component is to run its markup."""
        name = self.path.rpartition("/")[2]
        if name in self.symbols.local_ids:
            markup = self.declare("function", name)
            self.declarations[markup].symbol = self.symbols.local_ids.index(name)
            self._export("default", self.declared(markup))

    # Modules

    def _read_source(self, node: Node) -> int:
        source = node.child_by_field_name("source")
        if source is None:
            return UNKNOWN
        use: Use = "deferred import" if child_of_type(node, "type") else "import"
        return self.site(use, self.term(Op.IMPORT, self.key(source)), source, "import")

    def _alias(self, owner: int, name: str, target: int, flags: int = 0) -> None:
        self.add_member(owner, self.declare("alias", name, value=target, flags=flags))

    def on_import_statement(self, node: Node) -> None:
        if clause := child_of_type(node, "import_require_clause"):
            module = self.term(Op.SPECIAL, "require", (self._read_source(clause),))
            self._alias(MODULE, self.text(clause.named_child(0)), module)
        module = self._read_source(node)
        for part in children(child_of_type(node, "import_clause")):
            if part.type == "identifier":
                self._alias(MODULE, self.text(part), self.member(module, "default"))
            for item in children(part):
                if item.type == "import_specifier":
                    names = children(item)
                    self._alias(MODULE, self.text(names[-1]), self.member(module, self.key(names[0])))
                else:
                    self._alias(MODULE, self.text(item), module)

    def _export(self, name: str, target: int) -> None:
        self._alias(EXPORTS, name, target, Flag.EXPORTED)

    def on_export_statement(self, node: Node) -> None:
        module, default = self._read_source(node), child_of_type(node, "default")
        decorators = self.read_decorators(node)
        if declaration := node.child_by_field_name("declaration"):
            first_new = len(self.declarations)
            self.read(declaration)
            declared = (self.declarations[MODULE].members or {}) if self.scope.owner == MODULE else {}
            for position, each in enumerate(self.declarations[first_new:], first_new):
                if position in declared.get(each.name, ()):
                    each.decorators = decorators + each.decorators
                    self._export("default" if default else each.name, self.name(each.name))
        elif value := node.child_by_field_name("value"):
            self._export("default", self._read_value("default", default, value))
        elif child_of_type(node, "="):
            self._export(WHOLE_MODULE, self.read_last(node) or UNKNOWN)
        elif clause := child_of_type(node, "export_clause"):
            for names in map(children, children(clause)):
                name = self.key(names[0]) if names else "default"
                self._export(
                    self.key(names[-1]) if names else name, self.member(module, name) if module else self.name(name)
                )
        elif namespace := child_of_type(node, "namespace_export"):
            self._export(self.key(namespace.children[-1]), module)
        elif module:
            self.add_base(EXPORTS, module)

    def on_internal_module(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        with self.inside(self.define("class", name, flags=Flag.STATIC)):
            self.read_all(node.child_by_field_name("body"))

    def on_module(self, node: Node) -> None:
        with self.inside(self.declare("function", "")):
            self.read_all(node.child_by_field_name("body"))

    # Variables

    def _read_value(self, name: str, name_node: Node | None, value: Node | None, receiver: int = UNKNOWN) -> int:
        """A function or class without a name of its own takes the one that it is given."""
        if value is None or name_node is None or self.symbols.named_at(name_node.start_byte) == NO_SYMBOL:
            return self.read_assigned(value)
        if value.type in FUNCTIONS:
            return self.declared(self.read_function(self.declare("function", name, name_node), value, receiver))
        if value.type == "class":
            return self.declared(self._read_class(self.declare("class", name, name_node), value))
        if name == "default":
            return self.declared(self.declare("variable", name, name_node, value=self.read_assigned(value)))
        return self.read_assigned(value)

    def _give_type(self, value: int, declared: int) -> None:
        """Callers see a function's declared type, which may let them leave out what its own list does not mark."""
        self.expect(value, declared)
        if declared and self.terms[value].op == Op.DECLARED:
            function = self.declarations[self.terms[value].at]
            function.parameters = tuple(
                replace(each, optional=each.optional or not each.type) for each in function.parameters
            )

    def on_variable_declarator(self, node: Node) -> None:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name is None:
            return
        declared = self.read_type(node.child_by_field_name("type"))
        value = self._read_value(self.text(name), name, written)
        self._give_type(value, declared)
        if written and written.type == "assignment_expression" and "module.exports =" in self.text(written)[:40]:
            self._export(WHOLE_MODULE, self.name(self.text(name)))
        is_definition = written and written.type in (*FUNCTIONS, "class")
        self.destructure(name, value if is_definition else self.first(declared, value), is_typed=bool(declared))

    def start_variable(self, name: Node, value: int, is_typed: bool) -> None:
        is_outermost = self.scope.outer is None or self.owner.form == "class"
        if self._is_named_by(value, name):
            if is_outermost:
                self.add_member(self.scope.owner, self.terms[value].at)
            else:
                self.bind(self.text(name), value)
        elif is_outermost:
            self.define("alias" if self._is_required(value) else "variable", name, value=value)
        elif self.symbols.named_at(name.start_byte) != NO_SYMBOL and self.owner.form == "function":
            self.bind(self.text(name), self.declared(self.declare("variable", self.text(name), name, value=value)))
        else:
            super().start_variable(name, value, is_typed)

    def _is_required(self, position: int) -> bool:
        term = self.terms[position]
        while term.op == Op.MEMBER:
            term = self.terms[term.parts[0]]
        return term.op == Op.SPECIAL and term.name == "require"

    def on_assignment_expression(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or left.type not in ("identifier", "member_expression"):
            return self.read_last(node) or UNKNOWN
        target, name_node = self.name_of(left)
        name, holder = self.text(name_node), self.text(left.child_by_field_name("object"))
        receiver = self.terms[target].parts[0] if holder else UNKNOWN
        value = self._read_value(name, name_node, right, receiver)
        self.expect(value, target)
        if child_of_type(node, "+="):
            value = self.added(value, target if self.local(name) is not None and not holder else UNKNOWN, value)
        if self.text(left) == "module.exports":
            self._export(WHOLE_MODULE, value)
        elif holder in ("exports", "module.exports"):
            self._export(name, value)
        elif not holder and self.local(name) is not None:
            self.assign(name, value)
            if (scope := self.scope_of(name)) and name in scope.typed:
                scope.names[name] = self.without_value(scope.names[name])
        elif name_node:
            if not self._is_named_by(value, name_node):
                self.site("write", target, name_node)
            if holder.endswith(".defaults"):
                self.note_assignment(target, value, name_node)
            owner = self._holder_of(receiver) if holder else MODULE
            if owner is None and self._is_named_by(value, name_node):
                # It is handed to an object that was made elsewhere, as in `socket.onmessage = …`.
                self.declarations[self.terms[value].at].flags |= Flag.ENTRY
            self._add_assigned(owner, name_node, value)
        return self.first(value, target) if node.type == "assignment_expression" else self.either((target, value))

    on_augmented_assignment_expression = on_assignment_expression

    def _is_named_by(self, value: int, name: Node) -> bool:
        term = self.terms[value]
        symbol = self.symbols.named_at(name.start_byte)
        return term.op == Op.DECLARED and self.declarations[term.at].symbol == symbol != NO_SYMBOL

    def _add_assigned(self, owner: int | None, name: Node, value: int) -> None:
        if owner is None or (owner == MODULE and self.text(name) not in (self.declarations[MODULE].members or {})):
            return
        if self._is_named_by(value, name):
            self.add_member(owner, self.terms[value].at)
        elif not (self.path.endswith(("ts", "tsx")) and owner != MODULE and owner == self.scope.receiver_class):
            flags = Flag.ASSIGNED | (Flag.ON_INSTANCE if owner == self.scope.receiver_class != MODULE else 0)
            self.add_member(owner, self.declare("variable", self.text(name), name, value=value, flags=flags))

    def _holder_of(self, position: int) -> int | None:
        """The declaration of this file that gains a member when one is assigned to the term."""
        term = self.terms[self.type_of(position)]
        if term.op == Op.TYPE_VARIABLE and term.name == SELF:
            return self.scope.receiver_class
        if term.op == Op.DECLARED:
            declaration = self.declarations[term.at]
            return self._holder_of(declaration.value) if declaration.form == "variable" else term.at
        if term.op == Op.INSTANCE and self.terms[term.parts[0]].op == Op.DECLARED:
            return self.terms[term.parts[0]].at
        if term.op == Op.NAME and (members := (self.declarations[MODULE].members or {}).get(term.name)):
            variable = self.declarations[members[0]]
            if variable.form in ("function", "class"):
                return members[0]
            return self._expando(members[0]) if variable.form == "variable" else None
        if term.op == Op.MEMBER and term.name == "prototype":
            owner = self._holder_of(term.parts[0])
            return owner if owner is None or self.declarations[owner].form == "class" else self._prototype(owner)
        return None

    def _expando(self, position: int) -> int:
        """A class that holds what is assigned to a variable's members."""
        variable = self.declarations[position]
        term = self.terms[self.type_of(variable.value)]
        if term.op == Op.INSTANCE and self.terms[term.parts[0]].op == Op.DECLARED:
            return self.terms[term.parts[0]].at
        if position not in self._expandos:
            self._expandos[position] = self.declare("class", "")
            variable.value = self.either((variable.value, self.instance(self.declared(self._expandos[position]))))
        return self._expandos[position]

    def _prototype(self, function: int) -> int:
        if members := (self.declarations[function].members or {}).get("prototype"):
            return self.terms[self.terms[self.type_of(self.declarations[members[0]].value)].parts[0]].at
        shape = self.declare("class", "")
        self.add_member(function, self.declare("variable", "prototype", value=self.instance(self.declared(shape))))
        return shape

    # Functions and classes

    def on_function_declaration(self, node: Node) -> None:
        function = self.define("function", node.child_by_field_name("name"))
        is_constructor = self.declarations[function].name[:1].isupper() and self.path.endswith("js")
        receiver = self.instance(self.declared(self._prototype(function))) if is_constructor else UNKNOWN
        self.read_function(function, node, receiver)

    on_generator_function_declaration = on_function_declaration

    def on_function_signature(self, node: Node) -> None:
        self.read_signature(self.define("function", node.child_by_field_name("name")), node)

    def on_class_declaration(self, node: Node) -> None:
        self._read_class(self.define("class", node.child_by_field_name("name")), node)

    on_abstract_class_declaration = on_class_declaration

    def on_class(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        return self.declared(self._read_class(self.declare("class", self.text(name) or "class", name), node))

    def _read_class(self, owner: int, node: Node) -> int:
        self.declarations[owner].decorators = self.read_decorators(node)
        with self.inside():
            self.declarations[owner].type_parameters = self.read_type_parameters(node)
            for clause in children(child_of_type(node, "class_heritage")):
                if clause.type == "extends_clause":
                    self.add_base(
                        owner, self.instance(self.read_field(clause, "value"), *self.read_type_arguments(clause))
                    )
                else:
                    for base in children(clause):
                        self.add_base(owner, self.read_type(base))
            # A class's members are no variables of its methods, so its body is a block and not a scope of its own.
            self.scope.receiver_class = owner
            decorators: tuple[int, ...] = ()
            for member in children(node.child_by_field_name("body")):
                if member.type == "decorator":
                    decorators += (self.read(member),)
                else:
                    self._read_member(owner, member, decorators)
                    decorators = ()
        return owner

    def _read_member(self, owner: int, node: Node, decorators: tuple[int, ...]) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        flags = self.flags(node)
        receiver = self.scope.receiver = self.declared(owner) if flags & Flag.STATIC else self.self_of(owner)
        if node.type in ("method_signature", "abstract_method_signature", "index_signature"):
            self.read_type_member(owner, node)
        elif node.type == "method_definition":
            method = self.read_function(self.declare("function", self.key(name), name, flags=flags), node, receiver)
            self.declarations[self.add_member(owner, method)].decorators = decorators
            self.declarations[method].parent = owner
            if self.key(name) == "constructor":
                self._read_parameter_properties(owner, method, node)
        elif node.type == "public_field_definition":
            decorators += self.read_decorators(node)
            declared = self.read_type(node.child_by_field_name("type"))
            term = self._read_value(self.key(name), name, value, receiver)
            self._give_type(term, declared)
            if name and self._is_named_by(term, name):
                field = self.terms[term].at
            else:
                flags |= 0 if declared else Flag.ASSIGNED
                field = self.declare("variable", self.key(name), name, value=self.holding(declared, term))
            self.declarations[self.add_member(owner, field)].flags |= flags
            self.declarations[field].decorators = decorators
        else:
            self.read(node)

    def _read_parameter_properties(self, owner: int, constructor: int, node: Node) -> None:
        written = children(node.child_by_field_name("parameters"))
        for each, parameter in zip(written, self.declarations[constructor].parameters, strict=False):
            if child_of_type(each, "accessibility_modifier", "readonly"):
                name = each.child_by_field_name("pattern")
                with self.without_sites():
                    value = parameter.type or self.read_field(each, "value")
                self.add_member(owner, self.declare("variable", self.text(name), name, value=value))

    def on_interface_declaration(self, node: Node) -> None:
        owner = self.define("class", node.child_by_field_name("name"), flags=Flag.ABSTRACT)
        self._read_interface(owner, node, node.child_by_field_name("body"))

    def _read_interface(self, owner: int, node: Node, body: Node | None) -> None:
        with self.inside(owner) as scope:
            self.declarations[owner].type_parameters = self.read_type_parameters(node)
            scope.receiver = self.self_of(owner)
            for base in children(child_of_type(node, "extends_type_clause")):
                self.add_base(owner, self.read_type(base))
            self.read_type_members(owner, body)

    def on_type_alias_declaration(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if value and value.type == "object_type":
            self._read_interface(self.define("class", name, flags=Flag.ABSTRACT), node, value)
            return
        alias = self.define("type", name)
        with self.inside(alias):
            self.declarations[alias].type_parameters = self.read_type_parameters(node)
            self.owner.value = self.read_type(value)

    def on_enum_declaration(self, node: Node) -> None:
        owner = self.define("class", node.child_by_field_name("name"))
        for member in children(node.child_by_field_name("body")):
            name = member.child_by_field_name("name") or member
            self.add_member(
                owner, self.declare("variable", self.key(name), name, value=self.read_field(member, "value"))
            )
