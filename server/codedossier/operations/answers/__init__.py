"""What the operations share: how one is declared, the parts of results, and their text."""
