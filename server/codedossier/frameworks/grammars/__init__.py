"""Wiring that no table can say, in a folder for each family of languages.

A module there that has `facts(linker, unit, sites)` is asked about every file of its family.
"""
