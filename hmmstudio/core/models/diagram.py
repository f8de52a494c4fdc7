"""A model as states and arcs. Each kind that has such a picture makes its own."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmstudio.core import notation
from hmmstudio.core.arrays import Floats

MAX_STATES = 5  # of a larger model, only a neighbourhood is drawn
_LISTED = 3


class State(NamedTuple):
    """A circle, with its likeliest words beside it."""

    name: str
    emissions: tuple[str, ...] = ()


class Arc(NamedTuple):
    """An arrow between two places in the diagram's list of states."""

    source: int
    target: int
    label: str
    weight: float


@dataclass(frozen=True)
class Diagram:
    """What to draw."""

    title: str
    states: list[State]
    arcs: list[Arc]
    centre: int | None = None  # in a neighbourhood: only this state's arcs are drawn


def rounded(probability: float) -> str:
    """As a diagram shows it."""
    return notation.number(probability, 2)


def likeliest(probabilities: Floats) -> list[int]:
    """The places of the few largest that are above zero, the largest first."""
    best = np.argsort(-probabilities, kind="stable")[:_LISTED]
    return [place for place in best.tolist() if probabilities[place]]
