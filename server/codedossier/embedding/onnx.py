"""A local model on onnxruntime."""

import os
from collections.abc import Sequence

# The library reads this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from codedossier.embedding.model_files import TOKENIZER_FILE, find_model
from codedossier.embedding.recipes import model_recipe
from codedossier.model import DossierError

PASSAGE_TOKENS = 48
QUERY_TOKENS = 256
_TEXTS_PER_RUN = 16


class OnnxEmbedder:
    batch_size = 256

    def __init__(self, model: str, may_download: bool) -> None:
        options = onnxruntime.SessionOptions()
        # The other cores are for the history stage, which runs at the same time, and for the editor.
        options.intra_op_num_threads = max((os.cpu_count() or 1) // 2, 1)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            folder, weights = find_model(model, may_download)
            self._recipe = model_recipe(model, folder)
            self._tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE).compile()
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except DossierError:
            raise
        except Exception as error:
            raise DossierError(f"the model {model} could not be loaded: {error}") from None
        self._inputs = [expected.name for expected in self._session.get_inputs()]

    def embed_passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed([self._recipe.passage_prefix + text for text in texts], PASSAGE_TOKENS)

    def embed_query(self, text: str) -> NDArray[np.float32]:
        return self._embed([self._recipe.query_prefix + text], QUERY_TOKENS).reshape(-1)

    def _embed(self, texts: Sequence[str], max_tokens: int) -> NDArray[np.float32]:
        encodings = self._tokenizer.encode_batch(texts, padding=None, truncation=Truncation(max_length=max_tokens))
        tokens = [encoding.ids for encoding in encodings]
        # Texts of like length share a run, so that little of it is padding.
        order = sorted(range(len(tokens)), key=lambda position: len(tokens[position]))
        runs = [order[start : start + _TEXTS_PER_RUN] for start in range(0, len(order), _TEXTS_PER_RUN)]
        vectors = np.concatenate([self._run([tokens[position] for position in run]) for run in runs])
        return vectors[np.argsort(order)]

    def _run(self, tokens: list[list[int]]) -> NDArray[np.float32]:
        ids = np.zeros((len(tokens), max(map(len, tokens))), np.int64)
        mask = np.zeros_like(ids)
        for row, text in enumerate(tokens):
            ids[row, : len(text)] = text
            mask[row, : len(text)] = 1
        inputs = {
            "input_ids": ids,
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(ids),
            "position_ids": mask.cumsum(axis=1) - 1,
        }
        pooled = self._pool(self._session.run(None, {name: inputs[name] for name in self._inputs})[0], mask)
        vectors: NDArray[np.float32] = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return vectors

    def _pool(self, states: NDArray[np.float32], mask: NDArray[np.int64]) -> NDArray[np.float32]:
        if states.ndim == 2:
            return states
        if self._recipe.pooling == "first":
            return states[:, 0]
        # The last token of a text is the one that padding follows.
        shares = mask if self._recipe.pooling == "mean" else -np.diff(mask, append=0)
        pooled: NDArray[np.float32] = np.einsum("btd,bt->bd", states, shares.astype(np.float32))
        return pooled
