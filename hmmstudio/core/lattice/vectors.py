"""A vector: WIDTH floats that the processor adds, multiplies or compares in one instruction.

Tag sets are small, and on rows that short both BLAS and the compiler's own vectorising spend most of their
time setting up. So the few hottest loops are written with these operations, and with + and * on vectors.
The numpy here is what each one means, and what runs uncompiled. Compiled, it is its namesake in
`vectors_llvm`, which nothing else imports. Arrays are contiguous, and indices are not checked.
"""

from typing import Any

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.compiled import Arguments, Inlined, Result
from hmmstudio.core.lattice.vector_width import WIDTH

Vector = Floats  # (WIDTH,)


class _Operation(Inlined[Arguments, Result]):
    @property
    def _numba_type_(self) -> Any:
        from hmmstudio.core.lattice import vectors_llvm

        return vectors_llvm.type_of(self.function.__name__)


@_Operation
def load(row: Floats, start: int) -> Vector:
    """WIDTH values of a row, which may be float32."""
    return row[start : start + WIDTH].astype(np.float64)


@_Operation
def store(row: Floats, start: int, vector: Vector) -> None:
    """Write WIDTH values of a float64 row."""
    row[start : start + WIDTH] = vector


@_Operation
def spread(value: float) -> Vector:
    """One value, in every lane."""
    return np.full(WIDTH, value)


@_Operation
def larger(left: Vector, right: Vector) -> Vector:
    """The maximum, lane by lane."""
    return np.where(left > right, left, right)


@_Operation
def lane_sum(vector: Vector) -> float:
    """The sum of the lanes, in any order."""
    return vector.sum()
