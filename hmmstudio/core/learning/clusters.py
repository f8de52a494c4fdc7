"""Groups words that keep the same company and are spelled alike: a good start for Baum-Welch."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, ratio
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.models.hmm.suffixes import Shape, shape_of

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
    counts = text.words.counts
    spellings = _Spellings.of(text.words)
    frequency_rank = np.argsort(np.argsort(-counts, kind="stable"))
    classes = np.minimum(frequency_rank, CONTEXT_WORDS)
    weights = counts.astype(float)
    with threadpool_limits(1):  # so that the result does not depend on the number of cores
        for _ in range(ROUNDS - 1):
            points = _points(text, classes, spellings)
            classes = _k_means(points, weights, max(FINE_CLUSTERS, size), rng, restarts=1).argmax(axis=1)
        closeness = _k_means(_points(text, classes, spellings), weights, size, rng, RESTARTS)
    return np.exp((closeness - closeness.max(axis=1, keepdims=True)) / TEMPERATURE)


class _Spellings(NamedTuple):
    """What each word's letters say about it."""

    folded: Ints  # the same id for words that differ only in letter case
    endings: Ints  # the same id for words with the same shape and last two letters
    looks: Floats  # (words, 3): a number, punctuation, and how often it has a capital

    @classmethod
    def of(cls, words: Column) -> "_Spellings":
        folded = Column.of(word.casefold() for word in words.labels).ids
        shapes = np.array([shape_of(word) for word in words.labels])
        pairs = zip(shapes.tolist(), words.labels, strict=True)
        endings = Column.of(f"{shape}{word[-2:]}" for shape, word in pairs).ids
        has_capital = np.isin(shapes, (Shape.CAPITALISED, Shape.CAPITALS, Shape.CAPITALISED_HYPHENATED))
        looks = (
            SHAPE_WEIGHT * (shapes == Shape.NUMBER),
            SHAPE_WEIGHT * (shapes == Shape.PUNCTUATION),
            CAPITAL_WEIGHT * _pooled(has_capital[:, None].astype(float), words.counts, folded),
        )
        return cls(folded, endings, np.column_stack(looks))


def _points(text: Corpus, classes: Ints, spellings: _Spellings) -> Floats:
    """A point per word, from the classes of its neighbours. A rare word leans on words that end like it."""
    counts = text.words.counts
    company = _company(text, classes)
    points = _unit(company @ _main_directions(company, counts))
    points = _unit(_pooled(points, counts, spellings.folded))
    evidence = np.bincount(spellings.folded, counts)[spellings.folded, None]
    of_ending = _pooled(points, np.ones(len(counts)), spellings.endings)
    points = _unit(evidence * points + SPELLING_WEIGHT * of_ending)
    return np.hstack((points, spellings.looks))


def _company(text: Corpus, classes: Ints) -> Any:
    """Per word, the square roots of the shares of each class to its left, and to its right."""
    boundary = int(classes.max()) + 1
    tokens = classes[text.words.ids]
    sides = []
    for neighbours in (text.previous(tokens, boundary), text.following(tokens, boundary)):
        pairs = sparse.csr_array(
            (np.ones(text.tokens), (text.words.ids, neighbours)), (len(classes), boundary + 1)
        )
        sides.append((sparse.diags_array(ratio(1, text.words.counts)) @ pairs).sqrt())
    return sparse.hstack(sides, format="csr")


def _main_directions(company: Any, counts: Ints) -> Floats:
    scatter = (company.T @ sparse.diags_array(np.sqrt(counts)) @ company).toarray()
    _, directions = np.linalg.eigh(scatter)  # the weakest first
    return directions[:, ::-1][:, :RANK]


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


class _Fit(NamedTuple):
    closeness: float  # of the points to their centres, weighted and summed
    centres: Floats


def _k_means(points: Floats, weights: Floats, size: int, rng: np.random.Generator, restarts: int) -> Floats:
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
