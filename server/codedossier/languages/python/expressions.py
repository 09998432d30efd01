"""Python's expressions and statements."""

import re
from typing import ClassVar

from tree_sitter import Node

from codedossier.ir.links import MODULE, SELF, UNKNOWN, Flag, Op, Term
from codedossier.languages.python.annotations import AnnotationReader
from codedossier.languages.python.orm import reverse_key
from codedossier.languages.shared.reader import child_of_type, children
from codedossier.languages.shared.writer import SymbolMap

_TYPE_EXPRESSION = re.compile(
    r"(\w+\.)?(Union|Optional|Callable|Annotated|Type|type|List|list|Dict|dict|Tuple|tuple)\["
)
# A module's, class's or template's name, as settings and class attributes give them.
_DOTTED_NAME = re.compile(r"[\w/-]+(\.\w+)+")
_NAME_IN_OPTIONS = re.compile(r"[\w/-]+(\.\w+)*")
# Of unittest.mock and pytest.
_PATCHING = ("patch", "object", "spy", "setattr", "delattr")
_JUMPS = ("return_statement", "raise_statement", "continue_statement", "break_statement")
_STATEMENTS = ("module", "block", "expression_statement")
_MAX_STORED_ENTRIES = 32
_UNPACKING = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")


class ExpressionReader(AnnotationReader):
    branches = frozenset({"while_statement", "else_clause", "case_clause", "finally_clause"})
    transparent = frozenset({"parenthesized_expression", "await"})
    literals: ClassVar = {"integer": "int", "float": "int"}

    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        self.yielded: list[int] = []
        # Inside `if TYPE_CHECKING`.
        self.is_for_types = False
        # What an `except` clause declares is only a stand-in.
        self.weakness = 0
        # What is called is the assigned value alone: `app = wrap(app)` most likely made it something else.
        self._reassigned: dict[tuple[int, str, int], int] = {}
        self._globals: set[tuple[int, str]] = set()

    def element(self, iterable: int) -> int:
        return iterable and self.term(Op.SPECIAL, "element", (iterable,))

    def on_identifier(self, node: Node) -> int:
        return self.read_name(node)

    def on_string(self, node: Node) -> int:
        has_triple_quotes = self._source.startswith(b'"""', node.start_byte)
        is_docstring = has_triple_quotes and node.parent and node.parent.type in _STATEMENTS
        string = self.builtin("str") if is_docstring else self.read_string(node, self.builtin("str"))
        pattern = {"module": _DOTTED_NAME, "class": _NAME_IN_OPTIONS}.get(self.owner.form)
        if pattern and pattern.fullmatch(self.terms[string].name):
            # Only a site has a line, and a link starts at one.
            self.site("read", string, node, "str")
        return string

    on_concatenated_string = on_string

    def name_node(self, node: Node) -> Node:
        return node.child_by_field_name("attribute") or node

    def name_of(self, node: Node) -> int:
        """Reads a name without recording a use of it."""
        if node.type == "attribute":
            return self.member(self.read_field(node, "object"), self.text(self.name_node(node)))
        return self.name(self.text(node)) if node.type == "identifier" else self.read(node)

    def on_attribute(self, node: Node) -> int:
        return self.site("read", self.name_of(node), self.name_node(node))

    def on_call(self, node: Node) -> int:
        function, written = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if not function or not written:
            return UNKNOWN
        callee = self.name_of(function)
        callee = self._reassigned.get((self.scope.owner, self.text(function), callee), callee)
        nodes = [written] if written.type == "generator_expression" else children(written)
        if function.type not in ("identifier", "attribute"):
            return self.call(callee, *map(self.read, nodes))
        name_node = self.name_node(function)
        name = self.text(name_node)
        if name == "cast" and len(nodes) == 2 and self.text(function) in ("cast", "t.cast", "typing.cast"):
            self.site("call", self.call(callee), name_node)
            return self.first(self.read_type(nodes[0]), self.read(nodes[1]))
        if name == "TypeVar" and nodes:
            bounds = [n.child_by_field_name("value") for n in nodes if self.text(n).startswith("bound")]
            return self.term(Op.TYPE_VARIABLE, self.text(nodes[0]).strip("'\""), tuple(map(self.read_type, bounds)))
        arguments = [self.read(each) for each in nodes]
        call = self.site("call", self.pass_lambdas(self.call(callee, *arguments)), name_node, name)
        for keyword in nodes if name[:1].isupper() or name == "cls" else ():
            if keyword.type == "keyword_argument" and (field := keyword.child_by_field_name("name")):
                self.site("write", self.term(Op.SPECIAL, f"field {self.text(field)}", (callee,)), field)
        if name in _PATCHING and arguments:
            self._read_patch(nodes, arguments)
        if function.type == "identifier" and name == "super":
            return self.super_of_self()
        if function.type == "identifier" and name == "type" and len(arguments) == 1:
            return self.term(Op.CLASS_OF, "", (arguments[0],))
        if name == "__new__" and arguments:
            return self.instance(arguments[0])
        if name == "getattr" and len(nodes) > 1 and (member := self.text(nodes[1]).strip("'\"")).isidentifier():
            return (
                self.site("read", self.member(arguments[0], member), nodes[1], member)
                if nodes[1].type == "string"
                else call
            )
        return call

    def _read_patch(self, nodes: list[Node], arguments: list[int]) -> None:
        """Its target is a dotted path, or an object and a name."""
        texts = [self.terms[each].name if self.terms[each].op == Op.TEXT else "" for each in arguments[:2]]
        first, *path = texts[0].split(".")
        if path and all(map(str.isidentifier, (first, *path))):
            term = self.term(Op.IMPORT, first)
            for name in path:
                term = self.site("mock", self.member(term, name), nodes[0], name)
        elif not texts[0] and texts[-1].isidentifier():
            self.site("mock", self.member(arguments[0], texts[-1]), nodes[1], texts[-1])

    def on_delete_statement(self, node: Node) -> None:
        for written in children(node):
            for target in children(written) if written.type in _UNPACKING else [written]:
                if target.type == "attribute":
                    self.site("delete", self.name_of(target), self.name_node(target))
                else:
                    self.read(target)

    def on_keyword_argument(self, node: Node) -> int:
        written = node.child_by_field_name("value")
        value = self.read(written)
        if written and written.type in ("true", "false"):
            value = self.term(Op.HOLDS, self.text(written), (UNKNOWN, UNKNOWN))
        return self.term(Op.KEYWORD, self.text(node.child_by_field_name("name")), (value,))

    def on_list_splat(self, node: Node) -> int:
        return self.term(Op.SPREAD, "", tuple(self.read_all(node)))

    on_dictionary_splat = on_list_splat

    def on_subscript(self, node: Node) -> int:
        container, *keys = self.read_all(node)
        index = node.child_by_field_name("subscript")
        if not container or (index and index.type == "slice"):
            return container
        item = self.term(Op.SPECIAL, "item", (container, *keys))
        if self.terms[container].name in ("environ", "config") and index and index.type == "string":
            is_target = node.parent and node.parent.child_by_field_name("left") == node
            is_written = is_target and node.parent and node.parent.type == "assignment"
            self.site("write" if is_written else "read", self.untyped(item), node, "[]")
        if index and (digit := self.text(index)) in tuple("0123456789"):
            return self.first(self.term(Op.ITEM, "", (container,), int(digit)), item)
        return item

    def on_list(self, node: Node) -> int:
        items = self.read_all(node)
        return self.listed(self.builtin("list", self.either(map(self.type_of, items[:8]))), items)

    on_set = on_list

    def on_tuple(self, node: Node) -> int:
        items = self.read_all(node)
        return self.listed(self.term(Op.TUPLE, "", tuple(map(self.type_of, items[:8]))), items)

    on_expression_list = on_tuple

    def on_dictionary(self, node: Node) -> int:
        read = [self.read_all(each) if each.type == "pair" else [UNKNOWN, self.read(each)] for each in children(node)]
        entries = [(terms[0], terms[-1]) for terms in read if terms]
        values = self.either(self.type_of(value) for _, value in entries[:8])
        return self.keyed(self.builtin("dict", UNKNOWN, values), entries)

    def on_pair(self, node: Node) -> int | None:
        return self.read_last(node)

    def on_list_comprehension(self, node: Node) -> int:
        body, *clauses = children(node)
        with self.inside():
            for clause in clauses:
                self.read(clause)
            item = self.read(body)
        return self.builtin("dict", UNKNOWN, item) if body.type == "pair" else self.builtin("list", item)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_for_in_clause(self, node: Node) -> None:
        self._store(node.child_by_field_name("left"), self.element(self.read_field(node, "right")), is_local=True)

    def on_for_statement(self, node: Node) -> None:
        self.on_for_in_clause(node)
        with self.branch():
            self.read_field(node, "body")
        self.read_field(node, "alternative")

    def on_boolean_operator(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        first = self.read(left)
        is_and = self.text(node.child_by_field_name("operator")) == "and"
        with self.narrowed(self._tested_types(left) if is_and else {}):
            second = self.read_field(node, "right")
        return second if is_and else self.either((first, second))

    def on_conditional_expression(self, node: Node) -> int:
        chosen, condition, *_, other = children(node)
        self.read(condition)
        with self.narrowed(self._tested_types(condition)):
            first = self.read(chosen)
        with self.narrowed(self._tested_types(condition, holds=False)):
            return self.either((first, self.read(other)))

    def on_binary_operator(self, node: Node) -> int:
        operands, operator = self.read_all(node), self.text(node.child_by_field_name("operator"))
        left = self.type_of(operands[0])
        result = left if self.terms[left].op == Op.INSTANCE else UNKNOWN
        if operator == "%":
            return self.formatted(result, operands[0], operands[-1])
        if operator == "/" and any(self.terms[each].op in (Op.TEXT, Op.CONCAT) for each in operands):
            return self.added(result, operands[0], self.joined(UNKNOWN, ["/"]), operands[-1])
        if operator in ("|", "&") and not result and all(self._is_condition(each) for each in operands):
            return self.untyped(self.either(operands))
        return self.added(result, *operands) if operator == "+" else result

    def _is_condition(self, term: int) -> bool:
        """Django's `Q(…)`, or several that are combined."""
        written = self.terms[term]
        if written.op == Op.CALL:
            return self.terms[written.parts[0]].name == "Q"
        return written.op == Op.HOLDS and not written.parts[0]

    def on_if_statement(self, node: Node) -> None:
        # What is known where every condition so far has failed.
        ruled_out: dict[str, int] = {}
        was_for_types = self.is_for_types
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            body = clause.child_by_field_name("consequence") or clause.child_by_field_name("body")
            self.is_for_types = was_for_types or self.text(condition).endswith("TYPE_CHECKING")
            with self.narrowed(ruled_out):
                self.read(condition)
                with self.narrowed(self._tested_types(condition)):
                    self.read(body)
                failed = self._tested_types(condition, holds=False)
            ruled_out |= failed
            if clause is node and any(each.type in _JUMPS for each in children(body)[-1:]):
                for name, term in failed.items():
                    self.assign(name, term)
        self.is_for_types = was_for_types

    def on_assert_statement(self, node: Node) -> None:
        self.read_all(node)
        for name, term in self._tested_types(node.named_child(0) if node.named_child_count else None).items():
            self.assign(name, term)

    def _tested_types(self, condition: Node | None, holds: bool = True) -> dict[str, int]:
        """What is known of local variables where the condition holds, or where it does not."""
        if condition and condition.type == "not_operator":
            return self._tested_types(condition.child_by_field_name("argument"), not holds)
        if condition and condition.type == "boolean_operator" and child_of_type(condition, "and" if holds else "or"):
            left, *_, right = children(condition)
            return self._tested_types(left, holds) | self._tested_types(right, holds)
        if not condition or condition.type != "call" or self.text(condition.named_child(0)) != "isinstance":
            return {}
        match children(condition.child_by_field_name("arguments")):
            case [variable, classes] if (before := self.local(self.text(variable))) is not None:
                with self.without_sites():
                    tested = self.read_type(classes)
                return {self.text(variable): self.term(Op.SPECIAL, "is" if holds else "is-not", (before, tested))}
        return {}

    def on_except_clause(self, node: Node) -> None:
        outer, self.weakness = self.weakness, Flag.FALLBACK
        with self.branch():
            for child in children(node):
                if child.type == "as_pattern":
                    self._store(children(child)[-1], self.read_type(child.named_child(0)), is_local=True)
                else:
                    self.read(child)
        self.weakness = outer

    def on_with_item(self, node: Node) -> None:
        for item in children(node):
            if item.type == "as_pattern":
                entered = self.term(Op.SPECIAL, "enter", (self.read(item.named_child(0)),))
                self._store(children(item)[-1], entered, is_local=True)
            else:
                self.read(item)

    def on_case_pattern(self, node: Node) -> int:
        return self.either(map(self._read_pattern, children(node)))

    def _read_pattern(self, node: Node) -> int:
        parts = children(node)
        if node.type == "dotted_name" and len(parts) == 1:
            self._store(parts[0], UNKNOWN, is_local=True)
        elif node.type == "dotted_name":
            self._read_dotted(parts)
        elif node.type == "as_pattern":
            self._store(parts[-1], self._read_pattern(parts[0]), is_local=True)
        elif node.type == "class_pattern":
            for inner in parts[1:]:
                self._read_pattern(inner)
            return self.instance(self._read_dotted(children(parts[0])))
        else:
            return self.either(map(self._read_pattern, parts))
        return UNKNOWN

    def _read_dotted(self, parts: list[Node]) -> int:
        term = self.read_name(parts[0])
        for part in parts[1:]:
            term = self.site("read", self.member(term, self.text(part)), part)
        return term

    def on_return_statement(self, node: Node) -> None:
        self.scope.returns += self.read_all(node)

    def on_yield(self, node: Node) -> None:
        value = self.either(self.read_all(node))
        self.yielded.append(self.element(value) if child_of_type(node, "from") else value)

    def on_global_statement(self, node: Node) -> None:
        self._globals.update((self.scope.owner, self.text(name)) for name in children(node))

    def on_named_expression(self, node: Node) -> int:
        value = self.read_field(node, "value")
        self._store(node.child_by_field_name("name"), value, is_local=True)
        return value

    def on_augmented_assignment(self, node: Node) -> None:
        right, left = self.read_field(node, "right"), node.child_by_field_name("left")
        term, name = self.read(left), self.text(left)
        if child_of_type(node, "+=") and self.terms[self.type_of(term)].op != Op.DECLARED:
            if name in self.scope.names:
                self.assign(name, self.added(term, term, right), self.scope)
            for member in (self.owner.members or {}).get(name, [])[-1:]:
                if (variable := self.declarations[member]).form == "variable":
                    variable.value = self.added(variable.value, variable.value, right)
        if left and (left.type == "attribute" or self.terms[term].op == Op.NAME):
            self.site("write", term, self.name_node(left))

    def on_assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        is_at_top = self.owner.form == "module"
        if is_at_top and (_TYPE_EXPRESSION.match(self.text(right)) or self.text(annotation).endswith("TypeAlias")):
            value = self.read_type(right)
        else:
            value = self.read_assigned(right)
        if is_at_top and self.text(left) == "__all__":
            for name in re.findall(r"""['"](\w+)""", self.text(right)):
                self.declare("alias", name, value=self.name(name), flags=Flag.EXPORTED)
        declared = self.read_type(annotation)
        self._store(left, self.first(declared, value), is_typed=declared != UNKNOWN)
        return value

    def _store(self, target: Node | None, value: int, *, is_typed: bool = False, is_local: bool = False) -> None:
        if target is None:
            return
        flags = self.weakness | (0 if is_typed else Flag.ASSIGNED)
        if target.type == "identifier":
            self._store_name(target, value, flags, is_local)
        elif target.type == "attribute":
            term = self.site("write", self.name_of(target), name := self.name_node(target))
            if self.terms[self.terms[term].parts[0]].name == SELF:
                attribute = self.declare("variable", self.text(name), name, value=value, flags=flags | Flag.ON_INSTANCE)
                self.declarations[attribute].parent = self.scope.receiver_class
                self.add_member(self.scope.receiver_class, attribute)
        elif target.type in _UNPACKING:
            for position, item in enumerate(children(target)):
                part = value and self.first(self.term(Op.ITEM, "", (value,), position), self.element(value))
                self._store(item, part, is_local=is_local)
        elif target.type in ("as_pattern_target", "list_splat_pattern", "parenthesized_expression"):
            for inner in children(target):
                self._store(inner, UNKNOWN if target.type == "list_splat_pattern" else value, is_local=is_local)
        else:
            self._store_entry(target, self.terms[self.read(target)], value)

    def _store_entry(self, target: Node, item: Term, value: int) -> None:
        """`context["user"] = user` adds to what a local dictionary is known to hold."""
        name = self.text(target.child_by_field_name("value"))
        if item.op == Op.SPECIAL and len(item.parts) == 2 and self.scope.names.get(name) == item.parts[0]:
            before, key = (self.terms[each] for each in item.parts)
            if key.op == Op.TEXT and before.op in (Op.ENTRIES, Op.EITHER, Op.INSTANCE):
                known = before.parts if before.op == Op.EITHER else item.parts[:1]
                if len(known) < _MAX_STORED_ENTRIES:
                    self.assign(name, self.either([*known, self.keyed(UNKNOWN, [(item.parts[1], value)])]), self.scope)

    def _store_name(self, node: Node, value: int, flags: int, is_local: bool) -> None:
        name = self.text(node)
        if (self.scope.owner, name) in self._globals:
            self.site("write", self.term(Op.NAME, name, (), MODULE), node)
            self.add_member(MODULE, self.declare("variable", name, value=value, flags=flags))
        elif is_local or self.owner.form == "function":
            # What the parameter was declared as still holds after `url = normalize(url)`.
            before = UNKNOWN if is_local else self.without_value(self.scope.names.get(name, UNKNOWN))
            self.assign(name, term := self.first(value, before), self.scope)
            self._reassigned[self.scope.owner, name, term] = value
        else:
            variable = self.define("variable", node, value=value, flags=flags)
            if self.owner.form == "class" and (key := reverse_key(self.terms, value, self.owner.name)):
                self.add_member(self.scope.owner, variable, key)
