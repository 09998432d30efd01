"""Breaks contracts in real applications, and counts the breaks that `review` finds.

    .venv/bin/python bench/broken_contracts.py ~/src/healthchecks ~/src/mall --each 4 --seed 1

Breaks are chosen by text alone, so that the call graph has no say: a name that is declared once, and that another file
writes. One counts as found if a finding of the right rule shows a line of such a file. Several that touch different
files go into one review. Not every candidate is a fault: read the misses that it prints.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from codedossier.host.workspace import Workspace
from codedossier.syntax.roles import is_test_path
from review_replay import add_work_option, git, scratch_clone

CODE = (".py", ".rb", ".java", ".ts", ".tsx", ".js", ".go")
TEXTS = (".html", ".erb", ".xml", ".prisma", ".yml", ".properties", ".env", ".txt", ".json")
NOT_OURS = re.compile(r"migrat|/static/|^static/|vendor|assets/|\.min\.|(^|/)docs?/|locale|i18n|lock\.|\.gen\.")
COMPOUND = r"(?P<name>[a-z]+(?:_[a-z0-9]+|[A-Z][a-z0-9]+)+)"
FUNCTIONS = {
    ".py": rf"^ *(?:async )?def {COMPOUND}\(",
    ".rb": rf"^ *def (?:self\.)?{COMPOUND}(?![\w?!=])",
    ".java": rf"^\s*public [\w<>\[\], ]+ {COMPOUND}\(",
    ".ts": rf"^(?:export (?:async function|function|const) |  async ){COMPOUND}(?=\(| = (?:async )?\()",
    ".go": r"^func (?:\([^)]*\) )?(?P<name>(?:[A-Z][a-z0-9]+){2,})\(",
}
FIELDS = {
    ".py": rf"^    {COMPOUND}(?: = models\.\w+Field\(|: .* = Field\()",
    ".rb": rf"^ *(?:has_many|belongs_to|scope|attr_accessor|attr_reader) :{COMPOUND}\b",
    ".java": rf"^\s*private [\w<>]+ {COMPOUND};",
    ".prisma": rf"^  {COMPOUND} +[A-Z]",
}
ROUTES = {
    ".py": r"""(?:path\(|@\w+\.(?:get|post|put|patch|delete|route)\()\s*"[^"]*?(?P<name>[a-z_-]{5,})/?",""",
    "routes.rb": r"""^ *(?:get|post|match) ["'][^"']*?(?P<name>[a-z_-]{5,})["']""",
    ".java": r'@(?:Get|Post|Put|Delete)Mapping\((?:value = )?"[^"]*?(?<![{\w])(?P<name>[a-zA-Z_-]{4,})"',
    ".ts": r"""@(?:Get|Post|Put|Patch|Delete)\(["'][^"']*?(?<![:\w])(?P<name>[a-zA-Z_-]{4,})["']""",
    ".go": r'\.(?:GET|POST|PUT|DELETE|Get|Post|HandleFunc)\("[^"]*?(?<![:{\w])(?P<name>[a-zA-Z_-]{5,})"',
}
ROUTE_NAMES = {"urls.py": r'name="(?P<name>[\w.-]{6,})"', "routes.rb": r"""\bas(?::| =>) [:"'](?P<name>\w{6,})"""}
SETTINGS = {
    ".py": r"^(?P<name>[A-Z]+(?:_[A-Z]+)+) = ",
    ".env": r"^(?P<name>[A-Z]+(?:_[A-Z]+)+)=",
    ".properties": r"^(?P<name>[a-z][\w.-]+)=",
}
STATEMENTS = {".xml": r'<(?:select|update|insert|delete) id="(?P<name>\w+)"'}
GUARDS = {
    ".py": r"^@(?:login_required|require_sudo_mode|authorize\w*)\n|dependencies=\[Depends\(get_current_\w+\)\],?",
    "_controller.rb": r"^  before_action :(?:require_admin|require_login|require_logged_in_\w+|authorize\w*)\b.*[^,]\n",
    ".java": r"^\s*@(?:PreAuthorize|RequiresPermissions|RequiresRoles|Secured)\(.*\)\n",
    ".ts": r"^ *@UseGuards\(.*(?:Jwt|Admin|Auth|Owner).*\)\n",
}
# How a function is made private, and how it is given one more parameter.
HIDING = {".java": ("public ", "private "), ".rb": ("def ", "private def "), ".ts": ("export ", "")}
WIDENING = {".py": "*, extra", ".java": "int extra", ".ts": "extra: number", ".go": "extra int"}


