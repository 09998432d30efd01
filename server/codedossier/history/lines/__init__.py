"""The past of single lines, which is traced when it is asked for."""
