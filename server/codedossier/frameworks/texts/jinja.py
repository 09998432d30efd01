"""The templates of Django and Jinja: what they include, the routes that they link to, and their tags and filters."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial

from codedossier.frameworks.joining.members import ITEM, Path, member_key
from codedossier.frameworks.joining.urls import ANY
from codedossier.frameworks.places import Place
from codedossier.ir.wiring import HOLE, AnyFact, Request, Use
from codedossier.languages import language_of
from codedossier.languages.language import words

_PATHS = re.compile(r"\.(html?|jinja2?|j2|djhtml)$|(^|/)(templates|jinja2)/")
_STARTS_HIDDEN = re.compile(r"\{#|\{%-?\s*(comment|verbatim|raw)\b")
# A tag cannot hold the start of another, so an unclosed one costs no more than the way to the next.
_TAG = re.compile(
    r"\{%[-+]?\s*(?P<tag>\w+)(?P<rest>(?:[^%{]|%(?!\})|\{(?!%))*+)%\}"
    r"|\{\{(?P<value>(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}\}"
)
_STRING = re.compile(r"""'[^']*'|"[^"]*\"""")
_NAMES = re.compile(r"""\s*(?:(?P<one>'[^']*'|"[^"]*")(?!\s*[|~+%](?!$))|\[(?P<several>[^\]]*)\])""")
_URL_FOR = re.compile(r"""\burl_for\(\s*(?:(['"])(?P<name>[^'"]*)\1\s*[,)])?""")
_ELEMENT = re.compile(r"<(?P<element>a|form)\s[^<>]*+", re.IGNORECASE)
_TARGET = re.compile(r"""\s(?:href|action)\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
_METHOD = re.compile(r"""\smethod\s*=\s*["']?(\w*)""", re.IGNORECASE)

_CHAIN = re.compile(r"(?<![\w.|])[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+")
_LOOP = re.compile(r"\s*(?P<names>\w[\w, ]*?) in (?P<source>[\w.]*)")
_ASSIGNED = re.compile(r"\b(\w++)\s*=(?!=)|\bas\s+(\w+)")


# What the engines and frameworks put in every context.
_GIVEN = words("block config forloop form g loop messages perms request self session view")
_INCLUDES = ("extends", "include", "import", "from")
_BUILT_IN_TAGS = words("""
    autoescape block blocktrans blocktranslate break cache call continue csrf_token cycle debug do elif else empty
    filter firstof for get_available_languages get_current_language get_current_language_bidi get_media_prefix
    get_static_prefix if ifchanged language load localize localtime lorem macro now partial partialdef plural pluralize
    querystring regroup resetcycle set spaceless static templatetag timezone trans translate widthratio with
""")
_BUILT_IN_FILTERS = words("""
    abs add addslashes apnumber attr batch capfirst capitalize center count cut d date default default_if_none dictsort
    dictsortreversed divisibleby e escape escapejs escapeseq filesizeformat first float floatformat force_escape
    forceescape format get_digit groupby indent int intcomma intword iriencode items join json_script last length
    length_is linebreaks linebreaksbr linenumbers list ljust localize localtime lower make_list map max min naturalday
    naturaltime ordinal phone2numeric pluralize pprint random reject rejectattr replace reverse rjust round safe safeseq
    select selectattr slice slugify sort string stringformat striptags sum time timesince timeuntil timezone title
    tojson trim truncate truncatechars truncatechars_html truncatewords truncatewords_html unique unlocalize
    unordered_list upper urlencode urlize urlizetrunc utc wordcount wordwrap xmlattr yesno
""")


def reads(path: str) -> bool:
    return bool(_PATHS.search(path)) and not language_of(path) and not path.endswith((".twig", ".liquid", ".njk"))


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> list[AnyFact]:
    if not _is_jinja(text):
        return []
    text = without_comments(text)
    place = placer("jinja", text, symbol_at)
    found = facts_in_markup(text, place, partial(_facts_of_tag, path))
    for offset, written, members in _chains(text):
        found.append(
            Use(
                **place(offset),
                channel="query",
                key=member_key(path, members),
                name=written,
                basis="reads",
                is_optional=True,
            )
        )
    return list(dict.fromkeys(found))


def placer(framework: str, text: str, symbol_at: Callable[[int], int]) -> Callable[[int], Place]:
    """Gives the place of an offset."""
    starts = [0, *(each.end() for each in re.finditer("\n", text))]

    def place(offset: int) -> Place:
        line = bisect_right(starts, offset)
        return Place(framework=framework, line=line, source=symbol_at(line))

    return place


def facts_in_markup(
    text: str, place: Callable[[int], Place], of_tag: Callable[[re.Match[str], Place, str], Iterator[AnyFact]]
) -> list[AnyFact]:
    """Those of links, forms and tags. `of_tag` is told the verb of the link or form whose URL the tag is."""
    found: list[AnyFact] = []
    # By where the URL of a link or form starts.
    verbs: dict[int, str] = {}
    for offset, verb, url in _links(_TAG.sub(lambda tag: HOLE * len(tag[0]), text)):
        verbs[offset] = verb
        if url.startswith("/") and not url.startswith("//"):
            found.append(Request(**place(offset), verb=verb, url=re.sub(f"{HOLE}+", HOLE, url)))
    for tag in _TAG.finditer(text):
        found += of_tag(tag, place(tag.start()), verbs.get(tag.start(), ANY))
    return found


def _is_jinja(text: str) -> bool:
    """Other engines have `{{ }}` too."""
    return "{%" in text or "url_for(" in text


def member_paths(text: str) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(path for _, _, path in _chains(without_comments(text))))


