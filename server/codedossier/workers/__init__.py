"""Child processes, which do all that may crash or would hold the interpreter's lock for long."""
