"""Compile flags and the kernel cache, in one place.

There is no fastmath: results must not depend on the CPU. There is no reference counting either, so compiled
code cannot allocate; its caller owns every array.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from sfm.digest import source_digest

F = TypeVar("F", bound=Callable[..., Any])

_FLAGS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inlined(function: F) -> F:
    """A function that melts into the kernel that calls it, and stays plain Python elsewhere."""
    return cast(F, register_jitable(forceinline=True, **_FLAGS)(function))


def outlined(function: F) -> F:
    """Like `inlined`, for large or rarely used code that is better called than copied."""
    return cast(F, register_jitable(**_FLAGS)(function))


def kernel(function: F) -> F:
    """A top-level function that Python calls: compiled on first use, cached on disk, free of the GIL."""
    # numba notices edits to a kernel's own file only, so the folder is named after all that it imports.
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_root() / source_digest(function.__module__))
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **_FLAGS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


@cache
def _cache_root() -> Path:
    """One folder for each kind of CPU, since a cluster's nodes share a home."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sfm"
    target = repr((numba.__version__, cpu_target.target_context.codegen().magic_tuple()))
    return Path(os.environ.get("SFM_CACHE_DIR") or home) / hashlib.sha256(target.encode()).hexdigest()[:12]
