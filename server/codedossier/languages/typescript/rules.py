"""How TypeScript and JavaScript find names and members."""

import re
from pathlib import Path

from codedossier.ir.links import Flag, Term
from codedossier.ir.rules import Flow, Linker, Rules, accepts
from codedossier.ir.values import (
    EXTERNAL,
    OPAQUE,
    Entity,
    External,
    Instance,
    Reference,
    Tuple,
    Unit,
    Value,
    Values,
    union,
)
from codedossier.languages.language import words
from codedossier.languages.typescript.markup import COMPONENT_FILES, markup_words
from codedossier.languages.typescript.modules import find_module, is_dependency
from codedossier.languages.typescript.reader import EXPORTS, GLOBALS, WHOLE_MODULE
from codedossier.languages.typescript.types import ELEMENT

# The runtime's, even where the workspace describes them in a declaration file.
_RUNTIME = words("fetch require setTimeout setInterval Error Request Response Headers URL Date RegExp Function Event")
# The other globals of browsers, Node and test runners, and Node's modules.
_BUILT_IN = words("""
    $ AbortController Array ArrayBuffer BigInt Blob Boolean Buffer Bun Deno Element File FormData HTMLElement Intl JSON
    Map Math Number Object Promise Proxy ReadableStream Reflect Set String Symbol TextDecoder TextEncoder TypeError
    URLSearchParams Uint8Array WebSocket XMLHttpRequest afterAll afterEach alert assert atob beforeAll beforeEach btoa
    buffer child_process clearInterval clearTimeout confirm console crypto cy describe document events expect fs history
    http https import it jQuery jest localStorage location navigator net os parseFloat parseInt path performance process
    readline sessionStorage stream test url util vi zlib
""")


class TypeScriptRules(Rules):
    family = "javascript"
    prelude = Path(__file__).parent / "prelude.d.ts"
    constructor = "constructor"
    calls_variables = True
    overridable = ("function", "variable")
    binds_by_name = True
    has_static_types = False
    whole_module = WHOLE_MODULE
    passed_through = words("require await new")
    library_result = (OPAQUE,)
    common_members = words("""
        abort add addEventListener append appendChild apply arrayBuffer assign bind blob call cancel charAt charCodeAt
        clear clone close closest contains createElement debug decode delete destroy dispatchEvent emit encode end
        endsWith enqueue error exec focus formData getAttribute getReader getTime has hasOwnProperty includes indexOf
        info insertBefore join json lastIndexOf log match next off on once open parse pause pipe preventDefault
        push querySelector querySelectorAll read releaseLock remove removeChild removeEventListener replace
        replaceAll resolve resume send set setAttribute split start startsWith stringify substring test text toJSON
        toLowerCase toString toUpperCase trim unshift update valueOf warn write
    """)

    def module(self, linker: Linker, unit: Unit, specifier: str) -> Values:
        found = find_module(linker, unit.path, specifier)
        if found and len(found.links.declarations) > EXPORTS:
            return (Reference(found.entity(EXPORTS)),)
        return () if specifier.startswith(".") else EXTERNAL

    def lookup_global(self, linker: Linker, module: Entity, name: str) -> Values:
        if found := super().lookup_global(linker, module, name):
            return found
        if name in (module.declaration.members or ()):
            return ()
        if module.unit.path.endswith(".vue") and (found := self._option(linker, module.unit, name)):
            return found
        return (() if name in _RUNTIME else linker.own_members(linker.namespace(self, GLOBALS), name)) or (
            External(name),
        )

    def _option(self, linker: Linker, unit: Unit, name: str) -> Values:
        """A Vue component's markup names the members of its options without a receiver."""
        options = linker.contents(linker.own_members(unit.entity(EXPORTS), "default"))
        for kind in ("methods", "computed", "components"):
            found = linker.members(self, linker.contents(linker.members(self, options, kind)), name)
            if own := tuple(each for each in found if isinstance(each, Reference)):
                return own
        return ()

    def member(self, linker: Linker, receiver: Value, name: str) -> Values:
        if isinstance(receiver, Tuple):
            items = Instance(_prelude_class(linker, self, "Array"), (union(receiver.items),))
            return linker.member(items, name)
        if isinstance(receiver, External) and name == ELEMENT and receiver.is_container:
            return self.library_result
        found = linker.member(receiver, name)
        if found or not isinstance(receiver, Reference):
            return found
        form = receiver.entity.declaration.form
        if form == "module" and name != WHOLE_MODULE:
            whole = linker.own_members(receiver.entity, WHOLE_MODULE)
            return (whole or (receiver,)) if name == "default" else linker.members(self, linker.contents(whole), name)
        if form == "class" and name == "prototype":
            return (Instance(receiver.entity),)
        return EXTERNAL if name in ("call", "apply", "bind", "toString") else ()

    def choose(self, flow: Flow, candidates: list[Reference], arguments: tuple[int, ...]) -> list[Reference]:
        """The first overload that fits wins, and a surplus argument is no error."""
        if len(candidates) == 1:
            return candidates
        return (
            [each for each in candidates if accepts(flow.unit, each.entity.declaration.parameters, arguments)]
            or candidates
        )[:1]

    def is_library(self, linker: Linker, unit: Unit, name: str) -> bool:
        """Any other import may be an alias that is not understood, and any other global another script's."""
        first = re.split(r"[./(]", name)[0]
        return first in _RUNTIME or first in _BUILT_IN or ":" in first or is_dependency(linker, unit.path, name)

    def implied_flags(self, linker: Linker, entity: Entity) -> int:
        path = entity.unit.path
        if not path.endswith(COMPONENT_FILES) or entity.parent.declaration.form == "function":
            return 0
        mentioned = linker.remember(("markup", path), lambda: (markup_words(linker.text(path) or ""),))
        return Flag.ENTRY if entity.declaration.name in mentioned[0] else 0

    def member_name(self, outer: str, member: str) -> str:
        return outer if outer and member == "default" else f"{outer}.{member}".removeprefix(".")

    def result_name(self, callee: str) -> str:
        return f"{callee}()"

    def special(self, flow: Flow, term: Term) -> Values:
        linker, values = flow.linker, flow.value(term.parts[0])
        if term.name == "require":
            return union(
                linker.own_members(each.entity, WHOLE_MODULE) or (each,) if isinstance(each, Reference) else (each,)
                for each in values
            )
        if term.name == "new":
            functions = tuple(v for v in values if isinstance(v, Reference) and v.entity.declaration.form == "function")
            return linker.contents(linker.members(self, functions, "prototype")) or flow.value(term.parts[1])
        promise = _prelude_class(linker, self, "Promise")
        return union(
            union(each.arguments[:1]) if isinstance(each, Instance) and each.entity is promise else (each,)
            for each in values
        )


def _prelude_class(linker: Linker, rules: Rules, name: str) -> Entity:
    prelude = linker.prelude(rules)
    return prelude.unit.entity((prelude.declaration.members or {})[name][0])
