"""One step of Viterbi, forward or backward as plain arrays, so that it can be redone in other ways.

    cell[j] = max or Σ over i of  cells[i] × transition[i, j] × emission[i, j] × edge[i, j]

i runs over the I cells that the step starts from, and j over the J that it fills. Backward goes from
right to left. All values are natural logs.
"""

from dataclasses import dataclass, replace

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, log
from hmmstudio.core.explain.normalised import normalised
from hmmstudio.core.lattice.trellis import Trellis

SHOWN_DIGITS = 3  # in the window's A and B


@dataclass(frozen=True)
class Step:
    """All that goes into one column. The tables are (I, J), or broadcast to that."""

    view: str
    cells: Floats  # (versions, I): several versions of the neighbouring column are worked at once
    transition: Floats
    emission: Floats
    edge: Floats
    transposed: Floats  # A, read the wrong way round
    earlier_emissions: tuple[Floats, ...]  # B, read one word too early
    from_start: bool
    into_end: bool
    is_normalised: bool = False

    def routes(self) -> Floats:
        """(versions, I, J)"""
        return self.cells[:, :, None] + self.transition + self.emission + self.edge

    def column(self) -> Floats:
        """(versions, J)"""
        if self.view == "viterbi":
            return self.routes().max(axis=1)
        return self.scaled(np.logaddexp.reduce(self.routes(), axis=1))

    def scaled(self, column: Floats) -> Floats:
        """Normalised, if this trellis is."""
        if self.is_normalised:
            return normalised(column)
        return column

    def with_tables_as_shown(self) -> "Step":
        """With A and B to the digits that a student reads off the screen."""
        return replace(
            self,
            transition=to_digits(self.transition, SHOWN_DIGITS),
            transposed=to_digits(self.transposed, SHOWN_DIGITS),
            emission=to_digits(self.emission, SHOWN_DIGITS),
            edge=to_digits(self.edge, SHOWN_DIGITS),
        )


def to_digits(log_values: Floats, digits: int) -> Floats:
    """The logs of the same probabilities, rounded to this many significant digits."""
    powers = np.floor(np.where(np.isfinite(log_values), log_values, 0.0) / np.log(10)) * np.log(10)
    return log(np.round(np.exp(log_values - powers), digits - 1)) + powers


class Recurrence:
    """The steps of one algorithm over a first-order trellis. Position T holds the best score, or the total."""

    def __init__(self, trellis: Trellis, view: str, tags: Ints) -> None:
        """`tags` are the rising ids of the rows, and include every candidate."""
        self._trellis = trellis
        self._view = view
        self._tags = tags
        self._length = len(trellis)

    def order(self) -> list[int]:
        """The positions, as the algorithm fills them."""
        positions = list(range(self._length))
        if self._view == "backward":
            positions.reverse()
        return [*positions, self._length]

    def tags_at(self, t: int) -> Ints:
        """The rows of a column. The start and the end have only the boundary."""
        if 0 <= t < self._length:
            return self._tags
        return np.array([self._trellis.lattice.boundary])

    def source(self, t: int) -> int | None:
        """The position that t is worked out from. None for the first, which starts from certainty."""
        order = self.order()
        if t == order[0]:
            return None
        return order[order.index(t) - 1]

    def truth(self, t: int) -> Floats:
        """(rows,): the right column. In backward, a tag that cannot emit its word has a value too."""
        trellis = self._trellis
        if t == self._length:
            if self._view == "viterbi":
                return np.array([trellis.best_score])
            return np.array([trellis.total])
        if self._view == "backward" and not trellis.is_second_order:
            following = self._spread(t + 1, trellis.column("backward", t + 1))
            return self.step(t, following[None]).column()[0]
        return self._spread(t, trellis.column(self._view, t))

    def step(self, t: int, cells: Floats) -> Step:
        """The step that fills position t from these (versions, I) cells."""
        if self._view != "backward":
            return self._rightwards(t, cells)
        later = (t + 1) % (self._length + 1)  # the total comes from the first word
        step = self._rightwards(later, cells)
        earlier_emissions = [each.T for each in step.earlier_emissions]
        if 0 < later < self._length:
            earlier_emissions.append(self._emissions(t)[None, :])  # of the cell's own tag and word
        return replace(
            step,
            transition=step.transition.T,
            emission=step.emission.T,
            edge=step.edge.T,
            transposed=step.transposed.T,
            earlier_emissions=tuple(earlier_emissions),
        )

    def _rightwards(self, t: int, cells: Floats) -> Step:
        """From position t − 1 to t."""
        from_start = t == 0
        into_end = t == self._length
        transition = self._trellis.lattice.transition[np.ix_(self.tags_at(t - 1), self.tags_at(t))]
        transposed = transition
        if not from_start and not into_end:
            transposed = transition.T
        emission = self._emissions(t)[None, :]
        earlier_emissions = []
        if not into_end:
            earlier_emissions.append(
                self._emissions((t - 1) % self._length)[None, :]
            )  # words[-1] is the last
        if from_start:
            earlier_emissions.append(emission)  # or the first word is read rightly
        edge = self._edges(t)
        return Step(
            self._view,
            cells,
            transition,
            emission,
            edge,
            transposed,
            tuple(earlier_emissions),
            from_start,
            into_end,
        )

    def _rows(self, t: int) -> Ints:
        """Where the candidates of position t are among its rows."""
        return np.searchsorted(self.tags_at(t), self._trellis.candidates(t))

    def _spread(self, t: int, by_candidate: Floats) -> Floats:
        column = np.full(len(self.tags_at(t)), -np.inf)
        column[self._rows(t)] = by_candidate
        return column

    def _emissions(self, t: int) -> Floats:
        if t == self._length:
            return np.zeros(1)
        lattice = self._trellis.lattice
        _, scores = lattice.nodes.row(lattice.rows[t])
        return self._spread(t, scores)

    def _edges(self, t: int) -> Floats:
        edges = np.zeros((len(self.tags_at(t - 1)), len(self.tags_at(t))))
        before = self._rows(t - 1)
        after = self._rows(t)
        factors = self._trellis.factors(t, 0, np.arange(len(before))[:, None], np.arange(len(after))[None, :])
        edges[np.ix_(before, after)] = factors.edge
        return edges


def candidate_tags(trellis: Trellis, more: Ints) -> Ints:
    """The rising ids of the tags that any word may have, and of these others."""
    tags = np.concatenate([more, *(trellis.candidates(t) for t in range(len(trellis)))]).astype(np.int64)
    return np.unique(tags[tags < trellis.lattice.boundary])
