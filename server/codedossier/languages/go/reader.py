"""Go's declarations and imports."""

import posixpath
import re

from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Declaration, Flag, Op
from codedossier.languages.go.expressions import ExpressionReader
from codedossier.languages.shared.reader import child_of_type, children

# The position of the declaration that holds what the file adds to its package.
PACKAGE = 1

_DEFAULT_TAGS = ("linux", "unix", "amd64", "gc", "cgo")
_OTHER_PLATFORM = re.compile(
    r"_(windows|darwin|\w*bsd|plan9|solaris|aix|js|wasm|wasip1|arm|arm64|386|s390x)(_test)?\.go$"
)


def package_namespace(folder: str) -> str:
    return f"package {folder}"


def _holds(constraint: str) -> bool:
    """Whether a `//go:build` line holds in a plain build for Linux."""
    while (
        flat := re.sub(r"\(([^()]*)\)", lambda inner: "linux" if _holds(inner[1]) else "never", constraint)
    ) != constraint:
        constraint = flat
    return any(
        all((tag.strip(" !") in _DEFAULT_TAGS or "go1." in tag) != ("!" in tag) for tag in option.split("&&"))
        for option in constraint.split("||")
    )


class GoReader(ExpressionReader):
    def read_file(self, node: Node) -> None:
        clause = child_of_type(node, "package_clause")
        name = self.text(child_of_type(clause, "package_identifier"))
        namespace = package_namespace(posixpath.dirname(self.path)) + ("_test" if name.endswith("_test") else "")
        self.declarations.append(Declaration("module", name, namespace=namespace if self.path else ""))
        constraints = [text[10:] for child in node.children[:40] if (text := self.text(child)).startswith("//go:build")]
        is_built = not _OTHER_PLATFORM.search(self.path) and all(map(_holds, constraints))
        self._weakness = 0 if is_built else Flag.FALLBACK
        self._is_library = name != "main" and not re.search(r"(^|/)internal/|_test\.go$", self.path)
        self._receivers: dict[str, int] = {}
        self.read_all(node)

    def on_import_spec(self, node: Node) -> None:
        path = self.text(node.child_by_field_name("path")).strip('"`')
        package = self.term(Op.IMPORT, path)
        name = self.text(node.child_by_field_name("name"))
        if name == ".":
            self.add_base(MODULE, package)
            return
        # A package names itself, nearly always after its path less any version or `go-`.
        usual = re.sub(r"^go-|[.-](go|v\d+)$", "", posixpath.basename(re.sub(r"/v\d+$", "", path))).replace("-", "")
        self.add_member(MODULE, self.declare("alias", name or usual, value=package))

    def flags_of(self, name: Node | None) -> int:
        return self._weakness | (Flag.EXPORTED if self._is_library and self.text(name)[:1].isupper() else 0)

    def _publish(self, declaration: int) -> int:
        if self.scope.owner == MODULE:
            return self.add_member(PACKAGE if self.path else MODULE, declaration)
        self.bind(self.declarations[declaration].name, self.declared(declaration))
        return declaration

    def on_var_spec(self, node: Node) -> None:
        names = [child for child in children(node) if child.type == "identifier"]
        declared = self.read_type(node.child_by_field_name("type"))
        for name, value in zip(names, self.read_values(node.child_by_field_name("value"), len(names)), strict=True):
            held = self.holding(declared, value)
            if self.scope.owner == MODULE:
                self._publish(self.declare("variable", self.text(name), name, value=held, flags=self.flags_of(name)))
            else:
                self.bind(self.text(name), held)

    on_const_spec = on_var_spec

    def on_function_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        flags = self.flags_of(name)
        function = self._publish(self.declare("function", self.text(name), name, flags=flags))
        with self.inside(function):
            self.declarations[function].type_parameters = self.read_type_parameters(node)
            self.read_function(node)

    def on_method_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        receiver = node.child_by_field_name("receiver")
        written = self.text(next((each.child_by_field_name("type") for each in children(receiver)), None))
        type_name, *variables = re.findall(r"\w+", written) or [""]
        if type_name not in self._receivers:
            self._receivers[type_name] = self.declare("class", type_name)
            self.declarations[-1].namespace = f"{self.declarations[PACKAGE].namespace}.{type_name}"
        # Any exported method may satisfy an interface of some library.
        flags = self.flags_of(name) | (Flag.KEPT if self.text(name)[:1].isupper() else 0)
        method = self.add_member(
            self._receivers[type_name], self.declare("function", self.text(name), name, flags=flags)
        )
        with self.inside(method):
            for variable in variables:
                self.bind(variable, self.term(Op.TYPE_VARIABLE, variable))
            self.bind_parameters(self.read_parameters(receiver))
            self.read_function(node)

    def on_type_alias(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        value = self.read_type(node.child_by_field_name("type"))
        self._publish(self.declare("type", self.text(name), name, value=value, flags=self.flags_of(name)))

    def on_type_spec(self, node: Node) -> None:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        owner = self._publish(self.declare("class", self.text(name), name, flags=self.flags_of(name)))
        if self.scope.owner == MODULE and self.path:
            self.declarations[owner].namespace = f"{self.declarations[PACKAGE].namespace}.{self.text(name)}"
        with self.inside():
            self.declarations[owner].type_parameters = self.read_type_parameters(node)
            if written and written.type in ("struct_type", "interface_type"):
                self.read_members(owner, written)
            elif written and written.type == "function_type":
                self.add_member(owner, self.terms[self.read_type(written)].at, "()")
            elif (underlying := self.read_type(written)) != UNKNOWN:
                self.add_base(owner, underlying)
