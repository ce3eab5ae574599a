"""Kernels for a GPU, from the functions that the CPU's are built from."""

import numpy as np

# numba-cuda 0.30 cannot be imported without this alias, which numpy 2.5 has dropped.
vars(np).setdefault("row_stack", np.vstack)
