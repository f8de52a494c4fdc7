"""Best paths, likelihoods and expected counts for many sentences, on every core."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, batches, offsets_of
from hmmstudio.core.lattice.backward import Counts, count_sentences, zero_counts
from hmmstudio.core.lattice.forward import score_sentences
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.viterbi import decode_sentences
from hmmstudio.core.parallel import in_order

_MOVES_PER_CHUNK = 8_000_000
_MOVES_PER_TOKEN = 300  # what a position costs before any of its moves


class ExpectedCounts(NamedTuple):
    """Each table has the shape of the scores that it counts."""

    log_likelihoods: Floats  # (sentences,)
    transition: Floats
    nodes: Floats
    edge: Floats


def _chunks(lattice: Lattice, moves: int = _MOVES_PER_CHUNK) -> list[range]:
    """Cut by work alone, never by the number of threads, so that sums come out the same everywhere."""
    if len(lattice) == 1:
        return [range(1)]
    work_before = offsets_of(lattice.moves + _MOVES_PER_TOKEN)
    return batches(work_before[lattice.offsets], moves)


def best_paths(lattice: Lattice) -> tuple[Ints, Floats]:
    """Viterbi: a tag per position (-1 throughout a sentence with no path), and each path's log score."""
    tables = lattice.tables
    paths = np.empty(len(lattice.rows), np.int32)
    scores = np.empty(len(lattice))
    decode = decode_sentences.for_size(lattice.work)
    list(in_order(lambda chunk: decode(tables, chunk.start, chunk.stop, paths, scores), _chunks(lattice)))
    return paths, scores


def log_likelihoods(lattice: Lattice) -> Floats:
    """Forward: the log of the total probability of each sentence's paths, (sentences,)."""
    tables = lattice.tables
    totals = np.empty(len(lattice))
    score = score_sentences.for_size(lattice.work)
    list(in_order(lambda chunk: score(tables, chunk.start, chunk.stop, totals), _chunks(lattice)))
    return totals


def expected_counts(lattice: Lattice) -> ExpectedCounts:
    """Forward-backward: how often each score is used, on average over the paths, in all the sentences."""
    tables = lattice.tables
    totals = np.empty(len(lattice))
    count = count_sentences.for_size(3 * lattice.work)

    def counts_of(chunk: range) -> Counts:
        counts = zero_counts(tables)
        count(tables, chunk.start, chunk.stop, totals, counts)
        return counts

    sums = zero_counts(tables)
    for counts in in_order(counts_of, _chunks(lattice)):
        for running, part in zip(sums, counts, strict=True):
            running += part
    without_boundary = sums.node[:-1]
    return ExpectedCounts(totals, sums.transition, without_boundary, sums.edge)


def posteriors(lattice: Lattice) -> SparseRows:
    """P(tag | sentence), with a row per position."""
    nodes = lattice.nodes.take(lattice.rows)
    unshared = replace(lattice, rows=np.arange(len(nodes)), nodes=nodes)
    tables = unshared.tables
    totals = np.empty(len(lattice))
    counts = Counts(np.empty((0, 0)), np.zeros(len(tables.node)), np.empty(0))  # no two chunks share a node
    count = count_sentences.for_size(3 * lattice.work)
    chunks = _chunks(lattice, _MOVES_PER_CHUNK // 4)
    list(in_order(lambda chunk: count(tables, chunk.start, chunk.stop, totals, counts), chunks))
    return nodes.with_values(counts.node[:-1])
