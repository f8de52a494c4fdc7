"""Scores from features and their weights."""

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, frozen
from hmmstudio.core.errors import StudioError
from hmmstudio.core.features.kernels import fill_scores
from hmmstudio.core.parallel import in_order

_CHUNK = 4096  # tokens


def scores_of(features: Ints, weights: SparseRows) -> Floats:
    """(tokens, tags): the sum of the weights of each token's features, (tokens, templates)."""
    if features.max(initial=-1) >= len(weights):
        raise StudioError("The model's features and weights do not fit together; its file may be damaged.")
    scores = np.zeros((len(features), weights.width))
    table = frozen(features, np.int32)

    def fill(part: slice) -> None:
        fill_scores(table[part], weights.starts, weights.columns, weights.values, scores[part])

    list(in_order(fill, [slice(at, at + _CHUNK) for at in range(0, len(table), _CHUNK)]))
    return scores


def log_normaliser(scores: Floats) -> Floats:
    """Per row, as a column: the log of the sum of the exponentials."""
    peak = scores.max(axis=1, keepdims=True)
    return peak + np.log(np.exp(scores - peak).sum(axis=1, keepdims=True))
