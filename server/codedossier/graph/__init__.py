"""Binds call sites to definitions, and walks the result."""
