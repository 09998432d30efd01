"""Which tests are likely to run a piece of code. Start at `likelihood.py`."""
