"""What the markup of a Razor file says: its routes, the views and components in it, and its links and forms."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from codedossier.frameworks.grammars.csharp.controllers import ASPNET, ROOT, plain_url, route_name, view_paths
from codedossier.frameworks.joining.urls import ANY, VERBS, joined
from codedossier.frameworks.places import Place
from codedossier.frameworks.texts.jinja import placer
from codedossier.ir.links import Site
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.ir.wiring import AnyFact, Request, Route, Use
from codedossier.languages.csharp.razor import RAZOR_FILES, code_behind
from codedossier.model import symbol_key

_COMMENT = re.compile(r"@\*.*?(?:\*@|\Z)", re.DOTALL)
_PAGE = re.compile(r'^[ \t]*@page\b[ \t]*(?:"([^"\n]*)")?', re.MULTILINE)
_VIEW = re.compile(r'(?:<partial\s[^<>]*?\bname=|\bLayout\s*=\s*|\.(?:Render)?Partial(?:Async)?\(\s*)"([^"@\n]+)"')
_COMPONENT = re.compile(r"(?<!\w)<([A-Z]\w*)[\s/>]|^@layout\s+(\w+)", re.MULTILINE)
_ELEMENT = re.compile(r'<(a|form|button)\s((?:"[^"]*+"|[^<>"])*+)')
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_PAGES = re.compile(r"(?:.*/)?(?:Areas/(?P<area>\w+)/)Pages/(?P<page>.*)\.\w+|(?:.*/)?Pages/(?P<plain>.*)\.\w+")
_HANDLER = re.compile(rf"On({'|'.join(map(str.title, VERBS))})\w*\(\)")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    folder, name = posixpath.split(unit.path)
    if not name.lower().endswith(RAZOR_FILES) or name not in unit.links.symbols:
        return
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), linker.text(unit.path) or "")
    place = placer(ASPNET, text, lambda line: symbol_key(unit.path, name))
    for page in _PAGE.finditer(text):
        yield from _routes(linker, unit, place(page.start()), page[1] or "")
    for view in _VIEW.finditer(text):
        yield Use(**place(view.start()), channel="template", key=view[1], other_keys=view_paths(".", view[1]))
    for tag in _COMPONENT.finditer(text) if name.lower().endswith(".razor") else ():
        key = tag[1] or tag[2]
        paths = f"./{key}.razor", f"{key}.razor"
        yield Use(**place(tag.start()), channel="template", key=key, other_keys=paths, is_optional=True)
    yield from _requests(text, place, posixpath.basename(folder))


def _routes(linker: Linker, unit: Unit, at: Place, template: str) -> Iterator[Route]:
    """A page answers with the handlers of its model, and a component with itself."""
    by_verb: dict[str, tuple[int, ...]] = {}
    for model in code_behind(linker, unit) if unit.path.lower().endswith(".cshtml") else ():
        for found in filter(None, map(_HANDLER.fullmatch, linker.member_names(model))):
            methods = (each.key for each in linker.declared_in(model, found[0]) if each.has_symbol)
            by_verb[found[1].upper()] = *by_verb.get(found[1].upper(), ()), *methods
    by_verb["GET"] = *by_verb.get("GET", ()), at["source"]
    for url in _urls(unit.path, template):
        for verb, handlers in by_verb.items():
            yield Route(**at, router=ROOT, verb=verb, url=plain_url(url).strip("/"), handlers=handlers)


def _urls(path: str, template: str) -> list[str]:
    if template.startswith(("/", "~/")):
        return [template]
    if not (found := _PAGES.fullmatch(path)):
        return []
    page = joined(found["area"] or "", found["page"] or found["plain"])
    return [joined(each, template) for each in dict.fromkeys((page, page.removesuffix("/Index")))]


def _requests(text: str, place: Callable[[int], Place], folder: str) -> Iterator[Request]:
    for element in _ELEMENT.finditer(text):
        given, at = dict(_ATTRIBUTE.findall(element[2])), place(element.start())
        verb = {"a": "GET", "form": given.get("method", "post").upper()}.get(element[1], ANY)
        page, url = given.get("asp-page", ""), given.get("href") or given.get("action", "")
        if action := given.get("asp-action"):
            yield Request(**at, verb=verb, route=route_name(given.get("asp-controller", folder), action))
        elif page.startswith("/"):
            yield Request(**at, verb=verb, url=joined("/" + given.get("asp-area", ""), page))
        elif re.fullmatch(r"~?/(?!/)[^@.]*", url):
            yield Request(**at, verb=verb, url=url.removeprefix("~"))
