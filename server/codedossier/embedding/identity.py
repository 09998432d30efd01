"""What an embedder's vectors are kept under, here and on a team's server. Two that differ never share a key."""

import json
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.model_files import TOKENIZER_FILE, model_on_disk
from codedossier.embedding.recipes import POOLING_FILE, Recipe, family_recipe, model_recipe
from codedossier.model import text_key

_FILES_OF_A_FOLDER = ("*.onnx*", "onnx/*.onnx*", "*.json", "*/config.json")
_SAMPLE_BYTES = 2**18
# The default model's pinned weights, and the plain recipe, add nothing to a key. Stored keys rest on these values.
_PINNED_DIGEST = "cffc27f8d7e43002"
_PLAIN_RECIPE = Recipe(pooling=("mean",), passage_prefix="", passage_tokens=48)


class Identity(NamedTuple):
    key: str
    # What release 0.1.0 kept the very same vectors under, where that is another key.
    former_key: str | None = None
    # False for a model that is known only once it has been downloaded.
    is_known: bool = True

    @property
    def keys(self) -> list[str]:
        """Those under which a snapshot or another index may have its vectors."""
        return [self.key, self.former_key] if self.former_key else [self.key]


def _digest(files: Iterable[Path]) -> str:
    digest = blake2b(digest_size=8)
    for file in sorted(files, key=Path.as_posix):
        with suppress(OSError), file.open("rb") as content:
            # Any training changes every weight, and reading them all would slow each start.
            content.seek(max(file.stat().st_size // 2 - _SAMPLE_BYTES, 0))
            digest.update(content.read(2 * _SAMPLE_BYTES))
    return digest.hexdigest()


def _identity(model_key: str, recipe: Recipe, former_key: str | None) -> Identity:
    # No stored vector is a query's.
    recipe = recipe._replace(query_prefix="")
    key = model_key if recipe == _PLAIN_RECIPE else f"{model_key}+{text_key(json.dumps(recipe)):x}"
    return Identity(key, former_key if former_key != key else None)


def _former_recipe(recipe: Recipe, folder: Path) -> Recipe:
    """Release 0.1.0 read two flags of the pooling file, and took the mean for anything else."""
    pooling = recipe.pooling
    if (file := folder / POOLING_FILE).exists():
        flags = json.loads(file.read_bytes())
        is_first, is_last = flags.get("pooling_mode_cls_token"), flags.get("pooling_mode_lasttoken")
        pooling = ("cls" if is_first else "lasttoken" if is_last else "mean",)
    return recipe._replace(pooling=pooling, passage_tokens=_PLAIN_RECIPE.passage_tokens)


def _local_identity(model: str, folder: Path, model_key: str, former_key: str | None) -> Identity:
    try:
        recipe = model_recipe(model, folder)
    except (AttributeError, OSError, TypeError, ValueError):
        # Loading the model fails too, and says why.
        return Identity(model_key)
    return _identity(model_key, recipe, former_key if recipe == _former_recipe(recipe, folder) else None)


def identify(choice: EmbedderChoice) -> Identity:
    """A local model is known by its content, wherever that lies, and a service's by its name."""
    if choice.provider != "onnx":
        prefixed = _PLAIN_RECIPE._replace(passage_prefix=family_recipe(choice.model).passage_prefix)
        return _identity(choice.name, prefixed, choice.name)
    if (folder := Path(choice.model)).is_absolute():
        found = model_on_disk(choice.model)
        content = {*chain.from_iterable(map(folder.glob, _FILES_OF_A_FOLDER)), *([found.weights] if found else [])}
        key = f"onnx:{folder.name}:{_digest(content)}"
        return _local_identity(choice.model, folder, key, key)
    is_default = choice.model == EmbedderChoice().model
    if not (files := model_on_disk(choice.model)):
        return _identity(choice.name, Recipe(), None) if is_default else Identity(f"{choice.name}:?", is_known=False)
    digest = _digest([files.folder / TOKENIZER_FILE, files.weights, *files.external_weights()])
    key = choice.name if is_default and digest == _PINNED_DIGEST else f"{choice.name}:{digest}"
    return _local_identity(choice.model, files.folder, key, None if is_default else choice.name)
