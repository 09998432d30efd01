"""The tables that a team writes in `.dossier.toml`, for the wrappers that are its own."""

import re
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from codedossier.frameworks.rules import Table, compiled
from codedossier.languages import all_languages
from codedossier.settings import BadSetting
from codedossier.wording import unknown_name

# A repository is not trusted, and each star multiplies the time that a name takes to match.
_MAX_STARS = 3
_MAX_PATTERN_LENGTH = 300
_SPECIAL_WORDS = ("@application", "@call", "@callee", "@class", "@declared", "@member", "@name", "@receiver")
_SPECIAL_WORD = re.compile(r"(?<![\w'])@\w+")
_PLACE = re.compile(r" - at `\$(.*)`$")
_FIELD = re.compile(r"field `(\w+)`")


def own_tables(written: Mapping[str, object]) -> list[Table]:
    """Raises BadSetting."""
    return [_table(name, each) for name, each in written.items()]


def _table(name: str, written: object) -> Table:
    try:
        table = msgspec.convert(written, Table)
    except msgspec.ValidationError as error:
        raise _bad_setting(name, str(error)) from None
    table.name = name
    for keys, problem in _problems(table):
        raise BadSetting(["frameworks", name, *keys], problem)
    return table


def _bad_setting(name: str, message: str) -> BadSetting:
    place, problem = _PLACE.search(message), _PLACE.sub("", message)
    keys = [int(each) if each.isdigit() else each for each in re.findall(r"\w+", place[1] if place else "")]
    if field := _FIELD.search(problem):
        is_unknown = "unknown" in problem
        keys, problem = ([*keys, field[1]], "no such setting") if is_unknown else (keys, f"{field[1]} is required")
    return BadSetting(["frameworks", name, *keys], problem[0].lower() + problem[1:])


def _problems(table: Table) -> Iterator[tuple[Sequence[str | int], str]]:
    families = sorted({each.rules.family for each in all_languages() if each.rules})
    if table.family not in families:
        yield ["family"], unknown_name("family", table.family, families)
    if table.entry:
        yield ["entry"], "no such setting"
    for field in ("applications", "routers"):
        yield from (([field], problem) for problem in _pattern_problems(getattr(table, field)))
    for kind in Table.__struct_fields__:
        for number, rule in enumerate(getattr(table, kind)):
            if rule not in table.wiring:
                continue
            if not rule.call and not rule.decorator:
                yield [kind, number], "call or decorator is required"
            for field, value in msgspec.structs.asdict(rule).items():
                problems = _pattern_problems(value) if field in ("call", "decorator") else _selector_problems(value)
                yield from (((kind, number, field), problem) for problem in problems)


def _pattern_problems(patterns: list[str]) -> Iterator[str]:
    for pattern in patterns:
        if pattern.count("*") > _MAX_STARS or len(pattern) > _MAX_PATTERN_LENGTH:
            yield f"a name may have {_MAX_PATTERN_LENGTH} characters and {_MAX_STARS} stars at most"
        try:
            compiled([pattern])
        except re.error:
            yield f"the braces in {pattern!r} do not pair up"


def _selector_problems(value: object) -> Iterator[str]:
    for word in _SPECIAL_WORD.findall(value) if isinstance(value, str) else ():
        if word not in _SPECIAL_WORDS:
            yield unknown_name("selector", word, _SPECIAL_WORDS)
