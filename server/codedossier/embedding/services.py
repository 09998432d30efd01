"""The embedding services that Dossier knows. Each limit is the service's own, or below it."""

from typing import NamedTuple


class Service(NamedTuple):
    base_url: str
    model: str
    texts_per_request: int
    # Limits are given in tokens, and in Chinese a character can be two.
    characters_per_text: int
    needs_key: bool = True
    path: str = "embeddings"
    # Whether it wants to be told that a text is a query or a document.
    has_input_type: bool = False


SERVICES = {
    "ollama": Service("http://localhost:11434", "nomic-embed-text", 32, 4000, needs_key=False, path="api/embed"),
    "openai": Service("https://api.openai.com/v1", "text-embedding-3-small", 256, 4000),
    "glm": Service("https://open.bigmodel.cn/api/paas/v4", "embedding-3", 64, 1500),
    "qwen": Service("https://dashscope.aliyuncs.com/compatible-mode/v1", "text-embedding-v4", 10, 4000),
    "voyage": Service("https://api.voyageai.com/v1", "voyage-code-3", 128, 4000, has_input_type=True),
    "cohere": Service("https://api.cohere.ai/compatibility/v1", "embed-v4.0", 96, 2000),
}
