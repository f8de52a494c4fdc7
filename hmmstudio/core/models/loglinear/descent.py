"""Feature weights while they are being learned, by AdaGrad.

Each weight has its own step size, which shrinks as its gradients add up:

    squares += gradient²        weight −= rate × gradient / √squares
"""

import numpy as np

from hmmstudio.core.arrays import Bools, Floats, Ints, SparseRows, offsets_of
from hmmstudio.core.features import kernels

RATE = 0.12
TRANSITION_RATE = 0.1
NEGLIGIBLE = 0.02  # a gradient
FIRST_SQUARE = 0.1
FULL_COUNT = 3  # a rarer feature gets weights only for the tags that it was seen with
_MOST_FULL_CELLS = 40_000_000
_LEAST_WEIGHT = 0.01


class Weights:
    """A weight for each feature and tag, stored as sparse rows."""

    def __init__(self, features: Ints, gold: Ints, shape: tuple[int, int], rate: float = RATE) -> None:
        """`features` has a row of ids per token, `gold` a tag per token, and `shape` is (features, tags)."""
        feature_count, self.size = shape
        self.rate = rate
        full = _gets_every_tag(features, feature_count, self.size)
        tokens, slots = np.nonzero(np.append(~full, False)[features])
        seen = SparseRows.count(features[tokens, slots], gold[tokens], shape)
        self._starts = offsets_of(np.where(full, self.size, np.diff(seen.starts)))
        self._tags = np.empty(self._starts[-1], np.int32)
        in_full = np.repeat(full, np.diff(self._starts))
        self._tags[in_full] = np.tile(np.arange(self.size, dtype=np.int32), int(full.sum()))
        self._tags[~in_full] = seen.columns
        self._values = np.zeros(len(self._tags), np.float32)
        self._squares = np.full(len(self._tags), FIRST_SQUARE, np.float32)

    def scores(self, features: Ints) -> Floats:
        """(tokens, tags): the sum of the weights of each token's features."""
        scores = np.zeros((len(features), self.size))
        kernels.fill_scores(features, self._starts, self._tags, self._values, scores)
        return scores

    def descend(self, features: Ints, gradient: Floats) -> None:
        """One step. `gradient` is (tokens, tags), with respect to the scores."""
        state = (self._values, self._squares)
        kernels.descend(features, self._starts, self._tags, state, gradient, self.rate, NEGLIGIBLE)

    def learned(self) -> SparseRows:
        """(features, tags), without the weights that are too small to matter."""
        kept = np.flatnonzero(np.abs(self._values) > _LEAST_WEIGHT)
        return SparseRows(
            np.searchsorted(kept, self._starts), self._tags[kept], self._values[kept], self.size
        )


def _gets_every_tag(features: Ints, feature_count: int, tag_count: int) -> Bools:
    """For each feature, whether it is common enough, and there is room, for a whole row of weights."""
    counts = np.bincount(features.ravel() + 1, minlength=feature_count + 1)[1:]  # -1 is an empty slot
    room = _MOST_FULL_CELLS // tag_count
    least = FULL_COUNT
    if len(counts) > room:
        least = max(least, np.sort(counts)[-room] + 1)
    return counts >= least


class TransitionWeights:
    """A CRF's weights from tag to tag, (K + 1, K + 1), with the start and the end last."""

    def __init__(self, size: int) -> None:
        self.values = np.zeros((size + 1, size + 1))
        self._squares = np.full((size + 1, size + 1), FIRST_SQUARE)

    def descend(self, gradient: Floats) -> None:
        """One step."""
        self._squares += gradient * gradient
        self.values -= TRANSITION_RATE * gradient / np.sqrt(self._squares)
