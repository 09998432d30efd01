"""Values that stand after a name such as `password`: assigned, passed, paired with it or given as its default."""

import re
from collections.abc import Iterator

from codedossier.syntax.secrets.literals import (
    BARE,
    is_in_string_or_comment,
    secrets_in_block,
    secrets_in_expression,
    secrets_in_list,
    starts_a_string,
)
from codedossier.syntax.secrets.style import Style
from codedossier.syntax.secrets.values import Span, Suspicion, secret_at, suspicion_of

# Searched for in lower case, each up to the end of its name. Most uses of these words end where no value can follow.
_HINTS = [
    re.compile(rf"{hint}(?:[\w-]|\.(?=\w)){{0,60}}+(?!;|\(\)|\)[^ .]|, ?[a-z_]++\))")
    for hint in (
        "p(?:ass|w|sk|epper|at(?<![a-z]pat)(?![a-z]))",
        "secret",
        "token",
        "key",
        "cred",
        "auth(?!or(?!iz))",
        "salt",
        "sig(?:nature)?(?![a-z])",
        "cookie",
    )
]
_NAME_BACKWARDS = re.compile(r"[\w.-]*")
_LONGEST_NAME = 100

_CLOSE = r"""(?:\\?["'`])?+\]?+"""
_TYPE = (
    r"""[?!]?[ \t]*+:[ \t]*+[&\w\[](?:[\w&'<>.|?* ]|\[[^\]\n]{0,80}+\]{1,4}+){0,40}?(?=[ ]=)"""
    r"""|:[ \t]*+(?:str|[sS]tring)\b|[ \t]*+\[\w{0,30}\]"""
    r"""|[ ]++(?:string|\[\]byte|As[ ]String|\{[\w; ]{1,40}\}|(?i:n?varchar2?)\(\w+\))"""
)
_OTHER_FIELD = r""",?\s{1,80}+(?!name\b|key\b)[\w"]{1,30}+[ ]?[:=][ ]?(?:"[^"\n]{0,200}+"|\w++)"""
_VALUE_FIELD = (
    r"""\\?["']?(?i:(?:default|parameter|android:)?_?value|(?:env)?default|content)\\?["']?[ \t]*+(?:=>|[:=])"""
)
_OR_ELSE = r"""(?:\|\||\?\?|(?<=[ )])\?:|or\b)(?!=)|\.(?:unwrap_or|orElse|getOrElse)\w*\((?:\|_?\|)?"""
_ASSIGNS = r""":=|=>|<-|(?:\|\||\?\??|\+)?=|:(?!:)"""
# Each group is a way to give a value. The first that fits is taken.
_LINK = re.compile(
    rf"""(?P<pair>{_CLOSE}(?:[ ]\{{|[ ]++\#[^\n]{{0,200}}+)?(?:{_OTHER_FIELD}){{0,3}}?
            ,?\s{{0,80}}+(?<=[\s,]){_VALUE_FIELD}[ \t]*+)
      | (?P<element>(?:</[\w:-]{{1,30}}>|["'][^<>\n]{{0,80}}+>)\s{{0,80}}+<(?:[\w-]{{0,20}}?[vV]alue|string)>
            | ["']?+(?:[ ][\w:]++="[^"\n]{{0,80}}+"){{0,3}}+>(?=[^<>]{{1,2000}}+</|<!\[CDATA))
      | (?P<default>{_CLOSE}\){{0,2}}[ \t]*+(?:{_OR_ELSE}|(?:(?<=\)[ ])|by[ ]lazy[ ])\{{(?=[ ]?["'])))
      | (?P<compared>{_CLOSE}[ \t]*+[=!]==?[ \t]*+)
      | (?P<assigned>{_CLOSE}(?:(?:{_TYPE})[ \t]*+=(?![=>])|[ \t]*+(?:{_ASSIGNS})|(?<=")[ ]to\b)
            [ \t]*+(?:(?:&\w++|!!str)[ ]++(?=\S))?)
      | (?P<argument>(?:\\?["'])?,\s{{0,80}}+(?=\w?@?\\?["']))
      | (?P<called>[({{](?=\s{{0,80}}+\w?["']))
      | (?P<spaced>[ \t]++(?P<sentence>(?:is|to|was|with):?[ ])?|\n[ ]++-[ ](?P<listed>))""",
    re.VERBOSE,
)
_ELEMENT_TEXT = re.compile(r"\s*+(?:<!\[CDATA\[(.{1,2000}?)\]\]>|([^<\n]*[^<\s]))")
_SHELL_DEFAULT = re.compile(r":[-=]?([^{}\n]{1,300}+)\}")
_NAME_FIELD = re.compile(r"""(?:name|key)"?[=:] ?"?$""", re.IGNORECASE)
_VALUE_BEFORE_NAME = re.compile(r"""value"?[=:] ?"?([^"\n]+)"?,?\s+"?(?:name|key)"?[=:] ?"?$""", re.IGNORECASE)
# Several names are assigned at once, so that any of the values may be this one's.
_AMONG_NAMES = re.compile(r"""(?:, \w{1,40}+){1,3}+ :?= (?=["'][^"'\n]{0,200}+["'], ["'])""")
_SETS_BY_NAME = re.compile(r"(?:env\w*|environ\.\w+|env\.\w+|define|config|put|set\w*|property)\(\s*\\?[\"']$", re.I)
_DECLARES = re.compile(r"(?:^|\n)[ \t]*(?:ENV|ARG|#[ \t]*define|setx?(?: -\w+)*|[sS]et[eE]nv|fastcgi_param)[ \t]+$")
_JOINED = re.compile(r"^-|\w_\w|^Authorization$")
_STARTS_A_LINE = re.compile(r"(?:^|\n)[ \t]*$")
_SETTER = re.compile(r"(?:^|\.)(?:set|with)[A-Z_]|\.password$")
_IN_A_QUERY = re.compile(r"[^\s\"'`\\&#<;]{1,256}+")
_IN_A_CONNECTION_STRING = re.compile(r"\{([^{}\n]{1,256}+)\}|[^\s\"'`\\;<]{1,256}+")
_REST_OF_VALUE = re.compile(r"[\w+/=.-]*")


