"""Who owns an index, and how other processes reach the owner."""
