"""A workspace's vectors: which model makes them, and Chroma as derived from them."""
