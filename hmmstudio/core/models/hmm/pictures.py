"""A bigram HMM as a state diagram, and as the sentences that it generates."""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.models.diagram import MAX_STATES, Arc, Diagram, State, likeliest, rounded
from hmmstudio.core.models.hmm.tables import HmmTables
from hmmstudio.core.models.sampling import TaggedSentence, draw, draw_sentences
from hmmstudio.core.notation import shortened
from hmmstudio.core.table import END, START, Table

_NEIGHBOURS = 4


def sample(model: HmmTables, sentences: int, seed: int) -> list[TaggedSentence]:
    """Draws a tag from the previous tag's row of A, then a word from that tag's column of B, and so on."""
    b = model.tables()["emission"]()
    column_of = cache(b.column)
    boundary = len(model.tags)

    def walk(rng: np.random.Generator) -> Iterator[tuple[str, str]]:
        tag = draw(rng, model.transitions.probabilities[boundary])
        while tag is not None and tag != boundary:
            word = draw(rng, column_of(tag))
            if word is None:
                return
            yield b.row_labels[word], model.tags[tag]
            tag = draw(rng, model.transitions.probabilities[tag])

    return draw_sentences(walk, model.has_end, sentences, seed)


def diagram(model: HmmTables, focus: int) -> Diagram:
    """In this module, state K is the start and K + 1 the end."""
    size = len(model.tags)
    a = _with_start_and_end_apart(model)
    if size > MAX_STATES:
        shown = _neighbourhood(model, a, focus)
        arcs = [arc for arc in _arcs(a, shown) if arc.source == 0 or arc.target == 0]
        title = f"{model.tags[focus]} and its likeliest neighbours"
        return Diagram(title, _states(model, shown), arcs, centre=0)
    shown = [size, *range(size)]
    if model.has_end:
        shown.append(size + 1)
    return Diagram("States with their words (B), and arcs (A)", _states(model, shown), _arcs(a, shown))


def _with_start_and_end_apart(model: HmmTables) -> Floats:
    """A as (K + 2, K + 2)."""
    size = len(model.tags)
    a = np.zeros((size + 2, size + 2))
    a[: size + 1, :size] = model.transitions.probabilities[:, :size]
    if model.has_end:
        a[: size + 1, size + 1] = model.transitions.probabilities[:, size]
    return a


def _neighbourhood(model: HmmTables, a: Floats, focus: int) -> list[int]:
    """The state itself, the states that most often come before it, and the likeliest after it."""
    arriving = a[:, focus]
    if model.transitions.counts is not None:
        arriving = arriving * np.append(model.transitions.counts.sum(axis=1), 0)
    shown = [focus]
    for weights in (arriving, a[focus]):
        shown += [state for state in np.argsort(-weights)[:_NEIGHBOURS].tolist() if weights[state]]
    return list(dict.fromkeys(shown))


def _states(model: HmmTables, shown: list[int]) -> list[State]:
    b = model.tables()["emission"]()
    return [_state(model, b, state) for state in shown]


def _state(model: HmmTables, b: Table, state: int) -> State:
    if state == len(model.tags):
        return State(START)
    if state > len(model.tags):
        return State(END)
    column = b.column(state)[: len(model.vocabulary)]
    words = [f"{shortened(b.row_labels[word], 14)}  {rounded(column[word])}" for word in likeliest(column)]
    return State(model.tags[state], tuple(words))


def _arcs(a: Floats, shown: list[int]) -> list[Arc]:
    arcs = []
    for source, target in product(range(len(shown)), repeat=2):
        probability = a[shown[source], shown[target]]
        if probability:
            arcs.append(Arc(source, target, rounded(probability), probability))
    return arcs
