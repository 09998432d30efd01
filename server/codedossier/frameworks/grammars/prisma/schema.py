"""The models and columns of a Prisma schema, and the environment that it reads."""

import re
from collections.abc import Iterator, Sequence

from codedossier.ir.links import Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import Offer, Use
from codedossier.model import symbol_key

_MODEL = re.compile(r"^[ \t]*model[ \t]+(?P<name>\w+)[ \t]*\{(?P<body>(?:[^\n]*\n)*?)[ \t]*\}", re.MULTILINE)
_COLUMN = re.compile(r"\s*(\w+)\s+\w")
_TABLE = re.compile(r'^\s*@@map\((?:name:\s*)?"([^"]+)"', re.MULTILINE)
_COMPOUND_KEY = re.compile(r"\s*@@(?:unique|id)\(.*?\[(.*)\]")
_KEY_NAME = re.compile(r'\bname:\s*"(\w+)"')
_ENVIRONMENT = re.compile(r'\s*\w+\s*=\s*env\("(\w+)"\)')


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[Offer | Use]:
    text, symbols = linker.text(unit.path) or "", set(unit.links.symbols)
    for model in _MODEL.finditer(text):
        line = text.count("\n", 0, model.start()) + 1
        for key, local_id in (each for each in _keys(model) if each[1] in symbols):
            symbol = symbol_key(unit.path, local_id)
            yield Offer(framework="prisma", line=line, source=symbol, channel="query", key=key, targets=(symbol,))
    for line, written in enumerate(text.split("\n"), 1):
        if symbols and (read := _ENVIRONMENT.match(written)):
            source = unit.key_of(0)
            yield Use(framework="prisma", line=line, source=source, channel="config", key=read[1])


def _keys(model: re.Match[str]) -> Iterator[tuple[str, str]]:
    """With the local id of each. Calls go by the model's name with a capital, and SQL by the table's in lower case."""
    name, table = model["name"][0].upper() + model["name"][1:], _TABLE.search(model["body"])
    yield name, model["name"]
    yield (table[1] if table else name).lower(), model["name"]
    for written in model["body"].split("\n"):
        if column := _COLUMN.match(written):
            yield f"{name}.{column[1]}", f"{model['name']}.{column[1]}"
        elif compound := _COMPOUND_KEY.match(written):
            named = _KEY_NAME.search(written)
            columns = re.findall(r"\w+", re.sub(r"\([^)]*\)", "", compound[1]))
            yield f"{name}.{named[1] if named else '_'.join(columns)}", model["name"]
