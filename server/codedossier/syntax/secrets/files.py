"""Files that are there to hold secrets, whose values are masked whatever they look like."""

import re
from collections.abc import Iterator

from codedossier.languages import language_of
from codedossier.syntax.secrets.values import Span

_EXAMPLE = re.compile(r"\b(example|sample|template|dist)\b")
_BY_NAME = [
    (re.compile(name), re.compile(value, re.MULTILINE))
    for name, value in (
        (
            r"(.*\.)?env|\.env\..*|\.envrc|\.flaskenv",
            r"""^[ \t]*+(?:\#[ \t]*+)?(?:export[ \t]++)?[\w.-]++[ \t]*+=[ \t]*+("[^"]*+"|'[^']*+'|.*)""",
        ),
        (r"[._]netrc|\.authinfo", r"""\b(?:password|account)[ \t]++("[^"\n]*+"|\S+)"""),
        (r"\.pgpass|pgpass\.conf", r"^(?!#)(?:(?:\\.|[^:\\\n])*+:){4}(.+)"),
        (r"\.?htpasswd|\.htdigest", r"^[^:\n]++:(.+)"),
        (r"\.npmrc|\.yarnrc", r"""(?:_authToken|_auth|_password)"?[ \t]*+[= ][ \t]*+(?!"?\$\{)(\S+)"""),
        (r".*\.(key|secret|token)|\.?(vault[_-])?(pass(word)?|secret|token)(\.txt)?", r"\A(\S{6,}+)\s*+\Z"),
    )
]
_KUBERNETES_SECRET = re.compile(r"^kind: [\"']?Secret\b", re.MULTILINE)
_SECRET_DATA = re.compile(r"^(?:data|stringData):[ \t]*+\n((?:[ \t].*\n?|\n)*+)", re.MULTILINE)
_ENTRY = re.compile(r"""^[ \t]++(?:[\w.-]++:(?:[ \t]++|$))?+["']?+(?![|>#]|\{\{|\$)([^\n"']+)""", re.MULTILINE)


def in_credential_files(path: str, text: str) -> Iterator[Span]:
    name = path.rpartition("/")[2].lower()
    if _EXAMPLE.search(name) or language_of(path):
        return
    for names, values in _BY_NAME:
        if names.fullmatch(name):
            yield from (found.span(1) for found in values.finditer(text))
    for document in re.finditer(r"(?s).+?(?:\n---|\Z)", text) if "kind: Secret" in text else ():
        if _KUBERNETES_SECRET.search(text, *document.span()):
            for data in _SECRET_DATA.finditer(text, *document.span()):
                yield from (found.span(1) for found in _ENTRY.finditer(text, *data.span(1)))
