"""A model behind HTTP: Ollama, or any service that speaks OpenAI's format."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import Literal

import httpx
import numpy as np
from numpy.typing import NDArray

from codedossier.embedding.choice import EmbedderChoice, api_key
from codedossier.embedding.recipes import family_recipe
from codedossier.embedding.services import SERVICES
from codedossier.model import DossierError
from codedossier.network import is_this_machine

Purpose = Literal["query", "document"]

# Somebody is waiting for a query, and keywords can answer it. Ollama may have to load its model for a batch.
_TIMEOUT_SECONDS: dict[Purpose, float] = {"query": 5, "document": 120}
_PAUSES_SECONDS: dict[Purpose, tuple[float, ...]] = {"query": (), "document": (0.5, 1, 2, 4, 8, 16, 30)}
_MAX_RETRY_AFTER_SECONDS = 120
_WORTH_RETRYING = {408, 409, 429, 500, 502, 503, 504}
# Services differ in which of these they give for a request that holds too much.
_MAY_MEAN_TOO_MANY = {400, 413, 422}


class _BatchRefused(DossierError):
    """Fewer texts may be taken."""


def load_for_next_query() -> None:
    """The whole job of a process, which is given its embedder on stdin."""
    RemoteEmbedder(EmbedderChoice(*json.load(sys.stdin))).embed_passages(["ready"])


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
            url = httpx.URL(choice.base_url or self._service.base_url)
        except httpx.InvalidURL as error:
            raise DossierError(f"DOSSIER_EMBEDDING_BASE_URL: {error}") from None
        is_here = is_this_machine(url.host)
        # A client that is given a transport uses no proxy, and still trusts the user's certificates.
        self._client = httpx.Client(base_url=url, headers=headers, transport=httpx.HTTPTransport() if is_here else None)
        self._loads_on_demand = is_here or choice.provider == "ollama"
        self._loader: subprocess.Popen[bytes] | None = None

    def embed_passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Many services speak one format, each with a limit of its own. So a refused batch is halved, for good."""
        prefixed, parts, done = [self._recipe.passage_prefix + text for text in texts], [], 0
        size = self.batch_size
        while batch := prefixed[done : done + size]:
            try:
                parts.append(self._embed(batch, "document"))
                done, self.batch_size = done + len(batch), size
            except _BatchRefused:
                size = len(batch) // 2
        return np.concatenate(parts)

    def embed_query(self, text: str) -> NDArray[np.float32]:
        return self._embed([self._recipe.query_prefix + text], "query").reshape(-1)

    def _embed(self, texts: Sequence[str], purpose: Purpose) -> NDArray[np.float32]:
        request = {"model": self._choice.model, "input": [text[: self._service.characters_per_text] for text in texts]}
        response = self._post(request | ({"input_type": purpose} if self._service.has_input_type else {}), purpose)
        if not response.is_success:
            failure = self._failure(f"answered {response.status_code} {response.reason_phrase}: {response.text}")
            raise (
                _BatchRefused(str(failure))
                if len(texts) > 1 and response.status_code in _MAY_MEAN_TOO_MANY
                else failure
            )
        try:
            body = response.json()
            # Gemini leaves `index` out where it is 0, and others always do. The sort keeps those rows in order.
            rows = body.get("embeddings") or [
                row["embedding"] for row in sorted(body["data"], key=lambda row: row.get("index") or 0)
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
            except Exception as error:
                # Not all are httpx's own: a SOCKS proxy's library has errors too.
                if isinstance(error, httpx.ReadTimeout) and purpose == "query" and self._loads_on_demand:
                    self._load_in_background()
                    seconds = _TIMEOUT_SECONDS[purpose]
                    raise self._failure(f"did not answer in {seconds} s, and is left to load its model") from None
                # A connection that broke may work again. A service that is not there will not be in a minute either.
                if not pauses or not isinstance(error, httpx.ReadError | httpx.RemoteProtocolError):
                    raise self._failure(f"could not be reached: {str(error) or type(error).__name__}") from None
                time.sleep(pauses.pop(0))
                continue
            if not pauses or response.status_code not in _WORTH_RETRYING:
                return response
            pause, asked_for = pauses.pop(0), response.headers.get("Retry-After", "")
            time.sleep(min(int(asked_for), _MAX_RETRY_AFTER_SECONDS) if asked_for.isdecimal() else pause)

    def _load_in_background(self) -> None:
        """Ollama stops loading a model when its client leaves. This client outlives a command, by one request."""
        if self._loader and self._loader.poll() is None:
            return
        python = [sys.executable, "-P", "-c", f"from {__name__} import load_for_next_query; load_for_next_query()"]
        with suppress(OSError):
            self._loader = subprocess.Popen(python, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL)
            assert self._loader.stdin
            with self._loader.stdin as pipe:
                pipe.write(json.dumps(self._choice).encode())

    def _failure(self, what: str) -> DossierError:
        """Services quote a key that they refuse, and an address may hold a password."""
        without_key = what.replace(self._key, "***") if self._key else what
        address = self._client.base_url.netloc.decode()
        return DossierError(f"{self._choice.provider} at {address} {' '.join(without_key.split())[:300]}")
