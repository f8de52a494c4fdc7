"""Word n-gram Markov chains: language models with no hidden states.

With V words, id V is the boundary (the start as a context, the end as an outcome) and V + 1 any unknown word.
A context is the two words before, as one number: first × (V + 2) + second.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Bools, Floats, Ints, SparseRows, log, ratio, sums_by
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.diagram import Arc, Diagram, State, likeliest, rounded
from hmmstudio.core.models.sampling import draw, draw_sentences
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.options import Options, option
from hmmstudio.core.table import END, START, UNKNOWN, Table

SMOOTHINGS = ("none", "add-k", "interpolation", "back-off")
_TABLED = 150
_DRAWN = 6
_LEAST_DRAWN = 0.01  # an arc's probability


@dataclass(frozen=True)
class ChainOptions(Options):
    """What can be chosen about a Markov chain."""

    order: int = option(2, "Order", "1 is single words, 2 is pairs and 3 is triples.", low=1, high=3)
    smoothing: str = option(
        "interpolation", "Smoothing", "How unseen n-grams get their share.", choices=SMOOTHINGS
    )
    k: float = option(0.01, "k", "What add-k adds to every count.", only_when=("smoothing", "add-k"))
    end_state: bool = option(True, "End state", "Also model where sentences stop.")


def _find(keys: Ints, wanted: Ints) -> Ints:
    """Places in rising keys, or -1."""
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


class _Evidence(NamedTuple):
    """What the training text says about some predictions."""

    rows: Ints  # of their contexts; -1 for one that was never seen
    is_seen: Bools
    counts: Floats  # C(context, outcome)
    totals: Floats  # C(context)


class _NGrams:
    """The counts for one length of context, as (seen contexts, V + 2)."""

    def __init__(self, contexts: Ints, outcomes: Ints, width: int, length: int) -> None:
        self._possible_contexts = width**length
        self.contexts, rows = np.unique(contexts % self._possible_contexts, return_inverse=True)
        self.counts = SparseRows.count(rows, outcomes, (len(self.contexts), width))
        self.totals = self.counts.row_sums()
        self.different_outcomes = np.diff(self.counts.starts)
        self._cells = self.counts.rows.astype(np.int64) * width + self.counts.columns

    def evidence(self, contexts: Ints, outcomes: Ints) -> _Evidence:
        rows = _find(self.contexts, contexts % self._possible_contexts)
        cells = _find(self._cells, rows * self.counts.width + outcomes)
        counts = np.where(cells >= 0, self.counts.values[cells], 0.0)
        totals = np.where(rows >= 0, self.totals[rows], 0.0)
        return _Evidence(rows, cells >= 0, counts, totals)


class Chain:
    """P(word | the order − 1 words before it), counted from a corpus."""

    def __init__(self, corpus: Corpus, options: ChainOptions) -> None:
        self.options = options
        counts = corpus.words.counts.astype(float)
        self.vocabulary = Vocabulary(corpus.words.labels, counts, corpus.report.contractions)
        self.boundary = len(self.vocabulary)
        self.unknown = self.boundary + 1
        self.width = self.boundary + 2
        contexts, outcomes = self.events(corpus)
        self._ngrams = [_NGrams(contexts, outcomes, self.width, length) for length in range(options.order)]
        self._unseen_masses: dict[int, Floats] = {}

    @property
    def has_end(self) -> bool:
        """Whether it predicts where sentences stop."""
        return self.options.end_state

    def events(self, text: Corpus) -> tuple[Ints, Ints]:
        """The context and the outcome of each prediction in the text."""
        words = self.vocabulary.ids_of(text.words.labels)[text.words.ids]
        words[words < 0] = self.unknown
        previous = text.previous(words, self.boundary)
        contexts = text.previous(previous, self.boundary) * self.width + previous
        if not self.has_end:
            return contexts, words
        stops = text.offsets[1:][np.diff(text.offsets) > 0]
        last_contexts = previous[stops - 1] * self.width + words[stops - 1]
        return np.insert(contexts, stops, last_contexts), np.insert(words, stops, self.boundary)

    def log_conditionals(self, sentence: Corpus) -> Floats:
        """log P(word | the words before it) for each word, and then for the end if there is an end state."""
        return log(self.probabilities(*self.events(sentence)))

    def sentence_log_likelihoods(self, text: Corpus) -> Floats:
        """log P(words) of each sentence."""
        predictions = np.diff(text.offsets)
        if self.has_end:
            predictions[predictions > 0] += 1
        return sums_by(np.repeat(np.arange(len(text)), predictions), self.log_conditionals(text))

    def probabilities(self, contexts: Ints, outcomes: Ints, length: int | None = None) -> Floats:
        """P(outcome | the last `length` words of its context), by default as many as the order allows."""
        if length is None:
            length = self.options.order - 1
        if self.options.smoothing == "none":
            return self._add_k(contexts, outcomes, length, 0.0)
        if self.options.smoothing == "add-k":
            return self._add_k(contexts, outcomes, length, self.options.k)
        return self._witten_bell(contexts, outcomes, length)

    def _add_k(self, contexts: Ints, outcomes: Ints, length: int, k: float) -> Floats:
        """(C(context, outcome) + k) / (C(context) + k × possible outcomes)."""
        seen = self._ngrams[length].evidence(contexts, outcomes)
        if self.has_end:
            return ratio(seen.counts + k, seen.totals + k * self.width)
        added = np.where(outcomes == self.boundary, 0.0, k)
        return ratio(seen.counts + added, seen.totals + k * (self.width - 1))

    def _witten_bell(self, contexts: Ints, outcomes: Ints, length: int) -> Floats:
        """(C(context, outcome) + n × P(outcome | shorter context)) / (C(context) + n).

        n is how many different outcomes the context had. Back-off gives that share only to the outcomes that
        it never had. Below the shortest context, the share goes to unknown words.
        """
        ngrams = self._ngrams[length]
        seen = ngrams.evidence(contexts, outcomes)
        if length == 0:
            lower = np.where(outcomes == self.unknown, 1.0, 0.0)
        else:
            lower = self._witten_bell(contexts, outcomes, length - 1)
        if length > 0 and self.options.smoothing == "back-off":
            mass = np.where(seen.rows >= 0, self._unseen_mass(length)[seen.rows], 1.0)
            lower = np.where(seen.is_seen, 0.0, lower / mass)
        n = ngrams.different_outcomes[seen.rows]
        return (seen.counts + n * lower) / (seen.totals + n)

    def _unseen_mass(self, length: int) -> Floats:
        """Per context, what the next shorter one gives to the outcomes that this one never had."""
        if length not in self._unseen_masses:
            ngrams = self._ngrams[length]
            counts = ngrams.counts
            lower = self._witten_bell(ngrams.contexts[counts.rows], counts.columns, length - 1)
            self._unseen_masses[length] = 1 - sums_by(counts.rows, lower)
        return self._unseen_masses[length]

    def distribution(self, context: int) -> Floats:
        """(V + 2,): P(outcome | context)."""
        return self.probabilities(np.full(self.width, context), np.arange(self.width))

    def _name(self, word: int, boundary: str) -> str:
        if word == self.boundary:
            return boundary
        if word == self.unknown:
            return UNKNOWN
        return self.vocabulary.words[word]

    def _context_name(self, context: int) -> str:
        words = divmod(context, self.width)
        used = words[len(words) - (self.options.order - 1) :]
        return " ".join(self._name(word, START) for word in used) or "(any)"

    def _commonest_outcomes(self, limit: int) -> list[int]:
        """That many words, and then the end if there is an end state."""
        outcomes: list[int] = np.argsort(-self.vocabulary.counts, kind="stable")[:limit].tolist()
        if self.has_end:
            outcomes.append(self.boundary)
        return outcomes

    def table(self) -> Table:
        """The commonest contexts and words."""
        ngrams = self._ngrams[-1]
        contexts = ngrams.contexts[np.argsort(-ngrams.totals, kind="stable")[:_TABLED]]
        words = [*self._commonest_outcomes(_TABLED), self.unknown]
        values = self.probabilities(np.repeat(contexts, len(words)), np.tile(words, len(contexts)))
        rows = [self._context_name(context) for context in contexts.tolist()]
        columns = [self._name(word, END) for word in words]
        title = "P(word | the words before it)"
        if len(self.vocabulary) > _TABLED:
            title += ", for the commonest of each"
        grid = values.reshape(len(rows), len(columns))
        return Table.of(title, ("words before", "next word"), rows, columns, grid, "probability")

    def diagram(self) -> Diagram:
        """The start, then the commonest words, as states. A chain of order 3 is drawn by its pairs."""
        outcomes = self._commonest_outcomes(_DRAWN)
        states = [State(START), *(State(self._name(word, END)) for word in outcomes)]
        sources = [self.boundary, *(word for word in outcomes if word != self.boundary)]
        length = min(self.options.order - 1, 1)
        arcs = []
        for source, word in enumerate(sources):
            chances = self.probabilities(np.full(len(outcomes), word), np.array(outcomes), length)
            for n in likeliest(chances):
                if chances[n] > _LEAST_DRAWN:
                    arcs.append(Arc(source, n + 1, rounded(chances[n]), chances[n]))
        return Diagram("The commonest words, with the likeliest arcs between them", states, arcs)

    def sample(self, sentences: int, seed: int = 0) -> list[list[str]]:
        """Sentences drawn at random."""
        return draw_sentences(self._walk, self.has_end, sentences, seed)

    def _walk(self, rng: np.random.Generator) -> Iterator[str]:
        context = self.boundary * self.width + self.boundary
        while True:
            word = draw(rng, self.distribution(context))
            if word is None or word == self.boundary:
                return
            yield self._name(word, END)
            context = context % self.width * self.width + word
