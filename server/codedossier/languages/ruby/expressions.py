"""Variables, calls and blocks."""

import re
from typing import ClassVar

from tree_sitter import Node

from codedossier.ir.links import MODULE, NO_SYMBOL, UNKNOWN, Flag, Op
from codedossier.languages.language import words
from codedossier.languages.ruby.declarations import DeclarationReader
from codedossier.languages.ruby.names import TOP
from codedossier.languages.ruby.nodes import Call, call_at, is_constant, literal
from codedossier.languages.shared.reader import children
from codedossier.languages.shared.writer import SymbolMap

_SENDING = words("send public_send __send__ try try!")
_MAPPING = words("map collect filter_map")
_TYPE_TESTS = words("is_a? kind_of? instance_of?")
# These return the same, whatever the receiver.
_CONVERSIONS = {"to_s": "String", "to_str": "String", "inspect": "String", "to_sym": "Symbol"} | dict.fromkeys(
    ("to_i", "to_f", "size", "length"), "Numeric"
)
_KEEPING = words("dup clone freeze presence itself")
_OPEN_ARGUMENTS = ("splat_argument", "hash_splat_argument", "forward_argument")
# A block's parameter that is not declared. RSpec's `it` is followed by other things.
_IMPLICIT = re.compile(rb"\b(_1|it)(\.|&\.|\[|\)|,| *\})")
_COMPUTED_NAME = re.compile(r"[:\"]+((?:\w|#\{[^}]*\})+[?!=]?)\"")


