"""The figures of every iteration of a Baum-Welch run, for the window and the `em` command alike."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.notation import percent
from hmmstudio.core.table import Cell, Sheet

_LEAST_HARM = 0.005  # a smaller fall in accuracy is not worth a remark


class Measure(IntEnum):
    """What is recorded of an iteration. Projects store the figures in this order."""

    LOG_LIKELIHOOD = 0
    OBJECTIVE = 1
    HELD_OUT = 2  # log likelihood per token
    ACCURACY = 3  # on the text that the run learns from
    HELD_OUT_ACCURACY = 4


TITLES = {Measure.LOG_LIKELIHOOD: "log likelihood", Measure.OBJECTIVE: "objective"}
_RATES = (Measure.ACCURACY, Measure.HELD_OUT_ACCURACY)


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


def history_sheet(
    title: str, figures: list[Floats], columns: Mapping[Measure, str] = TITLES, first: int = 0
) -> Sheet:
    """A row an iteration, numbered from `first`. Each iteration's figures are in the order of `Measure`."""
    rows: list[list[Cell]] = [
        [iteration, *row[list(columns)].tolist()] for iteration, row in enumerate(figures, first)
    ]
    rates = tuple(name for measure, name in columns.items() if measure in _RATES)
    return Sheet(title, ("iteration", *columns.values()), rows, rates)
