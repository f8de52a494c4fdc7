"""Two refinements that let neighbouring tags and words bear on each other. Both are Witten-Bell estimates.

    P(word | previous tag, tag) = (C(previous tag, tag, word) + m × P(word | tag)) / (C(previous tag, tag) + m)
    P(next tag | word, tag)     = (C(word, tag, next tag) + n × P(next tag | tag)) / (C(word, tag) + n)

m and n are `CAUTION` times the number of different outcomes seen. The first replaces P(word | tag). The
second enters as (P(next tag | word, tag) / P(next tag | tag)) ^ `DAMPING`, which is a score.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, batches, frozen, log, ratio, sums_by
from hmmstudio.core.corpus.labels import Labels, count_given
from hmmstudio.core.lattice.sentence import Rows
from hmmstudio.core.models.trigram import context_kernels
from hmmstudio.core.models.trigram.context_kernels import Neighbours, NextTags, PreviousTags
from hmmstudio.core.parallel import in_order
from hmmstudio.core.validation import has_shape, require

CAUTION_BEFORE = 4.0
CAUTION_AFTER = 3.0
DAMPING = 0.8
_TOKENS_PER_BATCH = 20_000


def entries_of(lexicon: SparseRows, words: Ints, tags: Ints) -> Ints:
    """Where each (word, tag) is stored in the lexicon, or -1."""
    return context_kernels.entries_of.for_size(len(words))(
        frozen(words, np.int32), frozen(tags, np.int32), lexicon.starts, lexicon.columns
    )


class TagPairs(NamedTuple):
    """For each (previous tag, tag), as (K + 1, K + 1)."""

    counts: Floats
    m: Floats


@dataclass(frozen=True, eq=False)
class LexicalContext:
    """Rows are the lexicon's entries, that is (word, tag) pairs. A refinement that is off has no counts."""

    lexicon: SparseRows  # (V, K)
    bigram: Floats  # (K + 1, K + 1): P(next tag | tag)
    before: SparseRows  # (entries, K + 1): counts by previous tag
    after: SparseRows  # (entries, K + 1): counts by next tag
    caution_before: float = CAUTION_BEFORE
    caution_after: float = CAUTION_AFTER
    damping: float = DAMPING

    def __post_init__(self) -> None:
        size = self.lexicon.width + 1
        for counts in (self.before, self.after):
            require(has_shape(counts, len(self.lexicon.values), size), "context counts")
        require(self.bigram.shape == (size, size), "context counts")
        require(min(self.caution_before, self.caution_after) > 0, "context counts")

    @classmethod
    def count(
        cls, labels: Labels, bigram: Floats, previous_tag: bool, previous_word: bool
    ) -> "LexicalContext":
        """Counts the neighbouring tags of each (word, tag), for the refinements that are wanted."""
        corpus = labels.tagged
        lexicon = corpus.lexicon
        tags = corpus.tags.ids
        entries = entries_of(lexicon, corpus.words.ids, tags)
        shape = (len(lexicon.values), lexicon.width + 1)
        before = after = SparseRows.count(entries[:0], tags[:0], shape)
        if previous_tag:
            before = count_given(entries, labels.previous[labels.positions], shape)
        if previous_word:
            after = count_given(entries, labels.following[labels.positions], shape)
        return cls(lexicon, bigram, before, after, CAUTION_BEFORE, CAUTION_AFTER, DAMPING)

    @cached_property
    def pairs(self) -> TagPairs:
        """C(previous tag, tag) and m."""
        size = self.lexicon.width + 1
        cells = self.before.columns.astype(np.int64) * size + self.lexicon.columns[self.before.rows]
        counts = sums_by(cells, self.before.values, size * size).reshape(size, size)
        different_words = sums_by(cells, None, size * size).reshape(size, size)
        return TagPairs(counts, self.caution_before * different_words)

    def n(self, entries: Ints | int) -> Floats:
        """The n of the second formula, for each entry."""
        return self.caution_after * (self.after.starts[entries + 1] - self.after.starts[entries])

    @cached_property
    def _previous_tags(self) -> PreviousTags:
        before = self.before
        totals = self.pairs.counts + self.pairs.m
        own = before.values / totals[before.columns, self.lexicon.columns[before.rows]]
        log_kept = log(ratio(self.pairs.m, totals, 1.0))
        return PreviousTags(before.starts, before.columns, frozen(own), frozen(log_kept))

    @cached_property
    def _next_tags(self) -> NextTags:
        after = self.after
        n = self.n(np.arange(len(after)))
        totals = self.lexicon.values + n
        usual = self.bigram[self.lexicon.columns[after.rows], after.columns]
        seen_lift = (ratio(after.values, usual) + n[after.rows]) / totals[after.rows]
        unseen_lift = np.where(n > 0, n / totals, 1.0)
        return NextTags(
            after.starts,
            after.columns,
            frozen(self.damping * log(seen_lift)),
            frozen(self.damping * log(unseen_lift)),
        )

    @cached_property
    def neighbours(self) -> Neighbours:
        """What the kernels take."""
        return Neighbours(self.lexicon.starts, self.lexicon.columns, self._previous_tags, self._next_tags)

    def edges(self, offsets: Ints, rows: Ints, nodes: Rows, words: Ints) -> tuple[Floats, Ints]:
        """A lattice's edge scores, and where each step's block of them starts.

        `nodes` holds P(word | tag) for the vocabulary's `words` (-1 if unknown), and `rows` points into it.
        """
        neighbours = self.neighbours
        make = context_kernels.candidates_of.for_size(len(nodes.tags))
        candidates = make(neighbours, offsets, rows, nodes, words)
        starts = context_kernels.edge_starts_of.for_size(2 * len(rows))(candidates)
        edge = np.empty(starts[-1])
        fill_edges = context_kernels.fill_edges.for_size(4 * len(edge))

        def fill(part: range) -> None:
            fill_edges(candidates, neighbours, part.start, part.stop, starts, edge)

        list(in_order(fill, batches(offsets, _TOKENS_PER_BATCH)))
        return edge, starts[:-1]


def no_neighbours() -> Neighbours:
    """For a model that has no `LexicalContext`: empty arrays of the right types."""
    starts = frozen([], np.int64)
    tags = frozen([], np.int32)
    values = frozen([])
    before = PreviousTags(starts, tags, values, values.reshape(0, 0))
    return Neighbours(starts, tags, before, NextTags(starts, tags, values, values))
