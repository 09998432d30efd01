"""Symbols by a part of their name."""

import re

from pydantic import Field

from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.parts import MAX_REFERENCE_LENGTH, Symbol
from codedossier.store.symbols import keys_named_like, symbols_by_key

_MAX_NAME_LENGTH = 100


class NameParameters(Parameters):
    name: str = Field(
        max_length=MAX_REFERENCE_LENGTH, description="Letters that the qualified name has, in that order."
    )
    limit: int = Field(50, ge=1, le=1000)


class Symbols(Answer):
    symbols: list[Symbol]


@operation(needs=["symbols"], render=None, is_tool=False)
def symbols_like(context: Context, asked: NameParameters) -> Symbols:
    """Symbols whose names hold some letters: the same name first, then those that hold them in one piece."""
    name = re.sub(r"::|#", ".", "".join(asked.name.split()))[:_MAX_NAME_LENGTH]
    keys = keys_named_like(context.db, name, asked.limit)
    found = symbols_by_key(context.db, keys)
    return Symbols(symbols=[Symbol.of(found[key]) for key in keys])
