"""A reader for any language, driven by its `calls.scm`."""

import re
from typing import ClassVar, Literal

from tree_sitter import Node

from codedossier.ir.links import MODULE, TRAILING, UNKNOWN, Flag, Form, Op, Parameter, Use
from codedossier.languages.shared.captures import Captures, Construct
from codedossier.languages.shared.namespaces import ANY_TYPE, add_extension, open_namespace, open_root
from codedossier.languages.shared.reader import Matches, Reader, children
from codedossier.languages.shared.writer import Scope, SymbolMap

# A function is listed as `name()`, apart from a field or class of the same name.
CALLED = "()"
CONSTRUCTOR = "<init>"

# The captures that say what a node is, each with the `_read_` method for it.
_ROLES = {
    **dict.fromkeys(("function", "method", "signature", "test", "prototype"), "function"),
    **dict.fromkeys(("field", "variable", "attribute"), "field"),
    **dict.fromkeys(("local", "assignment", "parameter"), "local"),
    **dict.fromkeys(("import", "wildcard"), "import"),
    **dict.fromkeys(("class", "reopening"), "class"),
    **{role: role for role in ("namespace", "include", "typedef", "scope", "call", "keyword", "spread", "access")},
    **{role: role for role in ("reference", "self", "super", "same", "cast", "literal", "unparsed")},
}
_FLAGS = {
    "abstract": Flag.ABSTRACT,
    "entry": Flag.ENTRY,
    "exported": Flag.EXPORTED,
    "fallback": Flag.FALLBACK,
    "getter": Flag.GETTER | Flag.SETTER,
    "kept": Flag.KEPT,
    "override": Flag.OVERRIDE,
    "private": Flag.PRIVATE,
}

_PATH_SEPARATOR = re.compile(r"::|[.\\]")
_NOT_IN_NAMES = re.compile(r"(?s)<.*>|[\s`]")
# A string is matched so as to be passed over.
_NAME_IN_TEXT = re.compile(
    rb'"(?:\\.|[^"\\])*"|(?<![\w.>#])(?!(?:if|for|while|switch|sizeof|return)\b)([A-Za-z_]\w*)(\s*\()?'
)


