"""Groups words that keep the same company and are spelled alike: a good start for Baum-Welch."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.geometry import company, k_means, main_directions, pooled, unit
from hmmstudio.core.models.hmm.suffixes import Shape, shape_of

CONTEXT_WORDS = 150
RANK = 60
FINE_CLUSTERS = 40
SPELLING_WEIGHT = 6.0  # in tokens: how far a word leans on others with its shape and ending
SHAPE_WEIGHT = 1.0
CAPITAL_WEIGHT = 0.5
RESTARTS = 8
ROUNDS = 3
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
            classes = k_means(points, weights, max(FINE_CLUSTERS, size), rng, restarts=1).argmax(axis=1)
        closeness = k_means(_points(text, classes, spellings), weights, size, rng, RESTARTS)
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
            CAPITAL_WEIGHT * pooled(has_capital[:, None].astype(float), words.counts, folded),
        )
        return cls(folded, endings, np.column_stack(looks))


def _points(text: Corpus, classes: Ints, spellings: _Spellings) -> Floats:
    """A point per word, from the classes of its neighbours. A rare word leans on words that end like it."""
    counts = text.words.counts
    neighbours = company(text, classes)
    points = unit(neighbours @ main_directions(neighbours, counts, RANK))
    points = unit(pooled(points, counts, spellings.folded))
    evidence = np.bincount(spellings.folded, counts)[spellings.folded, None]
    of_ending = pooled(points, np.ones(len(counts)), spellings.endings)
    points = unit(evidence * points + SPELLING_WEIGHT * of_ending)
    return np.hstack((points, spellings.looks))
