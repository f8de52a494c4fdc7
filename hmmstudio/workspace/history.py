"""The figures of every iteration of a Baum-Welch run, for the window and the `em` command alike."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.notation import percent
from hmmstudio.core.table import Cell, Sheet

_LEAST_HARM = 0.005  # a smaller fall in accuracy is not worth a remark
_LEAST_FALL = 0.05  # nor is a smaller one in the log likelihood per token


class Measure(IntEnum):
    """What is recorded of an iteration. Projects store the figures in this order."""

    LOG_LIKELIHOOD = 0
    OBJECTIVE = 1
    HELD_OUT = 2  # log likelihood per token
    ACCURACY = 3  # on the text that the run learns from
    HELD_OUT_ACCURACY = 4


TITLES = {Measure.LOG_LIKELIHOOD: "log likelihood", Measure.OBJECTIVE: "objective"}
_RATES = (Measure.ACCURACY, Measure.HELD_OUT_ACCURACY)


class History:
    """A row of figures for each iteration. One thread may read it while another appends."""

    def __init__(self) -> None:
        self._room = np.full((64, len(Measure)), np.nan)
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def append(self, figures: Mapping[Measure, float]) -> None:
        """A figure that is not given is NaN. The room doubles when it is full, so this never gets slower."""
        if self._length == len(self._room):
            self._room = np.vstack([self._room, np.full_like(self._room, np.nan)])
        self._room[self._length, list(figures)] = list(figures.values())
        self._length += 1

    @property
    def figures(self) -> Floats:
        """(iterations, measures)"""
        length = self._length  # read first: any later room holds at least as many rows
        return self._room[:length]

    def curve(self, measure: Measure) -> Floats:
        """(iterations,)"""
        return self.figures[:, measure]

    def sheet(self, title: str, columns: Mapping[Measure, str] = TITLES, first: int = 0) -> Sheet:
        """A row an iteration, numbered from `first`."""
        chosen = self.figures[:, list(columns)].tolist()
        rows: list[list[Cell]] = [[iteration, *row] for iteration, row in enumerate(chosen, first)]
        rates = tuple(name for measure, name in columns.items() if measure in _RATES)
        return Sheet(title, ("iteration", *columns.values()), rows, rates)


def best_iteration(curve: Floats) -> int | None:
    """The first with the highest figure, or None if none has a figure."""
    if not np.isfinite(curve).any():
        return None
    return int(np.argmax(np.where(np.isfinite(curve), curve, -np.inf)))


def harm_done(accuracies: Mapping[int, float], measured: str) -> str:
    """Says how the last accuracy has fallen from the best, if it has. `accuracies` are by iteration."""
    best = max(accuracies, key=accuracies.__getitem__)
    last = max(accuracies)
    if accuracies[best] - accuracies[last] < _LEAST_HARM:
        return ""
    return (
        f"Baum-Welch is harming this tagger: its accuracy on {measured} fell from {percent(accuracies[best])} "
        f"at iteration {best} to {percent(accuracies[last])} at iteration {last}. "
        "It makes the text likelier, which is not the same as tagging it well."
    )


def overfitting(held_out: Floats, first: int) -> str:
    """Says why the held-out log likelihood per token has fallen from its best, if it has."""
    best = best_iteration(held_out)
    if best is None or held_out[best] - held_out[-1] < _LEAST_FALL:
        return ""
    return (
        f"The held-out text was likeliest at iteration {first + best}. Since then the model has been overfitting: "
        "it learns accidents of the training text. A pseudo-count, in New run…, holds that back."
    )
