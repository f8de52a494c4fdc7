"""Feature weights while they are being learned, by AdaGrad.

Each weight has its own step size, which shrinks as its gradients add up:

    squares += gradient²        weight −= rate × gradient / √squares
"""

from copy import copy
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Bools, Floats, Ints, SparseRows, offsets_of
from hmmstudio.core.features import kernels
from hmmstudio.core.features.vectors import NO_VECTOR, VectorFeatures, WordVectors

RATE = 0.12
TRANSITION_RATE = 0.1
NEGLIGIBLE = 0.02  # a gradient
FIRST_SQUARE = 0.1
HIDING = 0.7  # the chance that training hides the vector of a word that was seen once
FULL_COUNT = 3  # a rarer feature gets weights only for the tags that it was seen with
_MOST_FULL_CELLS = 40_000_000
_LEAST_WEIGHT = 0.01


class Weights:
    """A weight for each feature and tag, stored as sparse rows."""

    def __init__(
        self,
        features: Ints,
        gold: Ints,
        shape: tuple[int, int],
        rate: float = RATE,
        full_cells: int = _MOST_FULL_CELLS,
    ) -> None:
        """`features` has a row of ids per token, `gold` a tag per token, and `shape` is (features, tags)."""
        feature_count, self.size = shape
        self.rate = rate
        full = _gets_every_tag(features, feature_count, full_cells // self.size)
        tokens, slots = np.nonzero(np.append(~full, False)[features])
        seen = SparseRows.count(features[tokens, slots], gold[tokens], shape)
        starts = offsets_of(np.where(full, self.size, np.diff(seen.starts)))
        tags = np.empty(starts[-1], np.int32)
        in_full = np.repeat(full, np.diff(starts))
        tags[in_full] = np.tile(np.arange(self.size, dtype=np.int32), int(full.sum()))
        tags[~in_full] = seen.columns
        squares = np.full(len(tags), FIRST_SQUARE, np.float32)
        self.rows = kernels.WeightRows(starts, tags, np.zeros(len(tags), np.float32), squares, self.size)

    def twin(self) -> "Weights":
        """The same weights, to be learned apart from these."""
        twin = copy(self)
        twin.rows = self.rows._replace(values=self.rows.values.copy(), squares=self.rows.squares.copy())
        return twin

    def scores(self, features: Ints) -> Floats:
        """(tokens, tags): the sum of the weights of each token's features."""
        scores = np.zeros((len(features), self.size))
        kernels.fill_scores(features, self.rows.starts, self.rows.tags, self.rows.values, scores)
        return scores

    def descend(self, features: Ints, gradient: Floats) -> None:
        """One step. `gradient` is (tokens, tags), with respect to the scores."""
        step = kernels.descend.for_size(features.size * gradient.shape[1])
        step(features, self.rows, gradient, self.rate, NEGLIGIBLE)

    def learned(self, twin: "Weights | None" = None) -> SparseRows:
        """(features, tags), without the weights that are too small to matter. With a twin, the mean of both."""
        values = self.rows.values
        if twin is not None:
            values = (values + twin.rows.values) / 2
        kept = np.flatnonzero(np.abs(values) > _LEAST_WEIGHT)
        return SparseRows(
            np.searchsorted(kept, self.rows.starts), self.rows.tags[kept], values[kept], self.size
        )


def _gets_every_tag(features: Ints, feature_count: int, room: int) -> Bools:
    """For each feature, whether it is common enough for a whole row of weights. There is room for so many."""
    counts = np.bincount(features.ravel() + 1, minlength=feature_count + 1)[1:]  # -1 is an empty slot
    least = FULL_COUNT
    if len(counts) > room:
        least = max(least, np.sort(counts)[-room] + 1)
    return counts >= least


class TransitionWeights:
    """A CRF's weights from tag to tag, (K + 1, K + 1), with the start and the end last."""

    def __init__(self, size: int) -> None:
        self.values = np.zeros((size + 1, size + 1))
        self.squares = np.full((size + 1, size + 1), FIRST_SQUARE)

    def descend(self, gradient: Floats) -> None:
        """One step."""
        self.squares += gradient * gradient
        self.values -= TRANSITION_RATE * gradient / np.sqrt(self.squares)


class Shown(NamedTuple):
    """What one step of training sees of some tokens."""

    features: Ints  # (tokens, templates)
    vectors: Floats | None  # (tokens, places × D): their own and their neighbours', end to end


class Scorer:
    """The features of every training token, (tokens, templates), perhaps their vectors, and the weights of both."""

    def __init__(self, weights: Weights, features: Ints) -> None:
        self.weights = weights
        self.features = features
        self._vectors: WordVectors | None = None

    def add_vectors(self, vectors: WordVectors, rows: Ints, rate: float, rng: np.random.Generator) -> None:
        """`rows`, (tokens, places), says which vectors each token sees.

        New text has words that the raw text lacks. To learn what to do with those, rare words' vectors are
        often hidden.
        """
        self._rng = rng
        self._chance_of_hiding = np.append(HIDING / vectors.counts, 0)
        self._vectors = vectors
        self._rows = rows
        self._rate = rate
        self._values = np.zeros((rows.shape[1] * vectors.width, self.weights.size), np.float32)
        self._squares = np.full(self._values.shape, FIRST_SQUARE, np.float32)

    @property
    def slots(self) -> int:
        """How many templates there are."""
        return self.features.shape[1]

    def shown(self, tokens: Ints, hidden: Ints) -> Shown:
        """These tokens, without the features where `hidden`, (tokens, templates), is NONE."""
        features = self.features.take(tokens, axis=0)
        features |= hidden  # NONE has every bit set
        if self._vectors is None:
            return Shown(features, None)
        rows = self._rows[tokens]
        rows[self._rng.random(rows.shape) < self._chance_of_hiding[rows]] = NO_VECTOR
        vectors = self._vectors.table.take(rows, axis=0)
        return Shown(features, vectors.reshape(len(tokens), len(self._values)))

    def scores(self, shown: Shown) -> Floats:
        """(tokens, tags)."""
        scores = self.weights.scores(shown.features)
        if shown.vectors is not None:
            scores += shown.vectors @ self._values
        return scores

    def descend(self, shown: Shown, gradient: Floats) -> None:
        """One step. `gradient` is (tokens, tags), with respect to the scores."""
        self.weights.descend(shown.features, gradient)
        if shown.vectors is not None:
            slopes = shown.vectors.T @ gradient.astype(np.float32)
            self._squares += slopes * slopes
            self._values -= self._rate * slopes / np.sqrt(self._squares)

    def learned_vectors(self) -> VectorFeatures | None:
        """With their weights as they stand."""
        if self._vectors is None:
            return None
        return VectorFeatures(self._vectors, self._values.reshape(-1, self._vectors.width, self.weights.size))
