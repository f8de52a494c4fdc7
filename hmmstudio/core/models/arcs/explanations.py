"""Where the probability of an arc comes from, and the arcs as a picture."""

from functools import partial

import numpy as np

from hmmstudio.core.explanation import EXPECTED, GIVEN, Explanation, ShowEntry, Term, Working
from hmmstudio.core.models.arcs.tables import ArcTables
from hmmstudio.core.models.diagram import MAX_STATES, Arc, Diagram, State, likeliest, rounded
from hmmstudio.core.models.learnable import Parameter
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.table import START


def step_terms(model: ArcTables, step: PathStep) -> list[Term]:
    """The one arc that the step takes."""
    if step.is_end:
        return []
    state = step.previous
    if step.t == 0:
        state = model.start
    link = None
    if step.word in model.vocabulary.index:
        link = partial(explain_arc, model, state, model.vocabulary.index[step.word], step.tag)
    name = Parameter(state, step.word, step.tag).name(model)
    return [Term.log(f"P({name})", step.edge, link).as_factor("transition", state, step.tag)]


def explain_arc(model: ArcTables, state: int, symbol: int, following: int) -> Explanation:
    """P(symbol, next state | state), from expected counts if the model has them."""
    name = Parameter(state, model.vocabulary.words[symbol], following).name(model)
    result = Term.probability(f"P({name})", model.arcs[symbol, state, following])
    links = (("Show in the table", ShowEntry("arc", state, symbol * len(model.tags) + following)),)
    if model.counts is None or not model.counts[:, state].any():
        return Explanation(result, notes=(GIVEN,), links=links)
    counts = model.counts[:, state].copy()
    plus = ""
    if model.added is not None:
        counts += model.added[:, state]
        plus = " + pseudo-counts"
    part = Term(f"E[{name}]{plus}", counts[symbol, following])
    whole = Term(f"E[arcs from {model.tags[state]}]{plus}", counts.sum())
    formula = "expected uses of the arc / expected uses of all arcs from its state"
    return Explanation(result, formula, (Working("ratio", (part, whole), result),), (EXPECTED,), links)


def diagram(model: ArcTables) -> Diagram:
    """The start comes first, so state i is the diagram's i + 1."""
    size = min(len(model.tags), 2 * MAX_STATES)
    arcs = []
    for state, following in np.ndindex(size, size):
        weights = model.arcs[:, state, following]
        labels = [f"{model.vocabulary.words[word]}: {rounded(weights[word])}" for word in likeliest(weights)]
        if labels:
            arcs.append(Arc(state + 1, following + 1, ",  ".join(labels), float(weights.sum())))
    if model.start < size:
        arcs.append(Arc(0, model.start + 1, "", 1.0))
    title = "Arcs, each with its symbol and probability"
    if size < len(model.tags):
        title += f" (the first {size} states)"
    return Diagram(title, [State(START), *map(State, model.tags[:size])], arcs)
