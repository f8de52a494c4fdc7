"""Groups words that keep the same company and are spelled alike: a good start for Baum-Welch."""

from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, ratio
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.models.suffixes import shape_of

CONTEXT_WORDS = 150
RANK = 60
FINE_CLUSTERS = 40
SPELLING_WEIGHT = 6.0  # in tokens: how far a word leans on others with its shape and ending
SHAPE_WEIGHT = 1.0
CAPITAL_WEIGHT = 0.5
RESTARTS = 8
ROUNDS = 3
FITTED_WORDS = 4000
TEMPERATURE = 0.003  # low, or EM soon trades parts of speech for topics


def cluster_shares(text: Corpus, size: int, rng: np.random.Generator) -> Floats:
    """(words, clusters): how much each word belongs to each cluster, up to a factor per word.

    Words are first described by their commonest neighbours, then by their neighbours' clusters, which
    tell more about a rare word.
    """
    counts, words = text.words.counts, text.words.labels
    folded = Column.of(word.casefold() for word in words).ids
    shapes = np.array([shape_of(word) for word in words])
    endings = Column.of(f"{shape}{word[-2:]}" for shape, word in zip(shapes.tolist(), words, strict=True)).ids
    capitals = _pooled(np.isin(shapes, (1, 2, 4))[:, None] * 1.0, counts, folded)
    looks = np.column_stack(
        (SHAPE_WEIGHT * (shapes == 5), SHAPE_WEIGHT * (shapes == 7), CAPITAL_WEIGHT * capitals)
    )
    evidence = np.bincount(folded, counts)[folded, None]
    classes = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), CONTEXT_WORDS)
    with threadpool_limits(1):  # so that the result does not depend on the number of cores
        for remaining in range(ROUNDS - 1, -1, -1):
            company = _company(text, classes)
            points = _unit(_pooled(_unit(company @ _main_directions(company, counts)), counts, folded))
            points = _unit(
                evidence * points + SPELLING_WEIGHT * _pooled(points, np.ones(len(words)), endings)
            )
            clusters, restarts = (max(FINE_CLUSTERS, size), 1) if remaining else (size, RESTARTS)
            closeness = _k_means(np.hstack((points, looks)), counts.astype(float), clusters, rng, restarts)
            classes = closeness.argmax(axis=1)
    return np.exp((closeness - closeness.max(axis=1, keepdims=True)) / TEMPERATURE)


def _company(text: Corpus, classes: Ints) -> Any:
    """Per word, the square roots of the shares of each class to its left, and to its right."""
    boundary, tokens = int(classes.max()) + 1, classes[text.words.ids]
    sides = []
    for neighbours in (text.previous(tokens, boundary), text.following(tokens, boundary)):
        pairs = sparse.csr_array(
            (np.ones(text.tokens), (text.words.ids, neighbours)), (len(classes), boundary + 1)
        )
        sides.append((sparse.diags_array(ratio(1, text.words.counts)) @ pairs).sqrt())
    return sparse.hstack(sides, format="csr")


def _main_directions(company: Any, counts: Ints) -> Floats:
    scatter = (company.T @ sparse.diags_array(np.sqrt(counts)) @ company).toarray()
    return np.linalg.eigh(scatter)[1][:, ::-1][:, :RANK]


def _unit(points: Floats) -> Floats:
    return ratio(points, np.linalg.norm(points, axis=1, keepdims=True))


def _means(points: Floats, weights: Floats | Ints, groups: Ints, size: int) -> Floats:
    members = sparse.csr_array((weights.astype(float), (groups, np.arange(len(groups)))), (size, len(groups)))
    return ratio(members @ points, np.bincount(groups, weights, size)[:, None])


def _pooled(points: Floats, weights: Floats | Ints, groups: Ints) -> Floats:
    return _means(points, weights, groups, int(groups.max()) + 1)[groups]


def _closeness(points: Floats, centres: Floats) -> Floats:
    """Half the squared distance, negated, but for a constant per point."""
    return points @ centres.T - 0.5 * (centres**2).sum(axis=1)


def _k_means(points: Floats, weights: Floats, size: int, rng: np.random.Generator, restarts: int) -> Floats:
    """Fitted to the commonest words, from k-means++ starts. Returns every word's closeness to the best fit."""
    fitted = np.argsort(-weights, kind="stable")[:FITTED_WORDS]
    fits = [_fit(points[fitted], weights[fitted], size, rng) for _ in range(restarts)]
    return _closeness(points, max(fits, key=lambda fit: fit[0])[1])


def _fit(points: Floats, weights: Floats, size: int, rng: np.random.Generator) -> tuple[float, Floats]:
    chosen, distances = [], np.ones(len(points))
    for _ in range(size):
        chances = weights * distances + 1e-12
        chosen.append(rng.choice(len(points), p=chances / chances.sum()))
        distances = np.minimum(distances, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
    centres, groups = points[chosen], np.zeros(0, int)
    for _ in range(30):
        progress.report()
        closeness = _closeness(points, centres)
        before, groups = groups, closeness.argmax(axis=1)
        if np.array_equal(before, groups):
            break
        centres = _means(points, weights, groups, size)
    return float(weights @ closeness.max(axis=1)), centres
