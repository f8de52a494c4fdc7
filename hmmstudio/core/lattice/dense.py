"""Expected counts for dense first-order models, by matrix products. The fast path of Baum-Welch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import (
    Floats,
    Ints,
    SparseRows,
    batches,
    frozen,
    gather_rows,
    log,
    offsets_of,
    renumber,
)
from hmmstudio.core.lattice import dense_kernels
from hmmstudio.core.lattice.inference import expected_counts
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.vector_rows import TILE
from hmmstudio.core.parallel import in_order

_FEWEST_SIDE_BY_SIDE = 16
_MOST_SIDE_BY_SIDE = 128
_LONE_SENTENCE_TOKENS = 20_000  # a longer sentence has a block to itself
_BLOCK_TOKENS = 1500  # so that a block's forward table stays in the processor's cache
_CHUNK_TOKENS = 26_000
_CHUNK_STEPS = 500_000_000  # with many states, smaller chunks keep Cancel prompt


def side_by_side(offsets: Ints, sentences: Ints) -> tuple[Ints, Ints]:
    """For sentences in order of falling length: their positions step by step, and each step's size."""
    lengths = offsets[sentences + 1] - offsets[sentences]
    step = np.arange(lengths[0])[:, None]
    going = step < lengths  # (steps, sentences)
    positions = offsets[sentences] + step
    return positions[going], going.sum(axis=1)


def _sentences_per_block(longest: int) -> int:
    if longest > _LONE_SENTENCE_TOKENS:
        return 1
    fitting = _BLOCK_TOKENS // longest // TILE * TILE
    return min(max(fitting, _FEWEST_SIDE_BY_SIDE), _MOST_SIDE_BY_SIDE)


class Expectation(NamedTuple):
    """The result of an E-step."""

    log_likelihood: float
    transition: Floats  # (K + 1, K + 1) expected counts
    emission: Floats  # (words, K) expected counts
    impossible: Ints  # sentences with no path, which count for nothing


@dataclass(frozen=True)
class _Chunk:
    """One thread's job. `dense_kernels.expect` explains blocks, steps and rows."""

    sentences: Ints
    blocks: Ints
    steps: Ints
    distinct: Ints  # each chunk works on a copy of only the rows that it uses
    rows: Ints


class DenseBatch:
    """Sentences laid out once, for any number of E-steps. None may be empty.

    `rows` gives each token's row of the emission table, whose `shape` is (words, K).
    """

    def __init__(self, offsets: Ints, rows: Ints, shape: tuple[int, int]) -> None:
        self._offsets = offsets
        self._rows = rows
        self._words, self._tags = shape
        lengths = np.diff(offsets)
        order = np.argsort(-lengths, kind="stable")
        tokens = max(min(_CHUNK_TOKENS, _CHUNK_STEPS // self._tags**2), 1)
        self._chunks = [self._chunk(order[part]) for part in batches(offsets_of(lengths[order]), tokens)]

    def _chunk(self, sentences: Ints) -> _Chunk:
        positions = []
        step_sizes = []
        waiting = sentences
        while len(waiting):
            longest = self._offsets[waiting[0] + 1] - self._offsets[waiting[0]]
            count = _sentences_per_block(longest)
            block_positions, block_sizes = side_by_side(self._offsets, waiting[:count])
            positions.append(block_positions)
            step_sizes.append(block_sizes)
            waiting = waiting[count:]
        blocks = offsets_of([len(sizes) for sizes in step_sizes])
        steps = offsets_of(np.concatenate(step_sizes))
        distinct, rows = renumber(self._rows[np.concatenate(positions)], self._words)
        return _Chunk(sentences, blocks, steps, distinct, rows)

    def expect(self, transition: Floats, emission: Floats, factors: Floats | None = None) -> Expectation:
        """The E-step, from probabilities: transition is (K + 1, K + 1) and emission (words, K).

        Each column of `emission` is first multiplied by its factor, if there are any.
        """
        assert emission.shape == (self._words, self._tags)
        assert transition.shape == (self._tags + 1, self._tags + 1)
        if factors is None:
            factors = np.ones(self._tags)
        transition = frozen(transition)
        emission = frozen(emission)
        scaling = frozen(factors)

        def count(chunk: _Chunk) -> Expectation:
            take_rows = dense_kernels.padded_rows.for_size(len(chunk.distinct) * self._tags)
            own = take_rows(emission, chunk.distinct, scaling)
            counts = dense_kernels.expect(chunk.blocks, chunk.steps, chunk.rows, transition, own)
            return Expectation(*counts, impossible=chunk.sentences[:0])

        likelihood = 0.0
        transition_counts = np.zeros(transition.shape)
        emission_counts = np.zeros(emission.shape)
        impossible = []
        for chunk, part in zip(self._chunks, in_order(count, self._chunks), strict=True):
            if part.log_likelihood == -np.inf:
                part = self._in_log_space(chunk, transition, emission[chunk.distinct] * scaling)
            likelihood += part.log_likelihood
            transition_counts += part.transition
            add_rows = dense_kernels.add_rows.for_size(part.emission.size)
            add_rows(emission_counts, chunk.distinct, part.emission)
            impossible.append(part.impossible)
        return Expectation(
            likelihood, transition_counts, emission_counts, np.sort(np.concatenate(impossible))
        )

    def _in_log_space(self, chunk: _Chunk, transition: Floats, emission: Floats) -> Expectation:
        """Slower, and exact where scaling would lose a state."""
        positions, offsets = gather_rows(self._offsets, chunk.sentences)
        rows = np.searchsorted(chunk.distinct, self._rows[positions])
        counts = expected_counts(
            Lattice(offsets, rows, SparseRows.from_dense(log(emission)), log(transition))
        )
        alive = np.isfinite(counts.log_likelihoods)
        likelihood = float(counts.log_likelihoods[alive].sum())
        return Expectation(
            likelihood, counts.transition, counts.nodes.reshape(emission.shape), chunk.sentences[~alive]
        )
