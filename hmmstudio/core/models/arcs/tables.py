"""The numbers of an HMM that emits on its arcs, the lattice that they make, and edits to them.

P(states, symbols) = Π arcs[symbol, state, next state], from a fixed start
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields, log, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.editing import TextForm, TextRows, kept_names
from hmmstudio.core.models.learnable import Learnable, excess
from hmmstudio.core.models.scorer import TableMakers
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.table import Table
from hmmstudio.core.validation import is_non_negative, require


@dataclass(frozen=True, eq=False, repr=False)
class ArcTables(Learnable):
    """The part of `ArcHmm` that the other modules of this folder work on."""

    arcs: Floats  # (V, K, K): symbol, state, next state
    start: int
    counts: Floats | None = None
    added: Floats | None = None  # pseudo-counts

    def __post_init__(self) -> None:
        freeze_fields(self, arcs=np.float64, counts=np.float64, added=np.float64)
        shape = (len(self.vocabulary), len(self.tags), len(self.tags))
        for table in (self.arcs, self.counts, self.added):
            if table is not None:
                require(table.shape == shape and is_non_negative(table), "a table of arcs")
        require(0 <= self.start < len(self.tags), "a start state")

    def lattice(self, text: Corpus) -> Lattice:
        """The edge scores are log `arcs`, flat; then a block for unknown symbols, and one for stopping."""
        size = len(self.tags)
        edge = np.concatenate((log(self.arcs).ravel(), np.full(size * size, -np.inf), np.zeros(size)))
        nodes = SparseRows.from_dense(np.zeros((1, size)))
        rows = np.zeros(text.tokens, int)
        transition = np.zeros((size + 1, size + 1))
        return Lattice(text.offsets, rows, nodes, transition, None, edge, self._edge_starts(text))

    def _edge_starts(self, text: Corpus) -> Ints:
        """For each token, and after each sentence, where its block of edges begins."""
        size = len(self.tags)
        unknown = len(self.vocabulary)
        stopping = unknown + 1
        ids = self.vocabulary.ids_of(text.words.labels)
        starts = np.where(ids < 0, unknown, ids)[text.words.ids] * size * size
        first_tokens = text.offsets[:-1][np.diff(text.offsets) > 0]
        starts[first_tokens] += self.start * size
        return np.insert(starts, text.offsets[1:], stopping * size * size)

    def tables(self) -> TableMakers:
        tables: TableMakers = {
            "arc": partial(self._table, "P(symbol, next state | state)", self.arcs, "probability")
        }
        if self.counts is not None:
            tables["arc-counts"] = partial(self._table, "Arc counts", self.counts, "count")
        return tables

    def _table(self, title: str, values: Floats, unit: str) -> Table:
        """(K, V × K): the arc's column is symbol × K + next state."""
        columns = [f"{symbol} → {state}" for symbol in self.vocabulary.words for state in self.tags]
        rows = values.transpose(1, 0, 2).reshape(len(self.tags), -1)
        table = Table.of(title, ("state", "symbol → next state"), self.tags, columns, rows, unit)
        return table.with_totals(columns=False)

    def _given(self, arcs: Floats, **changes: Any) -> Self:
        """With probabilities that no longer come from counts."""
        return replace(self, arcs=arcs, counts=None, added=None, **changes)

    def with_cells(self, table: str, rows: Ints, columns: Ints, values: Floats) -> Self:
        symbols, next_states = np.divmod(columns, len(self.tags))
        arcs = self.arcs.copy()
        arcs[symbols, rows, next_states] = values
        return self._given(arcs)

    def normalised(self, table: str) -> Self:
        return self._given(ratio(self.arcs, totals_by_state(self.arcs)))

    def summing_to_at_most_one(self) -> Self:
        divisors = excess(totals_by_state(self.arcs))
        if divisors.max() > 1:
            return self._given(self.arcs / divisors)
        return self

    def padded(self, tags: tuple[str, ...], vocabulary: Vocabulary) -> Self:
        more_words = len(vocabulary) - len(self.vocabulary)
        more_tags = len(tags) - len(self.tags)
        arcs = np.pad(self.arcs, ((0, more_words), (0, more_tags), (0, more_tags)))
        return self._given(arcs, tags=tags, vocabulary=vocabulary)

    def can_start_in(self, states: Ints) -> bool:
        return self.start in states

    def keeping(self, states: Ints, words: Ints) -> Self:
        tags, vocabulary = kept_names(self, states, words)
        start = tags.index(self.tags[self.start])
        return self._given(
            self.arcs[np.ix_(words, states, states)], tags=tags, vocabulary=vocabulary, start=start
        )

    def text_form(self) -> TextForm:
        tags = self.tags
        words = self.vocabulary.words
        rows: TextRows = []
        for state, symbol, following in np.ndindex(len(tags), len(words), len(tags)):
            probability = float(self.arcs[symbol, state, following])
            rows.append([tags[state], words[symbol], tags[following], probability])
        return TextForm({"arcs": rows}, start=tags[self.start])


def totals_by_state(arcs: Floats) -> Floats:
    """(1, K, 1): the sum over all the arcs that leave each state."""
    return arcs.sum(axis=(0, 2), keepdims=True)
