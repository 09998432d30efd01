"""A folder per language. Nothing outside this package names one."""
