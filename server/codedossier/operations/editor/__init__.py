"""Requests that only an editor makes."""
