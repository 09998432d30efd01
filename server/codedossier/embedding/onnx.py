"""A local model on onnxruntime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

# The library reads this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from codedossier.embedding.model_files import TOKENIZER_FILE, ModelFiles, find_model
from codedossier.embedding.recipes import model_recipe
from codedossier.model import DossierError
from codedossier.user_files import Tuning

QUERY_TOKENS = 256
# Each is there only if the user has installed a build of onnxruntime for it.
_GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
_RUNS_PER_THREAD = 8


def providers() -> list[str]:
    """In the order in which onnxruntime is to try them."""
    return [*(name for name in _GPU_PROVIDERS if name in onnxruntime.get_available_providers()), "CPUExecutionProvider"]


def _open_session(files: ModelFiles) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Each thread has runs of its own. Threads that share a run wait for whichever has lost its core.
    options.intra_op_num_threads = 1
    if files.graph() != files.weights:
        # It is made again if it is missing or damaged. onnxruntime's errors have no class in common.
        with suppress(Exception):
            return onnxruntime.InferenceSession(files.graph(), options, providers=providers())
        from codedossier.embedding.modernbert import save_as_onnx  # Its libraries are slow to import.

        save_as_onnx(files.weights, files.graph())
    # onnxruntime follows no link out of the model's folder, and the hub's cache is made of such links.
    linked = {file.name: np.memmap(file, mode="r") for file in files.external_weights() if file.is_symlink()}
    if linked:
        contents = list(linked.values())
        options.add_external_initializers_from_files_in_memory(list(linked), contents, list(map(len, contents)))
    return onnxruntime.InferenceSession(files.graph(), options, providers=providers())


def _pool(states: NDArray[np.float32], mask: NDArray[np.int64], mode: str) -> NDArray[np.float32]:
    """A vector for each text, from those of its tokens."""
    match mode:
        case "cls":
            pooled: NDArray[np.floating] = states[:, 0]
        case "lasttoken":
            pooled = states[np.arange(len(states)), mask.sum(axis=1) - 1]
        case "max":
            pooled = states.max(axis=1, where=mask[..., None] > 0, initial=-np.inf)
        case _:
            weights = mask * mask.cumsum(axis=1) if mode == "weightedmean" else mask
            totals = weights.sum(axis=1, keepdims=True)
            shares = weights / (np.sqrt(totals) if mode == "mean_sqrt_len_tokens" else totals)
            pooled = np.einsum("btd,bt->bd", states, shares.astype(np.float32))
    return pooled.astype(np.float32)


class OnnxEmbedder:
    def __init__(self, model: str, may_download: bool, tuning: Tuning, passage_tokens: int | None = None) -> None:
        self.batch_size = _RUNS_PER_THREAD * tuning.threads * tuning.batch_size
        self._texts_per_run = tuning.batch_size
        # DirectML allows one run at a time, and any GPU is kept busy by that.
        self._threads = ThreadPoolExecutor(tuning.threads if len(providers()) == 1 else 1)
        files = find_model(model, may_download)
        self._recipe = model_recipe(model, files.folder)
        self._passage_tokens = passage_tokens or self._recipe.passage_tokens
        self._tokenizer = Tokenizer.from_file(files.folder / TOKENIZER_FILE).compile()
        self._session = _open_session(files)
        self._inputs = [expected.name for expected in self._session.get_inputs()]

    def embed_passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed([self._recipe.passage_prefix + text for text in texts], self._passage_tokens)

    def embed_query(self, text: str) -> NDArray[np.float32]:
        return self._embed([self._recipe.query_prefix + text], QUERY_TOKENS).reshape(-1)

    def _embed(self, texts: Sequence[str], max_tokens: int) -> NDArray[np.float32]:
        try:
            return self._run_all(texts, max_tokens)
        except Exception as error:
            # onnxruntime's errors have no class in common.
            raise DossierError(f"the model could not be run: {error!r}") from None

    def _run_all(self, texts: Sequence[str], max_tokens: int) -> NDArray[np.float32]:
        encodings = self._tokenizer.encode_batch(texts, padding=None, truncation=Truncation(max_length=max_tokens))
        tokens = [encoding.ids for encoding in encodings]
        # Texts of like length share a run, so that little of it is padding.
        order = sorted(range(len(tokens)), key=lambda position: len(tokens[position]))
        ordered, size = [tokens[position] for position in order], self._texts_per_run
        runs = [ordered[start : start + size] for start in range(0, len(order), size)]
        vectors = np.concatenate([*self._threads.map(self._run, runs)]) if len(runs) > 1 else self._run(runs[0])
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
        states = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        # Some models pool by themselves.
        pooled = states if states.ndim == 2 else np.hstack([_pool(states, mask, mode) for mode in self._recipe.pooling])
        vectors: NDArray[np.float32] = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return vectors
