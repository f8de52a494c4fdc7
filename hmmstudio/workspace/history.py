"""The figures of every iteration of a Baum-Welch run, for the window and the `em` command alike."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.learning.baum_welch import Step
from hmmstudio.core.table import Cell, Sheet


class Measure(IntEnum):
    """What is recorded of an iteration. Projects store the figures in this order."""

    LOG_LIKELIHOOD = 0
    OBJECTIVE = 1
    HELD_OUT = 2  # log likelihood per token
    ACCURACY = 3


TITLES = {Measure.LOG_LIKELIHOOD: "log likelihood", Measure.OBJECTIVE: "objective"}


class History:
    """It only grows, and may be read from one thread while another adds to it."""

    def __init__(self, figures: Floats | None = None) -> None:
        """`figures` is (iterations, measures)."""
        if figures is None:
            figures = np.empty((0, len(Measure)))
        self._rows = figures
        self._length = len(figures)

    def __len__(self) -> int:
        return self._length

    def record(self, step: Step, held_out: float = np.nan, accuracy: float = np.nan) -> None:
        if self._length == len(self._rows):
            self._rows = np.concatenate([self._rows, np.empty((self._length + 1, len(Measure)))])
        self._rows[self._length] = step.log_likelihood, step.objective, held_out, accuracy
        self._length += 1

    @property
    def figures(self) -> Floats:
        length = self._length  # read first: the rows are always at least this many
        return self._rows[:length]

    def curve(self, measure: Measure) -> Floats:
        return self.figures[:, measure]

    @property
    def best_held_out(self) -> int | None:
        curve = self.curve(Measure.HELD_OUT)
        if not np.isfinite(curve).any():
            return None
        return int(np.argmax(np.where(np.isfinite(curve), curve, -np.inf)))

    def sheet(self, title: str, columns: Mapping[Measure, str] = TITLES, first: int = 0) -> Sheet:
        """A row an iteration, numbered from `first`."""
        chosen = self.figures[:, list(columns)].tolist()
        rows: list[list[Cell]] = [[iteration, *row] for iteration, row in enumerate(chosen, first)]
        rates = tuple(name for measure, name in columns.items() if measure is Measure.ACCURACY)
        return Sheet(title, ("iteration", *columns.values()), rows, rates)
