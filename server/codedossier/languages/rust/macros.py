"""The grammar reads a macro's arguments as tokens, so items inside `cfg_if!` and its kin are first taken out of it."""

import re

from codedossier.languages.language import blank

# The module that is put around a branch of `cfg_if!` which is not built on Linux.
OTHER_BRANCH = "_"
OTHER_PLATFORM = re.compile(r'\[cfg\((windows|not\(unix\)|target_os = "(?!linux)|target_arch = "wasm|not\(any\(.*unix)')

_WRAPPER = re.compile(rb"(?m)^[ \t]*(?:::)?(?:\w+::)*(cfg_\w+)!\s*\{")
_COMMENTS = rb"(?:\s|//.*+)*+"
_BRANCH = re.compile(_COMMENTS + rb"((?:else\s*)?(?:if\s*#\[[^{]*\]\s*)?)\{")
_ITEM = re.compile(
    _COMMENTS
    + rb"(#\[|(pub|use|mod|fn|const|static|type|struct|enum|trait|impl|extern|macro_rules|async|unsafe \w+|cfg_\w+)\b)"
)
_TOKEN = re.compile(rb"""[{}]|//.*|(?s:/\*.*?\*/|"(?:\\.|[^"\\])*")|'(?:\\.|[^'\\])'""")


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
        is_built = not is_settled and not OTHER_PLATFORM.search(branch[1].decode(errors="replace"))
        heading = blank(branch[1])
        if _ITEM.match(source, branch.end()) and is_built:
            mended[branch.end(1)] = mended[end] = ord(" ")
        elif _ITEM.match(source, branch.end()):
            module = f"mod {OTHER_BRANCH}".encode()
            heading = heading.replace(blank(module), module, 1)
        mended[branch.start(1) : branch.end(1)] = heading
        start, is_settled = end + 1, is_settled or is_built


def _closing(source: bytes, start: int) -> int | None:
    """Where the brace closes that was opened before `start`."""
    depth = 1
    for token in _TOKEN.finditer(source, start):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if not depth:
            return token.start()
    return None
