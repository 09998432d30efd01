"""What the readers and rules of several languages have in common."""
