"""What a progress bar calls each stage."""

from codedossier.model import StageName

ACTIVITIES: dict[StageName, str] = {
    "symbols": "Reading files",
    "graph": "Linking calls",
    "history": "Tracing history",
    "vectors": "Embedding",
    "signals": "Measuring",
}
