"""The bigram HMM: counted from a corpus, learned by Baum-Welch, or typed in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import repeat
from typing import ClassVar

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, log, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.checks import require
from hmmstudio.core.models.explanation import Explanation, Term
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.explanations import (
    emission_term,
    explain_emission,
    explain_transition,
    transition_term,
)
from hmmstudio.core.models.hmm.suffixes import SuffixGuesser
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Hmm(Tagger):
    kind: ClassVar[str] = "bigram-hmm"
    structure = Structure(
        "P(tags, words) = Π P(tag | previous tag) × P(word | tag)", (("tag", -1),), (("tag", 0),)
    )
    generative: ClassVar[bool] = True

    transitions: Transitions
    emissions: Emissions
    guesses: bool = False  # whether unknown words are scored by their spelling

    def __post_init__(self) -> None:
        weights = self.emissions.weights
        require(len(self.transitions.probabilities) == len(self.tags) + 1 > 1, "a row of A for each tag")
        require(
            (len(weights), weights.width) == (len(self.vocabulary), len(self.tags)),
            "a cell of B for each word and tag",
        )

    @property
    def has_end(self) -> bool:
        return self.transitions.has_end

    @cached_property
    def guesser(self) -> SuffixGuesser:
        return SuffixGuesser(self.vocabulary.words, self.emissions.weights)

    def is_probability(self, words: Sequence[str]) -> bool:
        return not self.guesses or all(word in self.vocabulary.index for word in words)

    def unknown_scores(self, words: Sequence[str]) -> Floats:
        """A guess counts as one sighting of the word, shared among the tags by its spelling."""
        if self.guesses and words:
            return ratio(self.guesser(words), self.emissions.denominators)
        return np.tile(self.emissions.unknown, (len(words), 1))

    def emission_rows(self, words: Sequence[str]) -> tuple[SparseRows, Ints]:
        """The candidates of each of these words with their probabilities, and the row that each word got."""
        ids = np.fromiter(map(self.vocabulary.index.get, words, repeat(-1)), np.int64, len(words))
        known, unknown = np.flatnonzero(ids >= 0), np.flatnonzero(ids < 0)
        rows = self.emissions.rows(ids[known])
        if len(unknown):
            scores = self.unknown_scores([words[n] for n in unknown.tolist()])
            rows = rows.followed_by(SparseRows.from_dense(scores, scores > 0))
        return rows, np.argsort(np.concatenate((known, unknown))).astype(np.int32)

    def lattice(self, text: Corpus) -> Lattice:
        rows, row_of = self.emission_rows(text.words.labels)
        nodes = rows.with_values(log(rows.values))
        return Lattice(text.offsets, row_of[text.words.ids], nodes, self.transitions.log_weights)

    def step_terms(self, text: Corpus, t: int, tags: tuple[int, int, int], scores: Floats) -> list[Term]:
        _, previous, tag = tags
        terms = []
        if t < text.tokens or self.has_end:
            terms.append(
                transition_term(self, previous, tag, scores[0]).as_factor("transition", previous, tag)
            )
        if t < text.tokens:
            word = text.words.values(t, t + 1)[0]
            terms.append(emission_term(self, word, tag, scores[1]).as_factor("word", tag))
        return terms

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        if table.startswith("transition"):
            return explain_transition(self, (row - 1) % (len(self.tags) + 1), column)
        return explain_emission(
            self, self.vocabulary.words[row] if row < len(self.vocabulary) else None, column
        )

    def tables(self) -> dict[str, Callable[[], Table]]:
        a = partial(self.transitions.table, self.tags)
        b = partial(self.emissions.table, self.vocabulary.words, self.tags)
        tables: dict[str, Callable[[], Table]] = {"transition": a, "emission": b}
        if self.transitions.counts is not None:
            tables["transition-counts"] = partial(a, counts=True)
        if self.emissions.has_counts:
            tables["emission-counts"] = partial(b, counts=True)
        return tables
