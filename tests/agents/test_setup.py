import json
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import json5
import pytest

from codedossier.frontends.setup.commands import set_up
from codedossier.model import DossierError

PLACES = {
    "claude": (".mcp.json", "mcpServers", ".claude/skills", ".claude/settings.json"),
    "codex": (".codex/config.toml", "mcp_servers", ".agents/skills", ".codex/hooks.json"),
    "cursor": (".cursor/mcp.json", "mcpServers", ".cursor/skills", ".cursor/hooks.json"),
    "copilot": (".vscode/mcp.json", "servers", ".github/skills", ".github/hooks/dossier.json"),
    "gemini": (".gemini/settings.json", "mcpServers", ".agents/skills", ".gemini/settings.json"),
}


def install(project, agent):
    assert set_up(project.root, agent, is_dry_run=False, may_ask=False) == 0


def contents(project):
    return {file: file.read_bytes() for file in project.root.rglob("*") if file.is_file()}


def read(project, path):
    text = (project.root / path).read_text("utf-8-sig")
    return tomllib.loads(text) if path.endswith(".toml") else json5.loads(text)


@pytest.mark.parametrize("agent", PLACES)
def test_it_writes_server_skills_and_hook_once(project, agent):
    servers, key, skills, hooks = PLACES[agent]
    install(project, agent)
    assert "mcp" in read(project, servers)[key]["dossier"]["args"]
    assert (project.root / skills / "dossier-bug-hunt/SKILL.md").read_text().startswith("---\nname: dossier-bug-hunt\n")
    assert f"session-start {agent}" in json.dumps(json.loads((project.root / hooks).read_text())["hooks"])
    before = contents(project)
    install(project, agent)
    assert contents(project) == before


def test_codex_is_told_to_pass_on_every_variable_of_dossiers(project):
    project.write({".codex/config.toml": '[mcp_servers.dossier]\ncommand = "git"\n'})
    install(project, "codex")
    entry = read(project, ".codex/config.toml")["mcp_servers"]["dossier"]
    public = set(re.findall(r"DOSSIER_\w+", (Path(__file__).parents[1] / "public_names.txt").read_text("utf-8")))
    # Only a server over HTTP reads it.
    public.discard("DOSSIER_MCP_TOKEN")
    assert entry["command"] == "git" and {*public, "HTTPS_PROXY", "XDG_CACHE_HOME"} <= set(entry["env_vars"])
    assert "DOSSIER_HOME" in public


def test_the_installed_hooks_deliver_the_overview(project):
    project.commit("Start", {"app/main.py": "def main(): ...\n"})
    project.ask("index")
    install(project, "claude")
    install(project, "cursor")
    install(project, "copilot")

    def run(hook):
        return json.loads(subprocess.check_output(shlex.split(hook["command"]), cwd=project.root))

    printed = run(read(project, ".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"][0])
    assert "app/" in printed["hookSpecificOutput"]["additionalContext"]
    assert "app/" in run(read(project, ".cursor/hooks.json")["hooks"]["sessionStart"][0])["additional_context"]
    printed = run(read(project, ".github/hooks/dossier.json")["hooks"]["SessionStart"][0])
    assert "app/" in printed["additionalContext"] == printed["hookSpecificOutput"]["additionalContext"]


def test_copilot_cli_gets_a_server_entry_without_an_editors_variable(project):
    install(project, "copilot")
    assert read(project, ".github/mcp.json")["mcpServers"]["dossier"]["args"][-1] == "mcp"


def test_a_dry_run_shows_the_change_and_writes_nothing(project):
    done = project.run("setup", "claude", "--dry-run")
    assert "create .mcp.json" in done.stdout and '"dossier": {' in done.stdout
    assert done.returncode == 0 and not contents(project)


@pytest.mark.parametrize(
    ("agent", "saved"),
    [
        ("copilot", '\ufeff{\r\n\t// 我的\r\n\t"servers": {\r\n\t\t"x": {"url": "a//b"}, // why\r\n\t},\r\n}\r\n'),
        ("copilot", '/* top */\n{\n    "servers": {\n        // none yet\n    },\n    "inputs": [1,],\n}'),
        ("copilot", '{"inputs":[]}'),
        ("copilot", "// only a comment"),
        ("claude", ""),
        ("codex", '\ufeff# mine\r\nmodel = "m" # why\r\n\r\n[mcp_servers.x]\r\ncommand = "x"\r\n\r\n[tui]\r\na = 1'),
        ("codex", 'mcp_servers = { x = { command = "x" } }\n'),
        ("codex", 'mcp_servers.x.command = "x"\nmodel = "m"\n'),
    ],
)
def test_every_character_of_the_users_settings_stays(project, agent, saved):
    path, key, *_ = PLACES[agent]
    project.write({path: saved})
    before = read(project, path) if "{" in saved or "=" in saved else {}
    install(project, agent)
    text, after = (project.root / path).read_bytes().decode(), read(project, path)
    assert after[key].pop("dossier")["command"]
    assert after == {key: {}} | before
    characters = iter(text)
    assert all(each in characters for each in saved)
    assert "\r" not in saved or (text.startswith("\ufeff") and text.count("\n") == text.count("\r\n"))


