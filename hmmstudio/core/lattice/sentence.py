"""One sentence at a time, for kernels that make its scores too.

Making and checking a `Lattice` takes longer than decoding a short sentence, so these work on bare arrays.
"""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, frozen
from hmmstudio.core.bound import Bound
from hmmstudio.core.compiled import kernel
from hmmstudio.core.lattice.layout import Tables
from hmmstudio.core.lattice.viterbi import decode_sentences

_NO_ROWS = np.empty((0, 0))


class Rows(NamedTuple):
    """`SparseRows` as bare arrays, with tags for columns."""

    starts: Ints
    tags: Ints
    values: Floats


def bare(rows: SparseRows) -> Rows:
    """Nothing is copied."""
    return Rows(rows.starts, rows.columns, rows.values)


@kernel
def one_sentence(length: int) -> Ints:
    """Its offsets."""
    offsets = np.zeros(2, np.int64)
    offsets[1] = length
    return offsets


@kernel
def in_order_rows(length: int) -> Ints:
    """A row of its own for each position."""
    rows = np.empty(length, np.int32)
    for t in range(length):
        rows[t] = t
    return rows


@kernel
def tables_of(nodes: Rows, transition: Floats, context: Ints, edge: Floats, edge_starts: Ints) -> Tables:
    """`nodes` has a row for each position."""
    length = len(nodes.starts) - 1
    entries = nodes.starts[length]
    tags = np.empty(entries + 1, np.uint32)
    node = np.zeros(entries + 1)
    for entry in range(entries):
        tags[entry] = nodes.tags[entry]
        node[entry] = nodes.values[entry]
    tags[entries] = transition.shape[1] - 1
    offsets = one_sentence(length)
    rows = in_order_rows(length)
    return Tables(offsets, rows, nodes.starts, tags, node, transition, context, edge, edge_starts)


@kernel
def _fill_path(transition: Floats, known: Rows, words: Ints, others: Floats, path: Ints) -> None:
    size = transition.shape[1] - 1
    room = len(words) * size
    nodes = Rows(np.zeros(len(words) + 1, np.int64), np.empty(room, np.int32), np.empty(room))
    at = 0
    used = 0
    for t in range(len(words)):
        if words[t] >= 0:
            for entry in range(known.starts[words[t]], known.starts[words[t] + 1]):
                nodes.tags[at] = known.tags[entry]
                nodes.values[at] = known.values[entry]
                at += 1
        else:
            for tag in range(size):
                nodes.tags[at] = tag
                nodes.values[at] = others[used, tag]
                at += 1
            used += 1
        nodes.starts[t + 1] = at
    tables = tables_of(nodes, transition, np.empty((0, 0), np.int32), np.empty(0), np.empty(0, np.int64))
    decode_sentences(tables, 0, 1, path, np.empty(1))


class FirstOrderDecoder:
    """Best paths where there are only transitions, (K + 1, K + 1), and nodes. With no path, every tag is -1."""

    def __init__(self, transition: Floats, known: SparseRows | None = None) -> None:
        """`known` has a row of nodes for each word that has an id."""
        self._known = bare(known or SparseRows.from_dense(np.empty((0, len(transition) - 1))))
        self._moves_per_word = transition.size + 30
        self._fill = Bound(_fill_path, frozen(transition))

    def of_words(self, words: Ints, others: Floats = _NO_ROWS) -> Ints:
        """Each word whose id is -1 takes the next row of `others`, (such words, K)."""
        return self._path(self._known, words, others)

    def of_scores(self, scores: Floats) -> Ints:
        """Where every tag is a candidate. scores is (T, K)."""
        words = np.empty(len(scores), np.int64)
        words.fill(-1)
        return self._path(self._known, words, scores)

    def of_nodes(self, nodes: SparseRows) -> Ints:
        """`nodes` has a row for each position."""
        return self._path(bare(nodes), np.arange(len(nodes), dtype=np.int64), _NO_ROWS)

    def _path(self, known: Rows, words: Ints, others: Floats) -> Ints:
        path = np.empty(len(words), np.int32)
        self._fill.run(len(words) * self._moves_per_word, known, words, others, path)
        return path
