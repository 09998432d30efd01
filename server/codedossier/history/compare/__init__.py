"""What one commit did to the lines and definitions of its files."""
