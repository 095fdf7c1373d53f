"""The fast, sparse form of `reference`, in numba. Tests hold it to that, update by update."""
