"""A model behind HTTP: Ollama, or any service that speaks OpenAI's format."""

import time
from collections.abc import Sequence
from typing import Literal

import httpx
import numpy as np
from numpy.typing import NDArray

from codedossier.embedding.choice import EmbedderChoice, api_key
from codedossier.embedding.recipes import family_recipe
from codedossier.embedding.services import SERVICES
from codedossier.model import DossierError

Purpose = Literal["query", "document"]

# Somebody is waiting for a query, and keywords can answer it. Ollama may have to load its model for a batch.
_TIMEOUT_SECONDS: dict[Purpose, float] = {"query": 5, "document": 120}
_PAUSES_SECONDS: dict[Purpose, tuple[float, ...]] = {"query": (), "document": (0.5, 1, 2, 4, 8, 16, 30)}
_MAX_RETRY_AFTER_SECONDS = 120
_WORTH_RETRYING = {408, 409, 429, 500, 502, 503, 504}


class RemoteEmbedder:
    def __init__(self, choice: EmbedderChoice) -> None:
        self._choice, self._service, self._key = choice, SERVICES[choice.provider], api_key()
        self._recipe = family_recipe(choice.model)
        self.batch_size = self._service.texts_per_request
        if self._service.needs_key and not self._key and not choice.base_url:
            raise DossierError(f"{choice.provider} needs a key in DOSSIER_EMBEDDING_API_KEY")
        if not (self._key.isascii() and self._key.isprintable()):
            raise DossierError("DOSSIER_EMBEDDING_API_KEY holds a character that no key has")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            self._client = httpx.Client(base_url=choice.base_url or self._service.base_url, headers=headers)
        except httpx.InvalidURL as error:
            raise DossierError(f"DOSSIER_EMBEDDING_BASE_URL: {error}") from None

    def embed_passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed([self._recipe.passage_prefix + text for text in texts], "document")

    def embed_query(self, text: str) -> NDArray[np.float32]:
        return self._embed([self._recipe.query_prefix + text], "query").reshape(-1)

    def _embed(self, texts: Sequence[str], purpose: Purpose) -> NDArray[np.float32]:
        request = {"model": self._choice.model, "input": [text[: self._service.characters_per_text] for text in texts]}
        response = self._post(request | ({"input_type": purpose} if self._service.has_input_type else {}), purpose)
        try:
            body = response.json()
            rows = body.get("embeddings") or [
                row["embedding"] for row in sorted(body["data"], key=lambda row: row["index"])
            ]
            vectors = np.array(rows, np.float32)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self._failure("answered with something other than vectors") from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all() or not vectors.size:
            raise self._failure(f"did not answer with one vector for each of {len(texts)} texts")
        unit: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return unit

    def _post(self, request: object, purpose: Purpose) -> httpx.Response:
        pauses = list(_PAUSES_SECONDS[purpose])
        while True:
            try:
                response = self._client.post(self._service.path, json=request, timeout=_TIMEOUT_SECONDS[purpose])
            except httpx.HTTPError as error:
                # A connection that broke may work again. A service that is not there will not be in a minute either.
                if not pauses or not isinstance(error, httpx.ReadError | httpx.RemoteProtocolError):
                    raise self._failure(f"could not be reached: {error or type(error).__name__}") from None
                time.sleep(pauses.pop(0))
                continue
            if response.is_success:
                return response
            if not pauses or response.status_code not in _WORTH_RETRYING:
                raise self._failure(f"answered {response.status_code} {response.reason_phrase}: {response.text}")
            pause, asked_for = pauses.pop(0), response.headers.get("Retry-After", "")
            time.sleep(min(int(asked_for), _MAX_RETRY_AFTER_SECONDS) if asked_for.isdecimal() else pause)

    def _failure(self, what: str) -> DossierError:
        """Services quote a key that they refuse, and an address may hold a password."""
        without_key = what.replace(self._key, "***") if self._key else what
        address = self._client.base_url.netloc.decode()
        return DossierError(f"{self._choice.provider} at {address} {' '.join(without_key.split())[:300]}")
