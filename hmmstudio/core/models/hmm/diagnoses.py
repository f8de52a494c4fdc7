"""Plain words for what can keep Baum-Welch from learning."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from hmmstudio.core.arrays import Floats, ratio
from hmmstudio.core.models.hmm.tables import HmmTables, Model
from hmmstudio.core.models.hmm.transitions import Transitions, allowed_transitions
from hmmstudio.core.models.learnable import Diagnosis
from hmmstudio.core.notation import plural

_NAMED = 6  # states, in one message


def diagnose(model: HmmTables, is_first: bool) -> list[Diagnosis]:
    """States that are alike or unused, and for a first model its zeros."""
    found = []
    if twins := _twins(model):
        message = f"{' and '.join(twins)} are exactly alike, so every iteration treats them alike and they can never part."
        found.append(Diagnosis("symmetry", message))
    if is_first and (zeros := _zeros(model)):
        message = (
            f"The first model has {zeros}. What has probability zero is never counted, so it stays zero."
        )
        found.append(Diagnosis("zeros", message))
    if unused := _unused_states(model):
        names = ", ".join(unused[:_NAMED])
        if len(unused) > _NAMED:
            names += ", …"
        message = f"No path uses {plural(len(unused), 'state')} ({names}), so nothing is learned there."
        found.append(Diagnosis("unused", message))
    return found


def _unused_states(model: HmmTables) -> list[str]:
    counts = model.transitions.counts
    if counts is None:
        return []
    arrivals = counts.sum(axis=0)[:-1]
    return [model.tags[state] for state in np.flatnonzero(arrivals < 1e-9 * counts.sum())]


def _twins(model: HmmTables) -> list[str]:
    """Two states that can be swapped without changing the model."""
    a = model.transitions.probabilities
    b = model.emissions.stored()
    # States with the same column of B get the same random mixture of it, so they sort next to each other.
    probe = np.random.default_rng(0).random(len(b))
    signatures = b.with_values(b.values * probe[b.rows]).column_sums() + model.emissions.floor
    order = np.argsort(signatures, kind="stable")
    for first, second in pairwise(order):
        if signatures[first] > 0 and np.isclose(signatures[first], signatures[second], rtol=1e-13, atol=0):
            swap = np.arange(len(a))
            swap[[first, second]] = second, first
            if np.allclose(a, a[np.ix_(swap, swap)], rtol=1e-12, atol=0):
                return [model.tags[state] for state in sorted((first, second))]
    return []


def _zeros(model: HmmTables) -> str:
    allowed = allowed_transitions(len(model.tags), model.has_end)
    zeros = {"A": int(allowed[model.transitions.probabilities == 0].sum()), "B": 0}
    if not model.emissions.floor.all():
        cells = model.emissions.stored()
        zeros["B"] = len(cells) * cells.width - int(np.count_nonzero(cells.values))
    return " and ".join(f"{plural(count, 'zero')} in {table}" for table, count in zeros.items() if count)


def perturbed(model: Model, seed: int, strength: float = 0.3) -> Model:
    """Every probability nudged at random, with each distribution keeping its sum and its zeros."""
    rng = np.random.default_rng(seed)

    def nudged(values: Floats) -> Floats:
        return values * rng.uniform(1 - strength, 1 + strength, values.shape)

    old_a = model.transitions.probabilities
    new_a = nudged(old_a)
    new_a *= ratio(old_a.sum(axis=1, keepdims=True), new_a.sum(axis=1, keepdims=True))
    old_b = model.emissions.stored()
    new_b = old_b.with_values(nudged(old_b.values))
    new_b = new_b.divided_by_column(ratio(new_b.column_sums(), old_b.column_sums()))
    emissions = model.emissions.with_typed(new_b.rows, new_b.columns, new_b.values)
    return replace(model, transitions=Transitions(new_a, model.has_end), emissions=emissions)
