"""Dossier: search, call graph and git history for every function. No Python API is public."""

import gc
import os

# Importing and indexing make millions of objects and few cycles. Collecting as usual is a tenth of their time.
# A short command ends before this many. A process that stays calls `workers.memory.settle_in`.
gc.set_threshold(500_000, 20, 20)

# pydantic would search every installed package for plugins, and show them each request.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")

# Every product here is small, and the threads that BLAS would start at import spin for longer than they work.
for _variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ.setdefault(_variable, "1")
