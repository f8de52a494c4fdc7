"""Word n-gram Markov chains: language models with no hidden states.

With V words, id V is the boundary (the start as a context, the end as an outcome) and V + 1 any unknown word.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmstudio.core import notation
from hmmstudio.core.arrays import Floats, Ints, SparseRows, ratio, sums_by
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.diagram import Arc, Diagram, State
from hmmstudio.core.models.sampling import LENGTH_WITHOUT_END, MAX_LENGTH, draw
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.options import Options, option
from hmmstudio.core.table import END, START, UNKNOWN, Table

SMOOTHINGS = ("none", "add-k", "interpolation", "back-off")
_TABLED = 150
_DRAWN = 6


@dataclass(frozen=True)
class ChainOptions(Options):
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


class Chain:
    def __init__(self, corpus: Corpus, options: ChainOptions) -> None:
        self.options, self.vocabulary = (
            options,
            Vocabulary(corpus.words.labels, corpus.words.counts.astype(float), corpus.report.contractions),
        )
        self.boundary, self.width = len(self.vocabulary), len(self.vocabulary) + 2
        contexts, outcomes = self.events(corpus)
        self._contexts: list[Ints] = []  # per length of context, those that were seen
        self._counts: list[SparseRows] = []
        for length in range(options.order):
            seen, rows = np.unique(contexts % self.width**length, return_inverse=True)
            self._contexts.append(seen)
            self._counts.append(SparseRows.count(rows, outcomes, (len(seen), self.width)))
        self._totals = [counts.row_sums() for counts in self._counts]
        self._cells = [counts.rows.astype(np.int64) * self.width + counts.columns for counts in self._counts]

    def events(self, text: Corpus) -> tuple[Ints, Ints]:
        """Each prediction in the text: its two-word context as one number, and its outcome."""
        words = text.words.ids_in(self.vocabulary.index).astype(np.int64)[text.words.ids]
        words[words < 0] = self.boundary + 1
        previous = text.previous(words, self.boundary)
        contexts = text.previous(previous, self.boundary) * self.width + previous
        if not self.options.end_state:
            return contexts, words
        stops = text.offsets[1:][np.diff(text.offsets) > 0]
        return np.insert(contexts, stops, previous[stops - 1] * self.width + words[stops - 1]), np.insert(
            words, stops, self.boundary
        )

    def probabilities(self, contexts: Ints, outcomes: Ints, length: int | None = None) -> Floats:
        length, options = self.options.order - 1 if length is None else length, self.options
        rows = _find(self._contexts[length], contexts % self.width**length)
        cells = _find(self._cells[length], rows * self.width + outcomes)
        counts, totals = (
            self._counts[length].values[cells] * (cells >= 0),
            self._totals[length][rows] * (rows >= 0),
        )
        possible = (outcomes != self.boundary) | options.end_state
        if options.smoothing in ("none", "add-k"):
            k = options.k * (options.smoothing == "add-k")
            return ratio(counts + k * possible, totals + k * (self.width - (not options.end_state)))
        # Witten-Bell: a context keeps for the unseen a share that grows with the kinds of outcome that it had.
        kinds = np.diff(self._counts[length].starts)[rows]
        lower = (
            self.probabilities(contexts, outcomes, length - 1)
            if length
            else (outcomes == self.boundary + 1) * 1.0
        )
        if options.smoothing == "back-off" and length:
            lower = np.where(
                cells >= 0, 0.0, lower / np.where(rows >= 0, self._unseen_mass[length][rows], 1.0)
            )
        return (counts + kinds * lower) / (totals + kinds)

    @cached_property
    def _unseen_mass(self) -> dict[int, Floats]:
        """Per context, what the next shorter one gives to the outcomes that this one never had."""
        masses = self.__dict__["_unseen_mass"] = dict[
            int, Floats
        ]()  # filled in order, since each uses the last
        for length in range(1, self.options.order):
            counts = self._counts[length]
            masses[length] = 1 - sums_by(
                counts.rows,
                self.probabilities(self._contexts[length][counts.rows], counts.columns, length - 1),
            )
        return masses

    def distribution(self, context: int) -> Floats:
        return self.probabilities(np.full(self.width, context), np.arange(self.width))

    def _name(self, word: int, boundary: str) -> str:
        return (
            self.vocabulary.words[word]
            if word < self.boundary
            else boundary
            if word == self.boundary
            else UNKNOWN
        )

    def _commonest(self, limit: int) -> list[int]:
        return np.argsort(-self.vocabulary.counts, kind="stable")[:limit].tolist()

    def table(self) -> Table:
        """The commonest contexts and words."""
        length = self.options.order - 1
        contexts = self._contexts[length][np.argsort(-self._totals[length], kind="stable")[:_TABLED]]
        words = np.array(
            [*self._commonest(_TABLED), *[self.boundary] * self.options.end_state, self.boundary + 1]
        )
        values = self.probabilities(np.repeat(contexts, len(words)), np.tile(words, len(contexts))).reshape(
            len(contexts), -1
        )
        rows = [
            " ".join(self._name(word, START) for word in divmod(context, self.width)[2 - length :]) or "(any)"
            for context in contexts.tolist()
        ]
        title = "P(word | the words before it)" + ", for the commonest of each" * (self.boundary > _TABLED)
        return Table.of(
            title,
            ("words before", "next word"),
            rows,
            [self._name(word, END) for word in words.tolist()],
            values,
            "probability",
        )

    def diagram(self) -> Diagram:
        """The commonest words as states. A chain of order 3 is drawn by its pairs."""
        words, length = (
            [self.boundary, *self._commonest(_DRAWN), *[self.boundary] * self.options.end_state],
            min(self.options.order - 1, 1),
        )
        states = [State(self._name(word, END if n else START)) for n, word in enumerate(words)]
        arcs = []
        for source in range(min(self.boundary, _DRAWN) + 1):
            chances = self.probabilities(np.full(len(words) - 1, words[source]), np.array(words[1:]), length)
            best = np.argsort(-chances, kind="stable")[:3].tolist()
            arcs += [
                Arc(source, n + 1, notation.number(chances[n], 2), chances[n])
                for n in best
                if chances[n] > 0.01
            ]
        return Diagram("The commonest words, with the likeliest arcs between them", states, arcs)

    def sample(self, sentences: int, seed: int = 0) -> list[list[str]]:
        rng, drawn = np.random.default_rng(seed), list[list[str]]()
        for _ in range(sentences):
            drawn.append([])
            context = self.boundary * self.width + self.boundary
            while len(drawn[-1]) < (MAX_LENGTH if self.options.end_state else LENGTH_WITHOUT_END):
                if (word := draw(rng, self.distribution(context))) is None or word == self.boundary:
                    break
                drawn[-1].append(self._name(word, END))
                context = context % self.width * self.width + word
        return drawn
