"""Keeps hold of a symbol that an editor has pinned, while it is renamed."""

from difflib import SequenceMatcher

from pydantic import Field

from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.parts import ShortText, SymbolReference
from codedossier.store.files import file_at
from codedossier.store.symbols import symbols_in_file


class FollowParameters(Parameters):
    # An id, or a file's path.
    symbol: SymbolReference
    # As the last answer gave them.
    neighbours: list[ShortText] = Field([], max_length=100_000)


class Followed(Answer):
    # Its id now. None if it is gone.
    symbol: str | None
    # The ids of its file's definitions, in order.
    neighbours: list[str] = []


@operation(needs=["symbols"], render=None, is_tool=False)
def follow(context: Context, asked: FollowParameters) -> Followed:
    """A symbol is renamed if another now stands between the same neighbours."""
    path, _, name = asked.symbol.partition("::")
    if not (file := file_at(context.db, path)):
        return Followed(symbol=None)
    symbols = symbols_in_file(context.db, file.id)
    now = [each.id for each in symbols if each.kind != "block"]
    if not name or any(each.id == asked.symbol for each in symbols):
        return Followed(symbol=asked.symbol, neighbours=now)
    for _, start, end, new_start, new_end in SequenceMatcher(None, asked.neighbours, now, autojunk=False).get_opcodes():
        renames = dict(zip(asked.neighbours[start:end], now[new_start:new_end], strict=False))
        if end - start == new_end - new_start and renames.get(asked.symbol) not in (None, *asked.neighbours):
            return Followed(symbol=renames[asked.symbol], neighbours=now)
    return Followed(symbol=None, neighbours=asked.neighbours)
