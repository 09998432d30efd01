"""Where each agent looks for servers, skills and hooks in a project, and how its hooks talk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

# All that decides which index and model a server uses, and how it reaches them.
VARIABLES = (
    *("DOSSIER_HOME", "DOSSIER_POLL_SECONDS", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"),
    *(f"DOSSIER_EMBEDDING_{name}" for name in ("PROVIDER", "MODEL", "BASE_URL", "API_KEY")),
    *(f"DOSSIER_CHROMA_{name}" for name in ("URL", "TOKEN", "TENANT", "DATABASE", "COLLECTION")),
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_TOKEN", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"),
)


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
    # Where it must be told which variables to pass on, as it gives a server only a few of its own choice.
    variables_key: str | None = None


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
        servers=(ServersFile(".codex/config.toml", "mcp_servers", variables_key="env_vars"),),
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
