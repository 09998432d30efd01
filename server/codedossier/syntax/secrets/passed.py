"""Passwords that have no name, and are told by their place in a URL, a command, a statement or a call."""

import re
from collections.abc import Iterator

from codedossier.syntax.secrets.style import Style
from codedossier.syntax.secrets.values import Span, Suspicion, secret_at, suspicion_of

_ARGUMENT = r"""\\?["']?((?<=["'])[^"'\n\\]{1,200}+|[^\s"'\\;]{1,200}+)"""
_STRING = r"""["']([^"'\n]{1,200}+)["']"""
_OTHER_ARGUMENT = r"""\s{0,40}+(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+'|[\w.]{1,60}+),\s{0,40}+"""
# They are searched for in lower case.
_PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"identified (?:with \w+ )?(?:by|as) (?:password )?{_ARGUMENT}",
        rf"curl [^\n]{{0,200}}?(?:(?<=\s)-u ?|--user[ =])[\"']?[\w.@$-]{{0,80}}+:{_ARGUMENT}",
        rf"mysql(?:dump|admin)?(?: [^\n|;]{{0,150}}?)? -p(?! ){_ARGUMENT}",
        rf"sshpass -p ?{_ARGUMENT}",
        rf"redis-cli(?: [^\n|;]{{0,150}}?)? -a {_ARGUMENT}",
        rf"sqlcmd(?: [^\n|;]{{0,150}}?)? -p {_ARGUMENT}",
        rf"login(?:(?: [^\n|;]{{0,150}}?)? -p |\({_OTHER_ARGUMENT}(?=[\"'])){_ARGUMENT}",
        rf"auth(?:entication(?:token)?| ?= ?)?\({_OTHER_ARGUMENT}{_STRING}",
        rf"credentials?(?:\.basic|\.create)?\({_OTHER_ARGUMENT}{_STRING}",
        rf"connect(?:ion)?\({_OTHER_ARGUMENT}{_OTHER_ARGUMENT}{_STRING}",
        rf"new (?:pdo|mysqli)\({_OTHER_ARGUMENT}{_OTHER_ARGUMENT}{_STRING}",
        rf"jwt\.(?:sign|verify|encode|decode)\({_OTHER_ARGUMENT}{_STRING}",
        rf"convertto-securestring (?:-string )?{_STRING}",
        r"""echo (?:-n )?["']?(?:\w{1,40}+:)?([^\s"']{1,200}+)["']? ?\| ?(?:sudo )?(?:chpasswd|docker login|passwd)""",
        r"jdbc:oracle:\w{1,8}:\w{1,60}/([^\s@]{1,100})@",
    )
]
# The password runs to the last `@` before the host, since people do not escape those in it.
_URL = re.compile(r"://(?:[\w.%+@-]{0,100}+:([^\s/'\"`<>\\]{3,200})|([\w-]{16,200}+):?)@(?=[\w\[${%])")
_NO_URL_PASSWORD = re.compile(r".*[{}]|\$[A-Za-z_(]\w*\)?$|%(s|\(\w+\)s|\w+%)$|pass(word|wd)?$|\*+$|\[|\d+[,?#]", re.I)
_INSERT = re.compile(r"insert into [^\s(]{1,100}+\s*+\(([^()]{1,2000}+)\)\s*+values")
_ROW = re.compile(r"[\s,]*+\(((?:'[^']{0,2000}+'|\([^()]{0,200}+\)|[^'()]){1,2000}+)\)")
_SQL_VALUE = re.compile(r"\s*+(?:N?'((?:[^']|'')*+)'|(?:\([^()]*+\)|[^,])++)")
_GO_ADDRESS = re.compile(r"@(?:tcp|unix)\(")
_GO_PASSWORD = re.compile(r"\w:([^\s\"'`:]+)$")


def _inserted_secrets(text: str, lowered: str) -> Iterator[Span]:
    """Values in the columns of an SQL statement that are named for secrets."""
    for statement in _INSERT.finditer(lowered):
        columns, position = [suspicion_of(name.strip()) for name in statement[1].split(",")], statement.end()
        while any(columns) and (row := _ROW.match(text, position)):
            for suspicion, value in zip(columns, _SQL_VALUE.finditer(text, *row.span(1)), strict=False):
                if value[1]:
                    yield from secret_at(text, *value.span(1), min(suspicion, Suspicion.MIXED))
            position = row.end()


def passed_secrets(text: str, lowered: str, style: Style) -> Iterator[Span]:
    suspicion = Suspicion.WORDS if style.has_real_passwords else Suspicion.MIXED
    for place in _PLACES:
        for found in place.finditer(lowered):
            is_quoted = text[found.start(1) - 1] in "\"'"
            is_sentence = found[0].startswith("identified") and not is_quoted and text[found.start()] != "I"
            yield from secret_at(text, *found.span(1), Suspicion.RANDOM if is_sentence else suspicion)
    yield from _inserted_secrets(text, lowered)
    for found in _URL.finditer(text):
        if found[2]:
            yield from secret_at(text, *found.span(2), Suspicion.RANDOM)
        elif not _NO_URL_PASSWORD.match(found[1]):
            yield found.span(1)
    for address in _GO_ADDRESS.finditer(text):
        if password := _GO_PASSWORD.search(text, max(address.start() - 100, 0), address.start()):
            yield from secret_at(text, *password.span(1), suspicion)
