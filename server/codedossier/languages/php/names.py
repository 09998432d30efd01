"""PHP's namespaces and `use`, and the types that are written in code.

A name is made whole as it is read, and is spelt with dots as in every other language: `App.Models.User`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Form, Op
from codedossier.languages.language import words
from codedossier.languages.shared.reader import Reader, child_of_type, children
from codedossier.languages.shared.writer import Scope

# Every file lists its classes, functions and constants here, by their whole names.
EVERYWHERE = "<php>"
# After the name of a function or a method, which may be that of a class or a property too.
CALLED = "()"
CONSTRUCTOR = "__construct" + CALLED
ARRAY = "Array_"
NAMES = ("name", "qualified_name", "relative_name")

# A scope holds more than variables. No variable has a space in its name.
_NAMESPACE = "the namespace"
_PARENT = "the parent"
_SCALARS = words("string int integer float double bool boolean resource numeric scalar")
# These say less than the values do.
_VAGUE = words("array callable false iterable list mixed never null object true void")


def global_key(name: str) -> str:
    return "\\" + name.lower()


def dotted(written: str) -> str:
    return written.strip("\\").replace("\\", ".")


class NameReader(Reader):
    type_wrappers = words("union_type intersection_type disjunctive_normal_form_type optional_type type_list")

    def read_file(self, root: Node) -> None:
        self._open_namespace("")
        self.read(root)

    def _open_namespace(self, name: str) -> None:
        """Variables get a scope of their own inside it, which no function sees."""
        self.scope = Scope(None, MODULE)
        namespace = self.declare("module", name)
        self.declarations[namespace].namespace = EVERYWHERE if self.path else ""
        self.scope = Scope(Scope(None, namespace, names={_NAMESPACE: UNKNOWN}), namespace)

    def on_namespace_definition(self, node: Node) -> None:
        self._open_namespace(dotted(self.text(node.child_by_field_name("name"))))
        self.read_field(node, "body")

    @contextmanager
    def at_top(self) -> Iterator[None]:
        """Classes and functions belong to the namespace, wherever they are written."""
        inner, self.scope = self.scope, self._top
        yield
        self.scope = inner

    @property
    def _top(self) -> Scope:
        return self.scope_of(_NAMESPACE) or self.scope

    def _in_namespace(self, name: str) -> str:
        return f"{self.declarations[self._top.owner].name}.{name}".removeprefix(".")

    def define_global(self, form: Form, name: Node | None, flags: int, value: int = UNKNOWN) -> int:
        declaration = self.declare(form, self.text(name), name, flags=flags, value=value)
        key = global_key(self._in_namespace(self.text(name)) + (CALLED if form == "function" else ""))
        return self.add_member(self._top.owner if self.path else MODULE, declaration, key)

    def on_namespace_use_declaration(self, node: Node) -> None:
        group, prefix = node.child_by_field_name("body"), self.text(child_of_type(node, "namespace_name"))
        for clause in children(group or node):
            if written := child_of_type(clause, *NAMES):
                kind = self.text(child_of_type(clause, "function", "const") or child_of_type(node, "function", "const"))
                name = dotted(f"{prefix}\\{self.text(written)}")
                last = name.rpartition(".")[2]
                term = self.term(Op.NAME, name + (CALLED if kind == "function" else ""))
                alias = self.text(clause.child_by_field_name("alias")) or last
                self._top.names[f"{kind or 'class'} {alias}".lower()] = self.site("import", term, clause, last)

    def _whole(self, written: str) -> str:
        first, _, rest = written.partition("\\")
        if not first:
            return dotted(written)
        if first.lower() == "namespace":
            return self._in_namespace(dotted(rest))
        imported = self.local(f"class {first.lower()}")
        return dotted(f"{self.terms[imported].name}\\{rest}") if imported else self._in_namespace(dotted(written))

    def class_named(self, written: str) -> int:
        match written.lower():
            case "self" | "static":
                return self.scope.receiver and self.declared(self.scope.receiver_class)
            case "parent":
                return self.local(_PARENT) or UNKNOWN
        return self.term(Op.NAME, self._whole(written))

    def set_parent(self, parent: int) -> None:
        self.bind(_PARENT, parent)

    def function_named(self, written: str) -> int:
        return self._global("function", written, CALLED)

    def constant_named(self, written: str) -> int:
        return self._global("const", written, "")

    def _global(self, kind: str, written: str, suffix: str) -> int:
        """A bare name is looked for in this namespace, and then in none."""
        if "\\" in written:
            return self.term(Op.NAME, self._whole(written) + suffix)
        return self.local(f"{kind} {written.lower()}") or self.term(Op.NAME, written + suffix, (), self._top.owner)

    def last_name(self, node: Node) -> str:
        return self.text(node).rpartition("\\")[2]

    def read_class(self, node: Node) -> int:
        term = self.class_named(self.text(node))
        return self.site("read", term, node, self.last_name(node)) if self.terms[term].op == Op.NAME else term

    # Types

    @property
    def scalar(self) -> int:
        return self.term(Op.EXTERNAL)

    def array_of(self, element: int) -> int:
        return element and self.builtin(global_key(ARRAY), UNKNOWN, element)

    def keyword_type(self, written: str) -> int | None:
        """None for the name of a class."""
        word = written.lower()
        if word in ("static", "$this"):
            return self.scope.receiver
        return self.scalar if word in _SCALARS else UNKNOWN if word in _VAGUE else None

    def read_own_type(self, node: Node) -> int:
        known = self.keyword_type(self.text(node))
        return self.instance(self.read_class(node)) if known is None else known
