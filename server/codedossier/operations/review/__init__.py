"""Reviewing a change, function by function. `operation` puts the parts together."""