class QueryReader(Reader):
    queries: ClassVar[tuple[str, ...]] = ("calls.scm",)

    def __init__(self, path: str, source: bytes, symbols: SymbolMap) -> None:
        super().__init__(path, source, symbols)
        # The term of each node that has been read, by its id.
        self._values: dict[int, int] = {}
        open_root(self)
        self._root = self.scope.owner

    def is_header(self) -> bool:
        """Whether other files include its text, and so see what is private to it."""
        return False

    def take_matches(self, matches: Matches) -> None:
        self._captures = Captures(matches, _ROLES)
        self._is = self._captures.marks

    def on_any(self, node: Node) -> int:
        construct, term = self._captures.constructs.get(node.id), UNKNOWN
        if node.id in self._captures.names:
            self._read_type_arguments(node)
        elif construct and not self._is(node, "ignore"):
            term = self._values[node.id] = getattr(self, f"_read_{construct.role}")(construct) or UNKNOWN
        elif self._is(node, "branch"):
            self.read_branch(node)
        else:
            self.read_all(node)
            if self._is(node, "rest"):
                self._add_parameter(Parameter("", UNKNOWN, True, "rest"))
        if self._is(node, "base") and self.owner.form == "class":
            self.add_base(self.scope.owner, self.instance(term or self._path(self.segments(node))))
        if name := self._captures.bound.get(node.id):
            self.bind(self.text(name), term)
        return term

    def read_all(self, node: Node | None) -> list[int]:
        """What the grammar gave up on counts as a comment, but may hold whole definitions."""
        return (
            [self.read(child) for child in node.named_children if child.is_error or not child.is_extra] if node else []
        )

    def _read_type_arguments(self, name: Node) -> None:
        for child in children(name):
            if self.text(child).startswith("<"):
                self.read(child)
            else:
                self._read_type_arguments(child)

    def _value(self, node: Node | None) -> int:
        return self._values.get(node.id, UNKNOWN) if node else UNKNOWN

    def _type(self, construct: Construct) -> int:
        named = self._value(construct.one("type"))
        return named and self.instance(named)

    def _name(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def segments(self, *nodes: Node) -> list[str]:
        """The names in a path. The first is empty if it starts at the root."""
        return [name for node in nodes for name in _PATH_SEPARATOR.split(_NOT_IN_NAMES.sub("", self.text(node)))]

    def _path(self, names: list[str], suffix: str = "") -> int:
        if len(names) == 1 and (local := self.local(names[0])) is not None:
            return local
        first, *others = [*names[:-1], names[-1] + suffix]
        if others and self._is_private_to_file(names[-2], others[-1]):
            return self.name(others[-1])
        term = self.name(first)
        for name in others:
            term = self.member(term, name)
        return term

    def _is_private_to_file(self, namespace: str, key: str) -> bool:
        """Such a name is not listed in its namespace, though it may be written with it."""
        declared = (self.declarations[each] for each in (self.declarations[MODULE].members or {}).get(key, ()))
        return any(each.form != "alias" and self.declarations[each.parent].name == namespace for each in declared)

    # Declarations

    def _declare(self, form: Form, construct: Construct, name: Node | None, owner: int, key: str = "") -> int:
        holder = self.declarations[owner]
        flags = sum(flag for mark, flag in _FLAGS.items() if self._is(construct.node, mark))
        is_inside = holder.form != "module" and not holder.flags & Flag.EXPORTED
        if is_inside or flags & Flag.PRIVATE or self._is(construct.node, "internal"):
            flags &= ~Flag.EXPORTED
        declaration = self.declare(form, self._name(name), name, flags=flags)
        if self._is(construct.node, "global"):
            owner = self._root
        if self.declarations[owner].form == "module" and flags & Flag.PRIVATE and not self.is_header():
            owner = MODULE
        if name:
            self.add_member(owner, declaration, key)
        return declaration

    def _enter_class(self, owner: int, is_open: bool) -> None:
        """The parts of an open class share their members, in whichever files they are."""
        if is_open and self.owner.namespace and (name := self.declarations[owner].name):
            self.declarations[owner].namespace = f"{self.owner.namespace}.{name}"
        self.scope = Scope(self.scope, owner, self.self_of(owner), owner)

    def _reopen(self, construct: Construct) -> None:
        """An owner that is written outside the definition has been entered already."""
        start = construct.node.start_byte
        path = [node for node in construct.all("owner") + construct.all("path") if node.start_byte >= start]
        for name in filter(None, self.segments(*path)):
            self._enter_class(self.declare("class", name, flags=Flag.EXPORTED), is_open=True)

    def _read_class(self, construct: Construct) -> int:
        with self.inside():
            self._reopen(construct)
            if "reopening" not in construct:
                owner = self._declare("class", construct, construct.one("name"), self.scope.owner)
                self._enter_class(owner, "open" in construct)
            self.read_all(construct.node)
            if self._is(construct.node, "unscoped"):
                for members in (self.owner.members or {}).values():
                    self.add_member(self.owner.parent, members[0])
            return self.declared(self.scope.owner)

    def _read_function(self, construct: Construct) -> None:
        name = construct.one("name") or construct.one("declared")
        with self.inside():
            if extended := construct.one("extends"):
                self._enter_extension(self.segments(extended))
            else:
                self._reopen(construct)
            owner, key = self.scope.owner, self._key(construct, self._name(name))
            function = self._declare("function", construct, name, owner, key)
            if self._is(construct.node, "constructor"):
                self.add_member(owner, function, CONSTRUCTOR)
            if extended:
                add_extension(self, self.owner.name, function, key)
            with self.inside(function):
                self.read_all(construct.node)
            self.declarations[function].value = self._type(construct)

    def _key(self, function: Construct, name: str) -> str:
        if "test" in function and "owner" in function:
            # The name is a title, and may be that of one of its fixture's methods.
            return f"test {name}"
        if self.owner.form == "class" and name == self.owner.name:
            return CONSTRUCTOR
        return name if "getter" in function else name + CALLED

    def _enter_extension(self, extended: list[str]) -> None:
        """The function is read as the only method of a subclass."""
        # Its type variables are yet to be read, so one is known by its name: a single letter.
        is_generic = len(extended[-1]) == 1
        holder = self.declare("class", ANY_TYPE if is_generic else extended[-1], flags=Flag.EXPORTED)
        receiver = UNKNOWN if is_generic else self.instance(self._path(extended))
        self.add_base(holder, receiver)
        self.scope = Scope(self.scope, holder, receiver, holder)

    def _read_field(self, construct: Construct) -> None:
        is_in_function = self.owner.form == "function"
        if not is_in_function:
            self.read_all(construct.node)
        elif "attribute" in construct:
            self._read_parameter(construct)
        else:
            self._read_local(construct)
            return
        for name in construct.all("name") or construct.all("declared"):
            owner = self.scope.receiver_class if is_in_function else self.scope.owner
            field = self._declare("variable", construct, name, owner)
            self.declarations[field].value = self._type(construct) or self._value(construct.one("value"))

    def _read_local(self, construct: Construct) -> int:
        if "parameter" in construct:
            return self._read_parameter(construct)
        self.read_all(construct.node)
        value = self._type(construct) or self._value(construct.one("value"))
        for name in map(self._name, construct.all("declared") + construct.all("name")):
            if "assignment" in construct:
                self.assign(name, value)
            else:
                self.bind(name, value)
        return value

    def _read_parameter(self, construct: Construct) -> int:
        # The parameters of its type, or of a closure that is its default, are not the function's.
        with self.inside():
            self.read_all(construct.node)
        name, declared = self._name(construct.one("declared")), self._type(construct)
        self.bind(name or "_", declared)
        label = self._name(construct.one("label")).strip("_")
        is_rest = self._is(construct.node, "rest")
        is_optional = is_rest or self._is(construct.node, "optional")
        takes: Literal["rest", "keyword", "one"] = "rest" if is_rest else "keyword" if label else "one"
        self._add_parameter(
            Parameter(label if "label" in construct else name.lstrip("$"), declared, is_optional, takes)
        )
        return declared

    def _add_parameter(self, parameter: Parameter) -> None:
        is_in_signature = self.scope.outer and self.scope.outer.owner != self.scope.owner
        if is_in_signature and self.owner.form == "function":
            self.owner.parameters += (parameter,)

    def _read_typedef(self, construct: Construct) -> None:
        self.read_all(construct.node)
        named = self._value(construct.one("type"))
        # A class that is declared on the spot is used wherever this name is.
        is_alias = self.terms[named].op == Op.DECLARED
        typedef = self._declare("alias" if is_alias else "type", construct, construct.one("declared"), self.scope.owner)
        self.declarations[typedef].value = named if is_alias else self._type(construct)

    def _read_namespace(self, construct: Construct) -> None:
        """Without a body, it lasts until the next one."""
        outer = self.scope
        while "body" not in construct and self.owner.name and self.scope.outer:
            self.scope = self.scope.outer
        open_namespace(self, self.segments(*construct.all("path")))
        self.read_all(construct.node)
        if "body" in construct:
            self.scope = outer

    def _read_import(self, construct: Construct) -> None:
        names = ["", *filter(None, self.segments(*construct.all("prefix"), *construct.all("path")))]
        imported = self.site("import", self._path(names), construct.node, "import")
        if "wildcard" in construct:
            self.add_base(MODULE, imported)
        else:
            name = self._name(construct.one("alias")) or names[-1]
            self.add_member(MODULE, self.declare("alias", name, value=imported))

    def _read_include(self, construct: Construct) -> None:
        included = self.term(Op.IMPORT, self.text(construct.one("path")).replace('"', "").strip("'"))
        self.site("import", included, construct.node, "import")
        self.read_all(construct.node)

    # Expressions

    def _read_scope(self, construct: Construct) -> None:
        with self.inside():
            self.read_all(construct.node)

    def _read_call(self, construct: Construct) -> int:
        self.read_all(construct.node)
        name = construct.one("callee")
        if not name:
            # The closure of `f(1) {}` may be parsed as a second call.
            return self._value(construct.node.named_child(0)) if "arguments" not in construct else UNKNOWN
        arguments = [self._value(each) for each in children(construct.one("arguments"))]
        arguments += [self.term(Op.KEYWORD, TRAILING, (UNKNOWN,))] * len(construct.all("trailing"))
        call = self.call(self._callee(construct, name), *arguments)
        return self.site("call", call, name, self.segments(name)[-1])

    def _callee(self, call: Construct, name: Node) -> int:
        if "receiver" in call:
            return self.member(self._value(call.one("receiver")), self.segments(name)[-1] + CALLED)
        if self._is(name, "self"):
            return self.term(Op.CLASS_OF, "", (self.scope.receiver,))
        if self._is(name, "super"):
            return self.term(Op.CLASS_OF, "", self.declarations[self.scope.receiver_class].bases[:1] or (UNKNOWN,))
        return self._path(self.segments(name), "" if "constructs" in call else CALLED)

    def _read_keyword(self, construct: Construct) -> int:
        return self.term(Op.KEYWORD, self._name(construct.one("label")), (self._read_same(construct),))

    def _read_spread(self, construct: Construct) -> int:
        self.read_all(construct.node)
        return self.term(Op.SPREAD)

    def _use(self, construct: Construct) -> Use:
        return "write" if self._is(construct.node, "write") else "read"

    def _read_access(self, construct: Construct) -> int:
        self.read_all(construct.node)
        name = construct.all("member")[0]
        member = self.member(self._value(construct.one("receiver")), self.segments(name)[-1])
        return self.site(self._use(construct), member, name)

    def _read_reference(self, construct: Construct) -> int:
        self._read_type_arguments(construct.node)
        names = self.segments(construct.node)
        if len(names) == 1 and self.scope_of(names[0]):
            return self._path(names)
        return self.site(self._use(construct), self._path(names), construct.node, names[-1])

    def _read_literal(self, construct: Construct) -> int:
        self.read_all(construct.node)
        named = (capture.removeprefix("literal.") for capture in construct.parts if capture.startswith("literal."))
        return self.term(Op.EXTERNAL, next(named, ""))

    def _read_self(self, construct: Construct) -> int:
        return self.scope.receiver

    def _read_super(self, construct: Construct) -> int:
        return self.super_of_self()

    def _read_same(self, construct: Construct) -> int:
        last = self.read_last(construct.node) or UNKNOWN
        return self._value(construct.one("value")) if "value" in construct else last

    def _read_cast(self, construct: Construct) -> int:
        self.read_all(construct.node)
        return self._type(construct)

    def _read_unparsed(self, construct: Construct) -> None:
        """Text that the grammar leaves whole, such as a macro's body. A name before a parenthesis is a call."""
        text = construct.node.text or b""
        for found in _NAME_IN_TEXT.finditer(text):
            if not found[1] or self.scope_of(name := found[1].decode()):
                continue
            if found[2]:
                self.site("call", self.call(self.name(name + CALLED), self.term(Op.SPREAD)), construct.node, name)
            else:
                self.site("read", self.name(name), construct.node, name)
            self.sites[-1].line += text.count(b"\n", 0, found.start())