def named_secrets(text: str, lowered: str, style: Style) -> Iterator[Span]:
    done = 0
    for end in sorted({found.end() for hint in _HINTS for found in hint.finditer(lowered)}):
        backwards = _NAME_BACKWARDS.match(text[max(end - _LONGEST_NAME, 0) : end][::-1])
        name = backwards[0][::-1] if backwards else ""
        if end > done and (suspicion := suspicion_of(name)):
            if not style.has_real_passwords:
                suspicion = min(suspicion, Suspicion.MIXED)
            for span in _secrets_after(text, name, end, suspicion, style):
                done = max(done, span[1])
                yield span


def _secrets_after(text: str, name: str, end: int, suspicion: Suspicion, style: Style) -> Iterator[Span]:
    start = end - len(name)
    before = text[max(start - 40, 0) : start]
    if before.endswith("${") and (default := _SHELL_DEFAULT.match(text, end)):
        yield from secret_at(text, *default.span(1), suspicion)
        return
    if _NAME_FIELD.search(before[-8:]) and (earlier := _VALUE_BEFORE_NAME.search(text, max(start - 300, 0), start)):
        yield from secret_at(text, *earlier.span(1), suspicion)
    if among := _AMONG_NAMES.match(text, end) or (before.endswith(", ") and _AMONG_NAMES.match(text, start - 2)):
        yield from secrets_in_list(text, among.end(), min(suspicion, Suspicion.MIXED))
    if not (link := _LINK.match(text, end)):
        return
    at, suspicion = link.end(), min(suspicion, _most_suspicion(link, name, before, style))
    if link.lastgroup == "element":
        if content := _ELEMENT_TEXT.match(text, at):
            yield from secret_at(text, *content.span(content.lastindex or 0), suspicion)
    elif link.lastgroup in ("assigned", "pair"):
        yield from secrets_in_block(text, start, at, suspicion, style)
        yield from _bare_secret(text, start, link, suspicion, style)
        yield from secrets_in_expression(text, at, suspicion)
    elif link.lastgroup == "spaced" and not starts_a_string(text, at):
        yield from _bare_secret(text, start, link, suspicion, style)
    else:
        yield from secrets_in_expression(text, at, suspicion, first_only=True)


def _most_suspicion(link: re.Match[str], name: str, before: str, style: Style) -> Suspicion:
    """Beside a name there is often only another name, or the next word of a sentence."""
    is_password = suspicion_of(name) == Suspicion.WORDS
    loosely = Suspicion.MIXED if is_password else Suspicion.RANDOM
    match link.lastgroup:
        case "argument":
            return Suspicion.WORDS if _SETS_BY_NAME.search(before) else loosely
        case "called":
            is_builder = name.startswith(".") and not re.match(r"\.(?:get|has|find|is)", name)
            return Suspicion.WORDS if _SETTER.search(name) else Suspicion.MIXED if is_builder else loosely
        case "compared":
            return loosely
        case "spaced" if link["listed"] is not None and not name.startswith("--"):
            return Suspicion.NONE
        case "spaced" if _DECLARES.search(before) or (name.startswith("--") and style.syntax == "settings"):
            return Suspicion.WORDS
        case "spaced":
            is_directive = style.syntax == "settings" and (_JOINED.search(name) or _STARTS_A_LINE.search(before))
            is_given = link["sentence"] or name.startswith("-") or starts_a_string(link.string, link.end())
            return Suspicion.MIXED if is_directive else loosely if is_given else Suspicion.RANDOM
        case "element" if style.syntax != "settings":
            return Suspicion.MIXED
    return Suspicion.WORDS


def _bare_secret(text: str, name_start: int, link: re.Match[str], suspicion: Suspicion, style: Style) -> Iterator[Span]:
    """A value without quotes."""
    at, before = link.end(), text[max(name_start - 8, 0) : name_start]
    is_tight = link[0] == "="
    if is_tight and before.endswith(("?", "&", "&amp;")):
        value = _IN_A_QUERY.match(text, at)
    elif is_tight and (before.rstrip(" ").endswith(";") or (style.syntax == "code" and text[at : at + 1] != "{")):
        value = _IN_A_CONNECTION_STRING.match(text, at)
    else:
        value = BARE.match(text, at)
    if not value or value[0].startswith("}}"):
        return
    start, end = value.span(value.lastindex or 0)
    is_parameter = is_tight and before.endswith(("?", "&", ";"))
    if style.syntax == "code" and not is_in_string_or_comment(text, at):
        # It may yet be in a string of several lines. No name in code is random.
        word = _REST_OF_VALUE.match(text, start, end)
        if not (word and re.search(r"[A-Za-z\d]{12}", word[0])) or "." in word[0] or text.startswith("(", word.end()):
            return
        suspicion, end = Suspicion.RANDOM, word.end()
    elif not is_parameter and (style.syntax != "settings" or re.match(r" +[A-Za-z]+\b(?!=)", text[end : end + 30])):
        suspicion = min(suspicion, Suspicion.MIXED)
    end = start + len(text[start:end].rstrip(",;" if "{" in text[start:end] else ",;}"))
    for first, last in secret_at(text, start, end, suspicion):
        rest = _REST_OF_VALUE.match(text, last)
        yield first, rest.end() if rest and last == end else last
