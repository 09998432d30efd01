"""Examines all that Dossier depends on. The findings are for a bug tracker: they name no file, symbol or key."""

import os
import platform
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal, NamedTuple

from codedossier.embedding.choice import EmbedderChoice, choose_rerank_model
from codedossier.embedding.embedder import load_embedder
from codedossier.git.commands import CommandError, open_git
from codedossier.host.location import index_folder
from codedossier.host.messages import Listener
from codedossier.host.projects import folder_size
from codedossier.host.requirements import check_sqlite
from codedossier.host.watcher import watching_trouble
from codedossier.host.workspace import Workspace
from codedossier.model import DossierError
from codedossier.operations.admin.upkeep import Examination
from codedossier.settings import poll_seconds
from codedossier.syntax.secrets import mask_text
from codedossier.user_files import home, tuning
from codedossier.vectors.embeddings import embedder_for
from codedossier.vectors.reranker import prepare_model
from codedossier.wording import counted, in_bytes

Verdict = Literal["ok", "repaired", "warning", "failed"]

_LIBRARIES = ("chromadb", "onnxruntime", "tantivy", "tree-sitter-language-pack", "pygls", "mcp")
_LEAST_FREE_BYTES = 500_000_000


class Finding(NamedTuple):
    subject: str
    verdict: Verdict
    detail: str


def _with_version(library: str) -> str:
    try:
        return f"{library} {version(library)}"
    except PackageNotFoundError:
        # A GPU build of onnxruntime goes by another name.
        return f"no {library}"


def _about(root: Path) -> Iterator[Finding]:
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    yield Finding("dossier", "ok", f"{version('codedossier')}, Python {platform.python_version()}, {system}")
    yield Finding("libraries", "ok", ", ".join(map(_with_version, _LIBRARIES)))


def _sqlite(root: Path) -> Iterator[Finding]:
    check_sqlite()
    yield Finding("sqlite", "ok", sqlite3.sqlite_version)


def _settings(root: Path) -> Iterator[Finding]:
    chosen, names = tuning(), sorted(name for name in os.environ if name.startswith("DOSSIER_"))
    detail = f"{counted(chosen.workers, 'worker')}, {counted(chosen.threads, 'thread')}, batches of {chosen.batch_size}"
    yield Finding("settings", "ok", f"{detail}. Set: {', '.join(names) or 'no variable'}")


def _git(root: Path) -> Iterator[Finding]:
    if not shutil.which("git"):
        yield Finding("git", "warning", "not on the PATH. Search and the graph work, and history does not")
        return
    git = open_git(root)
    try:
        is_shallow = git.rev_parse("--is-shallow-repository") == "true"
    except CommandError as error:
        is_refused = "dubious ownership" in str(error)
        cause = (
            "git refuses another user's repository; see safe.directory" if is_refused else "the root is no repository"
        )
        yield Finding("git", "warning" if is_refused else "ok", f"{git.version()}; {cause}")
    else:
        yield Finding("git", "warning" if is_shallow else "ok", git.version() + "; a shallow clone" * is_shallow)


def _model(root: Path) -> Iterator[Finding]:
    choice: EmbedderChoice = embedder_for(index_folder(root))
    if choice.provider == "none":
        yield Finding("model", "ok", "none, so search goes by keywords")
    else:
        # A passage is waited for while a service loads its model, and a query is not.
        width = load_embedder(choice, True).embed_passages(["a test of the model"]).shape[1]
        yield Finding("model", "ok", f"{choice.name} answers with {width} dimensions")
    if model := choose_rerank_model(choice):
        try:
            prepare_model(EmbedderChoice("onnx", model))
            yield Finding("reranker", "ok", f"{model} loads")
        except DossierError as error:
            yield Finding("reranker", "warning", f"search does without it: {error}")


def _watcher(root: Path) -> Iterator[Finding]:
    if seconds := poll_seconds():
        yield Finding("watcher", "ok", f"a server looks the files over every {seconds:g} s, as set")
    elif trouble := watching_trouble(root):
        yield Finding("watcher", "warning", f"a server has to poll: {trouble}")
    else:
        yield Finding("watcher", "ok", "the system reports changes")


def _disk(root: Path) -> Iterator[Finding]:
    free = shutil.disk_usage(next(folder for folder in (home(), *home().parents) if folder.exists())).free
    detail = f"{in_bytes(free)} free; this index has {in_bytes(folder_size(index_folder(root)))}"
    if free < _LEAST_FREE_BYTES:
        yield Finding("disk", "warning", f"{detail}. Try `dossier projects prune`, or set DOSSIER_HOME")
    else:
        yield Finding("disk", "ok", detail)


def _stores(root: Path, listener: Listener) -> Iterator[Finding]:
    if not index_folder(root).exists():
        yield Finding("index", "ok", "there is none yet")
        return
    with Workspace(root, listener, is_server=False) as workspace:
        examination = Examination.model_validate(workspace.ask("check_stores", {}))
    status = examination.status
    for store, is_sound in examination.stores.items():
        yield (
            Finding(store, "ok", "sound") if is_sound else Finding(store, "repaired", "was damaged, and is made again")
        )
    counts = [counted(status.files, "file"), counted(status.lines, "line"), counted(status.symbols, "symbol")]
    yield Finding("index", "ok", f"{', '.join(counts)}; {len(status.skipped):,} skipped")
    if examination.has_bad_settings:
        yield Finding("workspace", "warning", ".dossier.toml has an error, which `dossier status` shows")
    for name, stage in status.stages.items():
        if stage.state == "failed":
            yield Finding(name, "failed", stage.note or "")
        elif stage.note and name == "vectors" and status.embedder != "none":
            yield Finding(name, "warning", stage.note)


def _anonymous(text: str, root: Path) -> str:
    """An error may quote a path, an address or a piece of a file."""
    for folder, stand_in in ((index_folder(root), "INDEX"), (root, "WORKSPACE"), (Path.home(), "~")):
        text = re.sub(rf"{re.escape(str(folder))}[^\s'\",:]*", stand_in, text)
    text = re.sub(r"""(\w+(?:Error|Exception))\(.*""", r"\1", text, flags=re.DOTALL)
    return mask_text(re.sub(r"\b(at|https?:/)[ /][\w.-]+[.:]\w[^\s,]*", r"\1 HOST", text))


def examine(root: Path, listener: Listener) -> list[Finding]:
    checks: dict[str, Callable[[Path], Iterator[Finding]]] = {
        "dossier": _about,
        "sqlite": _sqlite,
        "settings": _settings,
        "git": _git,
        "model": _model,
        "watcher": _watcher,
        "index": lambda root: _stores(root, listener),
        "disk": _disk,
    }
    findings: list[Finding] = []
    for subject, check in checks.items():
        try:
            findings.extend(check(root))
        except (DossierError, OSError) as error:
            findings.append(Finding(subject, "failed", str(error)))
    return [finding._replace(detail=_anonymous(finding.detail, root)) for finding in findings]
