"""Discovery of files, and the staged pipeline that keeps an index up to date."""
