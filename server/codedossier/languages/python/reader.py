"""Python's declarations and imports."""

import re
from typing import Literal

from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Flag, Op, Parameter
from codedossier.languages.language import words
from codedossier.languages.python.expressions import ExpressionReader
from codedossier.languages.python.orm import TABLE_NAME
from codedossier.languages.shared.reader import child_of_type, children

_GETTERS = words("property cached_property hybrid_property classproperty reify abstractproperty getter")
_ACCESSORS = (".getter", ".setter", ".deleter")
_PLAIN_BASES = ("Generic", "Protocol", "ABC", "object")


class PythonReader(ExpressionReader):
    def on_import_statement(self, node: Node) -> None:
        for item in children(node):
            path = self.text(item.child_by_field_name("name") or item)
            module = self._import(self.term(Op.IMPORT, path), item)
            if alias := item.child_by_field_name("alias"):
                self._add_alias(self.text(alias), module)
            else:
                package = path.partition(".")[0]
                self._add_alias(package, self.term(Op.IMPORT, package))

    def on_import_from_statement(self, node: Node) -> None:
        module = self.term(Op.IMPORT, self.text(node.child_by_field_name("module_name")))
        if child_of_type(node, "wildcard_import"):
            self.add_base(MODULE, self._import(module, node))
        for item in node.children_by_field_name("name"):
            name = self.text(item.child_by_field_name("name") or item)
            alias = self.text(item.child_by_field_name("alias")) or name
            flags = Flag.EXPORTED if self.path.endswith("__init__.py") else 0
            self._add_alias(alias, self._import(self.member(module, name), item), flags)

    def _import(self, term: int, node: Node) -> int:
        return self.site("deferred import" if self.scope.owner or self.is_for_types else "import", term, node, "import")

    def _add_alias(self, name: str, target: int, flags: int = 0) -> None:
        self.add_member(self.scope.owner, self.declare("alias", name, value=target, flags=flags | self.weakness))
        if name in self.scope.names:
            self.assign(name, target)

    def on_decorated_definition(self, node: Node) -> None:
        names, terms = [], []
        for decorator in children(node)[:-1]:
            for written in children(decorator):
                called = written.child_by_field_name("function") if written.type == "call" else None
                names.append(self.text(called or written))
                if names[-1].endswith(_ACCESSORS) and (owner := written.child_by_field_name("object")):
                    self.site("alias", self.name_of(owner), self.name_node(owner))
                    continue
                terms.append(self.read(written) if called else self.name_of(written))
                if not called:
                    self.site("call", self.call(terms[-1], UNKNOWN), self.name_node(written))
        if definition := node.child_by_field_name("definition"):
            position = len(self.declarations)
            if definition.type == "function_definition":
                self.on_function_definition(definition, names)
            else:
                self.on_class_definition(definition)
            self.declarations[position].decorators = tuple(map(self.as_decorator, terms))

    def on_class_definition(self, node: Node) -> None:
        owner = self.define("class", node.child_by_field_name("name"), flags=self.weakness)
        declaration = self.declarations[owner]
        with self.inside():
            declaration.type_parameters = self.read_type_parameters(node)
            self._read_bases(owner, children(node.child_by_field_name("superclasses")))
            with self.inside(owner) as scope:
                scope.receiver, scope.receiver_class = self.self_of(owner), owner
                self.read_field(node, "body")

    def _read_bases(self, owner: int, bases: list[Node]) -> None:
        declaration = self.declarations[owner]
        variables: list[str] = []
        for base in bases:
            if base.type == "keyword_argument":
                self.read(base)
                if self.text(base).replace(" ", "") == "table=True":
                    # SQLModel gives such a class the attribute.
                    self.add_member(owner, self.declare("variable", TABLE_NAME, flags=Flag.FALLBACK))
                continue
            plain = self.text(base).partition("[")[0].rpartition(".")[2]
            names = [self.text(each) for each in base.children_by_field_name("subscript") if each.type == "identifier"]
            if plain in _PLAIN_BASES:
                variables = names + variables
                declaration.flags |= Flag.ABSTRACT if plain == "Protocol" else 0
            else:
                variables += filter(re.compile(r"_?[A-Z](_co\w*|T|\d)?|\w+(T|Type|T_co)").fullmatch, names)
                self.add_base(owner, self.read_type(base))
        declaration.type_parameters = declaration.type_parameters or tuple(
            self.term(Op.TYPE_VARIABLE, name, (self.term(Op.SPECIAL, "bound", (self.name(name),)),))
            for name in dict.fromkeys(variables)
        )

    def on_function_definition(self, node: Node, decorators: list[str] | None = None) -> None:
        name = node.child_by_field_name("name")
        marks = {decorator.rpartition(".")[2] for decorator in decorators or ()}
        flags = (
            self.weakness | (Flag.FIXTURE if "fixture" in marks else 0) | (Flag.FALLBACK if "overload" in marks else 0)
        )
        flags |= Flag.SETTER if marks & {"setter", "deleter"} else 0 if marks.isdisjoint(_GETTERS) else Flag.GETTER
        flags |= Flag.DELETER if "deleter" in marks else 0
        receiver = None
        if self.owner.form == "class" and "staticmethod" not in marks:
            receiver = self.scope.receiver
            if "classmethod" in marks or self.text(name) in ("__new__", "__init_subclass__", "__class_getitem__"):
                receiver = self.term(Op.CLASS_OF, "", (receiver,))
        function = self.define("function", name, flags=flags)
        takes_fixtures = "fixture" in marks or self.text(name).startswith("test")
        with self.inside():
            declaration = self.declarations[function]
            declaration.type_parameters = self.read_type_parameters(node)
            variables = self._read_parameters(function, node, receiver, takes_fixtures)
            declared = self.read_type(node.child_by_field_name("return_type"))
            with self.inside(function) as scope:
                scope.names.update(variables)
                self.later(lambda: self._read_body(node, declared, marks))

    def _read_parameters(self, function: int, node: Node, receiver: int | None, fixtures: bool) -> dict[str, int]:
        parameters: list[Parameter] = []
        variables: dict[str, int] = {}
        takes: Literal["one", "keyword"] = "one"
        for written in children(node.child_by_field_name("parameters")):
            pattern = written.child_by_field_name("name") or written
            pattern = pattern.named_child(0) if pattern.type == "typed_parameter" else pattern
            name, default = self.text(pattern), written.child_by_field_name("value")
            declared = self.read_type(written.child_by_field_name("type"))
            given = self.read(default)
            value = self.first(declared, given)
            if name.startswith("**"):
                parameters.append(Parameter(name, declared, True, "keywords"))
                value = self.builtin("dict", self.builtin("str"), declared)
            elif name.startswith("*"):
                parameters += [Parameter(name, declared, True, "rest")] if name != "*" else []
                takes, value = "keyword", self.builtin("Sequence", declared)
            elif receiver is not None and not variables:
                value = receiver
            elif name != "/":
                parameters.append(Parameter(name, declared, bool(default), takes, given))
                if fixtures and not default:
                    fixture = self.site("read", self.term(Op.SPECIAL, f"fixture {name}", (), function), pattern)
                    value = self.first(declared, self.call(fixture, self.term(Op.SPREAD)))
            variables[name.lstrip("*")] = value
        self.declarations[function].parameters = tuple(parameters)
        return variables

    def _read_body(self, node: Node, declared: int, marks: set[str]) -> None:
        self.yielded = []
        self.read_field(node, "body")
        inferred = (
            self.builtin("Iterator", self.either(self.yielded)) if self.yielded else self.either(self.scope.returns)
        )
        result = declared or inferred
        if marks & {"contextmanager", "asynccontextmanager"}:
            result = self.builtin("ContextManager", self.element(result))
        elif "fixture" in marks and self.yielded:
            result = self.term(Op.HOLDS, "", (self.element(result), self.either(self.yielded)))
        self.owner.value = result

    def on_lambda(self, node: Node) -> int:
        function = self.declare("function", "")
        variables = self._read_parameters(function, node, None, False)
        with self.inside(function) as scope:
            scope.names.update(variables)
            self.later(lambda: self._read_lambda_body(node))
        return self.declared(function)

    def _read_lambda_body(self, node: Node) -> None:
        for position, (name, default) in enumerate(list(self.scope.names.items())):
            self.bind(name, default or self.parameter_from_context(position))
        self.owner.value = self.read_field(node, "body")

    def on_type_alias_statement(self, node: Node) -> None:
        left = node.child_by_field_name("left")
        written = child_of_type(left, "generic_type") or left or node
        alias = self.declarations[self.define("type", next(iter(children(written)), None))]
        with self.inside():
            alias.type_parameters = self.read_type_parameters(written)
            alias.value = self.read_type(node.child_by_field_name("right"))
