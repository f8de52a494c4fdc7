"""A model as states and arcs: all of a small one, or the neighbourhood of one state of a large one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmstudio.core import notation
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import END, START

MAX_STATES = 5
_NEIGHBOURS = 4
_WORDS = 3


class State(NamedTuple):
    name: str
    emissions: tuple[str, ...] = ()


class Arc(NamedTuple):
    source: int
    target: int
    label: str
    weight: float


@dataclass(frozen=True)
class Diagram:
    title: str
    states: list[State]
    arcs: list[Arc]
    centre: int | None = None  # in a neighbourhood: only this state's arcs are drawn


def _rounded(probability: float) -> str:
    return notation.number(probability, 2)


def diagram_of(model: Tagger, focus: int = 0) -> Diagram:
    if isinstance(model, ArcHmm):
        return _of_arcs(model)
    if not isinstance(model, Hmm):
        raise StudioError("Only bigram and arc HMMs have a state diagram.")
    size, b = len(model.tags), model.tables()["emission"]()
    a = np.zeros((size + 2, size + 2))  # the states, the start, the end
    a[: size + 1, [*range(size), size + 1]] = model.transitions.probabilities * np.append(
        np.ones(size), model.has_end
    )
    shown, centre, title = (
        [size, *range(size), size + 1][: size + 1 + model.has_end],
        None,
        "States with their words (B), and arcs (A)",
    )
    if size > MAX_STATES:
        busy = 1.0 if model.transitions.counts is None else np.append(model.transitions.counts.sum(axis=1), 0)
        near = [
            n
            for weights in (a[:, focus] * busy, a[focus])
            for n in np.argsort(-weights)[:_NEIGHBOURS].tolist()
            if weights[n]
        ]
        shown, centre, title = (
            list(dict.fromkeys([focus, *near])),
            0,
            f"{model.tags[focus]} and its likeliest neighbours",
        )

    def state(n: int) -> State:
        if n >= size:
            return State((START, END)[n - size])
        column = b.column(n)[: len(model.vocabulary)]
        best = np.argsort(-column, kind="stable")[:_WORDS].tolist()
        return State(
            model.tags[n],
            tuple(
                f"{notation.shortened(b.row_labels[w], 14)}  {_rounded(column[w])}" for w in best if column[w]
            ),
        )

    pairs = [
        (i, j)
        for i, j in np.ndindex(len(shown), len(shown))
        if a[shown[i], shown[j]] and centre in (None, i, j)
    ]
    arcs = [Arc(i, j, _rounded(a[shown[i], shown[j]]), a[shown[i], shown[j]]) for i, j in pairs]
    return Diagram(title, [state(n) for n in shown], arcs, centre)


def _of_arcs(model: ArcHmm) -> Diagram:
    size, arcs = min(len(model.tags), 2 * MAX_STATES), []
    for i, j in np.ndindex(size, size):
        weights = model.arcs[:, i, j]
        if best := [w for w in np.argsort(-weights, kind="stable")[:_WORDS].tolist() if weights[w]]:
            label = ",  ".join(f"{model.vocabulary.words[w]}: {_rounded(weights[w])}" for w in best)
            arcs.append(Arc(i + 1, j + 1, label, float(weights.sum())))
    arcs += [Arc(0, model.start + 1, "", 1.0)] * (model.start < size)
    title = "Arcs, each with its symbol and probability" + f" (the first {size} states)" * (
        size < len(model.tags)
    )
    return Diagram(title, [State(START), *map(State, model.tags[:size])], arcs)
