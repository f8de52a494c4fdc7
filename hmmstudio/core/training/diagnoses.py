"""Plain words for what can keep Baum-Welch from learning."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, ratio
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.transitions import Transitions, allowed_transitions
from hmmstudio.core.notation import plural


class Diagnosis(NamedTuple):
    kind: str  # symmetry, zeros or unused
    message: str


def diagnose(model: Tagger, is_first: bool = False) -> list[Diagnosis]:
    if not isinstance(model, Hmm):
        return []
    found = []
    if twins := _twins(model):
        message = f"{' and '.join(twins)} are exactly alike, so every iteration treats them alike and they can never part."
        found.append(Diagnosis("symmetry", message))
    if is_first and (zeros := _zeros(model)):
        found.append(
            Diagnosis(
                "zeros",
                f"The first model has {zeros}. What has probability zero is never counted, so it stays zero.",
            )
        )
    counts = model.transitions.counts
    if counts is not None and len(unused := np.flatnonzero(counts.sum(axis=0)[:-1] < 1e-9 * counts.sum())):
        names = ", ".join(model.tags[state] for state in unused[:6]) + ", …" * (len(unused) > 6)
        found.append(
            Diagnosis(
                "unused",
                f"No path uses {plural(len(unused), 'state')} ({names}), so nothing is learned there.",
            )
        )
    return found


def _twins(model: Hmm) -> list[str]:
    """Two states that can be swapped without changing the model."""
    a, b = model.transitions.probabilities, model.emissions.stored()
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


def _zeros(model: Hmm) -> str:
    in_a = int(
        ((model.transitions.probabilities == 0) * allowed_transitions(len(model.tags), model.has_end)).sum()
    )
    weights = model.emissions.stored()
    in_b = (
        0
        if model.emissions.floor.all()
        else len(weights) * weights.width - int(np.count_nonzero(weights.values))
    )
    return " and ".join(
        f"{plural(count, 'zero')} in {name}" for count, name in ((in_a, "A"), (in_b, "B")) if count
    )


def perturbed(model: Hmm, seed: int = 0, strength: float = 0.3) -> Hmm:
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
