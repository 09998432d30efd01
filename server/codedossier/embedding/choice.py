"""Which embedder an index uses. An index remembers it, and only an explicit setting changes it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from codedossier.embedding.services import SERVICES
from codedossier.model import UsageError
from codedossier.wording import unknown_name

DEFAULT_MODELS = {"onnx": "Xenova/all-MiniLM-L6-v2", **{name: row.model for name, row in SERVICES.items()}, "none": ""}


class EmbedderChoice(NamedTuple):
    """It is stored in the index, so it never holds the key."""

    provider: str = "onnx"
    model: str = DEFAULT_MODELS["onnx"]
    # Empty for the service's usual address.
    base_url: str = ""

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}" if self.model else self.provider


def _setting(name: str) -> str:
    return os.environ.get(f"DOSSIER_EMBEDDING_{name}", "").strip()


def api_key() -> str:
    return _setting("API_KEY")


def embedding_settings() -> dict[str, str]:
    """Those that the environment has, without the key."""
    return {name: value for name in ("PROVIDER", "MODEL", "BASE_URL") if (value := _setting(name))}


def choose_embedder(remembered: EmbedderChoice, settings: Mapping[str, str]) -> EmbedderChoice:
    provider = settings.get("PROVIDER", remembered.provider).lower()
    if provider not in DEFAULT_MODELS:
        raise UsageError(f"DOSSIER_EMBEDDING_PROVIDER: {unknown_name('provider', provider, DEFAULT_MODELS)}")
    usual = remembered if provider == remembered.provider else EmbedderChoice(provider, DEFAULT_MODELS[provider])
    if provider == "none":
        return usual
    model = settings.get("MODEL", usual.model)
    # A bare `org/name` is always the hub's, even if the repository has a folder of that name.
    if provider == "onnx" and model.startswith((".", "~")):
        model = str(Path(model).expanduser().resolve())
    return EmbedderChoice(provider, model, settings.get("BASE_URL", usual.base_url))
