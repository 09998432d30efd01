"""What the libraries give back that an application hands its own functions to: wrappers of components, and stores."""

import re

from tree_sitter import Node

from codedossier.ir.links import MODULE, UNKNOWN, Op
from codedossier.languages.typescript.types import TypeReader

_WRAPS_COMPONENT = re.compile(
    r"memo|forwardRef|observer|connect|compose|hot|styled|inject(?:Intl)?|translate|reduxForm|with[A-Z]\w*"
)
_LOADS_COMPONENT = ("lazy", "dynamic", "loadable", "defineAsyncComponent")
_LAZY_IMPORT = re.compile(
    r"""(?:async\s*)?\(\)\s*=>\s*(?:await\s+)?import\(\s*(?:/\*.*?\*/\s*)?['"]([^'"]+)['"]\s*\)"""
)


class LibraryReader(TypeReader):
    def library_result(self, call: int, nodes: list[Node]) -> int:
        """The call, typed as what it gives where that is known from its arguments."""
        if self.terms[call].op != Op.CALL or not nodes:
            return call
        callee, *arguments = self.terms[call].parts
        root = self._root(callee)
        name = self.terms[root].name
        if name in _LOADS_COMPONENT and (lazy := _LAZY_IMPORT.fullmatch(self.text(nodes[0]))):
            component = self.member(self.term(Op.IMPORT, lazy[1]), "default")
            self.site("call", self.call(component, self.term(Op.SPREAD)), nodes[0], "default")
            return call
        # MobX's is `inject(…)(Component)`. Angular's `inject(Service)` gives an instance.
        is_wrapper = _WRAPS_COMPONENT.fullmatch(name) and (name != "inject" or self.terms[callee].op == Op.CALL)
        if name == "defineComponent" or (is_wrapper and self._is_component(arguments[0])):
            return self.term(Op.HOLDS, "", (self.type_of(arguments[0]), call))
        typed = self._store(self._imported(root), callee, arguments)
        return self.term(Op.HOLDS, "", (typed, call)) if typed else call

    def _root(self, callee: int) -> int:
        """`connect` in `connect(a)(B)` and `create<T>()(…)`."""
        while (term := self.terms[callee]).op in (Op.CALL, Op.APPLY):
            callee = term.parts[0]
        return callee

    def _is_component(self, argument: int) -> bool:
        term = self.terms[self.type_of(argument)]
        name = self.declarations[term.at].name if term.op == Op.DECLARED else term.name
        return term.op in (Op.NAME, Op.DECLARED) and name[:1].isupper() and not name.isupper()

    def _imported(self, name: int) -> tuple[str, str]:
        """The package that it is imported from, and its name there."""
        term = self.terms[name]
        aliases = (self.declarations[MODULE].members or {}).get(term.name, ()) if term.op == Op.NAME else ()
        for member in (self.terms[self.declarations[each].value] for each in aliases):
            if member.op == Op.MEMBER and (module := self.terms[member.parts[0]]).op == Op.IMPORT:
                return module.name, member.name
        return "", ""

    def _store(self, imported: tuple[str, str], callee: int, arguments: list[int]) -> int:
        match imported:
            case "zustand" | "zustand/vanilla" | "zustand/traditional", name if name.startswith(("create", "default")):
                return self.builtin("$Store", self.either([self._state(arguments[0]), self._declared_state(callee)]))
            case "pinia", "defineStore":
                options = arguments[1] if len(arguments) > 1 else arguments[0]
                parts = [self.member(options, "actions"), self.member(options, "getters"), self.call(options)]
                return self.function_type((), self.either(parts))
            case "@reduxjs/toolkit", "createSlice":
                return self.builtin("$Slice", *(self.member(arguments[0], each) for each in ("reducers", "selectors")))
        return UNKNOWN

    def _state(self, initializer: int) -> int:
        """Inside middleware, such as `persist(…)`."""
        while (term := self.terms[initializer]).op == Op.CALL and len(term.parts) > 1:
            initializer = term.parts[1]
        return self.call(initializer, self.term(Op.SPREAD))

    def _declared_state(self, callee: int) -> int:
        while (term := self.terms[callee]).op == Op.CALL:
            callee = term.parts[0]
        return term.parts[1] if term.op == Op.APPLY else UNKNOWN
