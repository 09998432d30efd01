"""Reads the coverage reports that the settings name."""
