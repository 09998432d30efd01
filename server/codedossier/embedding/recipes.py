"""How a model wants its input marked and its output pooled."""

import json
import re
from pathlib import Path
from typing import Literal, NamedTuple

POOLING_FILE, PROMPTS_FILE = "1_Pooling/config.json", "config_sentence_transformers.json"


class Recipe(NamedTuple):
    pooling: Literal["mean", "first", "last"] = "mean"
    query_prefix: str = ""
    passage_prefix: str = ""


_SEARCH_INSTRUCTION = "Represent this sentence for searching relevant passages: "
# Conversions to ONNX often leave out the files that say so, and services do not add prefixes.
_FAMILIES = {
    r"\be5-": Recipe("mean", "query: ", "passage: "),
    r"nomic-embed-text": Recipe("mean", "search_query: ", "search_document: "),
    r"bge-\w+-en|mxbai-embed|arctic-embed": Recipe("first", _SEARCH_INSTRUCTION),
    r"\bbge-": Recipe("first"),
}


def family_recipe(model: str) -> Recipe:
    name = Path(model).name.lower()
    return next((recipe for pattern, recipe in _FAMILIES.items() if re.search(pattern, name)), Recipe())


def model_recipe(model: str, folder: Path) -> Recipe:
    """The model's own sentence-transformers files come before what is known of its family."""
    recipe = family_recipe(model)
    if (file := folder / POOLING_FILE).exists():
        modes = json.loads(file.read_bytes())
        is_first, is_last = modes.get("pooling_mode_cls_token"), modes.get("pooling_mode_lasttoken")
        recipe = recipe._replace(pooling="first" if is_first else "last" if is_last else "mean")
    if (file := folder / PROMPTS_FILE).exists() and (prompts := json.loads(file.read_bytes()).get("prompts")):
        passage_prefix = prompts.get("document") or prompts.get("passage", "")
        recipe = recipe._replace(query_prefix=prompts.get("query", ""), passage_prefix=passage_prefix)
    return recipe
