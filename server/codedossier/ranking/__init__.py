"""Fusion of keyword and vector hits, presets and filters."""
