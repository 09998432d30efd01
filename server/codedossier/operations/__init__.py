"""The questions that an index answers, each declared once."""
