"""Word vectors as features: each has a weight for every tag, and adds vector · weights to the tag's score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, freeze_fields, frozen
from hmmstudio.core.corpus.corpus import Corpus

NO_VECTOR = -1  # the last row of `WordVectors.table`, which is all zeros
PLENTY_OF_TEXT = 40  # words for each label
_EXAMPLES = 3
_EXAMPLE_WORDS = 3000  # the commonest; a rarer word's vector is too unsure to serve as an example


@dataclass(frozen=True, eq=False)
class WordVectors:
    """D numbers for each of the V words of a raw text, in lower case and with the commonest first."""

    words: tuple[str, ...]
    counts: Ints  # (V,)
    values: Floats  # (V, D)

    def __post_init__(self) -> None:
        freeze_fields(self, counts=np.int64, values=np.float16)

    def validate(self) -> None:
        """For vectors that come from a file."""
        fits = self.values.ndim == 2 and self.counts.shape == self.values.shape[:1] == (len(self.words),)
        if not (fits and np.isfinite(self.values).all()):
            raise ValueError("the vectors do not fit the words")

    @property
    def width(self) -> int:
        """D."""
        return self.values.shape[1]

    @cached_property
    def table(self) -> Floats:
        """(V + 1, D): the vectors, and then NO_VECTOR."""
        return frozen(np.vstack((self.values, np.zeros(self.width))), np.float32)

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    def sufficiency(self, labels: int) -> float:
        """From 0 to 1. Vectors from little more than the tagged text are mostly noise, and should count less."""
        return min(int(self.counts.sum()) / (PLENTY_OF_TEXT * labels), 1)

    def rows_of(self, words: Sequence[str]) -> Ints:
        """Each word's row of `table`."""
        found = map(self._index.get, map(str.lower, words), repeat(NO_VECTOR))
        return np.fromiter(found, np.int32, len(words))

    def rows_around(self, text: Corpus, places: int) -> Ints:
        """(tokens, places): the row of each token's word and, with 3 places, of the words before and after."""
        own = self.rows_of(text.words.labels)[text.words.ids]
        return np.column_stack(_around(text, own)[:places])

    def used_like(self, word: str) -> list[str]:
        """The common words whose vectors are nearest to this word's; none if it has no vector."""
        (row,) = self.rows_of([word])
        if row == NO_VECTOR:
            return []
        common = self.table[: min(_EXAMPLE_WORDS, len(self.words))]
        nearest_first = np.argsort(((common - self.table[row]) ** 2).sum(axis=1), kind="stable")
        return [self.words[n] for n in nearest_first[nearest_first != row][:_EXAMPLES]]


def _around(text: Corpus, rows: Ints) -> list[Ints]:
    return [rows, text.previous(rows, NO_VECTOR), text.following(rows, NO_VECTOR)]


@dataclass(frozen=True, eq=False)
class VectorFeatures:
    """The vectors, and their weights for the word itself and perhaps for the words before and after it."""

    vectors: WordVectors
    weights: Floats  # (places, D, K)

    def __post_init__(self) -> None:
        freeze_fields(self, weights=np.float64)

    def fits(self, tag_count: int) -> bool:
        """Whether there is a finite weight for each place, dimension and tag."""
        shapes = [(places, self.vectors.width, tag_count) for places in (1, 3)]
        return self.weights.shape in shapes and bool(np.isfinite(self.weights).all())

    def by_place(self, text: Corpus) -> list[Floats]:
        """For each place, (tokens, K): what the vector of the word there adds to each tag's score."""
        own = self.vectors.table[np.append(self.vectors.rows_of(text.words.labels), NO_VECTOR)]
        places = zip(self.weights, _around(text, text.words.ids), strict=False)
        return [(own @ weights).take(ids, axis=0) for weights, ids in places]

    def add_to(self, scores: Floats, text: Corpus) -> None:
        """`scores` is (tokens, K)."""
        for part in self.by_place(text):
            scores += part
