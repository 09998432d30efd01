"""One model's side of an index: its embedder, its stored vectors, and Chroma as derived from them."""

import threading
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import Embedder, load_embedder
from codedossier.embedding.identity import identify
from codedossier.embedding.vocabulary import Vocabulary
from codedossier.model import text_key
from codedossier.store.arrays import Keys, as_keys
from codedossier.store.best_vectors import BestVectors
from codedossier.store.database import Database, get_meta, set_meta
from codedossier.store.vectors import Vectors, list_words, listed_words, rename_model
from codedossier.syntax.secrets import mask_pasted
from codedossier.vectors.embedded_chroma import EmbeddedChroma
from codedossier.vectors.reranker import Reranker
from codedossier.vectors.shared_chroma import SharedChroma, named_server


class VectorIndex:
    def __init__(self, folder: Path, database: Database, choice: EmbedderChoice, reranker: Reranker | None) -> None:
        self.choice = choice
        self.identity = identify(choice)
        if self.identity.former_key:
            rename_model(database, self.identity.former_key, self.identity.key)
        self.store = BestVectors(database, self.identity.key)
        server = named_server()
        self.chroma = SharedChroma(folder, self.store.exact, server) if server else EmbeddedChroma(folder, self.store)
        self.is_local = choice.provider == "onnx"
        # A service would charge for each word. With a team's server, the model's own vectors are made once for all.
        self.may_estimate = self.is_local and not server
        self.is_default = choice.name == EmbedderChoice().name
        self.knows_all_scripts = choice.knows_all_scripts
        self.reranker = reranker
        self._database = database
        self._vocabulary: Vocabulary | None = None
        self._loading_model = threading.Lock()

    def embed_query(self, text: str) -> Vectors:
        """A pasted log may hold a token, and the embedder may be remote."""
        return self._checked(self.embedder().embed_query(mask_pasted(text)))

    def embed_passage(self, text: str) -> Vectors:
        return self._checked(self.embedder().embed_passages([text]).reshape(-1))

    def embedder(self) -> Embedder:
        with self._loading_model:
            return load_embedder(self.choice, False)

    def nearest(self, query: Vectors, limit: int) -> tuple[Keys, Keys] | None:
        return self.chroma.nearest(query, limit)

    def pending(self) -> int:
        """How many texts of source have only an estimate. Counting them would load every vector."""
        with self._database.read() as db:
            return int(get_meta(db, f"pending {self.store.model}", 0))

    def set_pending(self, count: int) -> None:
        if count != self.pending():
            with self._database.write() as db:
                set_meta(db, f"pending {self.store.model}", count)

    def set_words(self, words: Sequence[str]) -> None:
        """The workspace's own words, once each has a vector."""
        if sorted(words) != self.words():
            with self._database.write() as db:
                list_words(db, self.store.model, words)
            self._vocabulary = None

    def words(self) -> list[str]:
        with self._database.read() as db:
            return listed_words(db, self.store.model)

    def word_keys(self) -> Keys:
        return as_keys(map(text_key, self.words()))

    def related_words(self, words: Sequence[str]) -> list[dict[str, float]]:
        """For each word, the workspace's nearest words and their cosines. Empty until those have vectors."""
        if not (vocabulary := self._vocabulary):
            known = self.words()
            vectors = self.store.exact.unit_vectors(as_keys(map(text_key, known)))
            if not (has_vector := np.count_nonzero(vectors, axis=1) > 0).any():
                return []
            vocabulary = self._vocabulary = Vocabulary(list(compress(known, has_vector)), vectors[has_vector])
        return vocabulary.related(words, self.embedder().embed_passages)

    def _checked(self, vector: Vectors) -> Vectors:
        self.store.exact.check_width(len(vector))
        return vector
