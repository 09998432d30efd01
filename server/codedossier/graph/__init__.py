"""Walks the stored graph."""
