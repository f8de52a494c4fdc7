"""The trigram HMM: a tag depends on the two before it, and rare words lean on their spelling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import repeat
from typing import ClassVar

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields, frozen, log
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.checks import require
from hmmstudio.core.models.explanation import Explanation, Term
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.trigram import explanations as trigram_explanations
from hmmstudio.core.models.trigram.brants import BrantsGuesser
from hmmstudio.core.models.trigram.lexical_context import LexicalContext
from hmmstudio.core.models.trigram.speller import Relatives, Speller
from hmmstudio.core.table import END, START, Groups, Table

RARE = 10  # a word seen at most this often may still turn up with a new tag
PRUNE_BELOW = 1e-3  # of the word's likeliest tag
PRUNE_SEEN_BELOW = 1e-4  # the same, for tags that the word was really seen with
MOST_CANDIDATES = 24  # guessed ones


@dataclass(frozen=True, eq=False, repr=False)
class TrigramHmm(Tagger):
    """P(j | h, i) = λ × C(h, i, j) / C(h, i) + (1 − λ) × P(j | i), with a λ for each pair (h, i)."""

    kind: ClassVar[str] = "trigram-hmm"
    structure = Structure(
        "Π P(tag | two tags, previous word) × P(word | tag, previous tag)",
        (("tag", -2), ("tag", -1), ("word", -1)),
        (("tag", -1), ("tag", 0)),
    )
    generative: ClassVar[bool] = True

    bigrams: Transitions
    contexts: Ints  # the pairs that were seen, as h × (K + 1) + i
    trigrams: SparseRows  # their counts
    shares: Floats  # their λ
    lexicon: SparseRows
    speller: Speller | None = None  # without one, unknown words are guessed from suffixes
    spelling_weight: float = 0.0  # how many sightings a rare word's spelling counts for
    context: LexicalContext | None = None
    pruning: bool = True
    smoothed: SparseRows | None = None  # the lexicon with its pruned guesses added, worked out ahead
    brants_suffixes: bool = False  # whether the suffix model is TnT's, and not the bigram HMM's

    def __post_init__(self) -> None:
        freeze_fields(self, contexts=np.int64, shares=np.float64)
        size = len(self.tags) + 1
        require(len(self.bigrams.probabilities) == self.trigrams.width == size, "a row of A for each tag")
        require(
            len(self.trigrams) == len(self.contexts) == len(self.shares) > 0, "counts for each pair of tags"
        )
        require(
            0 <= self.contexts.min() <= self.contexts.max() < size * size
            and 0 <= self.shares.min() <= self.shares.max() <= 1,
            "pairs of tags",
        )
        for lexicon in (
            self.lexicon,
            self.smoothed or self.lexicon,
            self.context.lexicon if self.context else self.lexicon,
        ):
            require((len(lexicon), lexicon.width) == (len(self.vocabulary), size - 1), "counts for each word")
        require(
            self.speller is None
            or 0 <= self.speller.open_tags.min() <= self.speller.open_tags.max() < size - 1,
            "open tags",
        )

    @property
    def has_end(self) -> bool:
        return True

    @property
    def is_pruned(self) -> bool:
        return self.pruning

    def unpruned(self) -> "TrigramHmm":
        return self._unpruned if self.pruning else self

    @cached_property
    def _unpruned(self) -> "TrigramHmm":
        return replace(self, pruning=False)

    @property
    def batch_tokens(self) -> int:
        return 120_000 if self.pruning else max(20_000_000 // len(self.tags) ** 2, 1)

    def is_probability(self, words: Sequence[str]) -> bool:
        return not self.spelling_weight and self.context is None and self.bigram_hmm.is_probability(words)

    @cached_property
    def bigram_hmm(self) -> Hmm:
        """What this model falls back on: for pairs of tags never seen, for common words, and for suffixes."""
        return Hmm(
            self.tags,
            self.vocabulary,
            self.origin,
            self.bigrams,
            Emissions.smoothed(self.lexicon, "none"),
            True,
        )

    @cached_property
    def probabilities(self) -> Floats:
        """The bigram rows, then a row for each seen pair."""
        table = self.bigrams.probabilities[
            np.append(np.arange(len(self.tags) + 1), self.contexts % (len(self.tags) + 1))
        ]
        own, counts = table[len(self.tags) + 1 :], self.trigrams
        own *= 1 - self.shares[:, None]
        own[counts.rows, counts.columns] += counts.values * (self.shares / counts.row_sums())[counts.rows]
        return frozen(table)

    @cached_property
    def context_rows(self) -> Ints:
        size = len(self.tags) + 1
        rows = np.tile(np.arange(size, dtype=np.int32), size)
        rows[self.contexts] = size + np.arange(len(self.contexts))
        return rows.reshape(size, size)

    @cached_property
    def _log_transition(self) -> Floats:
        return log(self.probabilities)

    @cached_property
    def relatives(self) -> Relatives:
        return Relatives(self.vocabulary.words, self.lexicon, self.tags)

    @cached_property
    def brants_guesser(self) -> BrantsGuesser:
        return BrantsGuesser(self.vocabulary.words, self.lexicon)

    def guess(self, words: Sequence[str]) -> tuple[Floats, Ints]:
        """P(tag | spelling), and the tags that its columns stand for."""
        if self.brants_suffixes:
            return self.brants_guesser(words), np.arange(len(self.tags))
        if self.speller is None:
            return self.bigram_hmm.guesser(words), np.arange(len(self.tags))
        return self.speller.guess(self.relatives.described(words)), self.speller.open_tags

    def spelling_weights(self, ids: Ints) -> Floats:
        return np.where(ids < 0, 1.0, self.spelling_weight * (self.vocabulary.counts[ids] <= RARE))

    def emission_rows(self, words: Sequence[str]) -> tuple[SparseRows, Ints]:
        """Each word's candidates with (C(tag, word) + weight × guess) / C(tag), and its id or -1."""
        ids = np.fromiter(map(self.vocabulary.index.get, words, repeat(-1)), np.int64, len(words))
        ready = self.pruning and self.smoothed is not None
        source = self.smoothed if self.pruning and self.smoothed is not None else self.lexicon
        # An unknown word takes the empty row after the last.
        counts = replace(source, starts=np.append(source.starts, len(source.values))).take(
            ids % (len(source) + 1)
        )
        if len(
            guessed := np.flatnonzero(weights := (ids < 0) * 1.0 if ready else self.spelling_weights(ids))
        ):
            counts = self._with_guesses(
                counts, guessed, [words[n] for n in guessed.tolist()], weights[guessed]
            )
        if self.pruning:
            counts = counts.where(counts.values >= PRUNE_SEEN_BELOW * counts.row_maxima()[counts.rows])
        return counts.divided_by_column(self.bigram_hmm.emissions.denominators), ids

    def with_rare_words_smoothed(self) -> "TrigramHmm":
        """The same model, but faster: only unknown words are left to be guessed while tagging."""
        words, parts = self.vocabulary.words, []
        for start in range(0, len(words), 10_000):
            progress.report("Smoothing the rare words", start / len(words))
            ids = np.arange(start, min(start + 10_000, len(words)))
            counts, guessed = self.lexicon.take(ids), np.flatnonzero(weights := self.spelling_weights(ids))
            rare = [words[n] for n in ids[guessed].tolist()]
            parts.append(self._with_guesses(counts, guessed, rare, weights[guessed]) if rare else counts)
        return replace(self, smoothed=reduce(SparseRows.followed_by, parts))

    def _with_guesses(
        self, counts: SparseRows, guessed: Ints, words: list[str], weights: Floats
    ) -> SparseRows:
        guesses, tags = self.guess(words)
        guesses *= weights[:, None]
        seen, place = counts.take(guessed), np.full(len(self.tags), -1)
        keep = guesses > (self._floor(guesses, seen.row_maxima())[:, None] if self.pruning else 0)
        place[tags] = np.arange(len(tags))
        seen = seen.where(place[seen.columns] >= 0)
        keep[seen.rows, place[seen.columns]] = True  # a tag that the word was seen with always gets its share
        rows, columns = np.divmod(np.flatnonzero(keep), len(tags))
        cells = np.append(counts.rows, guessed[rows]), np.append(counts.columns, tags[columns])
        return SparseRows.count(
            *cells, (len(counts), counts.width), np.append(counts.values, guesses[rows, columns])
        )

    @staticmethod
    def _floor(guesses: Floats, seen: Floats) -> Floats:
        floor = PRUNE_BELOW * np.maximum(guesses.max(axis=1), seen)
        crowded = np.flatnonzero((guesses > floor[:, None]).sum(axis=1) > MOST_CANDIDATES)
        if len(crowded):
            floor[crowded] = np.nextafter(
                np.partition(guesses[crowded], -MOST_CANDIDATES)[:, -MOST_CANDIDATES], 0
            )
        return floor

    def lattice(self, text: Corpus) -> Lattice:
        rows, ids = self.emission_rows(text.words.labels)
        edges = self.context.edges(text.offsets, text.words.ids, rows, ids) if self.context else (None, None)
        return Lattice(
            text.offsets,
            text.words.ids,
            rows.with_values(log(rows.values)),
            self._log_transition,
            self.context_rows,
            *edges,
        )

    def _table(self, counts: bool) -> Table:
        size, names = len(self.tags) + 1, (*self.tags, START)
        first, second = np.divmod(self.contexts, size)
        labels = [f"{names[h]} {names[i]}" for h, i in zip(first.tolist(), second.tolist(), strict=True)]
        values = self.trigrams if counts else SparseRows.from_dense(self.probabilities[size:])
        title = "Counts of three tags in a row" if counts else "A: P(tag | the two tags before it)"
        groups = Groups("tag two places back", names, first)
        table = Table(
            title,
            "the two previous tags",
            "tag",
            labels,
            (*self.tags, END),
            values,
            "count" if counts else "probability",
            groups=groups,
        )
        return table.with_totals(columns=False)

    def tables(self) -> dict[str, Callable[[], Table]]:
        own: dict[str, Callable[[], Table]] = {
            "transition": partial(self._table, False),
            "transition-counts": partial(self._table, True),
        }
        return own | {
            name.replace("transition", "bigram"): make for name, make in self.bigram_hmm.tables().items()
        }

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        if table.startswith("transition"):
            history, previous = divmod(int(self.contexts[row]), len(self.tags) + 1)
            return trigram_explanations.explain_transition(self, history, previous, column)
        return trigram_explanations.from_bigrams(
            self.bigram_hmm.explain_entry(table.replace("bigram", "transition"), row, column)
        )

    def step_terms(self, text: Corpus, t: int, tags: tuple[int, int, int], scores: Floats) -> list[Term]:
        return trigram_explanations.step_terms(self, text, t, tags, scores)
