"""Scaled forward-backward, for a first-order model in which every tag is a candidate everywhere.

    alpha[t] = (alpha[t - 1] @ A) × B[word t]          beta[t - 1] = (beta[t] × B[word t]) @ A.T

These are probabilities, not logs. Every few steps alpha is divided by its sum, so that it does not underflow,
and beta by the same number, so that alpha × beta is the posterior. The sentences of a block lie side by side,
longest first, so each step is one matrix product for them all. The K tags are padded with zeros to W.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import inlined
from hmmstudio.core.lattice.vector_rows import add_product, dot, matrix_product, multiply, scale
from hmmstudio.core.lattice.vector_width import WIDTH
from hmmstudio.core.lattice.vectors import lane_sum, load, spread, store

_RESCALE_EVERY = 4  # steps
_SMALLEST_MASS = 1e-200
# Past this, a state whose forward value underflowed may matter again, and only log space is exact.
_LARGEST_BETA = 1e280


class Model(NamedTuple):
    """An HMM's probabilities, or a CRF's potentials."""

    start: Floats  # (W,)
    transition: Floats  # (K, W)
    transposed: Floats  # (K, W)
    end: Floats  # (W,)
    emission: Floats  # (words, W)
    ones: Floats  # (W,), to sum a row with


class Block(NamedTuple):
    """Step t has the tokens `steps[t]:steps[t + 1]`, one for each sentence that is still going."""

    steps: Ints  # (longest sentence + 1,)
    words: Ints  # each token's row of `emission`, for this block and the others


class Passes(NamedTuple):
    """What the two passes fill. Each table has a tile of spare rows, for `matrix_product`."""

    alpha: Floats  # (tokens, W), with spare columns too, because it is also read transposed
    scales: Floats  # (tokens,): what alpha was multiplied by, at the steps that rescale
    beta: Floats  # (sentences, W), for the current step only
    weighted: Floats  # (sentences, W): beta × B[word] × scale


class Sums(NamedTuple):
    """Expected counts so far."""

    start: Floats  # (W,)
    pairs: Floats  # (K, W) and spare rows: times A, these are the counts of the transitions
    end: Floats  # (W,)
    emission: Floats  # (words, W)


@inlined
def _going_at(block: Block, t: int) -> int:
    """How many sentences have a token at step t."""
    if t + 1 == len(block.steps):
        return 0
    return block.steps[t + 1] - block.steps[t]


@inlined
def _first_row(block: Block, t: int) -> int:
    """Where step t begins in alpha, which holds one block at a time."""
    return block.steps[t] - block.steps[0]


@inlined
def _rescales(t: int) -> bool:
    return t % _RESCALE_EVERY == _RESCALE_EVERY - 1


@inlined
def _log_mass(mass: float) -> float:
    """A mass so small that it may have lost a state counts as log zero."""
    if mass > _SMALLEST_MASS:
        return np.log(mass)
    return -math.inf


@inlined
def scaled_forward(model: Model, block: Block, passes: Passes) -> float:
    """Fill alpha and the scales. Returns the block's log likelihood, which is not finite if scaling fails."""
    likelihood = 0.0
    for t in range(len(block.steps) - 1):
        first = _first_row(block, t)
        stop = first + _going_at(block, t)
        _forward_step(model, block, t, passes.alpha)
        if _rescales(t):
            for token in range(first, stop):
                mass = dot(passes.alpha[token], model.ones)
                passes.scales[token] = 1.0 / mass
                scale(passes.alpha[token], 1.0 / mass, passes.alpha[token])
                likelihood += _log_mass(mass)
        for last_token in range(first + _going_at(block, t + 1), stop):
            likelihood += _log_mass(dot(passes.alpha[last_token], model.end))
    return likelihood


@inlined
def _forward_step(model: Model, block: Block, t: int, alpha: Floats) -> None:
    """alpha[t] = (alpha[t - 1] @ A) × B[word t]; at the first step, start × B[word 0]."""
    column = alpha[_first_row(block, t) :]
    words = block.words[block.steps[t] : block.steps[t + 1]]
    if t == 0:
        for n in range(len(words)):
            multiply(model.start, model.emission[words[n]], column[n])
        return
    matrix_product(alpha[_first_row(block, t - 1) :], model.transition, column, len(words), adding=False)
    for n in range(len(words)):
        multiply(column[n], model.emission[words[n]], column[n])


@inlined
def scaled_backward(model: Model, block: Block, passes: Passes, sums: Sums) -> bool:
    """Add the block's expected counts to `sums`. Returns whether they can be trusted."""
    beta_sum = 0.0
    for t in range(len(block.steps) - 2, -1, -1):
        going = _going_at(block, t)
        alpha = passes.alpha[_first_row(block, t) :]
        for n in range(_going_at(block, t + 1), going):  # the sentences that end here
            scale(model.end, 1.0 / dot(alpha[n], model.end), passes.beta[n])
            add_product(alpha[n], passes.beta[n], sums.end)
        beta_sum += _count_emissions(model, block, t, passes, sums)
        if t == 0:
            for n in range(going):
                add_product(alpha[n], passes.beta[n], sums.start)
        else:
            # pairs[i, j] += alpha[t - 1, i] × weighted[j], and beta[t - 1] = weighted @ A.T
            previous = passes.alpha[_first_row(block, t - 1) :]
            matrix_product(
                previous.T, passes.weighted[:going], sums.pairs, len(model.transition), adding=True
            )
            matrix_product(passes.weighted, model.transposed, passes.beta, going, adding=False)
    return beta_sum < _LARGEST_BETA


@inlined
def _count_emissions(model: Model, block: Block, t: int, passes: Passes, sums: Sums) -> float:
    """counts[word] += alpha × beta, and weighted = beta × B[word] × scale. Returns the sum of beta."""
    alpha = passes.alpha[_first_row(block, t) :]
    scales = passes.scales[_first_row(block, t) :]
    words = block.words[block.steps[t] : block.steps[t + 1]]
    beta_sum = spread(0.0)
    for n in range(len(words)):
        counts = sums.emission[words[n]]
        emission = model.emission[words[n]]
        factor = spread(1.0)
        if _rescales(t):
            factor = spread(scales[n])
        for j in range(0, len(counts), WIDTH):
            beta = load(passes.beta[n], j)
            store(counts, j, load(counts, j) + load(alpha[n], j) * beta)
            store(passes.weighted[n], j, beta * load(emission, j) * factor)
            beta_sum += beta
    return lane_sum(beta_sum)
