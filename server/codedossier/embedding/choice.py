"""Which embedder an index uses. An index remembers it, and only an explicit setting changes it."""

import os
from typing import NamedTuple

from codedossier.model import UsageError
from codedossier.wording import unknown_name

DEFAULT_MODELS = {"onnx": "Xenova/all-MiniLM-L6-v2", "none": ""}


class EmbedderChoice(NamedTuple):
    provider: str = "onnx"
    model: str = DEFAULT_MODELS["onnx"]

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}" if self.model else self.provider


def choose_embedder(remembered: EmbedderChoice) -> EmbedderChoice:
    provider = os.environ.get("DOSSIER_EMBEDDING_PROVIDER") or remembered.provider
    if provider not in DEFAULT_MODELS:
        raise UsageError(f"DOSSIER_EMBEDDING_PROVIDER: {unknown_name('provider', provider, DEFAULT_MODELS)}")
    usual_model = remembered.model if provider == remembered.provider else DEFAULT_MODELS[provider]
    return EmbedderChoice(provider, os.environ.get("DOSSIER_EMBEDDING_MODEL") or usual_model)
