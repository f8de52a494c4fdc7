"""Adds the HMM's vote to a CRF's scores: power × log(P_HMM(tag | words) + floor)."""

import math

from hmmstudio.core.arrays import Floats
from hmmstudio.core.compiled import in_place_kernel, inlined
from hmmstudio.core.lattice.sentence import Rows


@inlined
def _vote(power: float, floor: float, probability: float) -> float:
    return power * math.log(probability + floor)


@in_place_kernel
def add_votes(power: float, floor: float, opinions: Rows, scores: Floats) -> None:
    """`scores` is (tokens, K). A tag that is not among the HMM's candidates has probability 0."""
    against = _vote(power, floor, 0.0)
    for t in range(len(scores)):
        for tag in range(scores.shape[1]):
            scores[t, tag] += against
        for entry in range(opinions.starts[t], opinions.starts[t + 1]):
            scores[t, opinions.tags[entry]] += _vote(power, floor, opinions.values[entry]) - against


@in_place_kernel
def add_candidate_votes(power: float, floor: float, probabilities: Floats, scores: Floats) -> None:
    """The same, where there are scores only for the HMM's candidates."""
    for entry in range(len(scores)):
        scores[entry] += _vote(power, floor, probabilities[entry])
