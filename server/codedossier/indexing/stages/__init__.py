"""The stages of the pipeline, and what only they need."""
