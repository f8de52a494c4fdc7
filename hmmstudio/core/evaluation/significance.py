"""How far chance could move an accuracy, or a difference between two.

The unit is the sentence, because the errors within one go together. Every array has a value per sentence.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints

LEVEL = 0.05
FEWEST_FOR_INTERVAL = 10  # fewer sentences do not show how errors cluster
MOST_ENUMERATED = 13  # up to this many sentences, every swap is tried
SWAPS = 2000
_SWAPS_PER_PAIR = 100  # so that a p-value times the number of pairs can still be small
_MOST_SWAPS = 40_000


def accuracy_interval(right: Ints, lengths: Ints) -> tuple[float, float] | None:
    """95%, by Korn and Graubard's method: the exact binomial interval for an effective number of tokens.

    That number is p (1 − p) / the variance of p between sentences, and at most the real one. It shrinks
    by (z / t)², because the variance is itself an estimate.
    """
    from scipy import special

    sentences = np.count_nonzero(lengths)
    if sentences < FEWEST_FOR_INTERVAL:
        return None
    tokens = float(lengths.sum())
    accuracy = float(right.sum()) / tokens
    residuals = right - accuracy * lengths
    variance = sentences / (sentences - 1) * float(residuals @ residuals) / tokens**2
    effective = tokens
    if variance > 0:
        effective = min(tokens, accuracy * (1 - accuracy) / variance)
    upper_tail = 1 - LEVEL / 2
    effective *= (special.ndtri(upper_tail) / special.stdtrit(sentences - 1, upper_tail)) ** 2

    hits = effective * accuracy
    misses = effective * (1 - accuracy)
    low = 0.0
    high = 1.0
    if hits:
        low = float(special.betaincinv(hits, misses + 1, LEVEL / 2))
    if misses:
        high = float(special.betaincinv(hits + 1, misses, upper_tail))
    return low, high


class PairedTest(NamedTuple):
    """A difference between two models, with its 95% interval and its p-value."""

    difference: float  # in accuracy, first minus second
    low: float | None  # None where the sentences are too few, or too much alike, to bound the difference
    high: float | None
    p_value: float  # two-sided, and already multiplied by `pairs`
    pairs: int = 1  # how many pairs of models this one was picked from

    def __str__(self) -> str:
        interval = "too little evidence for an interval"
        if self.low is not None and self.high is not None:
            interval = f"95% interval {100 * self.low:+.2f} to {100 * self.high:+.2f}"
        verdict = "which chance could explain"
        if self.p_value <= LEVEL:
            verdict = "unlikely to be chance"
        test = f"sign-flip test p = {self.p_value:.3g}"
        if self.pairs > 1:
            test += f", corrected for {self.pairs} pairs of models"
        return f"{100 * self.difference:+.2f} points ({interval}), {verdict}: {test}"


def sign_flip_test(gains: Ints, lengths: Ints, seed: int = 0, pairs: int = 1) -> PairedTest:
    """`gains` are how many more tokens the first model gets right than the second.

    If the two are equally good, swapping their outputs on some sentences (flipping the signs of those
    gains) gives a result that was just as likely. p is the share of swaps with a total at least as far
    from 0. The interval holds every difference d that the same test accepts for gains − d × lengths.
    """
    difference = float(gains.sum() / lengths.sum())
    sentences = np.column_stack((gains, lengths))[lengths > 0]
    lows, highs = _accepted_ranges(sentences, _swapped_totals(sentences, seed, pairs))
    as_far = int(np.count_nonzero((lows <= 0) & (highs >= 0)))
    p_value = min(as_far * pairs / len(lows), 1.0)

    too_few = int(LEVEL * len(lows)) // pairs  # a difference that only this many swaps accept is rejected
    low = float(np.sort(lows)[too_few])
    high = float(np.sort(highs)[-1 - too_few])
    if np.isinf(low) or low == high:
        return PairedTest(difference, None, None, p_value, pairs)
    return PairedTest(difference, low, high, p_value, pairs)


def _swapped_totals(sentences: Ints, seed: int, pairs: int) -> Ints:
    """(swaps, 2): the total gain and length of the sentences that each swap flips. The first flips none."""
    if len(sentences) <= MOST_ENUMERATED:
        return np.array(list(product((0, 1), repeat=len(sentences)))) @ sentences
    swaps = min(max(SWAPS, _SWAPS_PER_PAIR * pairs), _MOST_SWAPS)
    kinds, counts = np.unique(sentences, axis=0, return_counts=True)
    flipped = np.random.default_rng(seed).binomial(counts, 0.5, (swaps, len(kinds)))
    flipped[0] = 0  # counting the observed result among the random ones is what keeps the level
    return flipped @ kinds


def _accepted_ranges(sentences: Ints, swapped: Ints) -> tuple[Floats, Floats]:
    """Per swap, the lowest and highest d at which its total is at least as far from 0 as the observed one.

    |kept − flipped| ≥ |kept + flipped| just when the two parts differ in sign, which is when d lies
    between their gains per token. If a part is empty, that holds for every d.
    """
    flipped_gain, flipped_length = swapped.T
    kept_gain, kept_length = (sentences.sum(axis=0) - swapped).T
    flipped = flipped_gain / np.maximum(flipped_length, 1)
    kept = kept_gain / np.maximum(kept_length, 1)
    lows = np.minimum(flipped, kept)
    highs = np.maximum(flipped, kept)
    one_sided = (flipped_length == 0) | (kept_length == 0)
    lows[one_sided] = -np.inf
    highs[one_sided] = np.inf
    return lows, highs
