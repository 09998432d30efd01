"""Finding code, and getting one's bearings."""
