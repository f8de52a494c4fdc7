"""One sentence's lattice, filled in by the same kernels that tag a corpus, with every cell kept."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.errors import StudioError
from hmmstudio.core.lattice.inference import zero_counts
from hmmstudio.core.lattice.lattice import Lattice

VIEWS = ("viterbi", "forward", "backward", "posterior")
MAX_STEPS = 2e9
_TIE = 1e-12


def ties_with(scores: Floats, best: float) -> np.ndarray:
    """Equal but for the rounding of sums taken in another order."""
    return scores >= best - _TIE * max(1.0, abs(best))


def _second_order_steps(sizes: Ints) -> float:
    return float((sizes * np.roll(sizes, 1) * np.roll(sizes, 2)).sum())


class Factors(NamedTuple):
    transition: Floats
    node: Floats
    edge: Floats


class Trellis:
    """Positions run from 0 to T - 1; -1 is the start and T the end. All values are logs."""

    def __init__(self, lattice: Lattice) -> None:
        from hmmstudio.core.lattice import recurrences

        assert len(lattice) == 1
        self.lattice, self._kernels = lattice, recurrences
        self._slots = recurrences.slots_of(lattice.packed, 0)
        if self.is_second_order and (steps := _second_order_steps(self._slots[1][:-1])) > MAX_STEPS:
            raise StudioError(
                f"Without pruning, this sentence needs {steps:.0e} steps, and the limit is {MAX_STEPS:.0e}."
            )
        self._viterbi = recurrences.viterbi(lattice.packed, self._slots)
        path = np.empty(len(self), np.int32)
        self.best_score = float(recurrences.backtrace(lattice.packed, self._slots, self._viterbi, path))
        self.path = path if self.best_score > -math.inf else None

    def __len__(self) -> int:
        return len(self.lattice.rows)

    @property
    def is_second_order(self) -> bool:
        return self.lattice.context is not None

    @cached_property
    def _forward(self) -> Floats:
        return self._kernels.forward(self.lattice.packed, self._slots)

    @cached_property
    def _backward(self) -> Floats:
        return self._kernels.backward(
            self.lattice.packed, self._slots, self._forward, zero_counts(self.lattice)
        )

    @cached_property
    def _posterior(self) -> Floats:
        return self._forward + self._backward - (self.total if self.path is not None else 0.0)

    @cached_property
    def total(self) -> float:
        return float(self._kernels.total(self._slots, self._forward))

    def _entries(self, t: int) -> slice:
        low, size = self._slots[0][t + 2], self._slots[1][t + 2]
        return slice(low, low + size)

    def candidates(self, t: int) -> Ints:
        return self.lattice.packed[3][self._entries(t)].view(np.int32)

    def index_of(self, t: int, tag: int) -> int | None:
        found = np.flatnonzero(self.candidates(t) == tag)
        return int(found[0]) if len(found) else None

    def cells(self, view: str, t: int) -> Floats:
        """(previous candidates, candidates) in a second-order lattice; otherwise a single row."""
        _, size, at, _ = self._slots
        depth = size[t + 1] if self.is_second_order else 1
        return getattr(self, f"_{view}")[at[t + 2] : at[t + 3]].reshape(depth, size[t + 2])

    def column(self, view: str, t: int) -> Floats:
        """One value per candidate. Over several histories: the best, the sum, or (backward) the mean."""
        cells = self.cells(view, t)
        if len(cells) == 1:
            return cells[0]
        if view == "backward":
            forward = self.column("forward", t)
            joint = np.logaddexp.reduce(cells + self.cells("forward", t), axis=0, initial=-np.inf)
            return joint - np.where(forward > -np.inf, forward, 0.0)
        return (np.maximum if view == "viterbi" else np.logaddexp).reduce(cells, axis=0, initial=-np.inf)

    def grid(self, view: str) -> Floats:
        """(positions, tags), with log zero where a tag is not a candidate."""
        grid = np.full((len(self), self.lattice.boundary), -np.inf)
        for t in range(len(self)):
            grid[t, self.candidates(t)] = self.column(view, t)
        return grid

    def factors(self, t: int, h: Ints | int, i: Ints | int, j: Ints | int) -> Factors:
        """The step into position t. h, i and j index the candidates of t - 2, t - 1 and t, and broadcast."""
        lattice, edge_at = self.lattice, self._slots[3][t + 2]
        row = self.candidates(t - 1)[i]
        if lattice.context is not None:
            row = lattice.context[self.candidates(t - 2)[h], row]
        transition = lattice.transition[row, self.candidates(t)[j]]
        node = lattice.packed[4][self._entries(t)][j]
        edge = 0.0 if lattice.edge is None else lattice.edge[edge_at + i * len(self.candidates(t)) + j]
        return Factors(*np.broadcast_arrays(transition, node, edge))

    def incoming(self, view: str, t: int, j: int) -> tuple[Floats, Factors]:
        """The cells of t - 1, and the step from each of them to candidate j."""
        before = self.cells(view, t - 1)
        return before, self.factors(t, np.arange(len(before))[:, None], np.arange(before.shape[1])[None], j)

    def path_factors(self, tags: Ints) -> Floats:
        """(T + 1, 3): the transition, node and edge of each step of any tagging, the end included."""
        lattice = self.lattice
        padded = [lattice.boundary, lattice.boundary, *tags.tolist(), lattice.boundary]
        table = np.zeros((len(self) + 1, 3))
        for t in range(len(self) + 1):
            history, previous, tag = padded[t : t + 3]
            row = previous if lattice.context is None else lattice.context[history, previous]
            i, j = self.index_of(t - 1, previous), self.index_of(t, tag)
            table[t, 0] = lattice.transition[row, tag]
            table[t, 1] = -np.inf if j is None else lattice.packed[4][self._entries(t)][j]
            if lattice.edge is not None and i is not None and j is not None:
                table[t, 2] = lattice.edge[self._slots[3][t + 2] + i * len(self.candidates(t)) + j]
        return table

    @cached_property
    def dead_end(self) -> int | None:
        """The first position that no path reaches; T if paths reach the last word but cannot end."""
        if self.path is not None:
            return None
        return next(t for t in range(len(self) + 1) if not np.isfinite(self.cells("viterbi", t)).any())
