"""Picks a few tokens that stand for many: each is like many others, and unlike those already labelled."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from hmmstudio.core.arrays import Floats, Ints, ratio
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.raw_text import vectors_for

NEIGHBOURS = 0.3  # how much each neighbouring word counts, beside the word itself
SHARPNESS = 8
_RANDOM_WIDTH = 48


class Likeness:
    """likeness(a, b) = max(cos(a, b), 0) ^ SHARPNESS, between the vectors of two tokens in their contexts."""

    def __init__(self, corpus: Corpus) -> None:
        table, own = _word_vectors(corpus)
        boundary = len(table)  # it has a direction to itself
        self._table = np.pad(_unit(table - table.mean(axis=0)), (0, 1)).astype(np.float32)
        self._table[boundary, -1] = 1
        self._own = own
        self._before = corpus.previous(own, boundary)
        self._after = corpus.following(own, boundary)

    def between(self, these: Ints, those: Ints) -> Floats:
        """(these, those), from 0 to 1."""
        with threadpool_limits(1):  # so that the result does not depend on the number of cores
            cosines = self._points(these) @ self._points(those).T
        cosines[cosines < 0.1] = 0  # next to nothing once it is raised to the power
        return np.power(cosines, SHARPNESS, out=cosines)

    def _points(self, tokens: Ints) -> Floats:
        before = NEIGHBOURS * self._table[self._before[tokens]]
        after = NEIGHBOURS * self._table[self._after[tokens]]
        return _unit(np.hstack((self._table[self._own[tokens]], before, after))).astype(np.float32)


def _word_vectors(corpus: Corpus) -> tuple[Floats, Ints]:
    """A table of vectors, and each token's row. In a text too short for real ones, a word is like only itself."""
    vectors = vectors_for(replace(corpus, tag_column=None), [])
    if vectors is not None:
        return vectors.table, vectors.rows_of(corpus.words.labels)[corpus.words.ids]
    forms = Column.of(word.lower() for word in corpus.words.labels)
    table = np.random.default_rng(0).normal(size=(len(forms.labels), _RANDOM_WIDTH))
    return table, forms.ids[corpus.words.ids]


def _unit(points: Floats) -> Floats:
    return ratio(points, np.linalg.norm(points, axis=1, keepdims=True))


def representatives(likeness: Floats, covered: Floats, worth: Floats, count: int) -> list[int]:
    """Greedy facility location among N tokens. `likeness` is (N, N), and the others are (N,).

        gain(i) = worth[i] × Σⱼ max(likeness[i, j] − covered[j], 0)

    Each pick raises `covered` to its own likeness. Gains only fall, so only the leader's is worked out again.
    """
    gains = worth * np.maximum(likeness - covered, 0).sum(axis=1)
    picked: list[int] = []
    while len(picked) < min(count, len(gains)):
        leader = int(gains.argmax())
        gains[leader] = worth[leader] * np.maximum(likeness[leader] - covered, 0).sum()
        if gains[leader] >= gains.max():
            picked.append(leader)
            covered = np.maximum(covered, likeness[leader])
            gains[leader] = -1
    return picked
