"""Where each agent looks for servers, skills and hooks in a project, and how its hooks talk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


def _grouped_hook(command: str) -> Json:
    return {"hooks": [{"type": "command", "command": command}]}


def _specific_output(context: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}}


@dataclass(frozen=True, kw_only=True)
class Agent:
    servers_file: str
    servers_key: str
    # Beside `command` and `args`.
    server_fields: Mapping[str, str] = field(default_factory=dict)
    # For an agent that does not start its servers in the project's folder.
    server_arguments: tuple[str, ...] = ()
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
        servers_file=".mcp.json",
        servers_key="mcpServers",
        skills_folder=".claude/skills",
        hooks_file=".claude/settings.json",
        last_step="Start Claude Code here, and approve the server when it asks.",
    ),
    "codex": Agent(
        servers_file=".codex/config.toml",
        servers_key="mcp_servers",
        skills_folder=".agents/skills",
        hooks_file=".codex/hooks.json",
        last_step="Start Codex here. It reads these settings once you trust the project and its hook.",
    ),
    "cursor": Agent(
        servers_file=".cursor/mcp.json",
        servers_key="mcpServers",
        server_fields={"type": "stdio"},
        server_arguments=("--root", "${workspaceFolder}"),
        skills_folder=".cursor/skills",
        hooks_file=".cursor/hooks.json",
        hooks_fields={"version": 1},
        start_event="sessionStart",
        hook=lambda command: {"command": command},
        hook_output=lambda context: {"additional_context": context},
        last_step="Open this folder in Cursor, and enable the server in its settings.",
    ),
    "copilot": Agent(
        servers_file=".vscode/mcp.json",
        servers_key="servers",
        server_fields={"type": "stdio"},
        server_arguments=("--root", "${workspaceFolder}"),
        skills_folder=".github/skills",
        hooks_file=".github/hooks/dossier.json",
        hook=lambda command: {"type": "command", "command": command},
        last_step="Open this folder in VS Code, and trust the server when it asks.",
    ),
}
