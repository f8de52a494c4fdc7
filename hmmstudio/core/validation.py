"""Checks on a model's arrays. Kernels do not check bounds, and a file may hold anything."""

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows
from hmmstudio.core.errors import StudioError


def require(condition: object, what: str) -> None:
    """Refuses a model that lacks `what`."""
    if not condition:
        raise StudioError(f"The model is inconsistent: it needs {what}.")


def is_non_negative(values: Floats) -> bool:
    """Whether every value is finite, and zero or more."""
    return values.size == 0 or bool(values.min() >= 0 and values.max() < np.inf)


def are_below(ids: Ints, limit: int) -> bool:
    """Whether there are ids, and all of them are from 0 to limit − 1."""
    return len(ids) > 0 and bool(ids.min() >= 0 and ids.max() < limit)


def has_shape(table: SparseRows, rows: int, columns: int) -> bool:
    """Whether the table is (rows, columns)."""
    return len(table) == rows and table.width == columns
