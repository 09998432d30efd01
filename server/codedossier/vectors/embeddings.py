"""What outlives every rebuild of an index: its vectors, and the choice of the embedder that makes them."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from codedossier.embedding.choice import EmbedderChoice, choose_embedder, choose_rerank_model, embedding_settings
from codedossier.embedding.model_files import find_model
from codedossier.model import DossierError
from codedossier.store.arrays import Keys
from codedossier.store.database import Damaged, get_meta, set_meta, snapshot
from codedossier.store.vectors import VECTORS_FILE, Packed, open_vector_database, read_vectors
from codedossier.vectors.reranker import Reranker, prepare_model
from codedossier.vectors.vector_index import VectorIndex
from codedossier.workers.child import Child

_CHOSEN, _COMPLETE = "embedder", "complete embedder"


def _stored_choice(db: Connection, key: str) -> EmbedderChoice | None:
    return EmbedderChoice(*json.loads(stored)) if (stored := get_meta(db, key)) else None


def embedder_for(index_folder: Path) -> EmbedderChoice:
    """What the environment says, and else what the index remembers."""
    remembered = None
    with suppress(Damaged, sqlite3.Error), snapshot(index_folder / VECTORS_FILE) as db:
        remembered = _stored_choice(db, _CHOSEN)
    return choose_embedder(remembered or EmbedderChoice(), embedding_settings())


class Embeddings:
    def __init__(self, folder: Path) -> None:
        self.choice = embedder_for(folder)
        self.database = open_vector_database(folder)
        # Whether Chroma is to be kept up to date. A single query scans instead, and is quicker without.
        self.keeps_chroma = False
        # Held by the build that is embedding.
        self.updating = threading.Lock()
        self._folder = folder
        self._identifying, self._downloader = threading.Lock(), Child("download")
        with self.database.read() as db:
            complete = _stored_choice(db, _COMPLETE)
        self._remember(_CHOSEN)
        rerank_model = choose_rerank_model(self.choice)
        self.reranker = Reranker(self.database, rerank_model) if rerank_model else None
        self.chosen = None if self.choice.provider == "none" else self._open(self.choice)
        # An earlier model answers until the chosen one has every vector. A service that the user has left never does.
        self.answering = self.chosen
        self.is_complete = not self.chosen or complete == self.choice
        if self.chosen and complete and complete.provider == "onnx" and complete != self.choice:
            self.answering = self._open(complete)

    def identified(self) -> VectorIndex | None:
        """The chosen one. A model that is known by its content is downloaded first, which can take long."""
        with self._identifying:
            if self.chosen and not self.chosen.identity.is_known:
                self._in_child(find_model, self.choice.model, True)
                unknown, self.chosen = self.chosen, self._open(self.choice)
                if self.answering is unknown:
                    self.answering = self.chosen
            return self.chosen

    def prepare_reranker(self) -> None:
        """Downloading it is tried once. Search does without it, and says why."""
        if (reranker := self.reranker) and not reranker.trouble and not reranker.is_prepared():
            try:
                self._in_child(prepare_model, reranker.choice)
            except DossierError as error:
                reranker.trouble = str(error)

    def switch_to_chosen(self) -> None:
        self._remember(_COMPLETE)
        self.answering, self.is_complete = self.chosen, True

    def borrow(self, model: str, vector_keys: Keys) -> Iterator[tuple[Keys, Packed]]:
        """Those of some ordered keys that the user's other indexes have embedded in the same way."""
        for file in self._folder.parent.glob(f"*/{VECTORS_FILE}"):
            # Another index may be damaged, or being removed.
            with suppress(Damaged, sqlite3.Error), snapshot(file) as db:
                is_same_model = self.choice.provider == "onnx" or _stored_choice(db, _CHOSEN) == self.choice
                if file != self.database.path and is_same_model:
                    yield from read_vectors(db, model, vector_keys)

    def start_afresh(self) -> None:
        self.database.start_afresh()
        self._remember(_CHOSEN)
        self.answering, self.is_complete = self.chosen, not self.chosen
        if self.chosen:
            self.chosen.store.forget()
        if self.reranker:
            self.reranker.forget()

    def stop(self) -> None:
        self._downloader.close()
        if self.chosen:
            self.chosen.chroma.close()

    def _open(self, choice: EmbedderChoice) -> VectorIndex:
        return VectorIndex(self._folder, self.database, choice, self.reranker)

    def _in_child(self, job: Callable[..., object], *arguments: object) -> None:
        try:
            self._downloader.call(job, *arguments)
        finally:
            self._downloader.stop()

    def _remember(self, key: str) -> None:
        with self.database.read() as db:
            if _stored_choice(db, key) == self.choice:
                return
        with self.database.write() as db:
            set_meta(db, key, json.dumps(self.choice))
