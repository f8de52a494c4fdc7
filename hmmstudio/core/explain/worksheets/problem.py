"""A sentence and the tables that are printed for it. The key is computed from these numbers alone.

With K states, id K is the boundary. With T words, step t leads into word t, and step T into the end.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows, log, ratio
from hmmstudio.core.document import Text
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.trellis import Trellis


class Given(NamedTuple):
    """A printed table. In an HMM, each row is a distribution, or a part of one."""

    symbol: str
    caption: Text
    corner: str
    rows: list[Text]
    columns: list[Text]
    values: Floats  # (rows, columns)


class Entry(NamedTuple):
    """A cell of a printed table."""

    table: int
    row: int
    column: int


class Move(NamedTuple):
    """From state i to state j, in step t."""

    t: int
    i: int
    j: int


class Wording(NamedTuple):
    """How formulas write a step, and what the sheet calls things."""

    first: str  # into state j at the first word
    into: str  # from i to j at word t
    out_of: str  # from i at word t to j
    last: str  # from i to the end; empty if stopping costs nothing
    factors: str  # the same in words
    state: str = "tag"
    score: str = "probability"


@dataclass(frozen=True, eq=False)
class Problem:
    """The score of a move is the product of its entries. A move that is not listed is impossible."""

    words: list[str]
    states: list[Text]
    tables: list[Given]
    moves: Mapping[Move, tuple[Entry, ...]]
    wording: Wording
    note: Text = ()  # what a student needs to know about the tables

    @property
    def boundary(self) -> int:
        """K"""
        return len(self.states)

    def factors(self, move: Move) -> list[float]:
        """The printed numbers that a move multiplies."""
        return [self.tables[table].values.item(row, column) for table, row, column in self.moves[move]]

    @cached_property
    def steps(self) -> Floats:
        """(T + 1, K + 1, K + 1): the score of each move."""
        steps = np.zeros((len(self.words) + 1, self.boundary + 1, self.boundary + 1))
        for move in self.moves:
            steps[move] = math.prod(self.factors(move))
        return steps

    @cached_property
    def trellis(self) -> Trellis:
        """Of a lattice in which every state is a candidate everywhere, and all scores are on the edges."""
        size = self.boundary
        length = len(self.words)
        blocks = [self.steps[0, size, :size], *self.steps[1:-1, :size, :size], self.steps[-1, :size, size]]
        edge = log(np.concatenate([block.ravel() for block in blocks]))
        starts = np.cumsum([0, *(block.size for block in blocks[:-1])])
        nodes = SparseRows.from_dense(np.zeros((1, size)), np.ones((1, size), bool))
        transition = np.zeros((size + 1, size + 1))
        offsets = np.array([0, length])
        return Trellis(Lattice(offsets, np.zeros(length, int), nodes, transition, None, edge, starts))

    def cells(self, view: str) -> Floats:
        """(T + 2, K + 1), as plain numbers. Row t is word t; row T is the end, and row −1 the start."""
        if view not in self._filled:
            self._filled[view] = self._cells(view)
        return self._filled[view]

    @cached_property
    def _filled(self) -> dict[str, Floats]:
        return {}

    def _cells(self, view: str) -> Floats:
        trellis = self.trellis
        cells = np.zeros((len(self.words) + 2, self.boundary + 1))
        cells[:-2, :-1] = np.exp(trellis.grid(view))
        cells[-2, -1] = np.exp(trellis.column(view, len(self.words))[0])
        cells[-1, -1] = np.exp(trellis.column(view, -1)[0])
        return cells

    @cached_property
    def expected_moves(self) -> Floats:
        """(T + 1, K + 1, K + 1): ξ[t, i, j] = α[t − 1, i] × step[t, i, j] × β[t, j] / P(words)."""
        before = np.roll(self.cells("forward"), 1, axis=0)[:-1]
        after = self.cells("backward")[:-1]
        return before[:, :, None] * self.steps * after[:, None, :] / np.exp(self.trellis.total)

    @cached_property
    def expected_counts(self) -> list[Floats]:
        """For each table, the sum of ξ over the moves that use each entry."""
        counts: list[Floats] = [np.zeros(table.values.shape) for table in self.tables]
        for move, entries in self.moves.items():
            for table, row, column in entries:
                counts[table][row, column] += self.expected_moves[move]
        return counts

    def reestimated(self) -> list[Floats]:
        """For each table, its expected counts divided by the sum of their row."""
        return [ratio(counts, counts.sum(axis=1, keepdims=True)) for counts in self.expected_counts]
