"""Scaled forward-backward for a first-order model in which every tag is a candidate everywhere.

Sentences lie side by side, longest first, so that each step is one matrix product for all of them.
Step s of a block covers the rows `steps[s]:steps[s + 1]`, one for each sentence that is still going.
Every table is padded with zeros to a whole number of vectors, and has `TILE` spare rows.
"""

import math

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import kernel
from hmmstudio.core.lattice.vectors import WIDTH, lane_sum, load, load_spread, spread, store

TILE = 8  # rows of a product that are summed at once, which keeps the multipliers busy
_RESCALE_EVERY = 4  # steps
_SMALLEST_MASS = 1e-200
# Past this, a state whose forward value underflowed may matter again, and only log space is exact.
_LARGEST_BETA = 1e280
Span = tuple[Floats, int]  # a table, and a row of it to start from


@kernel
def _product(
    left: Span, strides: tuple[int, int], right: Span, out: Span, rows: int, inner: int, add: bool
) -> None:
    """out = left @ right, or with `add`, out += it. `strides` are left's, so it can be transposed."""
    (a, a_row), (b, b_row), (c, c_row), (down, across) = left, right, out, strides
    width = b.shape[1]
    for row in range(0, rows, TILE):
        for j in range(0, width, WIDTH):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = spread(0.0)
            at = a_row * width + row * down
            for k in range(inner):
                factor = load(b, (b_row + k) * width + j)
                s0 += load_spread(a, at) * factor
                s1 += load_spread(a, at + down) * factor
                s2 += load_spread(a, at + 2 * down) * factor
                s3 += load_spread(a, at + 3 * down) * factor
                s4 += load_spread(a, at + 4 * down) * factor
                s5 += load_spread(a, at + 5 * down) * factor
                s6 += load_spread(a, at + 6 * down) * factor
                s7 += load_spread(a, at + 7 * down) * factor
                at += across
            at = (c_row + row) * width + j
            for total in (s0, s1, s2, s3, s4, s5, s6, s7):
                store(c, at, total + load(c, at) if add else total)
                at += width


@kernel
def _inner(table: Floats, row: int, weights: Floats, weights_row: int) -> float:
    width, result = table.shape[1], spread(0.0)
    for j in range(0, width, WIDTH):
        result += load(table, row * width + j) * load(weights, weights_row * width + j)
    return lane_sum(result)


