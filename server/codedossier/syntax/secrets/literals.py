"""Finding the literals of a value in text of any language, without parsing it."""

import re
from collections.abc import Iterator

from codedossier.syntax.secrets.style import Style
from codedossier.syntax.secrets.values import Span, Suspicion, is_noise, is_secret, secret_at

BARE = re.compile(r"""(?:(?i:bearer|basic|token) )?(?:[^\s"'`\\,;]|[,;](?![\s"']|\w++[=:]|\w++ \w++=)){1,256}+""")

_PREFIX = r"(?:[bBrRuUfLN@$]{1,2}\#?|u8)?"
# The last kind is a string inside another, as in a notebook.
_STRING = (
    rf"""{_PREFIX}(?:\"\"\"\s*+([^"]*[^"\s])\s*\"\"\"|'''\s*+([^']*[^'\s])\s*'''|"((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'"""
    r"""|`([^`\n]*+)`|\\"([^"\\\n]*+)\\"|%[qQ]?\(([^()\n]*+)\)|(?:%|\b)qq?\{([^{}\n]*+)\})"""
)
_STARTS_A_STRING = re.compile(rf"""{_PREFIX}\\?["'`]""")
_PART = re.compile(rf"{_STRING}|(?P<opens>[(\[{{])|(?P<closes>[)\]}}])|(?P<ends>[,;\n])|\w+")
_NEXT_PIECE = re.compile(rf"\s{{0,80}}+(?:[+.&\\]|\.\.)?\s{{0,80}}+{_STRING}(?![ \t]*[:=])")
_LEADS_TO_THE_VALUE = re.compile(
    r"(?:[\s(\\]|/\*.*?\*/|//[^\n]*+|<string>)*+|.*(?:\|\||\?\?|\?:|\bor|\bdefault ?[=:])\s*", re.DOTALL
)
_CONVERTS = re.compile(
    r"\s*(?:new )?(?:[\w.:]*(?:String|Str|Secret|Some|from|of|Field)|\[\]byte|bytes|str)\(\s*|[\[{]\s*"
    r"|[\w.:]*(?:env|ENV|Env)[\w.:]*\([^(),]*,\s*"
)
# A quote after `password=` often ends a string, and code follows it.
_CODE_BETWEEN_STRINGS = re.compile(r"[\s+,.)%;&|<\]}:]")
_CLOSES_AND_GOES_ON = re.compile(r"""(?<==)(["']) ?[+.] ?(?=\1[^"'\s;&]{6})""")
_GOES_ON = re.compile(r"\s{0,80}+(?:[?+]|\|\|)")
_LONGEST_EXPRESSION = 300
_LONGEST_STRING = 20_000
_MOST_PARTS = 24

_CLOSED_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`|(["'`]|//|/\*|#(?!\w)|^\s*+\* )""")
_BLOCK_START = re.compile(r"(?:[|>][-+]?|<<[~-]?['\"]?[A-Z]+['\"]?|(\\))?[ \t]*+\n")
_BLOCK_LINE = re.compile(r"([ \t]*+)(?:- )?+([^\s\"']++)[ \t]*+(?:\n|\Z)")


def starts_a_string(text: str, position: int) -> bool:
    return bool(_STARTS_A_STRING.match(text, position))


def _line_before(text: str, position: int) -> str:
    return text[max(position - _LONGEST_EXPRESSION, 0) : position].rpartition("\n")[2]


def is_in_string_or_comment(text: str, position: int) -> bool:
    """As far as its own line tells."""
    return any(_CLOSED_STRING.findall(_line_before(text, position)))