class ExpressionReader(DeclarationReader):
    branches = words("then else do")
    transparent = words("parenthesized_statements block_body pattern when")
    literals: ClassVar = {
        "regex": "Regexp",
        "range": "Range",
        **dict.fromkeys(("integer", "float"), "Numeric"),
    }

    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        # Where each one that has been read ends, by where it starts.
        self._heredocs: dict[int, int] = {}

    # Calls

    def on_self(self, node: Node | None = None) -> int:
        """Outside any class it is a plain object, except that a block there may be run on anything."""
        is_in_block = self.scope.outer is not None or self.owner.form == "function"
        return self.scope.receiver or (self.term(Op.NAMESPACE, TOP) if is_in_block else self.builtin(TOP))

    def on_identifier(self, node: Node) -> int:
        variable = self.local(self.text(node))
        return self.invoke(call_at(node), self.on_self()) if variable is None else variable

    def on_call(self, node: Node) -> int:
        call = call_at(node)
        if call.at.type == "super":
            return self._call_super(call)
        # What is converted is often not what its name says: `user.to_s` may have been given a name.
        read = self.read if call.name in _CONVERSIONS else self.read_receiver
        receiver = read(call.receiver) if call.receiver else self.on_self()
        return self.invoke(call.sent() if call.name in _SENDING and call.first else call, receiver)

    def read_receiver(self, node: Node | None) -> int:
        """Where nothing else gives its type, its name may: `user`, `@current_user` and `issue.user` are Users."""
        term = self.read(node)
        named = node.child_by_field_name("method") if node and node.type == "call" else node
        if named is None or named.type not in ("identifier", "instance_variable") or term == self.scope.receiver:
            return term
        name = self.text(named).lstrip("@")
        if len(name) < 3 or (node is not named and name in ("class", "new", *_CONVERSIONS)):
            return term
        return self.first(term, self.special("named", name, self.declared(self.holder)))

    def invoke(self, call: Call, receiver: int) -> int:
        return self.plain_call(call, receiver)

    def plain_call(self, call: Call, receiver: int, callee: int = UNKNOWN) -> int:
        callee = callee or self.member(receiver, call.name)
        term = self.site("call", self.call(callee, *self.read_arguments(call.arguments)), call.at, call.name)
        mapped = self._read_block_of(call, term) if call.block or call.arguments else UNKNOWN
        if call.name in _CONVERSIONS:
            return self.builtin(_CONVERSIONS[call.name])
        if call.name in _KEEPING:
            return receiver
        if call.name == "class":
            return self.term(Op.CLASS_OF, "", (receiver,))
        if call.name in ("method", "instance_method") and call.first:
            owner = receiver if call.name == "method" else self.instance(self.declared(self.holder))
            self.site("read", self.member(owner, call.first), call.arguments[0], call.first)
        return self.builtin("Array", mapped) if call.name in _MAPPING else term

    def read_arguments(self, nodes: list[Node]) -> list[int]:
        terms = []
        for node in nodes:
            if node.type == "pair":
                value = self.untyped(self._read_value_of(node))
                terms.append(self.term(Op.KEYWORD, literal(node.children[0]), (value,)))
            elif node.type != "block_argument":
                term = self.read(node)
                terms.append(self.term(Op.SPREAD) if node.type in _OPEN_ARGUMENTS else term)
        return terms

    def _read_value_of(self, pair: Node) -> int:
        key = pair.children[0]
        if key.type not in ("hash_key_symbol", "simple_symbol"):
            self.read(key)
        return self._read_after(key, pair)

    def _read_after(self, key: Node, pair: Node) -> int:
        if value := pair.child_by_field_name("value"):
            return self.read(value)
        return self.on_identifier(key) if key.type == "hash_key_symbol" else UNKNOWN

    def on_pair(self, node: Node) -> None:
        self._read_value_of(node)

    def on_hash(self, node: Node) -> int:
        entries = []
        for entry in children(node):
            if entry.type == "pair":
                key = entry.children[0]
                written = self.word(key) if key.type == "hash_key_symbol" else self.read(key)
                entries.append((written, self._read_after(key, entry)))
            else:
                self.read(entry)
        return self.keyed(self.builtin("Hash"), entries)

    def on_super(self, node: Node) -> int:
        return self._call_super(call_at(node))

    def _call_super(self, call: Call) -> int:
        self.owner.flags |= Flag.OVERRIDE if self.owner.form == "function" else 0
        self.read_arguments(call.arguments)
        term = self.call(self.member(self.super_of_self(), self.owner.name), self.term(Op.SPREAD))
        self._read_block_of(call, term)
        return self.site("call", term, call.at)

    def on_element_reference(self, node: Node, name: str = "[]") -> int:
        target = node.child_by_field_name("object")
        callee, indexes = self.member(self.read_receiver(target), name), [*map(self.read, children(node)[1:])]
        term = self.call(callee, *indexes if self.text(target) == "ENV" else [self.term(Op.SPREAD)])
        # Nearly all others index an array or a hash.
        return self.site("call", term, node, name) if is_constant(target) or self.text(target) == "self" else term

    # Blocks

    def _read_block_of(self, call: Call, term: int) -> int:
        """Returns what the block does."""
        passed = call.arguments[-1] if call.arguments and call.arguments[-1].type == "block_argument" else None
        if passed and passed.named_child_count and (name := literal(passed.named_children[0])):
            item = self.special("yielded", "", term, at=0)
            if call.name not in ("inject", "reduce"):
                return self.site("call", self.call(self.member(item, name)), passed, name)
        self.read(passed)
        return self.read_block(call.block, term) if call.block else UNKNOWN

    def read_block(self, node: Node, call: int = UNKNOWN) -> int:
        context, self.block_context = self.block_context, None
        with self.evaluating(*context) if context else self.inside(), self.branch():
            parameters = children(node.child_by_field_name("parameters"))
            for position, parameter in enumerate(parameters):
                self.bind_parameter(parameter, call and self.special("yielded", "", call, at=position))
            start = node.start_byte
            if not parameters and (implicit := _IMPLICIT.search(self._source, start, min(node.end_byte, start + 200))):
                self.bind(implicit[1].decode(), call and self.special("yielded", "", call, at=0))
            value = self.read_field(node, "body")
        self.block_context = context
        return value

    def on_block(self, node: Node) -> None:
        self.read_block(node)

    on_do_block = on_lambda = on_block

    def on_yield(self, node: Node) -> None:
        for values in children(node):
            self.yielded.append(self.term(Op.TUPLE, "", tuple(self.read_all(values))))

    def on_return(self, node: Node) -> None:
        for terms in map(self.read_all, children(node)):
            self.scope.returns.append(terms[0] if len(terms) == 1 else self.term(Op.TUPLE, "", tuple(terms)))

    # Variables

    def on_instance_variable(self, node: Node) -> int:
        term = self.member(self.on_self(), self.text(node))
        return self.site("read", term, node) if self._is_attribute(node) else term

    on_class_variable = on_instance_variable

    def _is_attribute(self, node: Node) -> bool:
        variables = self.members_of(self.holder, self.body.self_side + self.text(node))
        return any(self.declarations[each].symbol != NO_SYMBOL for each in variables)

    def on_assignment(self, node: Node) -> int:
        left, count = node.child_by_field_name("left"), len(self.sites)
        value = self.read_receiver(node.child_by_field_name("right"))
        if left and left.type == "constant":
            value = self.made_anew(value, count)
        if left and node.type == "operator_assignment":
            is_new = left.type == "identifier" and self.local(self.text(left)) is None
            before = UNKNOWN if is_new else self.read(left)
            operator = self.text(node.child_by_field_name("operator"))
            if operator in ("||=", "&&="):
                value = self.either((before, value))
            else:
                is_local_sum = operator == "+=" and left.type == "identifier"
                value = self.added(before, before, value) if is_local_sum else self.type_of(before)
        self.store(left, value)
        return value

    on_operator_assignment = on_assignment

    def store(self, target: Node | None, value: int) -> None:
        if target is None:
            return
        name, side = self.text(target), self.body.self_side
        match target.type:
            case "identifier":
                self.assign(name, value)
            case "constant":
                self.add_member(self.holder, self.declare("variable", name, target, value=value))
            case "instance_variable" | "class_variable":
                if self._is_attribute(target):
                    self.site("write", self.member(self.on_self(), name), target)
                self.add_variable(self.holder, side, name, value)
            case "call":
                call = call_at(target)
                self.site(
                    "call", self.call(self.member(self.read_receiver(call.receiver), f"{call.name}="), value), call.at
                )
                if self.text(call.receiver) == "self" and self.members_of(self.holder, f"{side}@{call.name}"):
                    self.add_variable(self.holder, side, f"@{call.name}", value)
            case "element_reference":
                self.on_element_reference(target, "[]=")
            case "left_assignment_list" | "destructured_left_assignment" | "rest_assignment":
                for position, part in enumerate(children(target)):
                    self.store(part, value and self.term(Op.ITEM, "", (value,), position))
            case _:
                self.read(target)

    def add_variable(self, holder: int, side: str, name: str, value: int) -> int:
        """One declaration holds all that this part of a class assigns to an instance variable."""
        if holder == MODULE:
            return MODULE
        known = self.members_of(holder, side + name)
        variable = known[0] if known else self.add_member(holder, self.declare("variable", name), side + name)
        self.declarations[variable].value = self.either((self.declarations[variable].value, value))
        return variable

    def on_for(self, node: Node) -> None:
        items = self.read_receiver(next(iter(children(node.child_by_field_name("value"))), None))
        self.store(node.child_by_field_name("pattern"), self.call(self.member(items, "first")))
        self.read_field(node, "body")

    # Values

    def on_array(self, node: Node) -> int:
        items = self.read_all(node)
        return self.listed(self.builtin("Array", self.either(map(self.type_of, items[:3]))), items)

    def on_right_assignment_list(self, node: Node) -> int:
        return self.term(Op.TUPLE, "", tuple(self.read_all(node)))

    def on_string(self, node: Node) -> int:
        if node.named_child_count > 1:
            self._note_computed_name(node)
        return self.read_string(node, self.builtin("String"))

    on_delimited_symbol = on_string

    def on_chained_string(self, node: Node) -> int:
        return self.read_string(node, self.builtin("String"))

    on_bare_string = on_bare_symbol = on_chained_string

    def on_simple_symbol(self, node: Node) -> int:
        return self.word(node, self.builtin("Symbol"), skip=1)

    def on_string_array(self, node: Node) -> int:
        return self.listed(self.builtin("Array"), self.read_all(node))

    on_symbol_array = on_string_array

    def on_heredoc_beginning(self, node: Node) -> int:
        """The grammar hangs the body on whichever node spans the end of the line, so it is looked up from here."""
        around, start = node, self._source.find(b"\n", node.end_byte)
        while start in self._heredocs:
            start = self._heredocs[start]
        while around.parent and around.end_byte <= start:
            around = around.parent
        body = around.descendant_for_byte_range(start, start + 1) if start >= 0 else None
        while body and body.type != "heredoc_body":
            body = body.parent
        if body and body.start_byte >= node.end_byte:
            self._heredocs[start] = body.end_byte
            self.read_all(body)
        return self.builtin("String")

    def on_heredoc_body(self, node: Node) -> None:
        """It was read with its beginning."""

    def _note_computed_name(self, node: Node) -> None:
        """`"sql_for_#{field}"` is most likely about to be sent."""
        if self.holder != MODULE and (written := _COMPUTED_NAME.fullmatch(self.text(node))):
            fixed = re.split(r"#\{[^}]*\}", written[1])
            if len(fixed) > 1 and len("".join(fixed)) > 3:
                self.link(self.holder, "pattern", self.term(Op.EXTERNAL, ".+".join(map(re.escape, fixed))))

    def on_binary(self, node: Node) -> int:
        left, operator = node.child_by_field_name("left"), self.text(node.child_by_field_name("operator"))
        first = self.read(left)
        with self.narrowed(self._tested(left) if operator in ("&&", "and") else {}):
            second = self.read_field(node, "right")
        if operator in ("||", "or"):
            return self.either((first, second))
        if operator in ("&&", "and"):
            return second
        if operator not in ("+", "-", "&", "|"):
            return self.formatted(UNKNOWN, first, second) if operator == "%" else UNKNOWN
        result = self.call(self.member(self.type_of(first), operator), self.type_of(second))
        return self.added(result, first, second) if operator == "+" else result

    # Control flow

    def _tested(self, condition: Node | None) -> dict[str, int]:
        """The types that variables have where a condition holds."""
        while condition and condition.type == "binary" and self.text(condition.children[1]) in ("&&", "and"):
            if found := self._tested(condition.child_by_field_name("right")):
                return found
            condition = condition.child_by_field_name("left")
        call = call_at(condition) if condition and condition.type == "call" else None
        if call and call.name in _TYPE_TESTS and call.arguments:
            return {self.text(call.receiver): self._instance_among(call.arguments)}
        return {}

    def _instance_among(self, nodes: list[Node]) -> int:
        return self.either(self.instance(self.constant(self.text(node))) for node in nodes if is_constant(node))

    def on_if(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        self.read(condition)
        with self.narrowed({} if node.type.startswith("unless") else self._tested(condition)):
            taken = self.read(node.child_by_field_name("consequence") or node.child_by_field_name("body"))
        return self.either((taken, self.read_field(node, "alternative")))

    on_unless = on_elsif = on_conditional = on_if_modifier = on_unless_modifier = on_if

    def on_case(self, node: Node) -> int:
        subject = node.child_by_field_name("value")
        self.read(subject)
        results = []
        for clause in (each for each in children(node) if each != subject):
            tested = [part for pattern in clause.children_by_field_name("pattern") for part in children(pattern)]
            type_ = self._instance_among(tested)
            with self.narrowed({self.text(subject): type_} if type_ else {}):
                results.append(self.read(clause))
        return self.either(results)

    on_case_match = on_case

    def on_in_clause(self, node: Node) -> int | None:
        self._bind_pattern(node.child_by_field_name("pattern"))
        return self.read_last(node)

    def on_match_pattern(self, node: Node) -> None:
        self.on_in_clause(node)

    on_test_pattern = on_match_pattern

    def _bind_pattern(self, node: Node | None) -> None:
        parts = children(node)
        if node is None or node.type.endswith(("reference_pattern", "scope_resolution")):
            return
        if node.type == "as_pattern":
            self._bind_pattern(parts[0])
            self.assign(self.text(parts[-1]), self._instance_among(parts[:1]))
        elif node.type == "identifier" or (node.type == "keyword_pattern" and len(parts) == 1):
            self.assign(self.text(node).rstrip(":"), UNKNOWN)
        else:
            for part in parts:
                self._bind_pattern(part)

    def on_body_statement(self, node: Node) -> int:
        last, rescued = UNKNOWN, []
        for statement in children(node):
            term = self.read(statement)
            if statement.type == "rescue":
                rescued.append(term)
            elif statement.type != "ensure":
                last = term
        return self.either((last, *rescued))

    on_begin = on_body_statement

    def on_rescue(self, node: Node) -> int:
        classes = self.read_all(node.child_by_field_name("exceptions"))
        for variable in children(node.child_by_field_name("variable")):
            self.store(variable, self.either(map(self.instance, classes)) or self.builtin("Exception"))
        return self.read_field(node, "body")

    def on_rescue_modifier(self, node: Node) -> int:
        return self.either(self.read_all(node))
