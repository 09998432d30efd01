"""Asks git, in ways that run nothing of a repository and fetch nothing."""
