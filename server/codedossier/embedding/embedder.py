"""The interface of an embedder, and the way to one."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from codedossier.embedding.choice import EmbedderChoice
from codedossier.model import DossierError
from codedossier.user_files import tuning


class Embedder(Protocol):
    """Both methods give unit vectors, and raise DossierError."""

    # How many passages to ask for at once. A failure costs no more than these.
    batch_size: int

    def embed_passages(self, texts: Sequence[str]) -> NDArray[np.float32]: ...

    def embed_query(self, text: str) -> NDArray[np.float32]: ...


def _load(choice: EmbedderChoice, may_download: bool, passage_tokens: int | None, threads: int | None) -> Embedder:
    # onnxruntime and httpx are both slow to import, and nobody needs the two.
    if choice.provider == "onnx":
        from codedossier.embedding.onnx import OnnxEmbedder

        # A long passage fills a run by itself, and its vector then depends on no other.
        tuned = replace(tuning(), batch_size=1) if passage_tokens else tuning()
        return OnnxEmbedder(
            choice.model, may_download, replace(tuned, threads=threads or tuned.threads), passage_tokens
        )
    from codedossier.embedding.remote import RemoteEmbedder

    return RemoteEmbedder(choice)


@cache
def load_embedder(
    choice: EmbedderChoice, may_download: bool, passage_tokens: int | None = None, threads: int | None = None
) -> Embedder:
    """`passage_tokens` has a local model read more of a passage than its recipe says."""
    try:
        return _load(choice, may_download, passage_tokens, threads)
    except DossierError:
        raise
    except Exception as error:
        # A native library that does not load, a damaged file, a proxy of an unknown kind: keywords still answer.
        raise DossierError(f"the model {choice.model} could not be loaded: {error}") from None
