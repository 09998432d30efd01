"""What has to change in a project for an agent to use Dossier. Nothing is written until all of it is known."""

import re
import shlex
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from codedossier.frontends import guidance
from codedossier.frontends.setup.agents import AGENTS, SECRETS, VARIABLES, Agent, ServersFile
from codedossier.frontends.setup.documents import Document, Keys
from codedossier.frontends.setup.instructions import encoding_of, with_instructions
from codedossier.model import DossierError

_BYTE_ORDER_MARK = "\ufeff"
_OUR_HOOK = re.compile(r"dossier\S* session-start\b")


class Edit(NamedTuple):
    path: str
    # None for a new file.
    before: str | None
    after: str
    encoding: str = "utf-8"


def _launcher() -> list[str]:
    """The bare name where that works, so that the settings can be shared with a team."""
    found = shutil.which("dossier")
    is_in_active_environment = found and Path(found).parent == Path(sys.executable).parent
    return (
        ["dossier"]
        if found and not is_in_active_environment
        else [Path(sys.executable).as_posix(), "-P", "-m", "codedossier"]
    )


def _add_server(file: ServersFile, document: Document) -> None:
    """An entry whose program exists keeps it. A list of variables that the user has made is theirs too."""
    keys, (program, *arguments) = [file.key, "dossier"], _launcher()
    root = ["--root", "${workspaceFolder}"] if file.is_for_editor else []
    launch: dict[str, object] = {"command": program, "args": [*arguments, "mcp", *root]}
    if file.has_command_list:
        launch = {"type": "local", "command": [program, *arguments, "mcp"]}
    if not (entry := document.get(*keys)):
        document.set(keys, {"type": "stdio", **launch} if file.is_for_editor else launch)
    elif _is_gone(document.get(*keys, "command", *[0] * file.has_command_list)) and "url" not in entry:
        for field, value in launch.items():
            document.set([*keys, field], value)
    defaults = [([field], value) for field, value in file.fields.items()]
    if file.secrets_key and "command" in document.get(*keys):
        defaults += [([file.secrets_key, name], f"${{{name}:-}}") for name in SECRETS]
    for inner, value in defaults:
        if document.get(*keys, *inner) is None:
            document.set([*keys, *inner], value)
    if file.variables_key and not {"url", file.variables_key} & document.get(*keys).keys():
        document.set([*keys, file.variables_key], list(VARIABLES))


def _is_gone(program: object) -> bool:
    """One with a variable in it cannot be looked for."""
    return not isinstance(program, str) or not ("$" in program or shutil.which(program))


def _our_hooks(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    if isinstance(value, str) and keys[-1] == "command" and _OUR_HOOK.search(value):
        yield keys, value
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from _our_hooks(inner, [*keys, key])


def _add_hook(name: str, document: Document) -> None:
    agent, command = AGENTS[name], shlex.join([*_launcher(), "session-start", name])
    keys = ["hooks", agent.start_event]
    ours = list(_our_hooks(document.get(*keys), keys))
    if not ours:
        document.set([*keys, -1], agent.hook(command))
    for place, written in ours:
        if _is_gone(shlex.split(written)[0]):
            document.set(place, command)
    for field, value in agent.hooks_fields.items():
        if document.get(field) is None:
            document.set([field], value)


def _saved(root: Path, path: str) -> bytes | None:
    if not (file := (root / path).resolve()).is_relative_to(root):
        raise DossierError(f"{path} leads outside the workspace, to {file}. Nothing was changed")
    return file.read_bytes() if file.exists() else None


def _read(root: Path, path: str) -> str | None:
    try:
        return None if (saved := _saved(root, path)) is None else saved.decode()
    except UnicodeDecodeError:
        raise DossierError(f"{path} is not UTF-8. Nothing was changed") from None


def _plain(text: str | None) -> str:
    return (text or "").removeprefix(_BYTE_ORDER_MARK).replace("\r\n", "\n")


def _edit(path: str, before: str | None, plain: str) -> Edit:
    """The file keeps its byte order mark and its line endings."""
    if before is None or plain == _plain(before):
        return Edit(path, before, before or plain)
    mark = _BYTE_ORDER_MARK if before.startswith(_BYTE_ORDER_MARK) else ""
    return Edit(path, before, mark + (plain.replace("\n", "\r\n") if "\r\n" in before else plain))


@contextmanager
def _editing(path: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        cause = str(error).replace("<string>:", "line ")
        raise DossierError(f"cannot edit {path}: {cause}. Nothing was changed") from None


def _edit_settings(root: Path, name: str) -> Iterator[Edit]:
    """One file may hold both the server and the hook."""
    agent, changes = AGENTS[name], defaultdict[str, list[Callable[[Document], None]]](list)
    for file in agent.servers:
        path = file.other_path if file.other_path and (root / file.other_path).exists() else file.path
        changes[path].append(partial(_add_server, file))
    if agent.hooks_file:
        changes[agent.hooks_file].append(partial(_add_hook, name))
    for path, steps in changes.items():
        document = Document(_plain(before := _read(root, path)), is_toml=path.endswith(".toml"))
        with _editing(path):
            for step in steps:
                step(document)
        yield _edit(path, before, document.text)


def _instruction_file(root: Path, agent: Agent) -> str:
    files, new = agent.instruction_files, agent.new_instruction_file
    if agent.instruction_setting:
        with _editing(path := agent.servers[0].path):
            named = Document(_plain(_read(root, path)), is_toml=False).get(*agent.instruction_setting)
        # A repository is not trusted to have these lines written into any other kind of file.
        names = [each for each in (named if isinstance(named, list) else [named]) if str(each).endswith(".md")]
        files, new = tuple(names), next(iter(names), new)
    return next((path for path in files if (root / path).exists()), new)


def _edit_instructions(root: Path, agent: Agent) -> Edit:
    saved = _saved(root, path := _instruction_file(root, agent))
    with _editing(path):
        encoding = encoding_of(saved or b"")
        before = None if saved is None else saved.decode(encoding, "surrogateescape")
        return Edit(path, before, with_instructions(before or "", _launcher()), encoding)


def _sealed(text: str) -> str:
    """The last line shows whether anybody has edited the rest."""
    digest = blake2b(text.encode(), digest_size=4).hexdigest()
    return f"{text}\n<!-- dossier setup renews this file unless you edit it: {digest} -->\n"


def plan(root: Path, name: str) -> tuple[list[Edit], list[str]]:
    """The edits, and the skills that are left alone because the user has edited them."""
    agent, kept = AGENTS[name], []
    edits = [*_edit_settings(root, name), _edit_instructions(root, agent)]
    for skill in guidance.skills():
        before = _read(root, path := f"{agent.skills_folder}/{skill.name}/SKILL.md")
        if before and _plain(before) != _sealed(_plain(before).rpartition("\n<!--")[0]):
            kept.append(path)
        else:
            edits.append(_edit(path, before, _sealed(skill.file.read_text("utf-8"))))
    return [edit for edit in edits if edit.after != edit.before], kept