def secrets_in_expression(text: str, start: int, suspicion: Suspicion, first_only: bool = False) -> Iterator[Span]:
    """A string that is the value, or its default, is suspect. Any other in the expression has to be random."""
    # As in `"Server=db;Password=" + "…"`.
    if joined := _CLOSES_AND_GOES_ON.match(text, start):
        start = joined.end()
    position, depth = start, 0
    for _ in range(_MOST_PARTS):
        if not (part := _PART.search(text, position, start + _LONGEST_EXPRESSION)):
            return
        # The limit may have cut off a long string, and left only its contents to be found.
        quote = _STARTS_A_STRING.search(text, position, part.start() + 1)
        part = (quote and _PART.match(text, quote.start(), start + _LONGEST_STRING)) or part
        position, lead = part.end(), text[start : part.start()]
        if part.lastgroup == "ends":
            is_wrapped = part[0] == "\n" and (_is_unfinished(lead, text, position) or _GOES_ON.match(text, position))
            if not depth and not is_wrapped:
                return
        elif part.lastgroup:
            depth += 1 if part.lastgroup == "opens" else -1
            if depth < 0:
                return
        elif part.lastindex:
            pieces = [part.span(part.lastindex)]
            while (piece := _NEXT_PIECE.match(text, position, position + _LONGEST_STRING)) and piece.lastindex:
                if len(pieces) == _MOST_PARTS * 4:
                    break
                pieces.append(piece.span(piece.lastindex))
                position = piece.end()
            is_key = lead.strip() and "?" not in lead and text.startswith(": ", position)
            if is_key:
                continue
            yield from _secret_pieces(text, pieces, _suspicion_after(lead, suspicion, depth))
            # A word that touches the quote shows that this was no string.
            if first_only or text[position : position + 1].isalpha():
                return
        elif not depth and text.startswith("=", position):
            return


def secrets_in_list(text: str, start: int, suspicion: Suspicion) -> Iterator[Span]:
    while (item := _PART.match(text, start, start + _LONGEST_EXPRESSION)) and item.lastindex and not item.lastgroup:
        yield from secret_at(text, *item.span(item.lastindex), suspicion)
        if not text.startswith(", ", item.end()):
            return
        start = item.end() + 2


def _is_unfinished(lead: str, text: str, position: int) -> bool:
    if lead.rstrip().endswith(("\\", "+", "||", "??", "?")):
        return True
    return (not lead.strip() or lead.startswith("// ")) and text[position : position + 80].lstrip().startswith(
        ("'", '"', "`")
    )


def _suspicion_after(lead: str, suspicion: Suspicion, depth: int) -> Suspicion:
    if _LEADS_TO_THE_VALUE.fullmatch(lead):
        return suspicion
    if _CONVERTS.fullmatch(lead):
        return min(suspicion, Suspicion.MIXED)
    # What a call is given under a name such as `key` is mostly what the key is for.
    return Suspicion.RANDOM if suspicion > Suspicion.RANDOM or depth < 2 else Suspicion.NONE


def _secret_pieces(text: str, pieces: list[Span], suspicion: Suspicion) -> Iterator[Span]:
    whole = "".join(text[start:end] for start, end in pieces)
    follows_a_string = _CODE_BETWEEN_STRINGS.match(whole) and is_in_string_or_comment(text, pieces[0][0] - 1)
    if follows_a_string and not is_noise(whole):
        return
    if len(pieces) > 1 and is_secret(whole, suspicion):
        yield from (piece for piece in pieces if text[slice(*piece)] not in ("Bearer ", "Basic ", "Token "))
    else:
        for piece in pieces:
            yield from secret_at(text, *piece, suspicion)


def secrets_in_block(text: str, name_start: int, start: int, suspicion: Suspicion, style: Style) -> Iterator[Span]:
    """The lines below a name that are indented further: a block scalar, a list or a here-document."""
    if not (opening := _BLOCK_START.match(text, start)) or (style.syntax == "code" and opening[0][0] != "<"):
        return
    before = _line_before(text, name_start)
    margin, position, is_found = len(before) - len(before.lstrip()), opening.end(), False
    if not opening[0].strip():
        suspicion = min(suspicion, Suspicion.MIXED)
    while (line := _BLOCK_LINE.match(text, position)) and len(line[1]) > margin and not line[2].endswith(":"):
        if not (is_found := is_found or is_secret(line[2], suspicion)):
            return
        yield line.span(2)
        position = line.end()
