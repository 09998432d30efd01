"""What opens and closes things in a language, for mending a file that does not parse."""

from dataclasses import dataclass

DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
SINGLE_QUOTED = r"'(?:[^'\\\n]|\\.)*+'"
CHARACTER = r"'(?:[^'\\\n]|[\x80-\xff]{2,4}|\\.[^'\n]{0,8})'"
TRIPLE_QUOTED = r'"""(?:[^\\]|\\.)*?(?:"""|\Z)'
# A slash divides after a value, and starts a pattern anywhere else.
SLASHED = (
    r"(?:(?<=[(,=:!&|~\[])|(?<=[(,=:!&|~?>] )|(?<=return )|(?<=when ))/(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,80}+\]){1,300}+/"
)


@dataclass(frozen=True, kw_only=True)
class Delimiters:
    """The patterns need only be about right: the parser judges every repair that they suggest."""

    # Each matches a whole literal. One that may span lines also ends with the file.
    # A group `code` is what only stands within its stretch, as on the line that opens a here-document.
    literals: tuple[str, ...]
    # What may follow the parameters of a function.
    block_starts: tuple[str, ...] = (" {",)
    # Keywords that open a block, where `end` closes it.
    block_keywords: str = ""
