"""Twig's templates: what they include, the routes that they link to, and the workspace's filters and functions."""

import re
from collections.abc import Callable, Iterator

from codedossier.frameworks.places import Place
from codedossier.frameworks.texts.jinja import facts_in_markup, leading_texts, placer, without_comments
from codedossier.ir.wiring import HOLE, AnyFact, Request, Use

_INCLUDES = ("extends", "include", "embed", "import", "from", "use")
_FILTER_OR_CALL = re.compile(r"""'[^']*'|"[^"]*"|\|\s*(?P<filter>\w+)|(?<![\w.])(?P<function>\w+)\(""")


def reads(path: str) -> bool:
    return path.endswith(".twig")


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> list[AnyFact]:
    text = without_comments(text)
    return list(dict.fromkeys(facts_in_markup(text, placer("twig", text, symbol_at), _facts_of_tag)))


def _facts_of_tag(tag: re.Match[str], at: Place, verb: str) -> Iterator[AnyFact]:
    code = tag["rest"] or tag["value"] or ""
    if tag["tag"] in _INCLUDES and not code.lstrip().startswith("_self"):
        yield from _included(at, code)
    for found in _FILTER_OR_CALL.finditer(code):
        if found["function"] in ("include", "source"):
            yield from _included(at, code[found.end() :])
        elif found["function"] in ("path", "url"):
            yield Request(**at, verb=verb, route=next(iter(leading_texts(code[found.end() :])), HOLE))
        elif kind := found.lastgroup:
            yield Use(**at, channel="hook", key=f"twig {kind} {found[kind]}", name=found[kind], is_optional=True)


def _included(at: Place, code: str) -> Iterator[Use]:
    """A name that starts with `@` is a bundle's."""
    key, *others = leading_texts(code) or [HOLE]
    if not key.startswith("@"):
        yield Use(**at, channel="template", key=key, other_keys=tuple(others))
