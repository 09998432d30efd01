"""The modules of a workspace, their layers, and what runs against those."""
