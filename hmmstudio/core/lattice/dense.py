"""Expected counts for dense first-order models, by matrix products. The fast path of Baum-Welch."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, batches, gather_rows, log, offsets_of, renumber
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


def single_threaded_blas() -> AbstractContextManager[Any]:
    """Our own threads already fill the cores, and these products are too small to share out."""
    return _blas().limit(limits=1, user_api="blas")


@cache
def _blas() -> Any:
    import scipy.linalg.cython_blas  # noqa: F401  (numba's BLAS, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@dataclass(frozen=True)
class _Chunk:
    sentences: Ints
    blocks: Ints
    steps: Ints
    rows: Ints
    distinct: Ints  # each chunk counts only the rows that it uses
    count_rows: Ints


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
            width = 1 if longest > 20_000 else int(np.clip(_BLOCK_TOKENS // longest, 32, _SIDE_BY_SIDE))
            laid_out.append(side_by_side(self._offsets, sentences[at : at + width]))
            at += width
        positions, sizes = zip(*laid_out, strict=True)
        rows = self._rows[np.concatenate(positions)]
        blocks, steps = offsets_of([len(each) for each in sizes]), offsets_of(np.concatenate(sizes))
        return _Chunk(sentences, blocks, steps, rows, *renumber(rows, self._shape[0]))

    def expect(self, transition: Floats, emission: Floats) -> tuple[float, Floats, Floats, Ints]:
        """From probabilities: the log likelihood, both tables' counts, and the sentences with no path."""
        from hmmstudio.core.lattice import dense_kernels

        assert emission.shape == self._shape and transition.shape == (self._shape[1] + 1,) * 2

        def count(chunk: _Chunk) -> tuple[float, Floats, Floats, Ints] | None:
            counts = np.zeros(transition.shape), np.zeros((len(chunk.distinct), self._shape[1]))
            likelihood = dense_kernels.expect(
                chunk.blocks, chunk.steps, chunk.rows, chunk.count_rows, transition, emission, counts
            )
            return (likelihood, *counts, chunk.sentences[:0]) if np.isfinite(likelihood) else None

        total, transitions, emissions, dead = 0.0, np.zeros(transition.shape), np.zeros(self._shape), []
        with single_threaded_blas():
            for chunk, scaled in zip(self._chunks, in_order(count, self._chunks), strict=True):
                part = scaled or self._in_log_space(chunk, transition, emission)
                total += part[0]
                transitions += part[1]
                dense_kernels.add_rows(emissions, chunk.distinct, part[2])
                dead.append(part[3])
        return total, transitions, emissions, np.sort(np.concatenate(dead))

    def _in_log_space(
        self, chunk: _Chunk, transition: Floats, emission: Floats
    ) -> tuple[float, Floats, Floats, Ints]:
        positions, offsets = gather_rows(self._offsets, chunk.sentences)
        rows = np.searchsorted(chunk.distinct, self._rows[positions])
        nodes = SparseRows.from_dense(log(emission[chunk.distinct]))
        counts = expected_counts(Lattice(offsets, rows, nodes, log(transition)))
        alive = np.isfinite(counts.log_likelihoods)
        emitted = counts.nodes.reshape(len(chunk.distinct), -1)
        return float(counts.log_likelihoods[alive].sum()), counts.transition, emitted, chunk.sentences[~alive]
