"""The E-step of a dense first-order model: pads its tables, and runs `scaled` over blocks of sentences."""

import math

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import in_place_kernel, kernel
from hmmstudio.core.lattice.scaled import Block, Model, Passes, Sums, scaled_backward, scaled_forward
from hmmstudio.core.lattice.vector_rows import TILE, padded_width


def expect(
    blocks: Ints, steps: Ints, rows: Ints, transition: Floats, emission: Floats
) -> tuple[float, Floats, Floats]:
    """The log likelihood, and the expected counts of `transition` and of `emission`.

    transition is (K + 1, K + 1), and emission (words, W) is padded. Block b has the steps
    `blocks[b]:blocks[b + 1]`, step t the tokens `steps[t]:steps[t + 1]`, and `rows` gives each token's word.
    The likelihood is log zero if scaling is not enough.
    """
    size = len(transition) - 1
    width = emission.shape[1]
    tokens = int(np.diff(steps[blocks]).max())
    sentences = int(np.diff(steps).max())
    passes = Passes(
        alpha=np.zeros((tokens + TILE, width)),
        scales=np.empty(tokens),
        beta=np.zeros((sentences + TILE, width)),
        weighted=np.zeros((sentences + TILE, width)),
    )
    sums = Sums(np.zeros(width), np.zeros((width, width)), np.zeros(width), np.zeros(emission.shape))
    run = _forward_backward.for_size(_work_of(len(steps), len(rows), width))
    likelihood = run(_padded_model(transition, emission), blocks, steps, rows, passes, sums)
    counts = np.zeros(transition.shape)
    if likelihood > -math.inf:
        counts[size, :size] = sums.start[:size]
        counts[:size, :size] = sums.pairs[:size, :size] * transition[:size, :size]
        counts[:size, size] = sums.end[:size]
    return likelihood, counts, sums.emission


def _work_of(steps: int, tokens: int, width: int) -> int:
    """What an uncompiled E-step costs, in moves. Each step takes at least a whole tile of rows."""
    return (steps * TILE + tokens) * width * width // 2


def _padded_model(transition: Floats, emission: Floats) -> Model:
    size = len(transition) - 1
    outgoing = np.zeros((size + 1, emission.shape[1]))
    incoming = np.zeros(outgoing.shape)
    outgoing[:, :size] = transition[:, :size]
    incoming[:, :size] = transition.T[:, :size]
    return Model(
        start=outgoing[size],
        transition=outgoing[:size],
        transposed=incoming[:size],
        end=incoming[size],
        emission=emission,
        ones=np.ones(emission.shape[1]),
    )


@in_place_kernel
def _forward_backward(
    model: Model, blocks: Ints, steps: Ints, rows: Ints, passes: Passes, sums: Sums
) -> float:
    likelihood = 0.0
    for b in range(len(blocks) - 1):
        block = Block(steps[blocks[b] : blocks[b + 1] + 1], rows)
        likelihood += scaled_forward(model, block, passes)
        if not (math.isfinite(likelihood) and scaled_backward(model, block, passes, sums)):
            return -math.inf
    return likelihood


@kernel
def padded_rows(table: Floats, rows: Ints, factors: Floats) -> Floats:
    """table[rows] × factors, padded with zeros from (rows, K) to (rows, W)."""
    taken = np.zeros((len(rows), padded_width(table.shape[1])))
    for n in range(len(rows)):
        row = np.uint64(rows[n])  # unsigned, so that numba need not allow for a negative index
        for j in range(table.shape[1]):
            taken[n, j] = table[row, j] * factors[j]
    return taken


@kernel
def add_rows(table: Floats, rows: Ints, values: Floats) -> None:
    """table[rows] += values, without their padding."""
    for n in range(len(rows)):
        row = np.uint64(rows[n])
        for j in range(table.shape[1]):
            table[row, j] += values[n, j]
