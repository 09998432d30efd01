"""What a progress bar calls each stage."""

from codedossier.model import Stage

ACTIVITIES: dict[Stage, str] = {
    "symbols": "Reading files",
    "graph": "Linking calls",
    "history": "Tracing history",
    "vectors": "Embedding",
    "signals": "Measuring",
}
