"""Where each agent looks for servers, skills and hooks in a project, and how its hooks talk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


def _grouped_hook(command: str) -> Json:
    return {"hooks": [{"type": "command", "command": command}]}


def _specific_output(context: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}}


@dataclass(frozen=True)
class ServersFile:
    path: str
    key: str
    # An editor does not start its servers in the project's folder, and wants to be told their type.
    is_for_editor: bool = False


@dataclass(frozen=True, kw_only=True)
class Agent:
    servers: tuple[ServersFile, ...]
    skills_folder: str
    hooks_file: str
    # Beside `hooks`.
    hooks_fields: Mapping[str, int] = field(default_factory=dict)
    start_event: str = "SessionStart"
    hook: Callable[[str], Json] = _grouped_hook
    # What the hook prints to have a text put before the model.
    hook_output: Callable[[str], Json] = _specific_output
    last_step: str


AGENTS = {
    "claude": Agent(
        servers=(ServersFile(".mcp.json", "mcpServers"),),
        skills_folder=".claude/skills",
        hooks_file=".claude/settings.json",
        last_step="Start Claude Code here, and approve the server when it asks.",
    ),
    "codex": Agent(
        servers=(ServersFile(".codex/config.toml", "mcp_servers"),),
        skills_folder=".agents/skills",
        hooks_file=".codex/hooks.json",
        last_step="Start Codex here. It reads these settings once you trust the project and its hook.",
    ),
    "cursor": Agent(
        servers=(ServersFile(".cursor/mcp.json", "mcpServers", is_for_editor=True),),
        skills_folder=".cursor/skills",
        hooks_file=".cursor/hooks.json",
        hooks_fields={"version": 1},
        start_event="sessionStart",
        hook=lambda command: {"command": command},
        hook_output=lambda context: {"additional_context": context},
        last_step="Open this folder in Cursor, and enable the server in its settings.",
    ),
    "copilot": Agent(
        # Copilot in VS Code and Copilot CLI differ in where they look for servers, and in a hook's output.
        servers=(
            ServersFile(".vscode/mcp.json", "servers", is_for_editor=True),
            ServersFile(".github/mcp.json", "mcpServers"),
        ),
        skills_folder=".github/skills",
        hooks_file=".github/hooks/dossier.json",
        hooks_fields={"version": 1},
        hook=lambda command: {"type": "command", "command": command},
        hook_output=lambda context: {"additionalContext": context, **_specific_output(context)},
        last_step="Open this folder in VS Code or start Copilot CLI here, and trust it when asked.",
    ),
}
