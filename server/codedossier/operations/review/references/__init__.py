"""The `references` operation: every line that a rename must change."""
