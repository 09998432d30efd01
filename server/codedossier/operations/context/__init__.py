"""All that a task needs, in one answer."""
