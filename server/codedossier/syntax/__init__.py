"""Turns one file into facts, reading nothing else."""
