"""The words that a file has in strings, markup or settings. What they name may be used, though no edge shows it."""

import re
from array import array
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from codedossier.languages import language_of
from codedossier.store.database import snapshot
from codedossier.store.files import read_text
from codedossier.store.unused import QuotedRow, files_to_quote

# Stands for the part of a name that is computed, as in `f"on_{event}"`.
COMPUTED = "*"

_STRING = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`|(?<![:\w]):(\w+)|%[iw][\[(]([^\])]*)""")
_WORD = re.compile(r"(?:/\w|[A-Za-z_])[\w-]*")
# In a sentence, only these are likely to be names.
_CODE_WORD = re.compile(r"\b(?:[A-Za-z]\w*?(?:_|[a-z][A-Z])\w+|\w+(?=\())")
_AFFIX = re.compile(r"\b([a-z]\w*_)(?=[{%]|[#$]\{|$)|(?:^|(?<=\})|(?<=%s))(_[a-z]\w*)")
_ROWS_PER_BATCH = 500


def word_key(word: str) -> int:
    """`first_name`, `firstName` and `first-name` are one word."""
    return crc32(word.lower().replace("_", "").replace("-", "").encode())


def quote_files(database: Path) -> Iterator[list[QuotedRow]]:
    with snapshot(database) as db:
        files = files_to_quote(db)
        for start in range(0, len(files), _ROWS_PER_BATCH):
            batch = files[start : start + _ROWS_PER_BATCH]
            yield [(file, generation, _packed(path, read_text(db, file))) for file, generation, path in batch]


def _packed(path: str, text: str) -> bytes:
    language = language_of(path)
    words = _in_code(text) if language else set()
    words.update(_WORD.findall(text) if not language or language.is_template else ())
    return array("I", sorted({word_key(each) for word in words for each in (word, word.lstrip("/"))})).tobytes()


def _in_code(text: str) -> set[str]:
    strings = {"".join(groups) for groups in _STRING.findall(text)}
    plain = "\n".join(each for each in strings if " " not in each)
    words = {*_WORD.findall(plain), *_CODE_WORD.findall("\n".join(each for each in strings if " " in each))}
    affixes = (affix for each in strings if "_" in each for affix in _AFFIX.findall(each))
    return words | {f"{start}{COMPUTED}{end}" for start, end in affixes}
