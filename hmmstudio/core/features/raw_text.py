"""Learns word vectors from text alone. Words that keep the same company get vectors that point the same way.

A word is first described by its commonest neighbours. Those descriptions are clustered, and it is described
again with its neighbours' clusters too, which tell more about a rare word.
"""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, ratio, sums_by
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.features.geometry import company, k_means, main_directions, pooled, unit
from hmmstudio.core.features.templates import shape
from hmmstudio.core.features.vectors import WordVectors

CONTEXT_WORDS = 400
CLUSTERS = 64
RANK = 48
ROUNDS = 3
COMMON_CONTEXT = 1e-3  # a share of the tokens; rarer contexts are not weighed up any further
LEANING_TO_CLUSTER = 6.0  # in tokens: how far a word leans on others that end like it
LEANING = 1.0
CAPITALS = 0.4  # the length of the part of a vector that says how often the word has a capital
WHITE = 0.1


def learn_vectors(text: Corpus) -> WordVectors:
    """A vector for each word of the text, in lower case."""
    folded = Corpus(text.words.relabelled(map(str.lower, text.words.labels)).by_frequency(), text.offsets)
    counts = folded.words.counts
    endings = [Column.of(shape(word) + word[-n:] for word in folded.words.labels).ids for n in (2, 3)]
    rng = np.random.default_rng(0)
    with threadpool_limits(1):  # so that the result does not depend on the number of cores
        of_words = _telling_company(folded, np.minimum(np.arange(len(counts)), CONTEXT_WORDS))
        points = _reduced(of_words, counts)
        for done in range(1, ROUNDS):
            progress.report("Learning from the raw text", done / ROUNDS)
            points = _leaning(points, counts, endings, LEANING_TO_CLUSTER)
            clusters = k_means(points, np.sqrt(counts), CLUSTERS, rng, restarts=1).argmax(axis=1)
            both = sparse.hstack((of_words, _telling_company(folded, clusters)), format="csr")
            points = _reduced(both, counts)
    points = _leaning(points, counts, endings, LEANING)
    points = points - CENTRE * points.mean(axis=0)
    return WordVectors(folded.words.labels, counts, np.hstack((points, _capitals(text, folded.words))))


CENTRE = 0.0


def _telling_company(text: Corpus, classes: Ints) -> sparse.csr_array:
    """`company`, in which a class that stands next to everything counts for less."""
    shares = np.append(sums_by(classes, text.words.counts), len(text)) / text.tokens
    return company(text, classes) @ sparse.diags_array(np.tile((shares + COMMON_CONTEXT) ** -0.25, 2))


def _reduced(neighbours: sparse.csr_array, counts: Ints) -> Floats:
    """(words, RANK), with rows of length 1."""
    points = neighbours @ main_directions(neighbours, counts, RANK)
    return unit(points * (np.sqrt(counts) @ points**2 + 1e-9) ** -WHITE)


def _leaning(points: Floats, counts: Ints, endings: list[Ints], weight: float) -> Floats:
    """Each point, mixed with the mean of the words that end like it as if that were `weight` more sightings."""
    alike = np.mean([pooled(points, np.ones(len(counts)), groups) for groups in endings], axis=0)
    return unit(counts[:, None] * points + weight * alike)


def _capitals(text: Corpus, folded: Column) -> Floats:
    """(words, 2): how often each has a capital and how often not, away from the start of a sentence."""
    has_capital = np.array([word[:1].isupper() for word in text.words.labels])[text.words.ids]
    inside = text.previous(np.ones(text.tokens, int), 0)
    with_capital = sums_by(folded.ids, has_capital * inside)
    seen = sums_by(folded.ids, inside)
    return CAPITALS * ratio(np.column_stack((with_capital, seen - with_capital)), seen[:, None] + 0.5)
