"""How a model wants its input marked and its output pooled."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

POOLING_FILE, PROMPTS_FILE = "1_Pooling/config.json", "config_sentence_transformers.json"


class Recipe(NamedTuple):
    # By the names of sentence-transformers. The vectors of several modes are joined end to end.
    pooling: tuple[str, ...] = ("mean",)
    query_prefix: str = ""
    passage_prefix: str = ""
    # Where a local model cuts a passage.
    passage_tokens: int = 48


_SEARCH_INSTRUCTION = "Represent this sentence for searching relevant passages: "
# Conversions to ONNX often leave out the files that say so, and services do not add prefixes.
_FAMILIES = {
    r"\be5-": Recipe(("mean",), "query: ", "passage: "),
    r"nomic-embed-text": Recipe(("mean",), "search_query: ", "search_document: "),
    r"bge-\w+-en|mxbai-embed|arctic-embed": Recipe(("cls",), _SEARCH_INSTRUCTION),
    r"\bbge-": Recipe(("cls",)),
}
# A file names its modes in `pooling_mode`, or has a flag for each.
_POOLING_FLAGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}


def family_recipe(model: str) -> Recipe:
    name = Path(model).name.lower()
    return next((recipe for pattern, recipe in _FAMILIES.items() if re.search(pattern, name)), Recipe())


def _pooling(config: dict[str, Any]) -> tuple[str, ...]:
    named = config.get("pooling_mode") or [mode for mode, flag in _POOLING_FLAGS.items() if config.get(flag)] or "mean"
    modes = (named,) if isinstance(named, str) else tuple(named)
    if not _POOLING_FLAGS.keys() >= set(modes):
        raise ValueError(f"{POOLING_FILE} asks for the pooling {named!r}, which is none of {', '.join(_POOLING_FLAGS)}")
    return modes


def model_recipe(model: str, folder: Path) -> Recipe:
    """The model's own sentence-transformers files come before what is known of its family."""
    recipe = family_recipe(model)
    if (file := folder / POOLING_FILE).exists():
        recipe = recipe._replace(pooling=_pooling(json.loads(file.read_bytes())))
    if (file := folder / PROMPTS_FILE).exists() and (prompts := json.loads(file.read_bytes()).get("prompts")):
        passage_prefix = prompts.get("document") or prompts.get("passage", "")
        recipe = recipe._replace(query_prefix=prompts.get("query", ""), passage_prefix=passage_prefix)
    return recipe
