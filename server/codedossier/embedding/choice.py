"""Which embedder an index uses. An index remembers it, and only an explicit setting changes it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from codedossier.embedding.services import SERVICES
from codedossier.model import UsageError
from codedossier.wording import unknown_name

DEFAULT_MODELS = {"onnx": "Xenova/all-MiniLM-L6-v2", **{name: row.model for name, row in SERVICES.items()}, "none": ""}
DEFAULT_RERANK_MODEL = "ibm-granite/granite-embedding-small-english-r2"
_MULTILINGUAL = re.compile(r"multilingual|-m3|labse|-zh|chinese|qwen|gemma", re.IGNORECASE)


class EmbedderChoice(NamedTuple):
    """It is stored in the index, so it never holds the key."""

    provider: str = "onnx"
    model: str = DEFAULT_MODELS["onnx"]
    # Empty for the service's usual address.
    base_url: str = ""

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}" if self.model else self.provider

    @property
    def knows_all_scripts(self) -> bool:
        """An English model makes noise of other scripts. Of a service's model the best is assumed."""
        return self.provider != "onnx" or bool(_MULTILINGUAL.search(self.model))


def _setting(name: str) -> str:
    return os.environ.get(f"DOSSIER_EMBEDDING_{name}", "").strip()


def api_key() -> str:
    return _setting("API_KEY")


def embedding_settings() -> dict[str, str]:
    """Those that the environment has, without the key."""
    return {name: value for name in ("PROVIDER", "MODEL", "BASE_URL") if (value := _setting(name))}


def _local_model(model: str) -> str:
    """A bare `org/name` is always the hub's, even if the repository has a folder of that name."""
    return str(Path(model).expanduser().resolve()) if model.startswith((".", "~")) else model


def choose_embedder(remembered: EmbedderChoice, settings: Mapping[str, str]) -> EmbedderChoice:
    provider = settings.get("PROVIDER", remembered.provider).lower()
    if provider not in DEFAULT_MODELS:
        raise UsageError(f"DOSSIER_EMBEDDING_PROVIDER: {unknown_name('provider', provider, DEFAULT_MODELS)}")
    usual = remembered if provider == remembered.provider else EmbedderChoice(provider, DEFAULT_MODELS[provider])
    if provider == "none":
        return usual
    model = settings.get("MODEL", usual.model)
    model = _local_model(model) if provider == "onnx" else model
    return EmbedderChoice(provider, model, settings.get("BASE_URL", usual.base_url))


def choose_rerank_model(embedder: EmbedderChoice) -> str | None:
    """Somebody whose embedder does not come from the hub may not want the hub asked, and so has to name one."""
    is_from_hub = embedder.provider == "onnx" and not Path(embedder.model).is_absolute()
    model = os.environ.get("DOSSIER_RERANK_MODEL", "").strip() or (DEFAULT_RERANK_MODEL if is_from_hub else "none")
    return None if model.lower() == "none" else _local_model(model)
