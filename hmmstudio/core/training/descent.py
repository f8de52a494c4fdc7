"""Feature weights while they are being learned, by AdaGrad."""

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, offsets_of

RATE = 0.12
TRANSITION_RATE = 0.1
NEGLIGIBLE = 0.02  # a gradient
FIRST_SQUARE = 0.1
FULL_COUNT = 3  # a rarer feature gets weights only for the tags that it was seen with
_MOST_FULL_CELLS = 40_000_000
_LEAST_WEIGHT = 0.01


class Weights:
    def __init__(self, features: Ints, gold: Ints, shape: tuple[int, int], rate: float = 0) -> None:
        """`features` has a row of ids per token, and `shape` is (features, tags)."""
        self.size, self.rate = shape[1], rate or RATE
        counts = np.bincount(features.ravel() + 1, minlength=shape[0] + 1)[1:]
        room = _MOST_FULL_CELLS // self.size
        full = counts >= max(FULL_COUNT, np.sort(counts)[-room] + 1 if len(counts) > room else 0)
        tokens, slots = np.nonzero(np.append(~full, False)[features])
        seen = SparseRows.count(features[tokens, slots], gold[tokens], shape)
        self._starts = offsets_of(np.where(full, self.size, np.diff(seen.starts)))
        self._tags = np.empty(self._starts[-1], np.int32)
        in_full = np.repeat(full, np.diff(self._starts))
        self._tags[in_full] = np.tile(np.arange(self.size, dtype=np.int32), int(full.sum()))
        self._tags[~in_full] = seen.columns
        self._state = (
            np.zeros(len(self._tags), np.float32),
            np.full(len(self._tags), FIRST_SQUARE, np.float32),
        )

    def scores(self, features: Ints) -> Floats:
        from hmmstudio.core.features import kernels

        scores = np.zeros((len(features), self.size))
        kernels.fill_scores(features, self._starts, self._tags, self._state[0], scores)
        return scores

    def descend(self, features: Ints, gradient: Floats) -> None:
        from hmmstudio.core.features import kernels

        kernels.descend(features, self._starts, self._tags, self._state, gradient, self.rate, NEGLIGIBLE)

    def learned(self) -> SparseRows:
        """Without the weights that are too small to matter."""
        weights = self._state[0]
        kept = np.flatnonzero(np.abs(weights) > _LEAST_WEIGHT)
        return SparseRows(np.searchsorted(kept, self._starts), self._tags[kept], weights[kept], self.size)


class TransitionWeights:
    def __init__(self, size: int) -> None:
        self.values, self._squares = (
            np.zeros((size + 1, size + 1)),
            np.full((size + 1, size + 1), FIRST_SQUARE),
        )

    def descend(self, gradient: Floats) -> None:
        self._squares += gradient * gradient
        self.values -= TRANSITION_RATE * gradient / np.sqrt(self._squares)