class Break(NamedTuple):
    label: str
    # None deletes a file.
    edits: dict[str, str | None]
    # The files in which a line is left behind, and a pattern that such a line fits.
    users: frozenset[str]
    trace: str = ""
    rule: str = "leftBehind"


class Application:
    def __init__(self, root: Path, seed: int) -> None:
        self.root, self.random = root, random.Random(seed)

    @cached_property
    def texts(self) -> dict[str, str]:
        paths = (path for path in git(self.root, "ls-files").split("\n") if path.endswith(CODE + TEXTS))
        files = {path: self.root / path for path in paths if not NOT_OURS.search(path)}
        return {path: file.read_text(errors="replace") for path, file in files.items() if file.is_file()}

    def declarations(self, patterns: dict[str, str], is_unique: bool = True) -> list[tuple[str, re.Match[str]]]:
        """In random order, and none of a test's."""
        found = [
            (path, match)
            for path, text in self.texts.items()
            for ending, pattern in patterns.items()
            for match in (re.finditer(pattern, text, re.MULTILINE) if path.endswith(ending) else ())
        ]
        counts = Counter(match[match.lastindex or 0] for _, match in found)
        found = [(path, m) for path, m in found if not is_unique or counts[m[m.lastindex or 0]] == 1]
        found = [(path, m) for path, m in found if not (is_unique and self._may_be_generated(m[m.lastindex or 0]))]
        self.random.shuffle(found)
        return [(path, match) for path, match in found if not is_test_path(path)]

    @cached_property
    def _java_fields(self) -> Counter[str]:
        texts = (text for path, text in self.texts.items() if path.endswith(".java"))
        return Counter(name.lower() for text in texts for name in re.findall(r"private \S+ (\w+);", text))

    def _may_be_generated(self, name: str) -> bool:
        """Lombok may write a namesake of an accessor, for another class's field."""
        return name.startswith(("get", "set")) and self._java_fields[name[3:].lower()] > 1

    def writing(self, name: str, pattern: str, besides: str, endings: tuple[str, ...] = CODE) -> frozenset[str]:
        """The other files that fit a pattern outside a comment. The name only spares the search of most."""
        whole = re.compile(rf"^(?!\s*(?:#|//|\*|/\*)).*(?:{pattern})", re.MULTILINE)
        texts = ((path, text) for path, text in self.texts.items() if path != besides and path.endswith(endings))
        return frozenset(path for path, text in texts if name[1:] in text and whole.search(text))

    def renamed(self, name: str, *paths: str) -> dict[str, str | None]:
        return {path: re.sub(rf"\b{name}\b", f"{name}2", self.texts[path]) for path in paths}


def replaced(path: str, match: re.Match[str], text: str, group: int | str = "name") -> dict[str, str | None]:
    return {path: match.string[: match.start(group)] + text + match.string[match.end(group) :]}


def family(path: str) -> tuple[str, ...]:
    endings = {".ts": (".ts", ".tsx"), ".prisma": (".ts",), ".rb": (".rb", ".erb")}
    return endings.get(Path(path).suffix, (Path(path).suffix,))


def functions(app: Application) -> Iterator[Break]:
    for path, match in app.declarations(FUNCTIONS):
        trace = rf"(?<!def )\b{match['name']}" + (r"\b(?![:?!])" if path.endswith(".rb") else r"\(")
        yield Break(
            match["name"],
            app.renamed(match["name"], path),
            app.writing(match["name"], trace, path, family(path)),
            trace,
        )


def fields(app: Application) -> Iterator[Break]:
    """A Java field is used through the accessors that Lombok writes, or else by a mapper."""
    for path, match in app.declarations(FIELDS):
        name = match["name"]
        trace, endings = rf"\.{name}\b", (*family(path), ".html")
        if path.endswith(".java"):
            accessor = rf"[gs]et{name[0].upper()}{name[1:]}\("
            has_own = re.search(accessor, match.string)
            trace, endings = (rf'property="{name}"', (".xml",)) if has_own else (accessor, (".java",))
        users = app.writing(name, rf"\b{name}:" if path.endswith(".prisma") else trace, path, endings)
        yield Break(name, app.renamed(name, path), users, f"(?i){name}")


