"""Best paths, likelihoods and expected counts for many sentences, on every core."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, batches, offsets_of
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.parallel import in_order

_STEPS_PER_CHUNK = 8_000_000
_STEPS_PER_TOKEN = 300  # what a position costs before any of its edges


class ExpectedCounts(NamedTuple):
    """Each table has the shape of the scores that it counts."""

    log_likelihoods: Floats  # per sentence
    transition: Floats
    nodes: Floats
    edge: Floats


def _chunks(lattice: Lattice) -> list[range]:
    """Cut by work alone, never by the number of threads, so that sums come out the same everywhere."""
    sizes = np.diff(lattice.nodes.starts)[lattice.rows]
    steps = sizes * np.roll(sizes, 1) * (1 if lattice.context is None else np.roll(sizes, 2))
    return batches(offsets_of(steps + _STEPS_PER_TOKEN)[lattice.offsets], _STEPS_PER_CHUNK)


def best_paths(lattice: Lattice) -> tuple[Ints, Floats]:
    """A tag per position (-1 throughout a sentence with no path), and each path's log score."""
    from hmmstudio.core.lattice import recurrences

    paths, scores, packed = np.empty(len(lattice.rows), np.int32), np.empty(len(lattice)), lattice.packed
    list(
        in_order(
            lambda chunk: recurrences.best_paths(packed, chunk.start, chunk.stop, paths, scores),
            _chunks(lattice),
        )
    )
    return paths, scores


def zero_counts(lattice: Lattice) -> tuple[Floats, Floats, Floats]:
    edges = 0 if lattice.edge is None else len(lattice.edge)
    return np.zeros(lattice.transition.shape), np.zeros(len(lattice.nodes.values) + 1), np.zeros(edges)


def log_likelihoods(lattice: Lattice) -> Floats:
    from hmmstudio.core.lattice import recurrences

    totals, packed, none = (
        np.empty(len(lattice)),
        lattice.packed,
        (np.zeros((0, 0)), np.zeros(0), np.zeros(0)),
    )
    list(
        in_order(
            lambda chunk: recurrences.likelihoods(packed, chunk.start, chunk.stop, totals, none),
            _chunks(lattice),
        )
    )
    return totals


def expected_counts(lattice: Lattice) -> ExpectedCounts:
    from hmmstudio.core.lattice import recurrences

    totals, packed = np.empty(len(lattice)), lattice.packed

    def count(chunk: range) -> tuple[Floats, Floats, Floats]:
        counts = zero_counts(lattice)
        recurrences.likelihoods(packed, chunk.start, chunk.stop, totals, counts)
        return counts

    sums = zero_counts(lattice)
    for counts in in_order(count, _chunks(lattice)):
        for running, part in zip(sums, counts, strict=True):
            running += part
    return ExpectedCounts(totals, sums[0], sums[1][:-1], sums[2])


def posteriors(lattice: Lattice) -> SparseRows:
    """P(tag | sentence), with a row per position."""
    nodes = lattice.nodes.take(lattice.rows)
    return nodes.with_values(expected_counts(replace(lattice, rows=np.arange(len(nodes)), nodes=nodes)).nodes)
