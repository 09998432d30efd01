"""Dossier: search, call graph and git history for every function. No Python API is public."""