def test_it_mends_a_stale_entry_and_keeps_what_the_user_added(project):
    theirs = {"hooks": [{"type": "command", "command": "echo hello"}]}
    stale = {"hooks": [{"type": "command", "command": "/gone/dossier session-start claude", "timeout": 9}]}
    entry = {"command": "/gone/dossier", "args": ["mcp"], "env": {"DOSSIER_HOME": "/big"}}
    project.write({".mcp.json": json.dumps({"mcpServers": {"dossier": entry}})})
    project.write({".claude/settings.json": json.dumps({"hooks": {"SessionStart": [theirs, stale]}})})
    install(project, "claude")
    skill = project.root / ".claude/skills/dossier-explore/SKILL.md"
    skill.write_text(skill.read_text().replace("# Explore", "# Explore, our way"))
    install(project, "claude")
    mended = read(project, ".mcp.json")["mcpServers"]["dossier"]
    assert mended["env"] == entry["env"] and mended["command"] != entry["command"]
    first, second = read(project, ".claude/settings.json")["hooks"]["SessionStart"]
    assert first == theirs and second["hooks"][0]["timeout"] == 9 and "/gone" not in second["hooks"][0]["command"]
    assert "our way" in skill.read_text()


def test_a_hook_joins_the_users_own(project):
    project.write({".cursor/hooks.json": '{"version": 1, "hooks": {"sessionStart": [{"command": "./mine"}]}}'})
    install(project, "cursor")
    ours, theirs = read(project, ".cursor/hooks.json")["hooks"]["sessionStart"]
    assert theirs == {"command": "./mine"} and ours["command"].endswith("session-start cursor")


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ('{"hooks": {\n<<<<<<< HEAD', "line 2"),
        ('{"hooks": []}', "hooks should be an object"),
        ('{"hooks": {"SessionStart": {}}}', "hooks.SessionStart should be a list"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_settings_that_cannot_be_edited_stop_everything(project, saved, cause):
    before = contents(project.write({".claude/settings.json": saved}))
    with pytest.raises(DossierError, match=rf"\.claude/settings\.json.*{cause}"):
        install(project, "claude")
    assert contents(project) == before


def test_a_link_out_of_the_workspace_is_refused(project, tmp_path):
    (project.root / ".claude").symlink_to(tmp_path)
    with pytest.raises(DossierError, match="outside the workspace"):
        install(project, "claude")
    assert not list(tmp_path.iterdir())


def test_opencode_gets_its_server_in_the_file_that_is_there(project):
    project.write({"opencode.jsonc": '// mine\n{"mcp": {"dossier": {"type": "local", "command": ["/gone"]}}}'})
    install(project, "opencode")
    assert read(project, "opencode.jsonc")["mcp"]["dossier"]["command"][-1] == "mcp"
    assert not (project.root / "opencode.json").exists()
    before = contents(project)
    install(project, "opencode")
    assert contents(project) == before


@pytest.mark.parametrize(("entry", "waits"), [({"command": "git"}, True), ({"alwaysLoad": False}, False)])
def test_claude_code_is_told_to_wait_for_the_server_unless_the_user_said_no(project, entry, waits):
    install(project.write({".mcp.json": json.dumps({"mcpServers": {"dossier": entry}})}), "claude")
    assert read(project, ".mcp.json")["mcpServers"]["dossier"]["alwaysLoad"] is waits


@pytest.mark.parametrize(
    ("agent", "files", "path"),
    [
        ("claude", {}, "CLAUDE.md"),
        ("claude", {"AGENTS.md": "Ours"}, "AGENTS.md"),
        ("codex", {"AGENTS.md": "Ours", "AGENTS.override.md": "Mine"}, "AGENTS.override.md"),
        ("copilot", {}, ".github/copilot-instructions.md"),
        ("gemini", {".gemini/settings.json": '{"context": {"fileName": ["run.sh", "AGENTS.md"]}}'}, "AGENTS.md"),
        ("opencode", {"CLAUDE.md": "Ours"}, "CLAUDE.md"),
    ],
)
def test_the_instructions_go_where_the_agent_reads_them(project, agent, files, path):
    install(project.write(files), agent)
    (file,) = (file for file, content in contents(project).items() if b"dossier:start" in content)
    assert file == project.root / path
    assert re.findall(r"- `(dossier .*?)`", file.read_text())[0] == 'dossier context "<task>"'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_only_the_marked_lines_of_the_instructions_change(project, encoding):
    file, theirs = project.root / "AGENTS.md", "# 规则\r\nMixed\nendings"
    file.write_bytes(theirs.encode(encoding))
    install(project, "cursor")
    ours = file.read_bytes().decode(encoding).removeprefix(f"{theirs}\r\n\r\n")
    assert ours.startswith("<!-- dossier:start") and ours.count("\n") == ours.count("\r\n")

    file.write_bytes(f"{ours.replace('dossier why', 'outdated')}{theirs}".encode(encoding))
    install(project, "cursor")
    assert file.read_bytes() == f"{ours}{theirs}".encode(encoding)


@pytest.mark.parametrize("marks", [["start"], ["end", "start"], ["start", "end", "start", "end"]])
def test_marks_that_do_not_pair_stop_everything(project, marks):
    before = contents(project.write({"CLAUDE.md": "".join(f"<!-- dossier:{mark} -->\nMine\n" for mark in marks)}))
    with pytest.raises(DossierError, match=r"CLAUDE\.md.*dossier:end"):
        install(project, "claude")
    assert contents(project) == before
