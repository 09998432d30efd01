"""Reading a file that has merge conflicts."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from codedossier.languages.language import blank

_MARKER = re.compile(rb"([<|=>])\1{6,}(?: |$)")
# The part of a conflict that each marker starts.
_PARTS = {b"<": "ours", b"|": "base", b"=": "theirs", b">": ""}


def _keeping(source: bytes, *parts: str) -> bytes:
    lines, part = source.split(b"\n"), ""
    for row, line in enumerate(lines):
        if marker := _MARKER.match(line):
            # Somebody may be halfway through deleting the markers.
            part = _PARTS[marker[1]] if part or marker[1] == b"<" else ""
        if marker or (part and part not in parts):
            lines[row] = blank(line)
    return b"\n".join(lines)


def without_conflicts(source: bytes, names: Callable[[bytes], Sequence[object] | None]) -> bytes | None:
    """Both sides if they fit together, and otherwise one. None where there is no conflict.

    `names` gives those of a text's definitions, or None if it does not parse.
    """
    if not re.search(rb"^(<{7,}|>{7,})( |$)", source, re.MULTILINE):
        return None
    ours, theirs, both = [_keeping(source, *parts) for parts in (["ours"], ["theirs"], ["ours", "theirs"])]
    in_ours, in_theirs, in_both = map(names, (ours, theirs, both))
    # A function that both sides have would be defined twice, and every call of it ambiguous.
    if in_both is not None and Counter(in_both) <= Counter(in_ours or ()) | Counter(in_theirs or ()):
        return both
    return theirs if in_ours is None and in_theirs is not None else ours
