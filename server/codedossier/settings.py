"""Settings: the workspace's `.dossier.toml` and the user's environment.

A repository is not trusted, so nothing that it can set may name a URL, a key or a command.
"""

import re
from typing import Annotated

import webencodings
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

SETTINGS_FILE = ".dossier.toml"


class Table(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="forbid", frozen=True)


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


class HistorySettings(Table):
    # Subjects that match one of these are fixes, beside those that the built-in rules find.
    fix_patterns: tuple[Annotated[str, AfterValidator(_valid_pattern)], ...] = ()
    # One author's commits to a function that follow each other this closely count once. 0 counts them all.
    fold_bursts_minutes: int = Field(default=0, ge=0)


class Settings(Table):
    # For files without a byte order mark.
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    history: HistorySettings = HistorySettings()
