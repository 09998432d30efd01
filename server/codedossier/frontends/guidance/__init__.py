"""What a model is told about the tools. These files are the one source for MCP, VS Code and `dossier setup`."""

import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
INSTRUCTIONS_FILE = FOLDER / "dossier.instructions.md"


class Guide(NamedTuple):
    file: Path
    name: str
    description: str
    body: str


def _read(file: Path) -> Guide:
    _, front_matter, body = file.read_text("utf-8").split("---\n", 2)
    fields = dict(re.findall(r"(?m)^(\w+): (.*)$", front_matter))
    return Guide(file, fields["name"], fields["description"], body)


def instructions() -> str:
    return _read(INSTRUCTIONS_FILE).body


def skills() -> list[Guide]:
    """Each name starts with `dossier-`, because an agent keeps everybody's skills in one folder."""
    return list(map(_read, sorted(FOLDER.glob("skills/*/SKILL.md"))))
