"""Set before any test or notebook kernel starts."""

import os

os.environ["CST2_OFFLINE"] = "1"  # tests download from their own loopback servers only
os.environ.setdefault("OMP_NUM_THREADS", "1")  # pytest-xdist already uses the cores
