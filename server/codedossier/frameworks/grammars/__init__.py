"""Wiring that no table can say. A module here has a `FAMILY`, and `facts(linker, unit, sites)` for a file of it."""
