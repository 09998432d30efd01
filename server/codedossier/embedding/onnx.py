"""A local model on onnxruntime."""

import os
from collections.abc import Sequence

# Both libraries read these when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

import huggingface_hub
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from codedossier.model import DossierError

PASSAGE_TOKENS = 48
QUERY_TOKENS = 256
_BATCH_SIZE = 16


def _model_file(model: str, name: str, may_download: bool) -> str:
    """A file that is on disk is used without a word to the hub."""
    if isinstance(cached := huggingface_hub.try_to_load_from_cache(model, name), str):
        return cached
    if not may_download:
        raise DossierError(f"the model {model} is not on this machine yet")
    try:
        return huggingface_hub.hf_hub_download(model, name)
    except Exception as error:
        raise DossierError(f"the model {model} could not be downloaded: {str(error).splitlines()[0]}") from None


class OnnxEmbedder:
    def __init__(self, model: str, may_download: bool) -> None:
        self._tokenizer = Tokenizer.from_file(_model_file(model, "tokenizer.json", may_download)).compile()
        options = onnxruntime.SessionOptions()
        # Spinning threads would take the cores that the history stage is using.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights = _model_file(model, "onnx/model_quantized.onnx", may_download)
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [expected.name for expected in self._session.get_inputs()]

    def embed_passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed(texts, PASSAGE_TOKENS)

    def embed_query(self, text: str) -> NDArray[np.float32]:
        return self._embed([text], QUERY_TOKENS).reshape(-1)

    def _embed(self, texts: Sequence[str], max_tokens: int) -> NDArray[np.float32]:
        encodings = self._tokenizer.encode_batch(texts, padding=None, truncation=Truncation(max_length=max_tokens))
        tokens = [encoding.ids for encoding in encodings]
        # Texts of like length share a batch, so that little of it is padding.
        order = sorted(range(len(tokens)), key=lambda position: len(tokens[position]))
        batches = [order[start : start + _BATCH_SIZE] for start in range(0, len(order), _BATCH_SIZE)]
        vectors = np.concatenate([self._run([tokens[position] for position in batch]) for batch in batches])
        return vectors[np.argsort(order)]

    def _run(self, tokens: list[list[int]]) -> NDArray[np.float32]:
        ids = np.zeros((len(tokens), max(map(len, tokens))), np.int64)
        mask = np.zeros_like(ids)
        for row, text in enumerate(tokens):
            ids[row, : len(text)] = text
            mask[row, : len(text)] = 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        pooled = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
        vectors: NDArray[np.float32] = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return vectors
