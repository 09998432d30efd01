"""Java's types, expressions and statements."""

from collections.abc import Iterator
from functools import reduce

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op, Parameter
from codedossier.languages.shared.reader import Reader, TypeParameter, child_of_type, children

# Methods are listed as `name()`, apart from fields and classes of the same name.
# A class in capitals is listed with this suffix too, apart from a constant of the same name.
TYPE = ".class"
CONSTRUCTOR = "<init>"
ARRAY = "$Array"
# Names the sites and terms of the strings that an annotated class returns, which a framework may give a meaning.
RETURNED = "<returned>"
# Stands for the dots in the name of a record's pattern.
PATTERN_DOT = "$"

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


def component_key(position: int) -> str:
    """What a record lists the type of a component as, for patterns."""
    return f"${position}"


class ExpressionReader(Reader):
    transparent = frozenset({"parenthesized_expression", "unary_expression", "update_expression"})
    type_wrappers = frozenset({"wildcard", "annotated_type", "catch_type", "type_bound"})
    blocks = frozenset({"block", "for_statement", "try_with_resources_statement", "catch_clause", "switch_block"})

    def read_class_body(self, owner: int, body: Node | None, components: Node | None = None) -> None:
        raise NotImplementedError

    # Types

    def read_own_type(self, node: Node) -> int:
        match node.type:
            case "type_identifier" | "scoped_type_identifier":
                return UNKNOWN if self.text(node) == "var" else self.instance(self._read_type_name(node))
            case "generic_type":
                return self.instance(self._read_type_name(node), *self._read_type_arguments(node))
            case "array_type":
                return self.with_dimensions(self.read_type(node.child_by_field_name("element")), node)
            case "integral_type" | "floating_point_type" | "boolean_type":
                return self._primitive(self.text(node))
        return UNKNOWN

    def _read_type_arguments(self, node: Node) -> list[int]:
        return [self.read_type(each) for each in children(child_of_type(node, "type_arguments"))]

    def _type_name(self, node: Node) -> tuple[int, Node]:
        if node.type in ("generic_type", "annotated_type"):
            return self._type_name(next(part for part in children(node) if "annotation" not in part.type))
        if node.type not in ("scoped_type_identifier", "scoped_identifier"):
            plain = self.text(node)
            return self.name(plain + TYPE if plain.isupper() and self.local(plain) is None else plain), node
        outer, *_, name = children(node)
        return self.member(self._read_type_name(outer), self.text(name)), name

    def _read_type_name(self, node: Node) -> int:
        term, name = self._type_name(node)
        return term if self.terms[term].op == Op.TYPE_VARIABLE else self.site("read", term, name)

    def _primitive(self, name: str) -> int:
        return self.term(Op.EXTERNAL, name)

    def array_of(self, element: int) -> int:
        return self.builtin(ARRAY, element)

    def with_dimensions(self, element: int, node: Node) -> int:
        for dimensions in node.children_by_field_name("dimensions"):
            for _ in range(self.text(dimensions).count("[") if dimensions.type == "dimensions" else 1):
                element = self.array_of(element)
        return element

    def type_parameters_in(self, declaration: Node) -> Iterator[TypeParameter]:
        for each in children(declaration.child_by_field_name("type_parameters")):
            yield self.text(child_of_type(each, "type_identifier")), [child_of_type(each, "type_bound")]

    def on_annotation(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        named = self._read_type_name(name) if name else UNKNOWN
        return self.call(named, *self.read_all(node.child_by_field_name("arguments")))

    on_marker_annotation = on_annotation

    def on_element_value_pair(self, node: Node) -> int:
        return self.term(Op.KEYWORD, self.text(node.child_by_field_name("key")), (self.read_field(node, "value"),))

    def on_array_initializer(self, node: Node) -> int:
        return self.listed(UNKNOWN, self.read_all(node))

    on_element_value_array_initializer = on_array_initializer

    # Values

    def on_identifier(self, node: Node) -> int:
        return self.read_name(node)

    def on_this(self, node: Node) -> int:
        return self.scope.receiver

    def on_super(self, node: Node) -> int:
        return self.super_of_self()

    def on_string_literal(self, node: Node) -> int:
        return self.read_string(node, self.builtin("String"))

    def on_character_literal(self, node: Node) -> int:
        return self._primitive("char")

    def on_true(self, node: Node) -> int:
        return self._primitive("boolean")

    on_false = on_true

    def on_null_literal(self, node: Node) -> int:
        return self._primitive("null")

    def on_decimal_integer_literal(self, node: Node) -> int:
        return self._primitive("long" if self.text(node)[-1:] in "lL" else "int")

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> int:
        return self._primitive("float" if self.text(node)[-1:] in "fF" else "double")

    def on_class_literal(self, node: Node) -> int:
        return self.builtin("Class", self.read_type(node.named_child(0)))

    def on_cast_expression(self, node: Node) -> int:
        declared = self.either(map(self.read_type, node.children_by_field_name("type")))
        self.read_as(node.child_by_field_name("value"), declared)
        return declared

    def on_binary_expression(self, node: Node) -> int:
        operands = tuple(self.read_all(node))
        if (operator := self.text(node.child_by_field_name("operator"))) in _COMPARISONS:
            return self._primitive("boolean")
        string, types = self.builtin("String"), tuple(map(self.type_of, operands))
        result = string if string in types else self.term(Op.SPECIAL, "wider", types)
        return self.added(result, *operands) if operator == "+" and operands else result

    def on_ternary_expression(self, node: Node) -> int:
        return self.either(term for term in self.read_all(node)[1:] if term != self._primitive("null"))

    def on_instanceof_expression(self, node: Node) -> int:
        self.read_field(node, "left")
        declared = self.read_type(node.child_by_field_name("right"))
        if name := node.child_by_field_name("name"):
            self.bind(self.text(name), declared)
        self.read_field(node, "pattern")
        return self._primitive("boolean")

    def on_type_pattern(self, node: Node) -> None:
        *_, written, name = [None, *children(node)]
        self.bind(self.text(name), self.read_type(written))

    def on_record_pattern(self, node: Node) -> None:
        written = children(node)[0]
        name = children(written)[0] if written.type == "generic_type" else written
        outermost, *inner = self.text(name).split(PATTERN_DOT)
        named = self.site("read", reduce(self.member, inner, self.name(outermost)), name, [outermost, *inner][-1])
        record = self.instance(named, *self._read_type_arguments(written))
        for position, component in enumerate(children(child_of_type(node, "record_pattern_body"))):
            if component.type == "record_pattern":
                self.read(component)
            else:
                *_, declared, variable = [None, *children(component)]
                self.bind(self.text(variable), self.read_type(declared) or self.member(record, component_key(position)))

    def on_array_access(self, node: Node) -> int:
        return self.member(self.read_all(node)[0], "$element")

    def on_array_creation_expression(self, node: Node) -> int:
        terms = [UNKNOWN, *map(self.read, children(node)[1:])]
        declared = self.with_dimensions(self.read_type(node.child_by_field_name("type")), node)
        return self.holding(declared, terms[-1])

    def _field(self, node: Node) -> tuple[int, Node]:
        name = node.child_by_field_name("field") or node
        if name is node:
            return self.name(self.text(node)), node
        receiver = self.read_field(node, "object")
        return self.instance(receiver) if name.type == "this" else self.member(receiver, self.text(name)), name

    def on_field_access(self, node: Node) -> int:
        return self.site("read", *self._field(node))

    def on_assignment_expression(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        if left and left.type in ("identifier", "field_access") and self.local(self.text(left)) is None:
            target = self.site("write", *self._field(left))
        else:
            target = self.type_of(self.read(left))
        self.read_as(node.child_by_field_name("right"), target)
        self.forget_value(self.text(left))
        return target

    # Calls

    def _read_call(self, callee: int, node: Node, name: Node) -> int:
        arguments = self.read_all(node.child_by_field_name("arguments"))
        return self.site("call", self.pass_lambdas(self.call(callee, *arguments)), name)

    def on_method_invocation(self, node: Node) -> int:
        name, receiver = node.child_by_field_name("name") or node, node.child_by_field_name("object")
        key = f"{self.text(name)}()"
        callee = self.member(self.read(receiver), key) if receiver else self.name(key)
        if type_arguments := node.child_by_field_name("type_arguments"):
            callee = self.term(Op.APPLY, "", (callee, *map(self.read_type, children(type_arguments))))
        return self._read_call(callee, node, name)

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        keyword = node.child_by_field_name("constructor") or node
        owner = self.scope.receiver_class
        bases = self.declarations[owner].bases
        superclass = self.term(Op.CLASS_OF, "", bases[:1]) if bases else self.term(Op.EXTERNAL)
        self._read_call(self.declared(owner) if keyword.type == "this" else superclass, node, keyword)

    def on_object_creation_expression(self, node: Node) -> int:
        written = node.child_by_field_name("type") or node
        named, name = self._type_name(written)
        if (
            (outer := node.named_child(0)) != written
            and outer.type != "type_arguments"
            and "annotation" not in outer.type
        ):
            named = self.member(self.read(outer), self.text(name))
        type_arguments = self._read_type_arguments(written)
        created = self._read_call(
            self.term(Op.APPLY, "", (named, *type_arguments)) if type_arguments else named, node, name
        )
        if body := child_of_type(node, "class_body"):
            return self.read_anonymous_class(self.instance(named, *type_arguments), body)
        return created

    def read_anonymous_class(self, base: int, body: Node) -> int:
        owner = self.declare("class", "")
        self.add_base(owner, base)
        self.read_class_body(owner, body)
        return self.instance(self.declared(owner))

    def on_method_reference(self, node: Node) -> int:
        first, name = node.named_child(0), node.children[-1]
        receiver = self.read_type(first) if first.type.endswith(("_type", "type_identifier")) else self.read(first)
        if name.type == "new":
            result = self.instance(receiver)
            self.site("read", self.member(result, CONSTRUCTOR), name)
        else:
            result = self.call(
                self.site("read", self.member(receiver, f"{self.text(name)}()"), name), self.term(Op.SPREAD)
            )
        return self.function_type([Parameter("", UNKNOWN, True, "rest")], result)

    def on_lambda_expression(self, node: Node) -> int:
        written, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        parameters = [written] if written and written.type == "identifier" else children(written)
        return self.read_lambda(parameters, lambda: self.either([self.read(body), *self.scope.returns]))

    # Statements

    def on_local_variable_declaration(self, node: Node) -> None:
        declared = self.read_type(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator"):
            self.bind(self.text(declarator.child_by_field_name("name")), self.read_declarator(declarator, declared))

    def read_declarator(self, node: Node, declared: int) -> int:
        count = len(self.sites)
        value = self.made_anew(self.read_as(node.child_by_field_name("value"), declared), count)
        return self.holding(self.with_dimensions(declared, node), value)

    def on_resource(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            value = self.read_field(node, "value")
            self.bind(self.text(name), self.read_type(node.child_by_field_name("type")) or value)
        else:
            self.read_all(node)

    def on_catch_formal_parameter(self, node: Node) -> None:
        self.bind(self.text(node.child_by_field_name("name")), self.read_type(child_of_type(node, "catch_type")))

    def on_enhanced_for_statement(self, node: Node) -> None:
        element = self.member(self.read_field(node, "value"), "$element")
        with self.inside():
            self.bind(
                self.text(node.child_by_field_name("name")), self.read_type(node.child_by_field_name("type")) or element
            )
            self.read_field(node, "body")

    def on_return_statement(self, node: Node) -> None:
        for child in children(node):
            value = self.read_as(child, self.owner.value)
            self.scope.returns.append(value)
            if child.type != "null_literal" and self._returns_annotated_string():
                self.site("read", self.term(Op.SPECIAL, RETURNED, (value,)), node, RETURNED)

    def _returns_annotated_string(self) -> bool:
        method, result = self.owner, self.terms[self.owner.value]
        is_string = result.op == Op.INSTANCE and self.terms[result.parts[0]].name == "String"
        return is_string and bool(method.decorators or self.declarations[method.parent].decorators)
