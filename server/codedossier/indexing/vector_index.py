"""One model's vectors: those in SQLite, and the Chroma index over them in its child process."""

import re
import threading
from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import Embedder, load_embedder
from codedossier.embedding.vocabulary import Vocabulary
from codedossier.indexing.child import Child
from codedossier.model import DossierError, text_key
from codedossier.store import chroma
from codedossier.store.database import Database
from codedossier.store.keywords import KeywordIndex
from codedossier.store.roster import Keys, as_keys
from codedossier.store.vectors import Vectors, VectorStore
from codedossier.syntax.secrets import mask_tokens

# Chroma takes 5,461 at most. Smaller batches let progress move and the owner close promptly.
_CHROMA_BATCH = 2000
_VOCABULARY_SIZE = 12_000
_MULTILINGUAL = re.compile(r"multilingual|-m3|labse|-zh|chinese|qwen|gemma", re.IGNORECASE)


class VectorIndex:
    def __init__(
        self, folder: Path, database: Database, choice: EmbedderChoice, keywords: KeywordIndex, child: Child
    ) -> None:
        self.choice = choice
        self.store = VectorStore(database, choice.name)
        self._folder = folder / "chroma"
        self.is_local = choice.provider == "onnx"
        # An English model makes noise of other scripts. Of a service's model the best is assumed.
        self.knows_all_scripts = not self.is_local or bool(_MULTILINGUAL.search(choice.model))
        self._keywords = keywords
        self._vocabulary: Vocabulary | None = None
        self._child = child
        self._child_in_use = threading.Lock()
        self._loading_model = threading.Lock()
        # The gists in Chroma, in order. None while it is not loaded.
        self._held: Keys | None = None

    def embed_query(self, text: str) -> Vectors:
        """A pasted log may hold a token, and the embedder may be remote."""
        return self._checked(self._embedder().embed_query(mask_tokens(text)))

    def embed_passage(self, text: str) -> Vectors:
        return self._checked(self._embedder().embed_passages([text]).reshape(-1))

    def words(self) -> dict[int, str]:
        """The words that get a vector of their own, by its key. With a service, each query would pay for them twice."""
        listed = self._keywords.vocabulary(_VOCABULARY_SIZE) if self.is_local else []
        return {text_key(word): word for word in listed}

    def forget_vocabulary(self) -> None:
        self._vocabulary = None

    def related_words(self, words: Sequence[str]) -> list[dict[str, float]]:
        """For each word, the workspace's nearest words and their cosines. Empty until those have vectors."""
        if not (vocabulary := self._vocabulary):
            known = self.words()
            vectors = self.store.unit_vectors(as_keys(known))
            if not (has_vector := np.count_nonzero(vectors, axis=1) > 0).any():
                return []
            vocabulary = self._vocabulary = Vocabulary(list(compress(known.values(), has_vector)), vectors[has_vector])
        return vocabulary.related(words, self._embedder().embed_passages)

    def _embedder(self) -> Embedder:
        with self._loading_model:
            return load_embedder(self.choice, False)

    def _checked(self, vector: Vectors) -> Vectors:
        self.store.check_width(len(vector))
        return vector

    def nearest(self, query: Vectors, limit: int) -> tuple[Keys, Keys] | None:
        """Chroma's nearest gists, and all that it holds. None while it is writing or not loaded."""
        if not self._child_in_use.acquire(timeout=0.02):
            return None
        try:
            if self._held is None or not len(self._held):
                return None
            return self._child.call(chroma.nearest, query, limit), self._held
        except DossierError:
            self._unload()
            return None
        finally:
            self._child_in_use.release()

    def is_loaded(self) -> bool:
        return self._held is not None

    def reflects(self, state: str) -> bool:
        return chroma.read_stamp(self._folder) == self._stamp(state)

    def sync(self, wanted: Keys, state: str, report: Callable[[int, int], None]) -> None:
        """Loads Chroma, and has it hold exactly these gists. If it fails, it is built again from SQLite."""
        with self._child_in_use:
            try:
                self._sync(wanted, state, report)
            except DossierError:
                if self._child.is_closed:
                    raise
                self._unload()
                chroma.remove_stamp(self._folder)
                self._sync(wanted, state, report)

    def _stamp(self, state: str) -> str:
        return f"{self.choice.name}\n{state}"

    def _unload(self) -> None:
        self._held = None
        self._child.stop()

    def _sync(self, wanted: Keys, state: str, report: Callable[[int, int], None]) -> None:
        if self._held is None:
            self._held = np.sort(self._child.call(chroma.open_collection, self._folder, self._stamp("")))
        held, self._held = self._held, None
        extra, missing = np.setdiff1d(held, wanted, True), np.setdiff1d(wanted, held, True)
        if len(extra) or len(missing):
            chroma.remove_stamp(self._folder)
        for start in range(0, len(extra), _CHROMA_BATCH):
            self._child.call(chroma.delete, extra[start : start + _CHROMA_BATCH])
        for start in range(0, len(missing), _CHROMA_BATCH):
            report(start, len(missing))
            self._child.call(chroma.add, *self.store.fetch(missing[start : start + _CHROMA_BATCH]))
        chroma.write_stamp(self._folder, self._stamp(state))
        self._held = wanted
