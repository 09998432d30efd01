"""Rewrites the files that are derived from the declarations of operations and languages. Run it after changing one."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from codedossier.frontends import guidance
from codedossier.frontends.manifest import language_model_tools, mcp_tools
from codedossier.languages import make_directory
from protocol_types import operation_types
from reference import reference

ROOT = Path(__file__).resolve().parent.parent
_WIDTH = 120


def compact_json(value: Any, indent: str = "") -> str:
    """Whatever holds only plain values, or fits in a line, stays on one."""
    line = json.dumps(value, ensure_ascii=False)
    members = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    is_flat = len(members) <= 4 and not any(isinstance(member, dict) for member in members)
    if len(indent + line) <= _WIDTH or (is_flat and isinstance(value, dict | str)):
        return line
    inner = f"{indent}  "
    keys = [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [""] * len(members)
    rows = (inner + key + compact_json(member, inner) for key, member in zip(keys, members, strict=True))
    return f"{line[0]}\n" + ",\n".join(rows) + f"\n{indent}{line[-1]}"


def _shipped(file: Path) -> dict[str, str]:
    """.vscodeignore lets the guidance into the extension from where it lies."""
    return {"path": f"./server/codedossier/frontends/guidance/{file.relative_to(guidance.FOLDER).as_posix()}"}


def manifest() -> str:
    package = json.loads((ROOT / "package.json").read_text("utf-8"))
    package["contributes"]["languageModelTools"] = language_model_tools()
    package["contributes"]["chatSkills"] = [_shipped(skill.file) for skill in guidance.skills()]
    package["contributes"]["chatInstructions"] = [_shipped(guidance.INSTRUCTIONS_FILE)]
    return compact_json(package) + "\n"


GENERATED: dict[str, Callable[[], str]] = {
    "package.json": manifest,
    "server/codedossier/frontends/mcp/tools.json": lambda: compact_json(mcp_tools()) + "\n",
    "server/codedossier/languages/directory.json": lambda: compact_json(msgspec.to_builtins(make_directory())) + "\n",
    "docs/reference.md": reference,
    "extension/src/server/operations.ts": operation_types,
}

if __name__ == "__main__":
    for path, content in GENERATED.items():
        (ROOT / path).write_text(content(), "utf-8", newline="\n")
