"""A second local model, which knows code. It reads a search's leading hits whole, and keeps their vectors by text."""

import sqlite3
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import Embedder, load_embedder
from codedossier.embedding.identity import identify
from codedossier.embedding.model_files import model_on_disk
from codedossier.model import DossierError, text_key
from codedossier.store.arrays import as_keys
from codedossier.store.database import Database
from codedossier.store.vectors import Vectors, VectorStore, pack
from codedossier.syntax.secrets import mask_pasted
from codedossier.user_files import tuning

_PASSAGE_TOKENS = 256
# For further pages, and for an editor that asks again when the index has changed.
_QUERIES_KEPT = 32


def prepare_model(choice: EmbedderChoice) -> None:
    """Downloads it and makes its graph, so that no search has to."""
    load_embedder(choice, True, _PASSAGE_TOKENS)


class Reranker:
    def __init__(self, database: Database, model: str) -> None:
        self.choice = EmbedderChoice("onnx", model)
        self.knows_all_scripts = self.choice.knows_all_scripts
        # Why the model could not be made ready.
        self.trouble: str | None = None
        self._database = database
        self._store: VectorStore | None = None
        self._embed_query = lru_cache(_QUERIES_KEPT)(lambda text: self._embedder().embed_query(mask_pasted(text)))
        # Two searches at once mostly want the same texts.
        self._running = threading.Lock()

    def is_prepared(self) -> bool:
        return bool((files := model_on_disk(self.choice.model)) and files.graph().exists())

    def cosines(self, query: str, texts: Sequence[str], should_stop: Callable[[], bool]) -> Vectors:
        """For the first of the texts: as many as have vectors when it is time to stop."""
        keys = as_keys(map(text_key, texts))
        with self._running:
            store, vector, step = self._opened_store(), self._embed_query(query), 2 * tuning().threads
            missing = np.flatnonzero(~store.has(keys))
            while len(missing) and not should_stop():
                batch, missing = missing[:step], missing[step:]
                made = pack(self._embedder().embed_passages([texts[at] for at in batch]))
                try:
                    store.save(keys[batch], made)
                except sqlite3.Error as error:
                    raise DossierError(f"their vectors could not be kept: {error}") from None
        return store.similarities(keys[: missing.min(initial=len(keys))], vector)

    def forget(self) -> None:
        """After the vectors' file was changed by other means."""
        self._store = None

    def _embedder(self) -> Embedder:
        return load_embedder(self.choice, False, _PASSAGE_TOKENS)

    def _opened_store(self) -> VectorStore:
        if not self._store:
            if not model_on_disk(model := self.choice.model):
                absent = f"the model {model} is not on this machine, and `dossier index` downloads it"
                raise DossierError(self.trouble or absent)
            self._store = VectorStore(self._database, f"{identify(self.choice).key} whole {_PASSAGE_TOKENS}")
        return self._store
