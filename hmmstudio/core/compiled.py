"""The decorator for numba kernels. Import kernel modules on first use: numba is slow to load.

A kernel calls only kernels of its own file (and `vectors`), because numba's cache misses changes in others.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Full fastmath would assume that nothing is infinite, and log zero is.
_SETTINGS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}


def kernel(function: Function) -> Function:
    try:
        return numba.njit(cache=True, **_SETTINGS)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(**_SETTINGS)(function)
