"""Scaled forward-backward for a first-order model in which every tag is a candidate everywhere.

Sentences lie side by side, longest first, so that each step is one matrix product for all of them.
Step s of a block covers the rows `steps[s]:steps[s + 1]`, one for each sentence that is still going.
"""

import math

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import kernel

# Past this, a state whose forward value underflowed may matter again, and only log space is exact.
_LARGEST_BETA = 1e280


@kernel
def forward(
    steps: Ints, rows: Ints, transition: Floats, emission: Floats, alpha: Floats, scales: Floats
) -> float:
    """Fills `alpha` with rows that sum to 1 and `scales` with their factors; returns the log likelihood."""
    size = emission.shape[1]
    moves = np.ascontiguousarray(transition[:size, :size])
    end = np.ascontiguousarray(transition[:size, size])
    likelihood, product = 0.0, 1.0
    for s in range(len(steps) - 1):
        low, high = steps[s], steps[s + 1]
        going_on = steps[s + 2] - high if s + 2 < len(steps) else 0
        if s == 0:
            alpha[low:high] = transition[size, :size]
        else:
            np.dot(alpha[steps[s - 1] : steps[s - 1] + high - low], moves, alpha[low:high])
        for n in range(low, high):
            cells, emitted, mass = alpha[n], emission[rows[n]], 0.0
            for j in range(size):
                cells[j] *= emitted[j]
                mass += cells[j]
            scale = scales[n] = 1.0 / mass
            for j in range(size):
                cells[j] *= scale
            if n - low >= going_on:
                mass *= _inner(cells, end)
            if not mass > 1e-200:
                return -math.inf
            product *= mass
            if not 1e-100 < product < 1e100:
                likelihood, product = likelihood + math.log(product), 1.0
    return likelihood + math.log(product)


@kernel
def _inner(left: Floats, right: Floats) -> float:
    result = 0.0
    for j in range(len(left)):
        result += left[j] * right[j]
    return result


@kernel
def backward(
    steps: Ints,
    rows: Ints,
    count_rows: Ints,
    transition: Floats,
    emission: Floats,
    alpha: Floats,
    scales: Floats,
    counts: tuple[Floats, Floats],
) -> bool:
    """Adds expected transition and emission counts. False if they cannot be trusted."""
    transition_counts, emission_counts = counts
    size = emission.shape[1]
    reverse = np.ascontiguousarray(transition[:size, :size].T)
    end = np.ascontiguousarray(transition[:size, size])
    beta, weighted = np.empty((steps[1], size)), np.empty((steps[1], size))
    pairs, step_pairs = np.zeros((size, size)), np.empty((size, size))
    going_on, magnitude = 0, 0.0
    for s in range(len(steps) - 2, -1, -1):
        low, active = steps[s], steps[s + 1] - steps[s]
        for n in range(going_on, active):
            scale = 1.0 / _inner(alpha[low + n], end)
            for j in range(size):
                beta[n, j] = end[j] * scale
                transition_counts[j, size] += alpha[low + n, j] * beta[n, j]
        for n in range(active):
            cells, after, out, scale = alpha[low + n], beta[n], weighted[n], scales[low + n]
            emitted, counted = emission[rows[low + n]], emission_counts[count_rows[low + n]]
            for j in range(size):
                counted[j] += cells[j] * after[j]
            for j in range(size):
                out[j] = after[j] * emitted[j] * scale
                magnitude += after[j]
            if s == 0:
                for j in range(size):
                    transition_counts[size, j] += cells[j] * after[j]
        if s:
            np.dot(alpha[steps[s - 1] : steps[s - 1] + active].T, weighted[:active], step_pairs)
            pairs += step_pairs
            np.dot(weighted[:active], reverse, beta[:active])
        going_on = active
    for i in range(size):
        for j in range(size):
            transition_counts[i, j] += pairs[i, j] * transition[i, j]
    return magnitude < _LARGEST_BETA


@kernel
def expect(
    blocks: Ints,
    steps: Ints,
    rows: Ints,
    count_rows: Ints,
    transition: Floats,
    emission: Floats,
    counts: tuple[Floats, Floats],
) -> float:
    """Block b has the steps `blocks[b]:blocks[b + 1]`. Returns log zero if scaling is not enough."""
    tallest = 0
    for b in range(len(blocks) - 1):
        tallest = max(tallest, steps[blocks[b + 1]] - steps[blocks[b]])
    alpha, scales, likelihood = np.empty((tallest, emission.shape[1])), np.empty(tallest), 0.0
    for b in range(len(blocks) - 1):
        low = steps[blocks[b]]
        own = steps[blocks[b] : blocks[b + 1] + 1] - low
        likelihood += forward(own, rows[low:], transition, emission, alpha, scales)
        if likelihood == -math.inf:
            break
        if not backward(own, rows[low:], count_rows[low:], transition, emission, alpha, scales, counts):
            return -math.inf
    return likelihood


@kernel
def add_rows(table: Floats, rows: Ints, values: Floats) -> None:
    for n in range(len(rows)):
        target, source = table[rows[n]], values[n]
        for j in range(len(source)):
            target[j] += source[j]
