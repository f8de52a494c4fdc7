"""Scores from features and their weights."""

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, frozen
from hmmstudio.core.errors import StudioError
from hmmstudio.core.features.kernels import WeightRows, fill_candidate_scores, fill_scores
from hmmstudio.core.parallel import in_order

_CHUNK = 4096  # tokens


def scores_of(features: Ints, weights: SparseRows) -> Floats:
    """(tokens, tags): the sum of the weights of each token's features, (tokens, templates)."""
    scores = np.zeros((len(features), weights.width))
    table = _checked(features, weights)
    fill_rows = fill_scores.for_size(features.size * weights.width)

    def fill(part: slice) -> None:
        fill_rows(table[part], weights.starts, weights.columns, weights.values, scores[part])

    list(in_order(fill, [slice(at, at + _CHUNK) for at in range(0, len(table), _CHUNK)]))
    return scores


def candidate_scores(features: Ints, weights: SparseRows, candidates: SparseRows) -> Floats:
    """The same sums, but only for the entries of `candidates`, (tokens, tags)."""
    scores = np.empty(len(candidates.values))
    table = _checked(features, weights)
    rows = WeightRows(weights.starts, weights.columns, weights.values, weights.values[:0], weights.width)

    def fill(first: int) -> None:
        starts = candidates.starts[first : first + _CHUNK + 1]
        room = np.zeros(weights.width)
        fill_candidate_scores(table[first : first + _CHUNK], rows, starts, candidates.columns, room, scores)

    list(in_order(fill, range(0, len(table), _CHUNK)))
    return scores


def _checked(features: Ints, weights: SparseRows) -> Ints:
    if features.max(initial=-1) >= len(weights):
        raise StudioError("The model's features and weights do not fit together; its file may be damaged.")
    return frozen(features, np.int32)


def log_normaliser(scores: Floats) -> Floats:
    """Per row, as a column: the log of the sum of the exponentials."""
    peak = scores.max(axis=1, keepdims=True)
    return peak + np.log(np.exp(scores - peak).sum(axis=1, keepdims=True))
