"""Finds a model's files: in a folder, in the hub's cache, or by downloading them once."""

import os
from pathlib import Path

# The library reads these when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

import huggingface_hub

from codedossier.embedding.recipes import POOLING_FILE, PROMPTS_FILE
from codedossier.model import DossierError

TOKENIZER_FILE = "tokenizer.json"
# The smallest and quickest first.
_WEIGHT_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_NEEDED = f"{TOKENIZER_FILE} and one of {', '.join(_WEIGHT_FILES)}"


def _complete(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / name for name in _WEIGHT_FILES if (folder / name).is_file()), None)
    return (folder, weights) if weights and (folder / TOKENIZER_FILE).is_file() else None


def _download(model: str) -> Path:
    offered = huggingface_hub.list_repo_files(model)
    weights = next((name for name in _WEIGHT_FILES if name in offered), None)
    if not weights or TOKENIZER_FILE not in offered:
        raise DossierError(f"it needs {_NEEDED}")
    # The tokenizer comes last, so its being there vouches for the rest.
    for name in (POOLING_FILE, PROMPTS_FILE, f"{weights}_data", weights):
        if name in offered:
            huggingface_hub.hf_hub_download(model, name)
    return Path(huggingface_hub.hf_hub_download(model, TOKENIZER_FILE)).parent


def find_model(model: str, may_download: bool) -> tuple[Path, Path]:
    """Its folder and its weights. A model that is on disk is used without a word to the hub."""
    if Path(model).is_absolute():
        folder = Path(model)
    else:
        cached = huggingface_hub.try_to_load_from_cache(model, TOKENIZER_FILE)
        if isinstance(cached, str) and (found := _complete(Path(cached).parent)):
            return found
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
