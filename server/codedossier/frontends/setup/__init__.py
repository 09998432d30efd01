"""`dossier setup`: connecting a coding agent to a workspace."""
