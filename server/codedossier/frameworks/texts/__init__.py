"""Wiring in files that are not code. A module here has `reads(path)` and `facts(path, text, symbol_at)`.

`symbol_at` gives the key of the symbol around a line.
"""