@kernel
def padded(transition: Floats) -> tuple[Floats, Floats, Floats]:
    """The moves between tags, the same transposed, and three rows: the start, the end, and ones."""
    size = len(transition) - 1
    width = -(-size // TILE) * TILE
    moves, reverse, ends = np.zeros((size, width)), np.zeros((size, width)), np.zeros((3, width))
    for i in range(size):
        ends[0, i], ends[1, i], ends[2, i] = transition[size, i], transition[i, size], 1.0
        for j in range(size):
            moves[i, j] = reverse[j, i] = transition[i, j]
    return moves, reverse, ends


@kernel
def _forward(
    steps: Ints, rows: Ints, moves: Floats, ends: Floats, emission: Floats, alpha: Floats, scales: Floats
) -> float:
    """Fills `alpha`, and `scales` where it was rescaled. Returns the log likelihood."""
    size, width = moves.shape
    likelihood, smallest = 0.0, 1.0
    for s in range(len(steps) - 1):
        low, high = steps[s], steps[s + 1]
        if s:
            _product((alpha, steps[s - 1]), (width, 1), (moves, 0), (alpha, low), high - low, size, False)
        for n in range(low, high):
            word = rows[n] * width
            for j in range(0, width, WIDTH):
                arriving = load(alpha, n * width + j) if s else load(ends, j)
                store(alpha, n * width + j, arriving * load(emission, word + j))
        for n in range(low, high if s % _RESCALE_EVERY == _RESCALE_EVERY - 1 else low):
            mass = _inner(alpha, n, ends, 2)
            scales[n] = 1.0 / mass
            for j in range(n * width, (n + 1) * width, WIDTH):
                store(alpha, j, load(alpha, j) * load_spread(scales, n))
            likelihood, smallest = likelihood + math.log(mass), min(smallest, mass)
        for n in range(low + (steps[s + 2] - high if s + 2 < len(steps) else 0), high):
            mass = _inner(alpha, n, ends, 1)
            likelihood, smallest = likelihood + math.log(mass), min(smallest, mass)
    return likelihood if smallest > _SMALLEST_MASS and math.isfinite(likelihood) else -math.inf


@kernel
def _backward(
    steps: Ints,
    rows: Ints,
    reverse: Floats,
    ends: Floats,
    emission: Floats,
    alpha: Floats,
    scales: Floats,
    sums: tuple[Floats, Floats, Floats],
) -> bool:
    """Adds to the sums for pairs of tags, for the start and end, and for emissions. False if they are unsafe."""
    pairs, end_counts, emission_counts = sums
    size, width = reverse.shape
    beta, weighted = np.zeros((steps[1] + TILE, width)), np.zeros((steps[1] + TILE, width))
    going_on, magnitude = 0, spread(0.0)
    for s in range(len(steps) - 2, -1, -1):
        low, active = steps[s], steps[s + 1] - steps[s]
        for n in range(going_on, active):
            scale = spread(1.0 / _inner(alpha, low + n, ends, 1))
            for j in range(0, width, WIDTH):
                after = load(ends, width + j) * scale
                store(beta, n * width + j, after)
                store(
                    end_counts,
                    width + j,
                    load(end_counts, width + j) + load(alpha, (low + n) * width + j) * after,
                )
        for n in range(active):
            word = rows[low + n] * width
            scale = spread(scales[low + n] if s % _RESCALE_EVERY == _RESCALE_EVERY - 1 else 1.0)
            for j in range(0, width, WIDTH):
                after = load(beta, n * width + j)
                posterior = load(alpha, (low + n) * width + j) * after
                store(emission_counts, word + j, load(emission_counts, word + j) + posterior)
                store(weighted, n * width + j, after * load(emission, word + j) * scale)
                magnitude += after
                if s == 0:
                    store(end_counts, j, load(end_counts, j) + posterior)
        if s:
            _product((alpha, steps[s - 1]), (1, width), (weighted, 0), (pairs, 0), size, active, True)
            _product((weighted, 0), (width, 1), (reverse, 0), (beta, 0), active, size, False)
        going_on = active
    return lane_sum(magnitude) < _LARGEST_BETA


@kernel
def expect(
    blocks: Ints, steps: Ints, rows: Ints, transition: Floats, emission: Floats
) -> tuple[float, Floats, Floats]:
    """The log likelihood, the transition counts, and the counts of each row of the padded `emission`.

    Block b has the steps `blocks[b]:blocks[b + 1]`. The likelihood is log zero if scaling is not enough.
    """
    moves, reverse, ends = padded(transition)
    (size, width), tallest, likelihood = moves.shape, 0, 0.0
    for b in range(len(blocks) - 1):
        tallest = max(tallest, steps[blocks[b + 1]] - steps[blocks[b]])
    alpha, scales = np.zeros((tallest + TILE, width)), np.empty(tallest)
    sums = np.zeros((width, width)), np.zeros((2, width)), np.zeros(emission.shape)
    for b in range(len(blocks) - 1):
        low = steps[blocks[b]]
        own = steps[blocks[b] : blocks[b + 1] + 1] - low
        likelihood += _forward(own, rows[low:], moves, ends, emission, alpha, scales)
        if likelihood == -math.inf or not _backward(
            own, rows[low:], reverse, ends, emission, alpha, scales, sums
        ):
            likelihood = -math.inf
            break
    counts = np.zeros(transition.shape)
    for i in range(size):
        counts[size, i], counts[i, size] = sums[1][0, i], sums[1][1, i]
        for j in range(size):
            counts[i, j] = sums[0][i, j] * transition[i, j]
    return likelihood, counts, sums[2]


@kernel
def padded_rows(table: Floats, rows: Ints, factors: Floats) -> Floats:
    """These rows, times a factor per column."""
    taken = np.zeros((len(rows), -(-table.shape[1] // TILE) * TILE))
    for n in range(len(rows)):
        row = np.uint64(rows[n])
        for j in range(table.shape[1]):
            taken[n, j] = table[row, j] * factors[j]
    return taken


@kernel
def add_rows(table: Floats, rows: Ints, values: Floats) -> None:
    for n in range(len(rows)):
        row = np.uint64(rows[n])
        for j in range(table.shape[1]):
            table[row, j] += values[n, j]
