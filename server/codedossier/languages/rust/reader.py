"""Rust's items: modules, imports, types, traits, `impl` blocks and functions."""

import re
from functools import cached_property

from tree_sitter import Node

from codedossier.ir.links import MODULE, SELF, Flag, Form, Op, Parameter
from codedossier.languages.rust.expressions import ExpressionReader
from codedossier.languages.rust.macros import OTHER_BRANCH, is_for_other_platform
from codedossier.languages.rust.types import CALLED, MACRO, POINTERS, value_key
from codedossier.languages.shared.reader import child_of_type, children

# The namespace that lists `impl` blocks by the name of their type, and the name for those that are for any type.
IMPLS = "impls"
BLANKET = "<any>"
# The namespace of all `macro_rules!`, which are in scope by their place in the text and not by import.
MACROS = "macros"

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"', re.DOTALL)


class RustReader(ExpressionReader):
    _is_in_other_branch = False

    @cached_property
    def _globs_of_other_platforms(self) -> set[int]:
        return set()

    def _attributes(self, item: Node) -> str:
        written = []
        while (before := item.prev_named_sibling) and (before.is_extra or before.type == "attribute_item"):
            written += [] if before.is_extra else [self.text(before)]
            item = before
        return " ".join(written)

    def _flags(self, item: Node) -> int:
        attributes = self._attributes(item)
        code = _STRING.sub("", attributes)
        is_public = self.text(child_of_type(item, "visibility_modifier")) == "pub" or "macro_export" in code
        is_elsewhere = self._is_in_other_branch or is_for_other_platform(attributes)
        return (Flag.EXPORTED if is_public else 0) | (Flag.FALLBACK if is_elsewhere else 0)

    def _decorators(self, item: Node) -> tuple[int, ...]:
        """Each trait that is derived counts as one. Arguments are tokens that only their macro can read."""
        code = _STRING.sub("", self._attributes(item))
        paths = re.findall(r"#\[\s*(?:unsafe\()?([\w:]+)", code)
        paths += re.findall(r"[\w:]+", " ".join(re.findall(r"\bderive\(([^)]*)", code)))
        return tuple(self.call(self._used(names)) for path in paths if (names := re.findall(r"\w+", path)))

    def _define(self, form: Form, item: Node, key: str = "", flags: int = 0) -> int:
        name = item.child_by_field_name("name")
        declaration = self.declare(form, self.text(name), name, flags=self._flags(item) | flags)
        self.declarations[declaration].decorators = self._decorators(item)
        return self.add_member(self.scope.owner, declaration, key)

    def _list_in(self, namespace: str, declaration: int, key: str) -> None:
        listing = self.declare("module", "")
        self.declarations[listing].namespace = namespace
        self.add_member(listing, declaration, key)

    # Modules

    def on_mod_item(self, node: Node) -> None:
        if self.text(node.child_by_field_name("name")) == OTHER_BRANCH:
            was_inside, self._is_in_other_branch = self._is_in_other_branch, True
            self.read_all(node.child_by_field_name("body"))
            self._is_in_other_branch = was_inside
            return
        if body := node.child_by_field_name("body"):
            with self.inside(self._define("module", node)):
                self.read_all(body)
            return
        folders, outer = [self.text(node.child_by_field_name("name")).removeprefix("r#")], self.owner
        while outer is not self.declarations[MODULE]:
            folders, outer = [outer.name, *folders], self.declarations[outer.parent]
        placed = re.search(r'\[path\s*=\s*"([^"]+)"', self._attributes(node))
        file = self.term(Op.IMPORT, f"file {placed[1]}" if placed else f"mod {'/'.join(folders)}")
        alias = self._define("alias", node)
        # A parent lists its modules without needing them, so this closes no cycle.
        self.declarations[alias].value = self.site("deferred import", file, node, "mod")

    def on_extern_crate_declaration(self, node: Node) -> None:
        if alias := node.child_by_field_name("alias"):
            crate = self.term(Op.IMPORT, f"crate {self.text(node.child_by_field_name('name'))}")
            self.add_member(self.scope.owner, self.declare("alias", self.text(alias), value=crate))

    def on_use_declaration(self, node: Node) -> None:
        self._read_use(node.child_by_field_name("argument") or node, [], self._flags(node))

    def _read_use(self, node: Node, prefix: list[str], flags: int) -> None:
        written = node.named_child(0) if node.type == "use_wildcard" and node.named_child_count else None
        written = written or (node if node.type == "scoped_identifier" else node.child_by_field_name("path"))
        if node.type in ("use_list", "scoped_use_list"):
            for each in children(node.child_by_field_name("list") or node):
                self._read_use(each, prefix + self._names_in(written), flags)
        elif node.type == "use_wildcard":
            module = self.scope.owner
            while self.declarations[module].form != "module":
                module = self.declarations[module].parent
            used = self.site("import", self._used(prefix + self._names_in(written)), node, "use")
            # The first glob that has a name gives it.
            others, declaration = self._globs_of_other_platforms, self.declarations[module]
            others.update([used] if flags & Flag.FALLBACK else ())
            declaration.bases = tuple(sorted((*declaration.bases, used), key=others.__contains__))
        elif names := prefix + self._names_in(written or node):
            names = names[:-1] if names[-1] == "self" and prefix else names
            alias = self.text(node.child_by_field_name("alias")) or names[-1]
            for suffix in ("", CALLED, MACRO) if value_key(names[-1]) != names[-1] and len(names) > 1 else ("",):
                used = self.site("import", self._used(names, suffix), node, "use")
                self.add_member(self.scope.owner, self.declare("alias", alias + suffix, value=used, flags=flags))
            if len(names) == 1:
                self.add_member(self.scope.owner, self.declare("alias", alias + MACRO, value=self._macro(names[0])))

    def _macro(self, name: str) -> int:
        return self.member(self.term(Op.NAMESPACE, MACROS), name + MACRO)

    def _names_in(self, path: Node | None) -> list[str]:
        return re.findall(r"[\w#]+", self.text(path))

    def _used(self, names: list[str], suffix: str = "") -> int:
        first, *others = [*names[:-1], "".join(names[-1:]) + suffix]
        term = self.term(Op.NAME, first, (), self.scope.owner)
        for name in others:
            term = self.member(term, name)
        return term

    def on_macro_definition(self, node: Node) -> None:
        key = self.text(node.child_by_field_name("name")) + MACRO
        macro = self._define("function", node, key)
        self._list_in(MACROS, macro, key)
        for rule in children(node):
            self.read_tokens(rule.child_by_field_name("right"))

    # Types

    def on_struct_item(self, node: Node) -> None:
        owner = self._define("class", node)
        body = node.child_by_field_name("body")
        with self.inside(owner):
            self.owner.type_parameters = self.read_type_parameters(node)
            self.bind("Self", self.instance(self.declared(owner), *self.owner.type_parameters))
            if node.type == "enum_item":
                for variant in children(body):
                    self._read_variant(variant, self.owner.flags & Flag.EXPORTED)
            else:
                self._read_fields(body, "", 0)

    on_enum_item = on_union_item = on_struct_item

    def _read_fields(self, body: Node | None, prefix: str, flags: int) -> list[int]:
        """Returns the types of those that have a position and no name."""
        for field in children(body):
            if field.type == "field_declaration":
                key = prefix + self.text(field.child_by_field_name("name"))
                declaration = self._define("variable", field, key, flags)
                self.declarations[declaration].value = self.read_type(field.child_by_field_name("type"))
        types = list(map(self.read_type, body.children_by_field_name("type"))) if body else []
        for position, declared in enumerate(types):
            self.add_member(self.scope.owner, self.declare("variable", f"{prefix}{position}", value=declared))
        return types

    def _read_variant(self, node: Node, flags: int) -> None:
        if node.type != "enum_variant":
            return
        name = self.text(node.child_by_field_name("name"))
        types = self._read_fields(node.child_by_field_name("body"), f"{name}.", flags)
        variant = self.declarations[self._define("function" if types else "variable", node, flags=flags)]
        variant.value, variant.parameters = self.name("Self"), tuple(Parameter("", each) for each in types)
        self.read_field(node, "value")

    def on_type_item(self, node: Node) -> None:
        alias = self.declarations[self._define("type", node)]
        with self.inside():
            alias.type_parameters = self.read_type_parameters(node)
            alias.value = self.read_type(node.child_by_field_name("type") or node.child_by_field_name("bounds"))

    on_associated_type = on_type_item

    def on_const_item(self, node: Node) -> None:
        constant = self._define("variable", node, flags=self._inherited_flags())
        self.declarations[constant].value = self.read_type(node.child_by_field_name("type"))
        self.read_field(node, "value")

    on_static_item = on_const_item

    def on_trait_item(self, node: Node) -> None:
        owner = self._define("class", node, flags=Flag.ABSTRACT)
        with self.inside(owner) as scope:
            self.owner.type_parameters = self.read_type_parameters(node)
            scope.receiver, scope.receiver_class = self.self_of(owner), owner
            self.bind("Self", scope.receiver)
            bounds = map(self.read_type, children(node.child_by_field_name("bounds")))
            self.owner.bases = tuple(filter(None, bounds))
            self.read_all(node.child_by_field_name("body"))

    def on_impl_item(self, node: Node) -> None:
        """A block is a class that its type inherits from, and that itself inherits from its trait."""
        written, trait = node.child_by_field_name("type"), node.child_by_field_name("trait")
        block = self.declare("class", self.last_name(written), flags=Flag.OVERRIDE if trait else 0)
        with self.inside(block) as scope:
            self.read_type_parameters(node)
            own = self.owner.value = self.read_type(written)
            is_blanket = self.local(self.owner.name) is not None or self.owner.name in POINTERS
            self._list_in(IMPLS, block, BLANKET if is_blanket else self.owner.name)
            if self.terms[own].op == Op.INSTANCE and not is_blanket:
                self.owner.type_parameters = tuple(map(self._as_type_parameter, self.terms[own].parts[1:]))
            self.bind("Self", own)
            scope.receiver, scope.receiver_class = self.term(Op.TYPE_VARIABLE, SELF, (own,)), block
            self.read_all(node.child_by_field_name("body"))
            self.owner.flags |= self._flags(node) & Flag.FALLBACK
            if trait:
                self._implement(trait)

    def _as_type_parameter(self, argument: int) -> int:
        return argument if self.terms[argument].op == Op.TYPE_VARIABLE else self.term(Op.TYPE_VARIABLE, "_")

    def _implement(self, trait: Node) -> None:
        """The standard library's traits matter for the types that come through them."""
        name, associated = self.last_name(trait), self.owner.members or {}
        item, target = (self.declarations[associated[n][0]].value if n in associated else 0 for n in ("Item", "Target"))
        implemented = self.read_type(trait)
        if name in ("Iterator", "IntoIterator"):
            implemented = self.builtin(name, item)
        self.add_base(self.scope.owner, target if name == "Deref" and target else implemented)

    # Functions

    def _inherited_flags(self) -> int:
        """What is in a trait is as public as the trait, and what is in its `impl` is called through it."""
        is_trait = self.owner.flags & Flag.ABSTRACT and self.owner.form == "class"
        return self.owner.flags & (Flag.EXPORTED if is_trait else Flag.OVERRIDE) if self.owner.form == "class" else 0

    def on_function_item(self, node: Node) -> None:
        name, body = self.text(node.child_by_field_name("name")), node.child_by_field_name("body")
        flags = self._inherited_flags() | (0 if body else Flag.ABSTRACT)
        function = self._define("function", node, value_key(name), flags)
        with self.inside(function):
            self.owner.type_parameters = self.read_type_parameters(node)
            self.owner.value = self.read_type(node.child_by_field_name("return_type"))
            self.owner.flags |= Flag.STATIC
            for parameter in children(node.child_by_field_name("parameters")):
                pattern = parameter.child_by_field_name("pattern")
                if parameter.type == "self_parameter" or self.text(pattern) == "self":
                    self.owner.flags &= ~Flag.STATIC
                elif parameter.type == "parameter":
                    # No call names a parameter, so its type's name serves to tell two `impl`s apart.
                    declared = self.read_type(parameter)
                    self.owner.parameters += (Parameter(self.last_name(parameter), declared),)
                    self.destructure(pattern, declared)
            self.read(body)

    on_function_signature_item = on_function_item