def getters(app: Application) -> Iterator[Break]:
    """Renamed in all of the code, and not in the template that reads it."""
    for path, match in app.declarations({".java": r"public \S+ get(?P<name>[A-Z]\w+)\(\)"}):
        name, trace = f"get{match['name']}", rf"[$*]\{{(?:\w+\.)*{match['name'][0].lower()}{match['name'][1:]}\b"
        edits = app.renamed(name, path, *app.writing(match["name"], rf"\b{name}\b", path))
        yield Break(name, edits, app.writing(match["name"], trace, path, (".html",)), trace)


def templates(app: Application) -> Iterator[Break]:
    paths = [path for path in app.texts if re.search(r"(templates|views)/.*/.*\.(html|erb)$", path)]
    for path in app.random.sample(paths, len(paths)):
        name = re.split(r"templates/|views/", path)[-1].partition(".")[0].replace("/_", "/")
        trace = rf"""["'{{]{re.escape(name)}(?:\.html)?(?:["']| ::)"""
        edits = {path: None, re.sub(r"(\.[^/]*)$", r"2\1", path): app.texts[path]}
        yield Break(path, edits, app.writing(name, trace, path, (*CODE, ".html", ".erb")), trace)


def routes(app: Application) -> Iterator[Break]:
    for path, match in app.declarations(ROUTES):
        trace = rf"""(?:get|post|put|patch|delete|url|action|href|GET|POST)\b.*["'`/]{match["name"]}/?["'`?]"""
        users = app.writing(match["name"], trace, path, (*CODE, ".html"))
        users = frozenset(each for each in users if re.search(rf"/{match['name']}\b", app.texts[each]))
        yield Break(match[0].strip(), replaced(path, match, f"{match['name']}2"), users)


def route_names(app: Application) -> Iterator[Break]:
    for path, match in app.declarations(ROUTE_NAMES):
        name = re.escape(match["name"])
        trace = rf"""(?:reverse|redirect|url)[( ]["'](?:\w+:)?{name}["']|\b{name}_(?:path|url)\b"""
        users = app.writing(match["name"], trace, path, (*CODE, ".html", ".erb"))
        yield Break(match["name"], replaced(path, match, f"{match['name']}2"), users, trace)


def settings(app: Application) -> Iterator[Break]:
    for path, match in app.declarations(SETTINGS):
        name = re.escape(match["name"])
        trace = rf"settings\.{name}\b" if "settings" in path else rf"env(?:iron)?\W+{name}\b|\$\{{{name}[}}:]"
        yield Break(
            match["name"], replaced(path, match, f"{match['name']}2"), app.writing(match["name"], trace, path), name
        )


def statements(app: Application) -> Iterator[Break]:
    """By turns the statement is renamed, and its method with all of the callers."""
    for turn, (path, match) in enumerate(app.declarations(STATEMENTS)):
        users = app.writing(match["name"], rf"\b{match['name']}\(", path)
        if turn % 2:
            yield Break(
                f"the method {match['name']}", app.renamed(match["name"], *users), frozenset([path] * bool(users))
            )
        else:
            yield Break(match["name"], replaced(path, match, f"{match['name']}2"), users, match["name"])


def guards(app: Application) -> Iterator[Break]:
    for path, match in app.declarations(GUARDS, is_unique=False):
        line = match.string.count("\n", 0, match.start()) + 1
        yield Break(f"{path}:{line}", replaced(path, match, "", 0), frozenset([path]), rule="unguarded")


def visibility(app: Application) -> Iterator[Break]:
    for path, match in app.declarations(FUNCTIONS):
        shown, hidden = HIDING.get(Path(path).suffix, ("\0", ""))
        if shown in match[0] and "self." not in match[0]:
            trace = rf"(?<!self)\.{match['name']}\b(?![?!])|import .*\b{match['name']}\b"
            edits = replaced(path, match, match[0].replace(shown, hidden), 0)
            yield Break(match["name"], edits, app.writing(match["name"], trace, path, family(path)), match["name"])


