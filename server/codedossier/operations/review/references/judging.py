"""Whether a line that has a symbol's name means that symbol, and in which way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from codedossier.linking.mentions import Mention
from codedossier.operations.review.names import family_of, is_compound
from codedossier.store.files import File
from codedossier.store.graph import Status
from codedossier.store.symbols import StoredSymbol

Kind = Literal["call", "value", "import", "alias", "override", "stub", "mock", "link", "doc"]
Verdict = tuple[Kind, Status]

_KINDS: dict[str, Kind] = {"call": "call", "import": "import", "alias": "alias", "mock": "mock", "override": "override"}
# A word in prose that is set as code, or qualified, or called.
_AS_CODE = r"(?:[`#]|\w\.|::|\{@link |<code>|\[)NAME(?!\w)|(?<!\w)NAME[(`]"
# A string that is the name, or a path or list that has it; and the same in a template or a file of settings.
_QUOTED = r"""["':.#]-?NAME(?:["'.,)\]]|\s*$)|:NAME(?!\w)|%[iIwW].*\bNAME"""
_IN_MARKUP = r"""[.{"'|]NAME(?![\w-])|\{[{%]\s*NAME|^\s*NAME\s*[:=]"""


@dataclass(frozen=True)
class Subject:
    # The symbol, then all that must keep the same name: overrides, stubs, accessors and constructors.
    family: Sequence[StoredSymbol]
    # Those that it declares, and those together with what frameworks derive from them.
    names: set[str]
    spellings: set[str]
    # The other symbols of those names.
    namesakes: Sequence[StoredSymbol]

    @property
    def symbol(self) -> StoredSymbol:
        return self.family[0]

    @cached_property
    def keys(self) -> set[int]:
        return {each.key for each in self.family}

    @cached_property
    def owner(self) -> str:
        """The class that it is a member of. Empty if there is none."""
        is_member = self.symbol.kind == "method" or (self.symbol.kind == "field" and self.symbol.parent)
        return "".join(re.findall(r"\w+", self.symbol.qualified_name)[-2:-1]) if is_member else ""

    @cached_property
    def _declarations(self) -> set[tuple[str, int]]:
        return {(each.path, each.line) for each in self.namesakes}

    def judge(self, mention: Mention, file: File, line: str, is_near: bool) -> Verdict | None:
        """`is_near` says that the file uses the symbol elsewhere, or names its class."""
        kind = _KINDS.get(mention.form, "value")
        is_ours = not self.keys.isdisjoint(mention.targets)
        if mention.status == "resolved":
            # A guess for a namesake may be wrong, and what has no symbol may be named after ours.
            is_doubtful = is_near and (mention.is_guess or not mention.targets)
            return (kind, "resolved") if is_ours else (kind, "ambiguous") if is_doubtful else None
        is_code = family_of(file.language) == family_of(self.symbol.language)
        if mention.status:
            is_open = mention.status != "external" and (not mention.targets or mention.form == "call")
            is_possible = is_open and (self.owner or not self.namesakes) and (is_near or self._is_telling(mention))
            return (kind, "ambiguous") if is_code and (is_ours or is_possible or self._is_loose(mention)) else None
        if mention.name not in self.names and mention.form != "markup":
            return None
        if (file.path, mention.line) in self._declarations and mention.form in ("name", "key"):
            return None
        if found := self._unbound_kind(mention, file, line, is_near, is_code):
            return found, "ambiguous"
        return None

    def _is_loose(self, mention: Mention) -> bool:
        """A member of something unknown, which may be anything; or of a library's, with a name that no library has."""
        if mention.status == "external":
            return bool(self.owner) and self._is_telling(mention) and mention.form != "import"
        return bool(self.owner) and mention.status == "ambiguous" and not mention.targets

    def _is_telling(self, mention: Mention) -> bool:
        return is_compound(mention.name) and not self.namesakes

    def _unbound_kind(self, mention: Mention, file: File, line: str, is_near: bool, is_code: bool) -> Kind | None:
        def fits(pattern: str) -> bool:
            return bool(re.search(pattern.replace("NAME", re.escape(mention.name)), line))

        is_telling, is_class = self._is_telling(mention), self.symbol.kind == "class"
        is_likely = is_near or not self.namesakes
        if mention.form == "comment" or file.role == "documentation":
            is_own = any(x.path == file.path and x.comment_line <= mention.line <= x.line for x in self.family)
            is_meant = is_own or is_telling or (is_likely and (fits(_AS_CODE) or is_compound(mention.name)))
            return "doc" if is_meant else None
        if mention.form in ("string", "markup"):
            is_meant = is_telling or (is_likely and fits(_QUOTED if mention.form == "string" else _IN_MARKUP))
            return "link" if is_meant and file.role != "migration" else None
        if not is_code:
            return "link" if is_telling else None
        if mention.form == "key":
            return "value" if (self.symbol.kind == "field" and self.owner) or is_telling or is_near else None
        if mention.form == "member":
            return "value" if self.owner or is_likely else None
        # A bare name that the language did not bind is a local variable, unless it is a type's.
        return "value" if is_likely and (is_class or mention.form == "import") else None
