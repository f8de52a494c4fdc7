"""Two refinements that let neighbouring tags and words bear on each other. Both are Witten-Bell estimates.

    P(word | previous tag, tag) = (C(previous tag, tag, word) + m × P(word | tag)) / (C(previous tag, tag) + m)
    P(next tag | word, tag)     = (C(word, tag, next tag) + n × P(next tag | tag)) / (C(word, tag) + n)

m and n are `CAUTION` times the number of different outcomes seen. The first replaces P(word | tag). The
second enters as (P(next tag | word, tag) / P(next tag | tag)) ^ `DAMPING`, which is a score.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, batches, frozen, log, offsets_of, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.models.checks import require
from hmmstudio.core.parallel import in_order

CAUTION_BEFORE = 4.0
CAUTION_AFTER = 3.0
DAMPING = 0.8


def entries_of(lexicon: SparseRows, words: Ints, tags: Ints) -> Ints:
    from hmmstudio.core.models.trigram import context_kernels

    return context_kernels.entries_of(
        frozen(words, np.int32), frozen(tags, np.int32), lexicon.starts, lexicon.columns
    )


@dataclass(frozen=True, eq=False)
class LexicalContext:
    """Rows are the lexicon's entries, that is (word, tag) pairs. A refinement that is off has no counts."""

    lexicon: SparseRows
    bigram: Floats  # P(next tag | tag)
    before: SparseRows  # by previous tag
    after: SparseRows  # by next tag
    caution_before: float = CAUTION_BEFORE
    caution_after: float = CAUTION_AFTER
    damping: float = DAMPING

    def __post_init__(self) -> None:
        shape = len(self.lexicon.values), self.lexicon.width + 1
        require(all((len(each), each.width) == shape for each in (self.before, self.after)), "context counts")
        require(
            self.bigram.shape == (shape[1],) * 2 and min(self.caution_before, self.caution_after) > 0,
            "context counts",
        )

    @classmethod
    def count(
        cls, corpus: Corpus, bigram: Floats, previous_tag: bool, previous_word: bool
    ) -> "LexicalContext":
        lexicon, tags = corpus.lexicon, corpus.tags.ids
        entries, shape = entries_of(lexicon, corpus.words.ids, tags), (len(lexicon.values), lexicon.width + 1)
        sides = (corpus.previous, previous_tag), (corpus.following, previous_word)
        before, after = (
            SparseRows.count(
                entries[: None if on else 0], shift(tags, lexicon.width)[: None if on else 0], shape
            )
            for shift, on in sides
        )
        return cls(lexicon, bigram, before, after, CAUTION_BEFORE, CAUTION_AFTER, DAMPING)

    @cached_property
    def pairs(self) -> tuple[Floats, Floats]:
        """For each (previous tag, tag): its count, and m."""
        shape, tags = (self.lexicon.width + 1,) * 2, self.lexicon.columns[self.before.rows]
        counts, kinds = (
            SparseRows.count(self.before.columns, tags, shape, weights).dense()
            for weights in (self.before.values, None)
        )
        return counts, self.caution_before * kinds

    def n(self, entries: Ints | int) -> Floats:
        return self.caution_after * (self.after.starts[entries + 1] - self.after.starts[entries])

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        (counts, m), before, after, tags = self.pairs, self.before, self.after, self.lexicon.columns
        own = before.values / (counts + m)[before.columns, tags[before.rows]]
        n = self.n(np.arange(len(after)))
        totals = self.lexicon.values + n
        lift = (ratio(after.values, self.bigram[tags[after.rows], after.columns]) + n[after.rows]) / totals[
            after.rows
        ]
        return (
            (before.starts, before.columns, frozen(own)),
            frozen(log(ratio(m, counts + m, 1.0))),
            (after.starts, after.columns, frozen(self.damping * log(lift))),
            frozen(self.damping * log(np.where(n > 0, n / totals, 1.0))),
        )

    def edges(self, offsets: Ints, rows: Ints, nodes: SparseRows, words: Ints) -> tuple[Floats, Ints]:
        """`nodes` holds P(word | tag) for the vocabulary's `words` (-1 if unknown), and `rows` points into it."""
        from hmmstudio.core.models.trigram import context_kernels

        sizes = np.diff(nodes.starts)[rows]
        starts = offsets_of(np.insert(sizes, offsets[1:], 1) * np.insert(sizes, offsets[:-1], 1))
        edge, entries = np.empty(starts[-1]), entries_of(self.lexicon, words[nodes.rows], nodes.columns)
        candidates = nodes.starts, nodes.columns, nodes.values
        before, unseen_before, after, unseen_after = self._tables

        def fill(part: range) -> None:
            context_kernels.fill_edges(
                offsets,
                rows,
                candidates,
                entries,
                before,
                unseen_before,
                after,
                unseen_after,
                (part.start, part.stop),
                starts,
                edge,
            )

        list(in_order(fill, batches(offsets, 20_000)))
        return edge, starts[:-1]
