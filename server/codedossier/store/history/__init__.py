"""The tables of commits and histories."""
