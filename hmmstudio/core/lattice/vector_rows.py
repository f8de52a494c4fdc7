"""Arithmetic on rows and tables of float64 that are padded with zeros to a whole number of vectors."""

from hmmstudio.core.arrays import Floats
from hmmstudio.core.compiled import inlined
from hmmstudio.core.lattice.vector_width import WIDTH
from hmmstudio.core.lattice.vectors import Vector, lane_sum, load, spread, store

TILE = 8  # the rows of a product that are summed at once


@inlined
def padded_width(size: int) -> int:
    """`size`, rounded up to a whole number of vectors."""
    return (size + WIDTH - 1) // WIDTH * WIDTH


@inlined
def whole_tiles(size: int) -> int:
    """`size`, rounded up to a whole number of tiles."""
    return (size + TILE - 1) // TILE * TILE


@inlined
def dot(left: Floats, right: Floats) -> float:
    """The sum over j of left[j] × right[j]. Here and below, left may be longer than right."""
    total = spread(0.0)
    for j in range(0, len(right), WIDTH):
        total += load(left, j) * load(right, j)
    return lane_sum(total)


@inlined
def multiply(left: Floats, right: Floats, out: Floats) -> None:
    """out[j] = left[j] × right[j]."""
    for j in range(0, len(right), WIDTH):
        store(out, j, load(left, j) * load(right, j))


@inlined
def scale(row: Floats, factor: float, out: Floats) -> None:
    """out[j] = row[j] × factor."""
    for j in range(0, len(out), WIDTH):
        store(out, j, load(row, j) * spread(factor))


@inlined
def add_product(left: Floats, right: Floats, out: Floats) -> None:
    """out[j] += left[j] × right[j]."""
    for j in range(0, len(out), WIDTH):
        store(out, j, load(out, j) + load(left, j) * load(right, j))


@inlined
def _put(row: Floats, j: int, vector: Vector, adding: bool) -> None:
    if adding:
        vector = vector + load(row, j)
    store(row, j, vector)


@inlined
def matrix_product(left: Floats, right: Floats, out: Floats, rows: int, adding: bool) -> None:
    """out[:rows] = left[:rows, :len(right)] @ right, or with `adding`, += that.

    Eight rows go at once, which keeps the multipliers busy. So `rows` is rounded up to a whole tile:
    left and out must have the spare rows, and out's are overwritten.
    """
    for tile in range(0, rows, TILE):
        source = left[tile:]
        target = out[tile:]
        for j in range(0, right.shape[1], WIDTH):
            sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = sum6 = sum7 = spread(0.0)
            for k in range(len(right)):
                factor = load(right[k], j)
                sum0 = sum0 + spread(source[0, k]) * factor
                sum1 = sum1 + spread(source[1, k]) * factor
                sum2 = sum2 + spread(source[2, k]) * factor
                sum3 = sum3 + spread(source[3, k]) * factor
                sum4 = sum4 + spread(source[4, k]) * factor
                sum5 = sum5 + spread(source[5, k]) * factor
                sum6 = sum6 + spread(source[6, k]) * factor
                sum7 = sum7 + spread(source[7, k]) * factor
            sums = (sum0, sum1, sum2, sum3, sum4, sum5, sum6, sum7)
            for n in range(TILE):
                _put(target[n], j, sums[n], adding)
