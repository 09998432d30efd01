"""What a change breaks for others. Start at `left_behind.py`."""
