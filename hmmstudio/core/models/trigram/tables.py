"""The numbers of a trigram HMM, and the lattice that they make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import compress
from typing import Self

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields, frozen, log
from hmmstudio.core.bound import Bound
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.sentence import Rows, bare
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.scorer import TableMakers
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.trigram.brants import BrantsGuesser
from hmmstudio.core.models.trigram.candidates import Guesses, Lexicon, emissions, in_logs, with_guesses
from hmmstudio.core.models.trigram.lexical_context import LexicalContext, no_neighbours
from hmmstudio.core.models.trigram.sentence import Numbers, fill_best_tags, tag_posteriors
from hmmstudio.core.models.trigram.speller import Relatives, Speller
from hmmstudio.core.table import END, START, Groups, Table
from hmmstudio.core.validation import are_below, has_shape, require

RARE = 10  # a word seen at most this often may still turn up with a new tag
_WORDS_PER_BATCH = 10_000
_MOVES_PER_WORD = 200  # about what a pruned word costs uncompiled
_NO_GUESSES = Guesses(np.empty((0, 0)), frozen([], np.int32))


@dataclass(frozen=True, eq=False, repr=False)
class TrigramTables(Tagger):
    """The part of `TrigramHmm` that its explanations work on.

    P(j | h, i) = λ × C(h, i, j) / C(h, i) + (1 − λ) × P(j | i), with a λ for each pair (h, i)
    score(word | tag) = (C(tag, word) + weight × P(tag | spelling)) / C(tag)
    """

    bigrams: Transitions
    contexts: Ints  # (pairs,): the pairs that were seen, as h × (K + 1) + i
    trigrams: SparseRows  # (pairs, K + 1): their counts
    shares: Floats  # (pairs,): their λ
    lexicon: SparseRows  # (V, K): C(tag, word)
    speller: Speller | None = None  # without one, unknown words are guessed from suffixes
    spelling_weight: float = 0.0  # how many sightings a rare word's spelling counts for
    context: LexicalContext | None = None
    pruning: bool = True
    smoothed: SparseRows | None = None  # the lexicon with its pruned guesses added, worked out ahead
    brants_suffixes: bool = False  # whether the suffix model is TnT's, and not the bigram HMM's

    def __post_init__(self) -> None:
        freeze_fields(self, contexts=np.int64, shares=np.float64)
        size = len(self.tags)
        require(len(self.bigrams.probabilities) == self.trigrams.width == size + 1, "a row of A for each tag")
        require(len(self.trigrams) == len(self.contexts) == len(self.shares), "counts for each pair of tags")
        require(not len(self.contexts) or are_below(self.contexts, (size + 1) ** 2), "pairs of tags")
        require(((self.shares >= 0) & (self.shares <= 1)).all(), "pairs of tags")
        lexicons = [self.lexicon, self.smoothed or self.lexicon]
        if self.context is not None:
            lexicons.append(self.context.lexicon)
        for lexicon in lexicons:
            require(has_shape(lexicon, len(self.vocabulary), size), "counts for each word")
        require(self.speller is None or are_below(self.speller.open_tags, size), "open tags")

    def lattice(self, text: Corpus) -> Lattice:
        """Second order. The edges hold what neighbouring words say, if the model listens to them."""
        rows, ids = self._emissions(text.words.labels)
        nodes = SparseRows(*in_logs.for_size(len(rows.values))(rows), len(self.tags))
        edge = None
        edge_starts = None
        if self.context is not None:
            edge, edge_starts = self.context.edges(text.offsets, text.words.ids, rows, ids)
        return Lattice(
            text.offsets, text.words.ids, nodes, self._log_transition, self.context_rows, edge, edge_starts
        )

    def best_path(self, words: Sequence[str]) -> Ints:
        ids, guesses = self._read(words)
        path = np.empty(len(words), np.int32)
        self._fill_best_tags.run(len(words) * self._moves_per_word, ids, guesses, path)
        return path

    def sentence_posteriors(self, words: Sequence[str]) -> Rows:
        """P(tag | sentence) for the candidates of each word."""
        ids, guesses = self._read(words)
        return self._tag_posteriors.run(3 * len(words) * self._moves_per_word, ids, guesses)

    @cached_property
    def _fill_best_tags(self) -> Bound[None]:
        return Bound(fill_best_tags, self._numbers)

    @cached_property
    def _tag_posteriors(self) -> Bound[Rows]:
        return Bound(tag_posteriors, self._numbers)

    @cached_property
    def _moves_per_word(self) -> int:
        """About how much work a word is, for `Kernel.for_size`."""
        if self.pruning:
            return _MOVES_PER_WORD
        return _MOVES_PER_WORD + len(self.tags) ** 3

    @cached_property
    def _numbers(self) -> Numbers:
        """What the kernels for one sentence take."""
        neighbours = no_neighbours()
        if self.context is not None:
            neighbours = self.context.neighbours
        has_edges = self.context is not None
        return Numbers(self._tagging_lexicon, self._log_transition, self.context_rows, neighbours, has_edges)

    def language_lattice(self, text: Corpus) -> Lattice:
        """The trigram transitions with a plain B, since the refinements are scores."""
        emissions = Emissions.smoothed(self.lexicon, "interpolation")
        plain = replace(self.bigram_hmm, emissions=emissions, guesses=False)
        return replace(plain.lattice(text), transition=self._log_transition, context=self.context_rows)

    @cached_property
    def bigram_hmm(self) -> Hmm:
        """What this model falls back on: for pairs of tags never seen, for common words, and for suffixes."""
        emissions = Emissions.smoothed(self.lexicon, "none")
        return Hmm(self.tags, self.vocabulary, self.origin, self.bigrams, emissions, guesses=True)

    @cached_property
    def probabilities(self) -> Floats:
        """(K + 1 + pairs, K + 1): the bigram rows, then a row of P(j | h, i) for each seen pair."""
        size = len(self.tags) + 1
        table = self.bigrams.probabilities[np.append(np.arange(size), self.contexts % size)]
        of_pairs = table[size:]
        of_pairs *= 1 - self.shares[:, None]
        counts = self.trigrams
        per_count = self.shares / counts.row_sums()
        of_pairs[counts.rows, counts.columns] += counts.values * per_count[counts.rows]
        return frozen(table)

    @cached_property
    def context_rows(self) -> Ints:
        """(K + 1, K + 1): the row of `probabilities` that follows the tags h and i."""
        size = len(self.tags) + 1
        rows = np.tile(np.arange(size, dtype=np.int32), size)
        rows[self.contexts] = size + np.arange(len(self.contexts))
        return rows.reshape(size, size)

    @cached_property
    def _log_transition(self) -> Floats:
        return frozen(log(self.probabilities))

    def emission_rows(self, words: Sequence[str]) -> tuple[SparseRows, Ints]:
        """score(word | tag) for each word's candidates, as (words, K); and each word's id, or -1."""
        rows, ids = self._emissions(words)
        return SparseRows(*rows, len(self.tags)), ids

    def _emissions(self, words: Sequence[str]) -> tuple[Rows, Ints]:
        ids, guesses = self._read(words)
        score = emissions.for_size(10 * len(words) + 4 * guesses.values.size)
        return score(self._tagging_lexicon, ids, guesses), ids

    def _read(self, words: Sequence[str]) -> tuple[Ints, Guesses]:
        """Each word's id, or -1; and a guess for each word whose spelling counts."""
        ids = self.vocabulary.ids_of(words)
        return ids, self._guesses(words, self._tagging_lexicon.weights.take(ids).tolist())

    def _guesses(self, words: Sequence[str], weights: list[float]) -> Guesses:
        if any(weights):
            return self.guess(list(compress(words, weights)))
        return _NO_GUESSES

    @cached_property
    def _counted_lexicon(self) -> Lexicon:
        weights = self.spelling_weights(np.append(np.arange(len(self.vocabulary)), -1))
        return Lexicon(bare(self.lexicon), weights, self.lexicon.column_sums(), self.pruning)

    @cached_property
    def _tagging_lexicon(self) -> Lexicon:
        """Once the rare words are smoothed, only unknown ones are left to guess."""
        if not self.pruning or self.smoothed is None:
            return self._counted_lexicon
        weights = np.append(np.zeros(len(self.vocabulary)), 1.0)
        return self._counted_lexicon._replace(counts=bare(self.smoothed), weights=weights)

    def spelling_weights(self, ids: Ints) -> Floats:
        """How many sightings each word's spelling counts for: 1 if it is unknown, and 0 if it is common."""
        of_known = np.where(self.vocabulary.counts[ids] <= RARE, self.spelling_weight, 0.0)
        return np.where(ids < 0, 1.0, of_known)

    def guess(self, words: Sequence[str]) -> Guesses:
        """P(tag | spelling)."""
        if self.speller is not None and not self.brants_suffixes:
            return Guesses(self.speller.guess(words, self.relatives), self.speller.open_tags)
        every_tag = frozen(np.arange(len(self.tags)), np.int32)
        if self.brants_suffixes:
            return Guesses(self.brants_guesser(words), every_tag)
        return Guesses(self.bigram_hmm.guesser(words), every_tag)

    def with_rare_words_smoothed(self) -> Self:
        """The same model, but faster: only unknown words are left to be guessed while tagging."""
        parts = []
        for start in range(0, len(self.vocabulary), _WORDS_PER_BATCH):
            progress.report("Smoothing the rare words", start / len(self.vocabulary))
            words = self.vocabulary.words[start : start + _WORDS_PER_BATCH]
            ids = start + np.arange(len(words))
            guesses = self._guesses(words, self.spelling_weights(ids).tolist())
            add = with_guesses.for_size(10 * len(words) + 4 * guesses.values.size)
            starts, tags, values = add(self._counted_lexicon, ids, guesses)
            parts.append(SparseRows(starts, tags.copy(), values.copy(), len(self.tags)))
        return replace(self, smoothed=reduce(SparseRows.followed_by, parts))

    @cached_property
    def relatives(self) -> Relatives:
        """Describes words for the speller."""
        return Relatives(self.vocabulary.index, self.lexicon, self.tags)

    @cached_property
    def brants_guesser(self) -> BrantsGuesser:
        """TnT's suffix model."""
        return BrantsGuesser(self.vocabulary.words, self.lexicon)

    @property
    def has_end(self) -> bool:
        return True

    @property
    def is_pruned(self) -> bool:
        return self.pruning

    def unpruned(self) -> "TrigramTables":
        if self.pruning:
            return self._unpruned
        return self

    @cached_property
    def _unpruned(self) -> "TrigramTables":
        return replace(self, pruning=False)

    @property
    def batch_tokens(self) -> int:
        if self.pruning:
            return 120_000
        return max(20_000_000 // len(self.tags) ** 2, 1)

    def is_probability(self, words: Sequence[str]) -> bool:
        return not self.spelling_weight and self.context is None and self.bigram_hmm.is_probability(words)

    def tables(self) -> TableMakers:
        tables: TableMakers = {
            "transition": self._probability_table,
            "transition-counts": partial(
                self._table, "Counts of three tags in a row", self.trigrams, "count"
            ),
        }
        for name, make in self.bigram_hmm.tables().items():
            tables[name.replace("transition", "bigram")] = make
        return tables

    def _probability_table(self) -> Table:
        of_pairs = SparseRows.from_dense(self.probabilities[len(self.tags) + 1 :])
        return self._table("A: P(tag | the two tags before it)", of_pairs, "probability")

    def _table(self, title: str, values: SparseRows, unit: str) -> Table:
        names = (*self.tags, START)
        history, previous = np.divmod(self.contexts, len(names))
        pairs = [f"{names[h]} {names[i]}" for h, i in zip(history.tolist(), previous.tolist(), strict=True)]
        groups = Groups("tag two places back", names, history)
        table = Table(
            title, "the two previous tags", "tag", pairs, (*self.tags, END), values, unit, groups=groups
        )
        return table.with_totals(columns=False)
