"""Finds a model's files: in a folder, in the hub's cache, or by downloading them once."""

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

from codedossier.embedding.choice import DEFAULT_MODELS
from codedossier.embedding.recipes import POOLING_FILE, PROMPTS_FILE
from codedossier.model import DossierError

TOKENIZER_FILE = "tokenizer.json"
# Everybody gets the same weights, whatever becomes of the model's main branch.
PINNED_REVISIONS = {DEFAULT_MODELS["onnx"]: "751bff37182d3f1213fa05d7196b954e230abad9"}
# The smallest and quickest first.
_WEIGHT_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_NEEDED = f"{TOKENIZER_FILE} and one of {', '.join(_WEIGHT_FILES)}"


class ModelFiles(NamedTuple):
    folder: Path
    weights: Path

    def external_weights(self) -> list[Path]:
        """A large model keeps its numbers apart from its graph, as in `model.onnx_data` and `model.onnx_data_1`."""
        return sorted(self.weights.parent.glob(f"{self.weights.name}[._]data*"))


def _complete(folder: Path) -> ModelFiles | None:
    weights = next((folder / name for name in _WEIGHT_FILES if (folder / name).is_file()), None)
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


def _download(model: str) -> Path:
    revision = PINNED_REVISIONS.get(model)
    offered = huggingface_hub.list_repo_files(model, revision=revision)
    weights = next((name for name in _WEIGHT_FILES if name in offered), None)
    if not weights or TOKENIZER_FILE not in offered:
        raise DossierError(f"it needs {_NEEDED}")
    external = [name for name in offered if name.startswith((f"{weights}_data", f"{weights}.data"))]
    # The tokenizer comes last, so its being there vouches for the rest.
    for name in (POOLING_FILE, PROMPTS_FILE, *external, weights):
        if name in offered:
            huggingface_hub.hf_hub_download(model, name, revision=revision)
    return Path(huggingface_hub.hf_hub_download(model, TOKENIZER_FILE, revision=revision)).parent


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