def parameters(app: Application) -> Iterator[Break]:
    for path, match in app.declarations(FUNCTIONS):
        rest = re.compile(r"\(?(?P<name>[\w ,:<>]*)\)").match(match.string, match.end())
        if rest and (extra := WIDENING.get(Path(path).suffix)):
            edits = replaced(path, rest, ", ".join(filter(None, (rest["name"], extra))))
            trace = rf"(?<!def )\b{match['name']}\("
            yield Break(match["name"], edits, app.writing(match["name"], trace, path, family(path)), trace)


def mocks(app: Application) -> Iterator[Break]:
    """Renamed everywhere but in a test that mocks it."""
    for path, match in app.declarations(FUNCTIONS):
        name = match["name"]
        trace = rf"""(?:patch|object|spyOn|stubs|expects|receive)\(.*[:."']{name}\b["')]"""
        if users := app.writing(match["name"], trace, path, family(path)):
            edits = app.renamed(name, path, *app.writing(match["name"], rf"\b{name}\b", path, family(path)) - users)
            yield Break(name, edits, users, trace)


KINDS: list[Callable[[Application], Iterator[Break]]] = [
    *(functions, fields, getters, templates, routes, route_names, settings, statements, guards, visibility),
    *(parameters, mocks),
]


def is_found(fault: Break, findings: list[dict[str, Any]]) -> bool:
    places = (place for each in findings if each["rule"] == fault.rule for place in each["related"])
    return any(place["path"] in fault.users and re.search(fault.trace, place["text"]) for place in places)


def batches(faults: list[tuple[str, Break]], size: int) -> list[list[tuple[str, Break]]]:
    """No break edits a file that another edits or is looked for in, and each is of another kind."""
    found: list[list[tuple[str, Break]]] = []
    for kind, fault in faults:
        for batch in [*found, []]:
            if len(batch) < size and all(
                kind != other_kind
                and not fault.edits.keys() & {*other.edits, *other.users} | other.edits.keys() & fault.users
                for other_kind, other in batch
            ):
                found += [] if batch else [batch]
                batch.append((kind, fault))
                break
    return found


def measure(root: Path, options: argparse.Namespace) -> dict[str, list[bool]]:
    app, outcomes = Application(root, options.seed), defaultdict[str, list[bool]](list)
    faults = [
        (kind.__name__, fault)
        for kind in KINDS
        for fault in islice((each for each in islice(kind(app), 400) if each.users), options.each)
    ]
    with Workspace(root, lambda event: None, is_server=False) as workspace:
        for batch in batches(faults, options.together):
            for path, text in (edit for _, fault in batch for edit in fault.edits.items()):
                (root / path).unlink() if text is None else (root / path).write_text(text)
            findings = workspace.ask("review", {})["findings"]
            for kind, fault in batch:
                outcomes[kind].append(is_found(fault, findings))
                if not outcomes[kind][-1]:
                    print(f"  missed {kind}: {fault.label} in {next(iter(fault.edits))}, for {sorted(fault.users)[:3]}")
            git(root, "checkout", "--quiet", "--force", "HEAD")
            git(root, "clean", "-qfd")
    return outcomes


def tally(outcomes: dict[str, list[bool]]) -> str:
    kinds = ", ".join(f"{kind} {sum(own)}/{len(own)}" for kind, own in outcomes.items())
    return f"{sum(map(sum, outcomes.values()))} of {sum(map(len, outcomes.values()))}: {kinds}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=4, help="How many breaks of each kind in each repository.")
    parser.add_argument("--together", type=int, default=8, help="How many at most in one review.")
    parser.add_argument("--seed", type=int, default=1)
    add_work_option(parser)
    options, total = parser.parse_args(), defaultdict[str, list[bool]](list)
    for repository in options.repositories:
        with scratch_clone(repository, options.work) as root:
            outcomes = measure(root, options)
        print(f"{repository.name}: {tally(outcomes)}", flush=True)
        for kind, own in outcomes.items():
            total[kind] += own
    print(f"In all, {tally(total)}")


if __name__ == "__main__":
    main()
