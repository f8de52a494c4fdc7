"""Words as points: the company that they keep, its main directions, and k-means clusters."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, ratio
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus

FITTED_WORDS = 4000


def company(text: Corpus, classes: Ints) -> Any:
    """Per word, the square roots of the shares of each class to its left, and to its right."""
    boundary = int(classes.max()) + 1
    tokens = classes[text.words.ids]
    sides = (text.previous(tokens, boundary), text.following(tokens, boundary))
    return sparse.hstack([root_shares(text.words, side, boundary + 1) for side in sides], format="csr")


def root_shares(words: Column, values: Ints, size: int) -> Any:
    """(words, size), sparse: the square root of the share of each word's tokens that have each value."""
    pairs = sparse.csr_array((np.ones(len(values)), (words.ids, values)), (len(words.labels), size))
    return (sparse.diags_array(ratio(1, words.counts)) @ pairs).sqrt()


def main_directions(points: Any, counts: Ints, rank: int) -> Floats:
    """(columns, rank): the directions in which the rows of a sparse table vary most, as an SVD finds them."""
    scatter = (points.T @ sparse.diags_array(np.sqrt(counts)) @ points).toarray()
    _, directions = np.linalg.eigh(scatter)  # the weakest first
    return directions[:, ::-1][:, :rank]


def unit(points: Floats) -> Floats:
    """Each row scaled to length 1."""
    return ratio(points, np.linalg.norm(points, axis=1, keepdims=True))


def _means(points: Floats, weights: Floats | Ints, groups: Ints, size: int) -> Floats:
    members = sparse.csr_array((weights.astype(float), (groups, np.arange(len(groups)))), (size, len(groups)))
    return ratio(members @ points, np.bincount(groups, weights, size)[:, None])


def pooled(points: Floats, weights: Floats | Ints, groups: Ints) -> Floats:
    """For each point, the weighted mean of its group."""
    return _means(points, weights, groups, int(groups.max()) + 1)[groups]


def _closeness(points: Floats, centres: Floats) -> Floats:
    """Half the squared distance, negated, but for a constant per point."""
    return points @ centres.T - 0.5 * (centres**2).sum(axis=1)


class _Fit(NamedTuple):
    closeness: float  # of the points to their centres, weighted and summed
    centres: Floats


def k_means(points: Floats, weights: Floats, size: int, rng: np.random.Generator, restarts: int) -> Floats:
    """Fitted to the commonest words, from k-means++ starts. Returns every word's closeness to the best fit."""
    fitted = np.argsort(-weights, kind="stable")[:FITTED_WORDS]
    fits = [_fit(points[fitted], weights[fitted], size, rng) for _ in range(restarts)]
    best = max(fits, key=lambda fit: fit.closeness)
    return _closeness(points, best.centres)


def _first_centres(points: Floats, weights: Floats, size: int, rng: np.random.Generator) -> Floats:
    """k-means++: each is drawn from the points, the likelier the further it is from those drawn before."""
    chosen = []
    distances = np.ones(len(points))
    for _ in range(size):
        chances = weights * distances + 1e-12
        chosen.append(rng.choice(len(points), p=chances / chances.sum()))
        distances = np.minimum(distances, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
    return points[chosen]


def _fit(points: Floats, weights: Floats, size: int, rng: np.random.Generator) -> _Fit:
    centres = _first_centres(points, weights, size, rng)
    groups = np.zeros(0, int)
    for _ in range(30):
        progress.report()
        closeness = _closeness(points, centres)
        nearest = closeness.argmax(axis=1)
        if np.array_equal(nearest, groups):
            break
        groups = nearest
        centres = _means(points, weights, groups, size)
    return _Fit(float(weights @ closeness.max(axis=1)), centres)
