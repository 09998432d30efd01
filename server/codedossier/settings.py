"""Settings: the workspace's `.dossier.toml` and the user's environment.

A repository is not trusted, so nothing that it can set may name a URL, a key or a command.
"""

import os
import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import PureWindowsPath
from typing import Annotated, Literal

import webencodings
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    TypeAdapter,
    ValidationError,
)
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from codedossier.file_types import globs
from codedossier.model import DossierError, Kind, Level, Role, UsageError

SETTINGS_FILE = ".dossier.toml"
# That an architecture is divided into.
MAX_MODULES = 200


class Table(BaseModel):
    """Input from a user: keys are camelCase, and an unknown one is an error."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        extra="forbid",
        frozen=True,
        defer_build=True,
    )


def _known_encoding(label: str) -> str:
    if not webencodings.lookup(label):
        raise ValueError(f"unknown encoding {label!r}; try utf-8, windows-1252, gbk, shift_jis or utf-16le")
    return label


def _valid_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _inside_workspace(path: str) -> str:
    spelt = PureWindowsPath(path)
    if spelt.anchor or ".." in spelt.parts or not spelt.parts or "\0" in path:
        raise ValueError(f"{path!r} is not a path inside the workspace")
    return spelt.as_posix()


def _valid_glob(glob: str) -> str:
    globs((glob,))
    return glob


def _module_glob(glob: str) -> str:
    if not glob.strip() or glob.startswith(("!", "#", "./", "../")):
        raise ValueError(f"{glob!r} names no files. Write a folder from the root, a file or a glob, such as app/models")
    return glob


def _filled(layer: tuple[str, ...]) -> tuple[str, ...]:
    if not layer:
        raise ValueError("a layer is empty")
    return layer


def _each_once(layers: tuple[tuple[str, ...], ...]) -> tuple[tuple[str, ...], ...]:
    counts = Counter(glob for layer in layers for glob in layer)
    if len(counts) > MAX_MODULES:
        raise ValueError(f"{len(counts):,} modules are named, and {MAX_MODULES} is the most")
    if repeated := [glob for glob, count in counts.items() if count > 1]:
        raise ValueError(f"{repeated[0]!r} is named twice")
    return layers


Glob = Annotated[str, AfterValidator(_valid_glob)]
Layer = Annotated[
    tuple[Annotated[Glob, AfterValidator(_module_glob)], ...],
    BeforeValidator(lambda layer: [layer] if isinstance(layer, str) else layer),
    AfterValidator(_filled),
]
Inclusion = Literal["include", "exclude", "only"]


class Filter(Table):
    """Conditions that a hit must all meet. A search's own filters, a named filter and a preset's have this shape."""

    paths: tuple[str, ...] = Field((), description="Globs as in .gitignore; a leading ! leaves paths out.")
    languages: tuple[str, ...] = Field((), description="Only these languages.")
    kinds: tuple[Kind, ...] = Field((), description="Only these kinds of symbol.")
    roles: tuple[Role, ...] = Field((), description="Only files with these roles.")
    tests: Inclusion | None = Field(None, description="What to do with tests.")
    documentation: Inclusion | None = Field(None, description="What to do with documentation.")
    author: str | None = Field(None, description="Changed by someone whose name holds this text.")
    owner: str | None = Field(None, description="Mainly owned by someone whose name holds this text.")
    task_id: str | None = Field(None, description="Changed for this ticket, such as #12 or ABC-12.")
    modified_after: date | None = Field(None, description="Last changed on or after this day (YYYY-MM-DD).")
    modified_before: date | None = Field(None, description="Last changed before this day (YYYY-MM-DD).")
    commit: str | None = Field(None, pattern=r"^[0-9a-fA-F]{4,64}$", description="Changed by this commit.")
    min: dict[str, FiniteFloat] = Field({}, description="The least value of each signal named.")
    max: dict[str, FiniteFloat] = Field({}, description="The greatest value of each signal named.")
    labels: dict[str, tuple[str, ...]] = Field({}, description="The labels that each signal named may have.")
    calls: str | None = Field(None, description="Calls this symbol.")
    called_by: str | None = Field(None, description="Is called by this symbol.")
    reachable_from: str | None = Field(None, description="Is reached from this symbol at any depth.")
    filters: tuple[str, ...] = Field((), description="Named filters, such as production or panicZone.")


class NamedFilter(Filter):
    description: str = ""
    # The order of its hits, where no query and no preset gives one.
    weights: dict[str, FiniteFloat] = {}


class Preset(Table):
    question: str = ""
    # A negative weight favours low values.
    weights: dict[str, FiniteFloat] = {}
    # Signals that come back with each hit, beside those that have a weight.
    shows: tuple[str, ...] = ()
    level: Level = "symbol"
    # Holds unless the search says otherwise about the same thing.
    filter: Filter = Filter()
    # How far the signals may raise a hit, as a share of its relevance.
    strength: float = Field(default=0.5, ge=0, le=1)


class HistorySettings(Table):
    # Subjects that match one of these are fixes, beside those that the built-in rules find.
    fix_patterns: tuple[Annotated[str, AfterValidator(_valid_pattern)], ...] = ()
    # One author's commits to a function that follow each other this closely count once. 0 counts them all.
    fold_bursts_minutes: int = Field(default=0, ge=0)


class Settings(Table):
    # For files without a byte order mark.
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    # The paths of coverage reports.
    coverage: tuple[Annotated[str, AfterValidator(_inside_workspace)], ...] = ()
    # Globs as in .gitignore: what the index leaves out, and what it takes for tests beside what it knows.
    exclude: tuple[Glob, ...] = ()
    tests: tuple[Glob, ...] = ()
    # The name of a language, or `text`, by a glob.
    languages: dict[Glob, str] = {}
    # From the top down. Each is a glob, or a list of those that stand side by side.
    layers: Annotated[tuple[Layer, ...], AfterValidator(_each_once)] = ()
    history: HistorySettings = HistorySettings()
    presets: dict[str, Preset] = {}
    filters: dict[str, NamedFilter] = {}
    # Tables of rules by name, which `frameworks.own_rules` checks.
    frameworks: dict[str, dict[str, object]] = {}


class BadSetting(DossierError):
    """`keys` lead from the top of the file to the value that is wrong."""

    def __init__(self, keys: Sequence[str | int], problem: str) -> None:
        self.keys = keys
        super().__init__(f"{'.'.join(key for key in keys if isinstance(key, str))}: {problem}")

    def line_in(self, text: str) -> int:
        """tomllib keeps no positions, so look for each key in turn, from where the one before it stood."""
        bare = re.sub(r"(?m)^\s*?#.*$", lambda comment: "\n" * comment[0].count("\n"), text)
        position = 0
        for key, following in zip(self.keys, [*self.keys[1:], None], strict=False):
            if isinstance(key, int):
                continue
            word = rf"(?<![\w-]){re.escape(key)}(?![\w-])"
            # Each table of an array has a header of its own.
            headers = list(re.compile(rf"{word}\s*\]\]").finditer(bare, position))
            if isinstance(following, int) and following < len(headers):
                position = headers[following].start()
            elif found := re.compile(word).search(bare, position):
                position = found.start()
        return bare.count("\n", 0, position) + 1


def describe_problem(error: ErrorDetails) -> str:
    if error["type"] == "extra_forbidden":
        return "no such setting"
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ")
    return error["msg"].replace("Input should", "should").replace("valid tuple", "list")


def parse_settings(text: str) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise DossierError(f"{SETTINGS_FILE}: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise BadSetting(first["loc"], describe_problem(first)) from None


def poll_seconds() -> float | None:
    """For a file system that reports no changes, as shared and network folders may not."""
    if not (setting := os.environ.get("DOSSIER_POLL_SECONDS", "").strip()):
        return None
    try:
        return TypeAdapter(Annotated[float, Field(ge=0.1, le=86_400)]).validate_python(setting)
    except ValidationError as error:
        raise UsageError(f"DOSSIER_POLL_SECONDS: {describe_problem(error.errors()[0])}") from None
