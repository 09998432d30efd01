"""The models and columns of a Prisma schema, and the environment that it reads."""

import re
from collections.abc import Callable, Iterator

from codedossier.ir.wiring import Offer, Use

_MODEL = re.compile(r"^[ \t]*model[ \t]+(?P<name>\w+)[ \t]*\{(?P<body>(?:[^\n]*\n)*?)[ \t]*\}", re.MULTILINE)
_COLUMN = re.compile(r"\s*(\w+)\s+\w")
_TABLE = re.compile(r'^\s*@@map\((?:name:\s*)?"([^"]+)"', re.MULTILINE)
_COMPOUND_KEY = re.compile(r"\s*@@(?:unique|id)\(.*?\[(.*)\]")
_KEY_NAME = re.compile(r'\bname:\s*"(\w+)"')
_ENVIRONMENT = re.compile(r'\s*\w+\s*=\s*env\("(\w+)"\)')


def reads(path: str) -> bool:
    return path.endswith(".prisma")


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> Iterator[Offer | Use]:
    for model in _MODEL.finditer(text):
        for key, line in _keys(model, text.count("\n", 0, model.start()) + 1):
            symbol = symbol_at(line)
            yield Offer(framework="prisma", line=line, source=symbol, channel="query", key=key, targets=(symbol,))
    for line, written in enumerate(text.split("\n"), 1):
        if read := _ENVIRONMENT.match(written):
            yield Use(framework="prisma", line=line, source=symbol_at(line), channel="config", key=read[1])


def _keys(model: re.Match[str], first_line: int) -> Iterator[tuple[str, int]]:
    """The client's calls go by the model's name with a capital, and SQL by the table's in lower case."""
    name, table = model["name"][0].upper() + model["name"][1:], _TABLE.search(model["body"])
    yield name, first_line
    yield (table[1] if table else name).lower(), first_line
    for line, written in enumerate(model["body"].split("\n"), first_line):
        if column := _COLUMN.match(written):
            yield f"{name}.{column[1]}", line
        elif compound := _COMPOUND_KEY.match(written):
            named = _KEY_NAME.search(written)
            columns = re.findall(r"\w+", re.sub(r"\([^)]*\)", "", compound[1]))
            yield f"{name}.{named[1] if named else '_'.join(columns)}", first_line
