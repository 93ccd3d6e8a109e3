"""Records tools' outputs and trains the triage model on them."""

import os

# The matrices are small: more threads only spin, and would make the sums depend on the machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
