"""What `architecture` answers."""

from typing import Literal

from codedossier.model import Channel
from codedossier.operations.answers.declaration import Answer, Part
from codedossier.operations.architecture.modules import ModuleKind

Format = Literal["text", "mermaid"]


class Module(Part):
    path: str
    kind: ModuleKind
    # A module depends on those of lower layers. Layer 0 depends on no other, violations aside.
    layer: int
    files: int
    lines: int
    # From 0, where it is only depended on, to 1, where it only depends. None where it does neither.
    instability: float | None
    # The paths of the files that most files outside it depend on.
    most_used: list[str]

    def title(self) -> str:
        return {"folder": f"{self.path}/", "files": f"{self.path}/*"}.get(self.kind, self.path)


class Edge(Part):
    # The paths of two modules.
    source: str
    target: str
    # Imports of a file, and the places that call, use or link to something.
    uses: int


class Dependency(Edge):
    # How many files of the source have a part in it.
    files: int
    is_violation: bool
    # A chain of other dependencies leads there too, so a drawing can do without it.
    is_implied: bool


class LooseLink(Edge):
    channel: Channel


class Line(Part):
    path: str
    line: int
    text: str
    # The file that it depends on.
    target: str


class Violation(Edge):
    # How much the target depends on the source.
    uses_back: int
    # The first few lines that make it, from as many files as may be. Only the first 50, or `limit`, have any.
    sites: list[Line]


class Cycle(Part):
    # From the top down. Each leads to all the others.
    modules: list[str]
    # Without these dependencies none does, the heaviest first.
    cut: list[Edge]
    # No cut costs less. For a large cycle it is only the best that was found.
    is_cheapest: bool


class SilentPair(Part):
    paths: list[str]
    # How many commits changed each of them, and how many both.
    commits: list[int]
    together: int
    # Of the commits that changed either, the recent ones weighing more.
    share: float
    # The last that changed both.
    commit: str
    subject: str


class Architecture(Answer):
    # The folder, or "" for the whole workspace.
    scope: str = ""
    # Whether the layers are those of `.dossier.toml`.
    is_stated: bool = False
    # From the top down, and within a layer the largest first.
    modules: list[Module] = []
    # The heaviest first.
    dependencies: list[Dependency] = []
    # Requests, events, hooks, settings, and renders that fit no layer. They have no part in the layers.
    links: list[LooseLink] = []
    # The dependencies that run against the layers, the cheapest to remove first.
    violations: list[Violation] = []
    cycles: list[Cycle] = []
    # Those of a module that many depend on, on a less stable one.
    unstable: list[Edge] = []
    silent_coupling: list[SilentPair] = []
    format: Format = "text"
    # How many entries of each list the text shows.
    limit: int = 10

    def is_mermaid(self) -> bool:
        return self.format == "mermaid"

    def is_empty(self) -> bool:
        return not self.dependencies
