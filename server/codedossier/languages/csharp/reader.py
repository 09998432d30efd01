"""C#'s namespaces, usings, types and members."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Flag, Form, Op, Parameter
from codedossier.languages.csharp.expressions import ExpressionReader
from codedossier.languages.csharp.types import CALLED, CONSTRUCTOR, INDEXER, type_key
from codedossier.languages.shared.namespaces import ANY_TYPE, ROOT, add_extension, open_namespace, open_root
from codedossier.languages.shared.reader import child_of_type, children
from codedossier.languages.shared.writer import Scope

# What the `using` directives of a scope open is listed under this key, and `global using` ones in this namespace.
USINGS = "<usings>"
# A member that only an abstract class has.
ABSTRACT = "<abstract>"

# The name of a site that makes no edge, and says on which line an attribute is.
_ATTRIBUTE = "[]"
# Called by the runtime, by a framework, or by syntax that does not name them.
_CALLED_UNNAMED = re.compile(
    r"Configure(Services)?|Invoke(Async)?|On(Get|Post)\w*|Dispose(Async)?|Deconstruct|Get(Async)?Enumerator|GetAwaiter"
)
_IS_FIXED = re.compile(r"\b(const|readonly)\b")
_MODIFIERS = {
    "static": Flag.STATIC,
    "override": Flag.OVERRIDE,
    "public": Flag.EXPORTED,
    "protected": Flag.EXPORTED,
}


class WrittenParameter(NamedTuple):
    # None for `params`, which the grammar gives no node of its own.
    node: Node | None
    type: Node | None
    name: Node | None


def written_parameters(parameters: Node | None) -> Iterator[WrittenParameter]:
    for node in children(parameters):
        if node.type == "parameter":
            yield WrittenParameter(node, node.child_by_field_name("type"), node.child_by_field_name("name"))
    if parameters and (name := parameters.child_by_field_name("name")):
        yield WrittenParameter(None, parameters.child_by_field_name("type"), name)


class CSharpReader(ExpressionReader):
    def read_file(self, root: Node) -> None:
        # The prelude's types are in no namespace.
        if self.path:
            open_root(self)
        self.read(root)

    # Namespaces

    def on_namespace_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        with self.inside():
            open_namespace(self, re.findall(r"\w+", self.text(name)))
            for child in children(node):
                if child != name:
                    self.read(child)

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_using_directive(self, node: Node) -> None:
        """What it names is looked up without the usings beside it."""
        alias, written = node.child_by_field_name("name"), (children(node) or [node])[-1]
        if child_of_type(node, "global"):
            holder = self.declare("module", "")
            self.declarations[holder].namespace = USINGS
        else:
            holder = MODULE
        target = self.site("import", self._without_usings(written), node, "using")
        if alias and alias != written:
            with self.without_sites():
                is_generic = "<" in self.text(written)
                value = self.read_type(written) if is_generic else target
            self.add_member(holder, self.declare("type" if is_generic else "alias", self.text(alias), value=value))
        else:
            self.add_member(holder, self.declare("variable", USINGS, value=target))

    def _without_usings(self, path: Node) -> int:
        first, *others = re.findall(r"\w+", self.text(path).removeprefix("global::").partition("<")[0]) or [""]
        scope = self.declared(self.scope.owner) if self.owner.name else self.term(Op.NAMESPACE, ROOT)
        term = self.term(Op.SPECIAL, f"outwards {first}", (scope,))
        for name in others:
            term = self.member(term, name)
        return term

    # What all declarations have

    def _read_flags(self, node: Node) -> int:
        modifiers = {self.text(child) for child in node.children if child.type == "modifier"}
        flags = sum({_MODIFIERS.get(word, 0) for word in modifiers})
        if child_of_type(node, "explicit_interface_specifier"):
            flags |= Flag.OVERRIDE
        if self.owner.form != "class":
            return flags
        if self.owner.flags & Flag.ABSTRACT or node.type == "enum_member_declaration":
            flags |= Flag.EXPORTED
        elif modifiers.isdisjoint(("public", "protected", "internal")):
            flags |= Flag.PRIVATE
        if "public" in modifiers and self.owner.name.endswith(("Controller", "Hub")):
            flags |= Flag.ENTRY
        return flags if self.owner.flags & Flag.EXPORTED else flags & ~Flag.EXPORTED

    def _read_attributes(self, node: Node) -> tuple[int, ...]:
        lists = (child for child in node.children if child.type == "attribute_list")
        return tuple(term for each in lists for term in self.read_all(each) if term)

    def _define(
        self, form: Form, name: Node | None, flags: int, key: str = "", attributes: tuple[int, ...] = ()
    ) -> int:
        declaration = self.declare(form, self.text(name), name, flags=flags)
        self.declarations[declaration].decorators = attributes
        return self.add_member(self.scope.owner, declaration, key)

    def on_attribute(self, node: Node) -> int:
        if name := node.child_by_field_name("name"):
            written = self.text(name).rpartition(".")[2].partition("<")[0]
            full = self.name(written if written.endswith("Attribute") else f"{written}Attribute")
            attribute = self.instance(self.site("read", full, name, written))
            self.site("read", self.member(attribute, CONSTRUCTOR), name, written)
            arguments = children(child_of_type(node, "attribute_argument_list"))
            call = self.call(full, *self.simple_name(name)[1], *map(self.read, arguments))
            return self.site("alias", call, name, _ATTRIBUTE)
        return UNKNOWN

    def on_attribute_argument(self, node: Node) -> int:
        """`Name = "a"` sets a property, and `name: "a"` is a parameter."""
        parts = children(node)
        if len(parts) == 1 and parts[0].type == "assignment_expression":
            parts = children(parts[0])
        value = self.read(parts[-1]) if parts else UNKNOWN
        return self.term(Op.KEYWORD, self.text(parts[0]), (value,)) if len(parts) > 1 else value

    # Types

    def on_class_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        key = type_key(self.text(name), len(self.type_parameter_names(node)))
        flags = self._read_flags(node) | (Flag.ABSTRACT if node.type == "interface_declaration" else 0)
        owner = self._define("class", name, flags, key)
        if any(child.type == "modifier" and self.text(child) == "partial" for child in node.children):
            self.declarations[owner].namespace = f"{self.owner.namespace or self.path}.{key}"
            # A use of the class binds to one of its parts.
            self.declarations[owner].flags |= Flag.KEPT
        with self.inside():
            self.declarations[owner].type_parameters = self.read_type_parameters(node)
            bases = [each for each in children(child_of_type(node, "base_list")) if "preproc" not in each.type]
            for base in bases:
                if base.type != "argument_list":
                    self.add_base(owner, self.read_type(base))
            if node.type == "enum_declaration":
                self.add_base(owner, self.term(Op.EXTERNAL, "Enum"))
            self.scope = Scope(self.scope, owner, self.self_of(owner), owner)
            self.owner.decorators = self._read_attributes(node)
            if node.type == "delegate_declaration":
                self._read_function(self._define("function", None, 0, "Invoke" + CALLED), node)
            elif child_of_type(node, "parameter_list"):
                self._read_primary_constructor(node, bases)
            if any(child.type == "modifier" and self.text(child) == "abstract" for child in node.children):
                self.add_member(owner, self.declare("variable", ABSTRACT))
            self.read(node.child_by_field_name("body"))

    on_struct_declaration = on_interface_declaration = on_record_declaration = on_class_declaration
    on_enum_declaration = on_delegate_declaration = on_class_declaration

    def _read_primary_constructor(self, node: Node, bases: list[Node]) -> None:
        """It has no symbol but that of its class."""
        written = list(written_parameters(child_of_type(node, "parameter_list")))
        constructor = self.declarations[self._define("function", node.child_by_field_name("name"), 0, CONSTRUCTOR)]
        constructor.parameters = tuple(map(self._read_parameter, written))
        for each, parameter in zip(written, constructor.parameters, strict=True):
            field = self._define("variable", each.name, self.owner.flags & Flag.EXPORTED | Flag.FALLBACK)
            self.declarations[field].value = parameter.type
        for base in bases[:2]:
            if arguments := base if base.type == "argument_list" else child_of_type(base, "argument_list"):
                name = bases[0].child_by_field_name("type") or bases[0]
                self.read_call(self._base_class(), arguments, self.simple_name(name)[0])

    def _base_class(self) -> int:
        bases = self.declarations[self.scope.receiver_class].bases
        return self.term(Op.CLASS_OF, "", bases[:1]) if bases else self.term(Op.EXTERNAL)

    def on_constructor_initializer(self, node: Node) -> None:
        keyword = child_of_type(node, "base", "this") or node
        constructed = self._base_class() if keyword.type == "base" else self.declared(self.scope.receiver_class)
        self.read_call(constructed, child_of_type(node, "argument_list"), keyword)

    # Members

    def on_field_declaration(self, node: Node) -> None:
        attributes = self._read_attributes(node)
        flags, variables = self._read_flags(node), child_of_type(node, "variable_declaration")
        declared = self.read_type(variables and variables.child_by_field_name("type"))
        for declarator in children(variables):
            if declarator.type == "variable_declarator":
                field = self._define("variable", declarator.child_by_field_name("name"), flags, "", attributes)
                value = self.read_after_equals(declarator, declared)
                is_text = declared == self.string and _IS_FIXED.search(self.text(node).partition("=")[0])
                self.declarations[field].value = self.holding(declared, value) if is_text else declared

    on_event_field_declaration = on_field_declaration

    def on_enum_member_declaration(self, node: Node) -> None:
        member = self._define(
            "variable", node.child_by_field_name("name"), self._read_flags(node), "", self._read_attributes(node)
        )
        self.declarations[member].value = self.instance(self.declared(self.scope.owner))
        self.read_field(node, "value")

    def on_property_declaration(self, node: Node) -> None:
        value, accessors = node.child_by_field_name("value"), children(node.child_by_field_name("accessors"))
        bodies = [body for each in accessors if (body := each.child_by_field_name("body"))]
        is_indexer = node.type == "indexer_declaration"
        runs = is_indexer or bodies or (value and value.type == "arrow_expression_clause")
        flags = self._read_flags(node) | (Flag.GETTER | Flag.SETTER if runs else 0)
        name = child_of_type(node, "this") if is_indexer else node.child_by_field_name("name")
        member = self._define(
            "function" if runs else "variable",
            name,
            flags,
            self._key(node, INDEXER if is_indexer else self.text(name)),
            self._read_attributes(node),
        )
        declared = self.declarations[member].value = self.read_type(node.child_by_field_name("type"))
        with self.inside(member):
            self._bind_parameters(node)
            self.read_as(value, declared)
            self.bind("value", declared)
            for body in bodies:
                self.read_as(body, declared)

    on_indexer_declaration = on_event_declaration = on_property_declaration

    def _key(self, node: Node, key: str) -> str:
        """`IDisposable.Dispose` cannot be reached but through its interface."""
        return f".{key}" if child_of_type(node, "explicit_interface_specifier") else key

    def on_method_declaration(self, node: Node) -> None:
        name, flags = node.child_by_field_name("name"), self._read_flags(node)
        key = self._key(node, self.text(name) + CALLED)
        if node.type == "constructor_declaration":
            is_static = flags & Flag.STATIC
            key, flags = ("<static>", flags | Flag.ENTRY) if is_static else (CONSTRUCTOR, flags)
        elif _CALLED_UNNAMED.fullmatch(self.text(name)):
            flags |= Flag.KEPT
        method = self._define("function", name, flags, key, self._read_attributes(node))
        self._read_function(method, node)
        first = next(written_parameters(node.child_by_field_name("parameters")), None)
        if first and first.node and any(c.type == "modifier" and self.text(c) == "this" for c in first.node.children):
            extension = replace(self.declarations[method], parameters=self.declarations[method].parameters[1:])
            self.declarations.append(extension)
            self.owner.flags |= Flag.KEPT
            extended = self._extended(self.declarations[method].parameters[0].type)
            add_extension(self, extended, len(self.declarations) - 1, key)

    on_constructor_declaration = on_local_function_statement = on_method_declaration

    def _extended(self, declared: int) -> str:
        """The last name of a type. A type variable goes by its constraint."""
        term = self.terms[declared]
        while term.op not in (Op.NAME, Op.MEMBER, Op.EXTERNAL, Op.BUILTIN) and term.parts:
            term = self.terms[term.parts[0]]
        return ANY_TYPE if term.op == Op.TYPE_VARIABLE or term.name == "object" else term.name.partition("`")[0]

    def on_extension_declaration(self, node: Node) -> None:
        receiver = child_of_type(node, "receiver_parameter") or node
        before = len(self.declarations)
        with self.inside():
            self.read_type_parameters(node)
            declared = self.read_type(receiver.child_by_field_name("type"))
            self.bind(self.text(receiver.child_by_field_name("name")), declared)
            self.read(child_of_type(node, "extension_body"))
        for key, members in list((self.owner.members or {}).items()):
            for member in members:
                if member >= before:
                    add_extension(self, self._extended(declared), member, key)

    def on_operator_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("operator") or child_of_type(node, "operator", "~")
        self._read_function(
            self._define("function", name, self._read_flags(node) | Flag.KEPT, "", self._read_attributes(node)), node
        )

    on_conversion_operator_declaration = on_destructor_declaration = on_operator_declaration

    def _read_function(self, function: int, node: Node) -> None:
        with self.inside(function):
            self.owner.type_parameters = self.read_type_parameters(node)
            self.owner.value = self.read_type(node.child_by_field_name("returns") or node.child_by_field_name("type"))
            self._bind_parameters(node)
            self.read(child_of_type(node, "constructor_initializer"))
            self.read_as(node.child_by_field_name("body"), self.owner.value)

    def _bind_parameters(self, node: Node) -> None:
        written = written_parameters(node.child_by_field_name("parameters"))
        self.owner.parameters = tuple(map(self._read_parameter, written))
        for each in self.owner.parameters:
            self.bind(each.name, self.array_of(each.type) if each.takes == "rest" else each.type)

    def _read_parameter(self, written: WrittenParameter) -> Parameter:
        name, declared = self.text(written.name), self.read_type(written.type)
        if not written.node:
            collection = self.terms[declared]
            return Parameter(name, collection.parts[1] if len(collection.parts) > 1 else UNKNOWN, True, "rest")
        self.read_after_equals(written.node, declared)
        return Parameter(name, declared, bool(child_of_type(written.node, "=")))
