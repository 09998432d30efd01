"""Joins the wiring of all files into links. It reads nothing but those facts and the workspace's paths."""
