"""The numbers of a bigram HMM, and the lattice that they make.

P(tags, words) = Π A[previous tag, tag] × B[word, tag]
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, log, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.sentence import FirstOrderDecoder
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.suffixes import SuffixGuesser
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.learnable import Learnable
from hmmstudio.core.models.scorer import TableMakers
from hmmstudio.core.validation import has_shape, require

_MOST_KEPT_CELLS = 3_000_000


@dataclass(frozen=True, eq=False, repr=False)
class HmmTables(Learnable):
    """The part of `Hmm` that the other modules of this folder work on."""

    transitions: Transitions  # A, (K + 1, K + 1)
    emissions: Emissions  # B, (V, K)
    guesses: bool = False  # whether unknown words are scored by their spelling

    def __post_init__(self) -> None:
        size = len(self.tags)
        require(size > 0 and len(self.transitions.probabilities) == size + 1, "a row of A for each tag")
        require(
            has_shape(self.emissions.weights, len(self.vocabulary), size), "a cell of B for each word and tag"
        )

    def lattice(self, text: Corpus) -> Lattice:
        """The transitions are log A, and a word's nodes are its row of log B."""
        rows, row_of = self.emission_rows(text.words.labels)
        nodes = rows.with_values(log(rows.values))
        return Lattice(text.offsets, row_of[text.words.ids], nodes, self.transitions.log_weights)

    def best_path(self, words: Sequence[str]) -> Ints:
        if self._decoder is None:
            return super().best_path(words)
        ids = self.vocabulary.ids_of(words)
        unknown = [word for word, known in zip(words, ids.tolist(), strict=True) if known < 0]
        if unknown:
            return self._decoder.of_words(ids, log(self.unknown_scores(unknown)))
        return self._decoder.of_words(ids)

    @cached_property
    def _decoder(self) -> FirstOrderDecoder | None:
        """None if log B, for all the words, is too large to keep."""
        cells = len(self.emissions.weights.values)
        if self.emissions.floor.any():
            cells = len(self.vocabulary) * len(self.tags)
        if cells > _MOST_KEPT_CELLS:
            return None
        rows = self.emissions.rows()
        return FirstOrderDecoder(self.transitions.log_weights, rows.with_values(log(rows.values)))

    def language_lattice(self, text: Corpus) -> Lattice:
        return replace(self, guesses=False).lattice(text)

    def emission_rows(self, words: Sequence[str]) -> tuple[SparseRows, Ints]:
        """P(word | tag) as (words, K), with the known words first; and the row that each word got."""
        ids = self.vocabulary.ids_of(words)
        known = np.flatnonzero(ids >= 0)
        unknown = np.flatnonzero(ids < 0)
        rows = self.emissions.rows(ids[known])
        if len(unknown):
            scores = self.unknown_scores([words[n] for n in unknown.tolist()])
            rows = rows.followed_by(SparseRows.from_dense(scores, scores > 0))
        return rows, np.argsort(np.concatenate((known, unknown))).astype(np.int32)

    def unknown_scores(self, words: Sequence[str]) -> Floats:
        """(words, K). A guess counts as one sighting of the word, shared among the tags by its spelling."""
        if self.guesses and words:
            return ratio(self.guesser(words), self.emissions.denominators)
        return np.tile(self.emissions.unknown, (len(words), 1))

    @cached_property
    def guesser(self) -> SuffixGuesser:
        """Gives P(tag | spelling)."""
        return SuffixGuesser(self.vocabulary.words, self.emissions.weights)

    @property
    def has_end(self) -> bool:
        return self.transitions.has_end

    def is_probability(self, words: Sequence[str]) -> bool:
        return not self.guesses or all(word in self.vocabulary.index for word in words)

    def tables(self) -> TableMakers:
        a = partial(self.transitions.table, self.tags)
        b = partial(self.emissions.table, self.vocabulary.words, self.tags)
        tables: TableMakers = {"transition": a, "emission": b}
        if self.transitions.counts is not None:
            tables["transition-counts"] = partial(a, counts=True)
        if self.emissions.has_counts:
            tables["emission-counts"] = partial(b, counts=True)
        return tables


Model = TypeVar("Model", bound=HmmTables)
