"""Which files a workspace has, in its work tree or as of a commit."""
