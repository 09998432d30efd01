"""Finds a model's files: in a folder, in the hub's cache, or by downloading them once."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# The library reads these when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

import huggingface_hub
from huggingface_hub import constants

from codedossier.embedding.choice import DEFAULT_MODELS, DEFAULT_RERANK_MODEL
from codedossier.embedding.recipes import POOLING_FILE, PROMPTS_FILE
from codedossier.model import DossierError, text_key
from codedossier.user_files import home

TOKENIZER_FILE, CONFIG_FILE, SAFETENSORS_FILE = "tokenizer.json", "config.json", "model.safetensors"
# Everybody gets the same weights, whatever becomes of the model's main branch.
PINNED_REVISIONS = {
    DEFAULT_MODELS["onnx"]: "751bff37182d3f1213fa05d7196b954e230abad9",
    DEFAULT_RERANK_MODEL: "2ab6fa8ea2d674564defd37171ae19079b864b33",
}
# The file with their weights, and its SHA-256.
_PINNED_WEIGHTS = {
    DEFAULT_MODELS["onnx"]: (
        "onnx/model_quantized.onnx",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
    DEFAULT_RERANK_MODEL: (SAFETENSORS_FILE, "dcbfaf2ee50d358763cbc0c08e5b045ecbf6aeb02dc0e86ffb910029bf9ebb5f"),
}
# The smallest and quickest first.
_ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
# Raise it when `modernbert` makes another graph of the same weights.
_GRAPH_EDITION = 1
_NEEDED = f"{TOKENIZER_FILE} and one of {', '.join(_ONNX_FILES)}, or for a ModernBERT {SAFETENSORS_FILE}"


class ModelFiles(NamedTuple):
    folder: Path
    weights: Path

    def graph(self) -> Path:
        """The ONNX file. One for safetensors has to be made first, and is kept beside the indexes."""
        if self.weights.name != SAFETENSORS_FILE:
            return self.weights
        found = self.weights.stat()
        source = f"{self.weights.resolve()} {found.st_size} {found.st_mtime_ns} {_GRAPH_EDITION}"
        return home() / "models" / f"{text_key(source) % 2**64:016x}.onnx"

    def external_weights(self) -> list[Path]:
        """A large model keeps its numbers apart from its graph, as in `model.onnx_data` and `model.onnx_data_1`."""
        return sorted(self.weights.parent.glob(f"{self.weights.name}[._]data*"))


def _weight_files(config: Path) -> tuple[str, ...]:
    with suppress(AttributeError, OSError, ValueError):
        if json.loads(config.read_bytes()).get("model_type") == "modernbert":
            return (*_ONNX_FILES, SAFETENSORS_FILE)
    return _ONNX_FILES


def _complete(folder: Path) -> ModelFiles | None:
    weights = next((folder / name for name in _weight_files(folder / CONFIG_FILE) if (folder / name).is_file()), None)
    return ModelFiles(folder, weights) if weights and (folder / TOKENIZER_FILE).is_file() else None


def model_on_disk(model: str) -> ModelFiles | None:
    """Goes by the documented layout of the hub's cache. The library's own look-up takes 0.2 s to import."""
    if Path(model).is_absolute():
        return _complete(Path(model))
    repository, main = Path(constants.HF_HUB_CACHE, f"models--{model.replace('/', '--')}"), None
    with suppress(OSError):
        main = (repository / "refs/main").read_text().strip()
    revisions = sorted(
        repository.glob("snapshots/*"),
        key=lambda folder: (folder.name != PINNED_REVISIONS.get(model), folder.name != main, folder.name),
    )
    return next(filter(None, map(_complete, revisions)), None)


def _check(model: str, weights: Path) -> None:
    with weights.open("rb") as content:
        checksum = hashlib.file_digest(content, "sha256").hexdigest()
    if checksum != _PINNED_WEIGHTS[model][1]:
        weights.resolve().unlink()
        weights.unlink(missing_ok=True)
        raise DossierError(f"its {weights.name} does not have the checksum that it was published with")


def _download(model: str) -> Path:
    revision = PINNED_REVISIONS.get(model)

    def fetch(name: str) -> Path:
        return Path(huggingface_hub.hf_hub_download(model, name, revision=revision))

    offered = huggingface_hub.list_repo_files(model, revision=revision)
    usable = _weight_files(fetch(CONFIG_FILE)) if {CONFIG_FILE, SAFETENSORS_FILE} <= set(offered) else _ONNX_FILES
    weights = next((name for name in (_PINNED_WEIGHTS[model][:1] if revision else usable) if name in offered), None)
    if not weights or TOKENIZER_FILE not in offered:
        raise DossierError(f"it needs {_NEEDED}")
    for name in offered:
        if name in (POOLING_FILE, PROMPTS_FILE, weights) or name.startswith((f"{weights}_data", f"{weights}.data")):
            fetch(name)
    if model in _PINNED_WEIGHTS:
        _check(model, fetch(weights))
    # The tokenizer comes last, so its being there vouches for the rest.
    return fetch(TOKENIZER_FILE).parent


def find_model(model: str, may_download: bool) -> ModelFiles:
    """A model that is on disk is used without a word to the hub."""
    if found := model_on_disk(model):
        return found
    if not (folder := Path(model)).is_absolute():
        if not may_download:
            raise DossierError(f"the model {model} is not on this machine")
        try:
            folder = _download(model)
        except Exception as error:
            cause = str(error).partition("\n")[0] or repr(error)
            raise DossierError(f"the model {model} could not be downloaded: {cause}") from None
    if found := _complete(folder):
        return found
    raise DossierError(f"{folder} is not a model: it needs {_NEEDED}")
