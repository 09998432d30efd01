"""How code has lived, and how risky it is to edit."""
