"""Learns word vectors from text alone. Words that keep the same company get vectors that point the same way.

A word is first described by its commonest neighbours. Those descriptions are clustered, and it is described
again with its neighbours' clusters too, which tell more about a rare word.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, ratio, sums_by
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.geometry import k_means, main_directions, pooled, root_shares, unit
from hmmstudio.core.features.templates import shape
from hmmstudio.core.features.vectors import WordVectors

CONTEXT_WORDS = 400
CONTEXT_CLUSTERS = 64
RANK = 48
ROUNDS = 3
COMMON_CONTEXT = 1e-3  # a share of the tokens; rarer contexts are not weighed up any further
EVENING = 0.1  # how far the weak directions are raised towards the strong ones
LEANING_TO_CLUSTER = 6.0  # in tokens: how far a word leans on others that end like it
LEANING = 1.0
NEAREST = 10
COMMON_WORDS = 3000
SPELLINGS = 61  # shapes, and endings, that are told apart
CLUSTERS = 100
TEMPERATURE = 0.1
# How much each part of a description counts.
SPELLING_WEIGHT = 0.4
CAPITALS_WEIGHT = 0.4
CLUSTERS_WEIGHT = 0.5


def learn_vectors(text: Corpus) -> WordVectors:
    """A vector for each word of the text, in lower case: its point, its use of capitals, and its clusters."""
    folded = Corpus(text.words.relabelled(map(str.lower, text.words.labels)).by_frequency(), text.offsets)
    counts = folded.words.counts
    endings = [Column.of(shape(word) + word[-n:] for word in folded.words.labels).ids for n in (2, 3)]
    rng = np.random.default_rng(0)
    with threadpool_limits(1):  # so that the result does not depend on the number of cores
        of_words = _telling_company(folded, np.minimum(np.arange(len(counts)), CONTEXT_WORDS))
        known = sparse.hstack((of_words, SPELLING_WEIGHT * _spellings(text, folded.words)), format="csr")
        points = _reduced(known, counts)
        for done in range(1, ROUNDS):
            progress.report("Learning from the raw text", done / ROUNDS)
            points = _leaning(points, counts, endings, LEANING_TO_CLUSTER)
            clusters = k_means(points, np.sqrt(counts), CONTEXT_CLUSTERS, rng, restarts=1).argmax(axis=1)
            points = _reduced(
                sparse.hstack((known, _telling_company(folded, clusters)), format="csr"), counts
            )
        points = _towards_nearest(_leaning(points, counts, endings, LEANING))
        parts = (points, _capitals(text, folded.words), _memberships(points, counts, rng))
    return WordVectors(folded.words.labels, counts, np.hstack(parts))


def _telling_company(text: Corpus, classes: Ints) -> sparse.csr_array:
    """(words, 2 × classes): what stands to the left of each word, and to its right."""
    boundary = int(classes.max()) + 1
    tokens = classes[text.words.ids]
    return _telling(text.words, (text.previous(tokens, boundary), text.following(tokens, boundary)))


def _spellings(text: Corpus, folded: Column) -> sparse.csr_array:
    """How each word is written: the shapes that it starts with, and its last two letters."""
    shapes = text.words.relabelled(shape(word)[:2] for word in text.words.labels).by_frequency().ids
    endings = Column.of(word[-2:] for word in folded.labels).by_frequency().ids[folded.ids]
    return _telling(folded, (np.minimum(shapes, SPELLINGS), np.minimum(endings, SPELLINGS)))


def _telling(words: Column, contexts: Sequence[Ints]) -> sparse.csr_array:
    """`root_shares` of each context, side by side. A value that goes with everything counts for less."""
    blocks = []
    for values in contexts:
        weights = (np.bincount(values) / len(values) + COMMON_CONTEXT) ** -0.25
        blocks.append(root_shares(words, values, len(weights)) @ sparse.diags_array(weights))
    return sparse.hstack(blocks, format="csr")


def _reduced(neighbours: sparse.csr_array, counts: Ints) -> Floats:
    """(words, RANK), with rows of length 1."""
    points = neighbours @ main_directions(neighbours, counts, RANK)
    return unit(points * (np.sqrt(counts) @ points**2 + 1e-9) ** -EVENING)


def _leaning(points: Floats, counts: Ints, endings: list[Ints], weight: float) -> Floats:
    """Each point, mixed with the mean of the words that end like it as if that were `weight` more sightings."""
    alike = np.mean([pooled(points, np.ones(len(counts)), groups) for groups in endings], axis=0)
    return unit(counts[:, None] * points + weight * alike)


def _towards_nearest(points: Floats) -> Floats:
    """Each point moved halfway to the mean of the nearest common words, which takes out some of its noise."""
    common = points[:COMMON_WORDS].astype(np.float32)
    nearest_count = min(NEAREST, len(common))
    means = []
    for part in np.array_split(points.astype(np.float32), len(points) // 2000 + 1):
        progress.report()
        nearest = np.argpartition(-(part @ common.T), nearest_count - 1)[:, :nearest_count]
        means.append(common[nearest].mean(axis=1))
    return unit(points + np.vstack(means))


def _memberships(points: Floats, counts: Ints, rng: np.random.Generator) -> Floats:
    """(words, CLUSTERS): how much each word belongs to each cluster."""
    closeness = k_means(points, np.sqrt(counts), CLUSTERS, rng, restarts=1)
    memberships = unit(np.exp((closeness - closeness.max(axis=1, keepdims=True)) / TEMPERATURE))
    return CLUSTERS_WEIGHT * memberships.round(2)  # most become 0, and take no room in a file


def _capitals(text: Corpus, folded: Column) -> Floats:
    """(words, 2): how often each has a capital and how often not, away from the start of a sentence."""
    has_capital = np.array([word[:1].isupper() for word in text.words.labels])[text.words.ids]
    inside = text.previous(np.ones(text.tokens, int), 0)
    with_capital = sums_by(folded.ids, has_capital * inside)
    seen = sums_by(folded.ids, inside)
    return CAPITALS_WEIGHT * ratio(np.column_stack((with_capital, seen - with_capital)), seen[:, None] + 0.5)
