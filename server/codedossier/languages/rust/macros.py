"""The grammar reads a macro's arguments as tokens, so items inside `cfg_if!` and its kin are first taken out of it."""

import re
from collections.abc import Iterator

from codedossier.languages.language import blank

# The module that is put around a branch of `cfg_if!` which is not built on Linux.
OTHER_BRANCH = "_"
# What is set on Linux. The architecture is left open, but for WebAssembly.
_LINUX = {"target_os": "linux", "target_family": "unix", "target_vendor": "unknown"}
_CONDITION_TOKEN = re.compile(r'(\w+)(?:\s*=\s*"([^"]*)")?|\)')

_WRAPPER = re.compile(rb"(?m)^[ \t]*(?:::)?(?:\w+::)*(cfg_\w+)!\s*[{(]")
_COMMENTS = rb"(?:\s|//.*+|(?s:/\*.*?\*/))*+"
_BRANCH = re.compile(_COMMENTS + rb"((?:else\s*)?(?:if\s*#\[[^{]*\]\s*)?)\{")
_ITEM = re.compile(
    _COMMENTS
    + rb"(#\[|(pub|use|mod|fn|const|static|type|struct|enum|trait|impl|extern|macro_rules|async|unsafe \w+|cfg_\w+)\b)"
)
_TOKEN = re.compile(rb"""[{}()]|//.*|(?s:/\*.*?\*/|"(?:\\.|[^"\\])*")|'(?:\\.|[^'\\])'""")


def is_for_other_platform(attributes: str) -> bool:
    """Whether a `cfg` among them is false on Linux, whatever features are on."""
    starts = (found.end() for found in re.finditer(r"\[cfg\(", attributes))
    return any(False in _outcomes(_CONDITION_TOKEN.finditer(attributes, start)) for start in starts)


def _outcomes(tokens: Iterator[re.Match[str]]) -> list[bool | None]:
    """Of the conditions up to a closing parenthesis. None for one that may be either."""
    found: list[bool | None] = []
    while (token := next(tokens, None)) and (name := token[1]):
        if name in ("all", "any", "not"):
            inner, decisive = _outcomes(tokens), name == "any"
            outcome = decisive if decisive in inner else None if None in inner else not decisive
            found.append(not outcome if name == "not" and outcome is not None else outcome)
        elif name in _LINUX:
            found.append(token[2] == _LINUX[name])
        elif name == "target_arch" and (token[2] or "").startswith("wasm"):
            found.append(False)
        else:
            found.append({"unix": True, "windows": False}.get(name))
    return found


def without_wrappers(source: bytes) -> bytes:
    mended = bytearray(source)
    for found in _WRAPPER.finditer(source) if b"cfg_" in source else ():
        end = _closing(source, found.end())
        if end and found[1] == b"cfg_if":
            _mend_branches(source, mended, found.end())
        if end and (found[1] == b"cfg_if" or _ITEM.match(source, found.end())):
            mended[found.start() : found.end()], mended[end] = blank(found[0]), ord(" ")
    return bytes(mended)


def _mend_branches(source: bytes, mended: bytearray, start: int) -> None:
    """A branch of statements stays a block."""
    is_settled = False
    while (branch := _BRANCH.match(source, start)) and (end := _closing(source, branch.end())):
        is_built = not is_settled and not is_for_other_platform(branch[1].decode(errors="replace"))
        heading = blank(branch[1])
        if _ITEM.match(source, branch.end()) and is_built:
            mended[branch.end(1)] = mended[end] = ord(" ")
        elif _ITEM.match(source, branch.end()):
            module = f"mod {OTHER_BRANCH}".encode()
            heading = heading.replace(blank(module), module, 1)
        mended[branch.start(1) : branch.end(1)] = heading
        start, is_settled = end + 1, is_settled or is_built


def _closing(source: bytes, start: int) -> int | None:
    """Where the bracket closes that was opened before `start`."""
    depth = 1
    for token in _TOKEN.finditer(source, start):
        depth += (token[0] in b"{(") - (token[0] in b"})")
        if not depth:
            return token.start()
    return None
