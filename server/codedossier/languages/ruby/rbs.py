"""RBS files, and the prelude. No grammar ships for them, and a line at a time tells all that calls need."""

import re

from tree_sitter import Node

from codedossier.ir.links import MODULE, Flag, Op, Parameter
from codedossier.languages.ruby.names import CLASS_SIDE, INSTANCE_SIDE, TOP, signature_key
from codedossier.languages.ruby.namespaces import NamespaceReader
from codedossier.languages.ruby.types import Types
from codedossier.languages.shared.writer import Scope

_CLASS = re.compile(r"(class|module|interface) ([\w:]+)(?:\[(.*?)\])?(?: < ([\w:]+))?(?!.*=)")
# The prelude may give one signature to several names.
_METHOD = re.compile(r"(?:private |public )?def (.+?) ?:(?: |$)(.*)")
_VARIABLE = re.compile(r"(?:attr_(?:reader|accessor) )?(self\.)?@?([a-z_]\w*) ?: (.*)")
_MIXIN = re.compile(r"(include|extend) ([\w:]+)")
_GEM = re.compile(r"%a\{gem: (.*)\}")


def as_comments(source: bytes) -> bytes:
    """So that Ruby's grammar finds nothing in it."""
    return re.sub(rb"(?m)^", b"#", source)


def _statements(text: str) -> list[str]:
    """Each on one line, from the text of `as_comments`."""
    code = re.sub(r"#.*", "", re.sub(r"(?m)^#", "", text))
    joined = re.sub(r"(?<=[,:({|])[ \t\r]*\n|\n[ \t]*(?=[|)}{]|->)", " ", code.replace("}\n", "};\n"))
    return [" ".join(line.rstrip(";").split()) for line in joined.split("\n")]


class SignatureReader(NamespaceReader):
    def read_file(self, root: Node) -> None:
        gem = ""
        if self.path:
            # Spares a workspace without signatures a search for each method's.
            self.add_member(MODULE, self.declare("variable", signature_key(TOP)))
        for line in _statements(self._source.decode(errors="replace")):
            if found := _CLASS.match(line):
                self._enter(*found.groups())
            elif line == "end":
                self.scope, gem = self.scope.outer or self.scope, ""
            elif found := _GEM.fullmatch(line):
                gem = found[1]
            elif found := _METHOD.match(line):
                for name in found[1].replace("self?.", CLASS_SIDE).split(", "):
                    self._method(name, found[2], gem)
            elif (found := _MIXIN.match(line)) and not self.path:
                side = CLASS_SIDE if found[1] == "extend" else INSTANCE_SIDE
                self.link(self.scope.owner, "include", self.term(Op.BUILTIN, found[2]), side)
            elif found := _VARIABLE.match(line):
                side, name = found[1] or INSTANCE_SIDE, f"@{found[2]}"
                variable = self.declare("variable", name, value=self._types(side).read(found[3]))
                self.add_member(self.scope.owner, variable, side + name)

    def _enter(self, keyword: str, written: str, variables: str | None, superclass: str | None) -> None:
        outer = "" if self.scope.owner == MODULE or written.startswith("::") else f"{self.owner.namespace}::"
        owner = self.reopen(outer + written.removeprefix("::"))
        declaration = self.declarations[owner]
        if not self.path and written not in (self.declarations[MODULE].members or ()):
            self.add_member(MODULE, owner)
            declaration.flags = 0 if keyword == "class" else Flag.ABSTRACT
            names = re.findall(r"[A-Z]\w*", variables or "")
            declaration.type_parameters = tuple(self.term(Op.TYPE_VARIABLE, name) for name in names)
            if superclass:
                self.link(owner, "superclass", self.term(Op.BUILTIN, superclass))
        self.scope = Scope(self.scope, owner)

    def _types(self, side: str) -> Types:
        variables = {self.terms[term].name: term for term in self.owner.type_parameters}
        return self.types(self.scope.owner, side, **variables)

    def _method(self, key: str, written: str, gem: str) -> None:
        name = key.rpartition(".")[2]
        signature = self._types(key.removesuffix(name)).signature(written)
        parameters = [Parameter(str(each), type_, optional=True) for each, type_ in signature.parameters.items()]
        parameters.append(self.block_parameter(self.term(Op.TUPLE, "", signature.yields)))
        method = self.declare("function", name, value=signature.result)
        self.declarations[method].parameters = tuple(parameters)
        self.add_gated(gem, self.scope.owner, method, signature_key(key) if self.path else key)
