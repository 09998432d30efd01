"""Where each agent looks for servers, skills and hooks in a project, and how its hooks talk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

# All that decides which index and model a server uses, and how it reaches them.
VARIABLES = (
    *("DOSSIER_HOME", "DOSSIER_POLL_SECONDS", "DOSSIER_RERANK_MODEL", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"),
    *(f"DOSSIER_EMBEDDING_{name}" for name in ("PROVIDER", "MODEL", "BASE_URL", "API_KEY")),
    *(f"DOSSIER_CHROMA_{name}" for name in ("URL", "TOKEN", "TENANT", "DATABASE", "COLLECTION")),
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_TOKEN", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"),
)
SECRETS = tuple(name for name in VARIABLES if name.endswith(("_KEY", "_TOKEN")))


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
    # Where it must be told to pass on secrets, which it otherwise keeps from a server.
    secrets_key: str | None = None
    # The program and its arguments are one list.
    has_command_list: bool = False
    # Set in the entry, unless the user has set them.
    fields: Mapping[str, object] = field(default_factory=dict)
    # Another name for the file, which is taken if it is there.
    other_path: str | None = None


@dataclass(frozen=True, kw_only=True)
class Agent:
    servers: tuple[ServersFile, ...]
    # The first of these that is there is taken, since a new file could hide it, or be hidden by it.
    instruction_files: tuple[str, ...] = ()
    # Taken where none of those is there.
    new_instruction_file: str
    # The keys in its servers file that name instruction files in their place.
    instruction_setting: tuple[str, ...] = ()
    skills_folder: str
    hooks_file: str | None
    # Beside `hooks`.
    hooks_fields: Mapping[str, int] = field(default_factory=dict)
    start_event: str = "SessionStart"
    hook: Callable[[str], Json] = _grouped_hook
    # What the hook prints to have a text put before the model.
    hook_output: Callable[[str], Json] = _specific_output
    last_step: str


AGENTS = {
    "claude": Agent(
        # Without it, Claude Code waits 2 s at most for the server, and sends its first request with no tools.
        servers=(ServersFile(".mcp.json", "mcpServers", fields={"alwaysLoad": True}),),
        instruction_files=("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"),
        new_instruction_file="CLAUDE.md",
        skills_folder=".claude/skills",
        hooks_file=".claude/settings.json",
        last_step="Start Claude Code here, and approve the server when it asks.",
    ),
    "codex": Agent(
        servers=(ServersFile(".codex/config.toml", "mcp_servers", variables_key="env_vars"),),
        instruction_files=("AGENTS.override.md",),
        new_instruction_file="AGENTS.md",
        skills_folder=".agents/skills",
        hooks_file=".codex/hooks.json",
        last_step="Start Codex here. It reads these settings once you trust the project and its hook.",
    ),
    "cursor": Agent(
        servers=(ServersFile(".cursor/mcp.json", "mcpServers", is_for_editor=True),),
        new_instruction_file="AGENTS.md",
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
        new_instruction_file=".github/copilot-instructions.md",
        skills_folder=".github/skills",
        hooks_file=".github/hooks/dossier.json",
        hooks_fields={"version": 1},
        hook=lambda command: {"type": "command", "command": command},
        hook_output=lambda context: {"additionalContext": context, **_specific_output(context)},
        last_step="Open this folder in VS Code or start Copilot CLI here, and trust it when asked.",
    ),
    "gemini": Agent(
        servers=(ServersFile(".gemini/settings.json", "mcpServers", secrets_key="env"),),
        new_instruction_file="GEMINI.md",
        instruction_setting=("context", "fileName"),
        skills_folder=".agents/skills",
        hooks_file=".gemini/settings.json",
        last_step="Start Gemini CLI here, and trust the folder when it asks.",
    ),
    "opencode": Agent(
        servers=(ServersFile("opencode.json", "mcp", has_command_list=True, other_path="opencode.jsonc"),),
        instruction_files=("AGENTS.md", "CLAUDE.md"),
        new_instruction_file="AGENTS.md",
        skills_folder=".agents/skills",
        hooks_file=None,
        last_step="Start OpenCode here.",
    ),
}