def context_users(text: str) -> tuple[str, ...]:
    """The templates that see this one's context as it is."""
    tags = (each for each in _TAG.finditer(without_comments(text)) if each["tag"] in ("extends", "include"))
    return tuple(each["rest"].strip(" -")[1:-1] for each in tags if _STRING.fullmatch(each["rest"].strip(" -")))


def _chains(text: str) -> Iterator[tuple[int, str, Path]]:
    """Each `order.customer.name`: where it is, how it is written, and where it starts from."""
    # What the variables of each open loop stand for. An empty path is not known.
    loops: list[dict[str, Path]] = []
    assigned = set(_GIVEN)

    def path_of(written: str) -> Path:
        first, *rest = written.split(".")
        start = next((each[first] for each in reversed(loops) if first in each), (first,))
        return (*start, *rest) if start and first and first not in assigned else ()

    for tag in _TAG.finditer(text):
        code = _STRING.sub("''", tag["rest"] or tag["value"] or "")
        for written in _CHAIN.findall(code):
            if "." in written and (path := path_of(written)):
                yield tag.start(), written, path
        if tag["tag"] == "for" and (loop := _LOOP.match(code)):
            names, source = re.findall(r"\w+", loop["names"]), path_of(loop["source"])
            loops.append(dict.fromkeys(names, (*source, ITEM) if source and len(names) == 1 else ()))
        elif tag["tag"] == "endfor":
            del loops[-1:]
        elif tag["tag"] == "macro":
            assigned.update(re.findall(r"\w+", code))
        elif tag["tag"] in ("set", "with") or " as " in code:
            assigned.update(name or alias for name, alias in _ASSIGNED.findall(code))


def without_comments(text: str) -> str:
    """Every line keeps its number. `{#` may also start a rule of CSS, which nothing closes."""
    kept, done, unclosed = [], 0, set()
    for start in _STARTS_HIDDEN.finditer(text):
        if start.start() < done or start[1] in unclosed:
            continue
        closing = re.compile(rf"\{{%-?\s*end{start[1]}\b[^%]*%\}}" if start[1] else r"#\}")
        if end := closing.search(text, start.end()):
            kept += [text[done : start.start()], "\n" * text.count("\n", start.start(), end.end())]
            done = end.end()
        else:
            unclosed.add(start[1])
    return "".join([*kept, text[done:]])


def _links(markup: str) -> Iterator[tuple[int, str, str]]:
    for element in _ELEMENT.finditer(markup):
        if target := _TARGET.search(element[0]):
            method = _METHOD.search(element[0])
            group = target.lastindex or 1
            yield element.start() + target.start(group), (method[1].upper() or ANY) if method else "GET", target[group]


def leading_texts(code: str) -> list[str]:
    """The string or the list of strings that it starts with, if nothing is added to that."""
    written = _NAMES.match(code)
    return [each[1:-1] for each in _STRING.findall(written[0])] if written else []


def _facts_of_tag(path: str, tag: re.Match[str], at: Place, verb: str) -> Iterator[AnyFact]:
    name, rest = tag["tag"] or "", tag["rest"] or tag["value"] or ""
    texts = leading_texts(rest)
    if name in _INCLUDES:
        key, *others = texts or [HOLE]
        # A template that extends its own name overrides a library's.
        if name != "extends" or not re.search(rf"templates/{re.escape(key)}$", path):
            yield Use(**at, channel="template", key=key, other_keys=tuple(others))
    elif name == "url":
        yield Request(**at, verb=verb, route=texts[0] if texts else HOLE)
    elif name and name not in _BUILT_IN_TAGS and not name.startswith("end"):
        yield Use(**at, channel="hook", key=f"tag {name}")
    for call in _URL_FOR.finditer(rest):
        if (route := call["name"] or HOLE).rpartition(".")[2] != "static":
            yield Request(**at, verb=verb, route=route)
    for each in re.findall(r"(?<!\|)\|\s*(\w+)", _STRING.sub("", rest)):
        if each not in _BUILT_IN_FILTERS:
            yield Use(**at, channel="hook", key=f"filter {each}")
