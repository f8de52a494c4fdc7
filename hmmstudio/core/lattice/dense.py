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
from hmmstudio.core.lattice.inference import expected_counts
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.parallel import in_order

_SIDE_BY_SIDE = 128
_BLOCK_TOKENS = 1500  # so that a block's forward table stays in the processor's cache
_CHUNK_TOKENS = 26_000
_CHUNK_STEPS = 500_000_000  # with many states, smaller chunks keep Cancel prompt


def side_by_side(offsets: Ints, sentences: Ints) -> tuple[Ints, Ints]:
    """For sentences in order of falling length: their positions step by step, and each step's size."""
    lengths = offsets[sentences + 1] - offsets[sentences]
    going = np.arange(lengths[0])[:, None] < lengths
    return (offsets[sentences] + np.arange(lengths[0])[:, None])[going], going.sum(axis=1)


class Expectation(NamedTuple):
    log_likelihood: float
    transition: Floats
    emission: Floats
    impossible: Ints  # sentences with no path, which count for nothing


@dataclass(frozen=True)
class _Chunk:
    sentences: Ints
    blocks: Ints
    steps: Ints
    distinct: Ints  # each chunk works on a copy of only the rows that it uses
    rows: Ints


class DenseBatch:
    """Sentences laid out once, for any number of E-steps. None may be empty."""

    def __init__(self, offsets: Ints, rows: Ints, shape: tuple[int, int]) -> None:
        self._offsets, self._rows, self._shape = offsets, rows, shape
        lengths = np.diff(offsets)
        order = np.argsort(-lengths, kind="stable")
        tokens = max(min(_CHUNK_TOKENS, _CHUNK_STEPS // shape[1] ** 2), 1)
        self._chunks = [self._chunk(order[part]) for part in batches(offsets_of(lengths[order]), tokens)]

    def _chunk(self, sentences: Ints) -> _Chunk:
        laid_out, at = [], 0
        while at < len(sentences):
            longest = self._offsets[sentences[at] + 1] - self._offsets[sentences[at]]
            width = 1 if longest > 20_000 else min(max(_BLOCK_TOKENS // longest // 8 * 8, 16), _SIDE_BY_SIDE)
            laid_out.append(side_by_side(self._offsets, sentences[at : at + width]))
            at += width
        positions, sizes = zip(*laid_out, strict=True)
        rows = self._rows[np.concatenate(positions)]
        blocks, steps = offsets_of([len(each) for each in sizes]), offsets_of(np.concatenate(sizes))
        return _Chunk(sentences, blocks, steps, *renumber(rows, self._shape[0]))

    def expect(self, transition: Floats, emission: Floats, factors: Floats | None = None) -> Expectation:
        """From probabilities. Each column of `emission` is first multiplied by its factor, if there are any."""
        from hmmstudio.core.lattice import dense_kernels

        assert emission.shape == self._shape and transition.shape == (self._shape[1] + 1,) * 2
        transition, emission = frozen(transition), frozen(emission)
        scaling = frozen(np.ones(self._shape[1]) if factors is None else factors)

        def count(chunk: _Chunk) -> Expectation:
            own = dense_kernels.padded_rows(emission, chunk.distinct, scaling)
            return Expectation(
                *dense_kernels.expect(chunk.blocks, chunk.steps, chunk.rows, transition, own),
                chunk.sentences[:0],
            )

        total, transitions, emissions, dead = 0.0, np.zeros(transition.shape), np.zeros(self._shape), []
        for chunk, part in zip(self._chunks, in_order(count, self._chunks), strict=True):
            if part.log_likelihood == -np.inf:
                part = self._in_log_space(chunk, transition, emission[chunk.distinct] * scaling)
            total += part.log_likelihood
            transitions += part.transition
            dense_kernels.add_rows(emissions, chunk.distinct, part.emission)
            dead.append(part.impossible)
        return Expectation(total, transitions, emissions, np.sort(np.concatenate(dead)))

    def _in_log_space(self, chunk: _Chunk, transition: Floats, emission: Floats) -> Expectation:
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
