"""Which tests to run, and the commands that run them."""
