"""Checks on a model's arrays. Kernels do not check bounds, and a file may hold anything."""

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.errors import StudioError


def require(condition: object, what: str) -> None:
    if not condition:
        raise StudioError(f"The model is inconsistent: it needs {what}.")


def is_non_negative(values: Floats) -> bool:
    return values.size == 0 or bool(values.min() >= 0 and values.max() < np.inf)
