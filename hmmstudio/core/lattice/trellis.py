"""One sentence's lattice, filled in by the same kernels that tag a corpus, with every cell kept."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.errors import StudioError
from hmmstudio.core.lattice.backward import backward, zero_counts
from hmmstudio.core.lattice.forward import forward, log_likelihood
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.layout import FIRST_WORD, cell_count, cells_of, edges_of, entries_of, slots_of
from hmmstudio.core.lattice.viterbi import backtrace, viterbi

VIEWS = ("viterbi", "forward", "backward", "posterior")
MAX_STEPS = 2e9
_TIE = 1e-12


def ties_with(scores: Floats, best: float) -> np.ndarray:
    """Equal but for the rounding of sums taken in another order."""
    return scores >= best - _TIE * max(1.0, abs(best))


def _check_second_order_size(sizes: Ints) -> None:
    steps = float((sizes * np.roll(sizes, 1) * np.roll(sizes, 2)).sum())
    if steps > MAX_STEPS:
        raise StudioError(
            f"Without pruning, this sentence needs {steps:.0e} steps, and the limit is {MAX_STEPS:.0e}."
        )


class Factors(NamedTuple):
    """The three log scores that add up to a move's."""

    transition: Floats
    node: Floats
    edge: Floats


class Trellis:
    """Positions run from 0 to T - 1; -1 is the start and T the end. All values are logs."""

    def __init__(self, lattice: Lattice) -> None:
        assert len(lattice) == 1
        self.lattice = lattice
        self._tables = lattice.tables
        self._slots = slots_of.for_size(lattice.work)(self._tables, 0)
        if self.is_second_order:
            _check_second_order_size(self._slots.size)
        self._viterbi = np.empty(cell_count(self._slots))
        viterbi.for_size(lattice.work)(self._tables, self._slots, self._viterbi)
        path = np.empty(len(self), np.int32)
        trace = backtrace.for_size(lattice.work)
        self.best_score = float(trace(self._tables, self._slots, self._viterbi, path))
        self.path: Ints | None = None
        if self.best_score > -math.inf:
            self.path = path

    def __len__(self) -> int:
        return len(self.lattice.rows)

    @property
    def is_second_order(self) -> bool:
        return self.lattice.context is not None

    @cached_property
    def _forward(self) -> Floats:
        alpha = np.empty(cell_count(self._slots))
        room = np.empty(self.lattice.boundary + 1)
        forward.for_size(self.lattice.work)(self._tables, self._slots, alpha, room)
        return alpha

    @cached_property
    def _backward(self) -> Floats:
        beta = np.empty(cell_count(self._slots))
        room = np.empty(self.lattice.boundary + 1)
        run = backward.for_size(2 * self.lattice.work)
        run(self._tables, self._slots, self._forward, beta, zero_counts(self._tables), room)
        return beta

    @cached_property
    def _posterior(self) -> Floats:
        joint = self._forward + self._backward
        if self.path is None:
            return joint
        return joint - self.total

    @cached_property
    def total(self) -> float:
        """The log of the total probability of all paths."""
        return float(log_likelihood(self._slots, self._forward))

    def candidates(self, t: int) -> Ints:
        """The tags that position t may have, rising."""
        return self._tables.tags[entries_of(self._slots, t + FIRST_WORD)].view(np.int32)

    def _node(self, t: int) -> Floats:
        """(candidates,)"""
        return self._tables.node[entries_of(self._slots, t + FIRST_WORD)]

    def _edge(self, t: int, i: Ints | int, j: Ints | int) -> Floats | float:
        if self.lattice.edge is None:
            return 0.0
        return self.lattice.edge[edges_of(self._slots, t + FIRST_WORD)][i * len(self.candidates(t)) + j]

    def index_of(self, t: int, tag: int) -> int | None:
        """A tag's place among the candidates of position t, if it is one."""
        found = np.flatnonzero(self.candidates(t) == tag)
        if len(found) == 0:
            return None
        return int(found[0])

    def cells(self, view: str, t: int) -> Floats:
        """(previous candidates, candidates) in a second-order lattice; otherwise a single row."""
        slot = t + FIRST_WORD
        histories = 1
        if self.is_second_order:
            histories = self._slots.size[slot - 1]
        scores = getattr(self, f"_{view}")
        return scores[cells_of(self._slots, slot)].reshape(histories, self._slots.size[slot])

    def column(self, view: str, t: int) -> Floats:
        """One value per candidate. Over several histories: the best, the sum, or (backward) the mean."""
        cells = self.cells(view, t)
        if len(cells) == 1:
            return cells[0]
        if view == "viterbi":
            return cells.max(axis=0, initial=-np.inf)
        if view == "backward":
            alpha = self.column("forward", t)
            joint = np.logaddexp.reduce(cells + self.cells("forward", t), axis=0, initial=-np.inf)
            return joint - np.where(alpha > -np.inf, alpha, 0.0)
        return np.logaddexp.reduce(cells, axis=0, initial=-np.inf)

    def grid(self, view: str) -> Floats:
        """(positions, tags), with log zero where a tag is not a candidate."""
        grid = np.full((len(self), self.lattice.boundary), -np.inf)
        for t in range(len(self)):
            grid[t, self.candidates(t)] = self.column(view, t)
        return grid

    def factors(self, t: int, h: Ints | int, i: Ints | int, j: Ints | int) -> Factors:
        """The step into position t. h, i and j index the candidates of t - 2, t - 1 and t, and broadcast."""
        lattice = self.lattice
        row = self.candidates(t - 1)[i]
        if lattice.context is not None:
            row = lattice.context[self.candidates(t - 2)[h], row]
        transition = lattice.transition[row, self.candidates(t)[j]]
        return Factors(*np.broadcast_arrays(transition, self._node(t)[j], self._edge(t, i, j)))

    def incoming(self, view: str, t: int, j: int) -> tuple[Floats, Factors]:
        """The cells of t - 1, and the step from each of them to candidate j."""
        before = self.cells(view, t - 1)
        histories, previous = before.shape
        h = np.arange(histories)[:, None]
        i = np.arange(previous)[None, :]
        return before, self.factors(t, h, i, j)

    def path_factors(self, tags: Ints) -> Floats:
        """(T + 1, 3): the transition, node and edge of each step of any tagging, the end included."""
        boundary = self.lattice.boundary
        padded = [boundary, boundary, *tags.tolist(), boundary]
        return np.array([self._tag_factors(t, *padded[t : t + 3]) for t in range(len(self) + 1)])

    def _tag_factors(self, t: int, earlier: int, previous: int, tag: int) -> list[Floats | float]:
        """Like `factors`, for tags that need not be candidates."""
        row = previous
        if self.lattice.context is not None:
            row = self.lattice.context[earlier, previous]
        transition = self.lattice.transition[row, tag]
        i = self.index_of(t - 1, previous)
        j = self.index_of(t, tag)
        if j is None:
            return [transition, -math.inf, 0.0]
        if i is None:
            return [transition, self._node(t)[j], 0.0]
        return [transition, self._node(t)[j], self._edge(t, i, j)]

    @cached_property
    def dead_end(self) -> int | None:
        """The first position that no path reaches; T if paths reach the last word but cannot end."""
        if self.path is not None:
            return None
        return next(t for t in range(len(self) + 1) if not np.isfinite(self.cells("viterbi", t)).any())
