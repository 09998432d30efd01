"""Follows each function back through git."""
