"""Measurements of symbols and files, one module per provider."""
