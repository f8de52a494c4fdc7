"""The most-frequent-tag baseline: each word gets its commonest tag, whatever stands around it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows, log, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.checks import require
from hmmstudio.core.models.explanation import Explanation, ShowSentences, Term, Working
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import UNKNOWN, Table


@dataclass(frozen=True, eq=False, repr=False)
class Baseline(Tagger):
    kind: ClassVar[str] = "baseline"
    structure = Structure("P(tag | word)", (("word", 0),))

    counts: SparseRows  # words by tags

    def __post_init__(self) -> None:
        require(
            (len(self.counts), self.counts.width) == (len(self.vocabulary), len(self.tags)),
            "counts for each word",
        )
        require((self.counts.values > 0).all(), "counts above zero")

    @cached_property
    def evidence(self) -> SparseRows:
        """The counts, with a last row for unknown words: the counts of all words together."""
        return self.counts.followed_by(SparseRows.from_dense(self.counts.column_sums()[None]))

    @cached_property
    def shares(self) -> SparseRows:
        return self.evidence.with_values(
            ratio(self.evidence.values, self.evidence.row_sums()[self.evidence.rows])
        )

    def lattice(self, text: Corpus) -> Lattice:
        ids = text.words.ids_in(self.vocabulary.index)
        used, rows = np.unique(np.where(ids < 0, len(self.vocabulary), ids), return_inverse=True)
        nodes, size = self.shares.take(used), len(self.tags) + 1
        return Lattice(
            text.offsets, rows[text.words.ids], nodes.with_values(log(nodes.values)), np.zeros((size, size))
        )

    def step_terms(self, text: Corpus, t: int, tags: tuple[int, int, int], scores: Floats) -> list[Term]:
        if t == text.tokens:
            return []
        word = text.words.values(t, t + 1)[0]
        row = self.vocabulary.index.get(word, len(self.vocabulary))
        _, _, tag = tags
        link = partial(self.explain_entry, "lexicon", row, tag)
        return [Term.log(f"P({self.tags[tag]} | {word})", scores[1], link).as_factor("word", tag)]

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        tag, word = self.tags[column], self.vocabulary.words[row] if row < len(self.vocabulary) else None
        shown = word or "any word"
        result = Term.probability(f"P({tag} | {word or UNKNOWN})", self.shares.at(row, column))
        part = Term(f"C({tag}, {shown})", self.evidence.at(row, column), ShowSentences.of((word, tag)))
        whole = Term(f"C({shown})", float(self.evidence.row(row)[1].sum()), ShowSentences.of((word, None)))
        return Explanation(
            result, "count with this tag / count with any tag", (Working("ratio", (part, whole), result),)
        )

    def tables(self) -> dict[str, Callable[[], Table]]:
        words = self.vocabulary.words
        counts = Table("Counts C(tag, word)", "word", "tag", words, self.tags, self.counts, "count")
        shares = Table(
            "P(tag | word)", "word", "tag", (*words, UNKNOWN), self.tags, self.shares, "probability"
        )
        return {"lexicon": lambda: shares.with_totals(columns=False), "lexicon-counts": counts.with_totals}
