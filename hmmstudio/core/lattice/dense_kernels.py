"""The E-step of a dense first-order model: pads its tables, and runs `scaled` over blocks of sentences."""

import math

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import inlined, kernel
from hmmstudio.core.lattice.scaled import Block, Model, Passes, Sums, scaled_backward, scaled_forward
from hmmstudio.core.lattice.vector_rows import TILE, padded_width, whole_tiles


def expect(
    blocks: Ints, steps: Ints, rows: Ints, transition: Floats, emission: Floats
) -> tuple[float, Floats, Floats]:
    """The log likelihood, and the expected counts of `transition` and of `emission`.

    transition is (K + 1, K + 1), and emission (words, W) is padded. Block b has the steps
    `blocks[b]:blocks[b + 1]`, step t the tokens `steps[t]:steps[t + 1]`, and `rows` gives each token's word.
    The likelihood is log zero if scaling is not enough.
    """
    # Uncompiled, each step costs at least a whole tile of rows.
    moves = (len(steps) * TILE + len(rows)) * emission.shape[1] ** 2 // 2
    return _expect.for_size(moves)(blocks, steps, rows, transition, emission)


@kernel
def _expect(
    blocks: Ints, steps: Ints, rows: Ints, transition: Floats, emission: Floats
) -> tuple[float, Floats, Floats]:
    size = len(transition) - 1
    width = emission.shape[1]
    tokens, sentences = _largest_block(blocks, steps)
    model = Model(
        start=np.zeros(width),
        transition=np.zeros((size, width)),
        transposed=np.zeros((size, width)),
        end=np.zeros(width),
        emission=emission,
        ones=np.zeros(width),
    )
    passes = Passes(
        alpha=np.zeros((tokens + TILE, whole_tiles(width))),
        scales=np.zeros(tokens),
        beta=np.zeros((sentences + TILE, width)),
        weighted=np.zeros((sentences + TILE, width)),
    )
    sums = Sums(
        start=np.zeros(width),
        pairs=np.zeros((whole_tiles(width), width)),
        end=np.zeros(width),
        emission=np.zeros(emission.shape),
    )
    counts = np.zeros(transition.shape)
    _fill_model(transition, model)
    likelihood = _forward_backward(model, blocks, steps, rows, passes, sums)
    _count_transitions(transition, sums, counts)
    return likelihood, counts, sums.emission


@inlined
def _largest_block(blocks: Ints, steps: Ints) -> tuple[int, int]:
    """The most tokens, and the most sentences, that any block has."""
    tokens = 0
    sentences = 0
    for b in range(len(blocks) - 1):
        first = steps[blocks[b]]
        tokens = max(tokens, steps[blocks[b + 1]] - first)
        sentences = max(sentences, steps[blocks[b] + 1] - first)
    return tokens, sentences


@inlined
def _fill_model(transition: Floats, model: Model) -> None:
    boundary = len(transition) - 1
    for i in range(boundary):
        model.start[i] = transition[boundary, i]
        model.end[i] = transition[i, boundary]
        model.ones[i] = 1.0
        for j in range(boundary):
            model.transition[i, j] = transition[i, j]
            model.transposed[j, i] = transition[i, j]


@inlined
def _count_transitions(transition: Floats, sums: Sums, counts: Floats) -> None:
    boundary = len(transition) - 1
    for i in range(boundary):
        counts[boundary, i] = sums.start[i]
        counts[i, boundary] = sums.end[i]
        for j in range(boundary):
            counts[i, j] = sums.pairs[i, j] * transition[i, j]


@inlined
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
