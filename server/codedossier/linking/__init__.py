"""Binds each call site to its definitions, and finds what an edit can affect."""
