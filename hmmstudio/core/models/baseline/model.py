"""The most-frequent-tag baseline: each word gets its commonest tag, whatever stands around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, frozen, log, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explanation import Explanation, ShowSentences, Term, Working, fraction
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.sentence import FirstOrderDecoder
from hmmstudio.core.models.scorer import TableMakers
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import UNKNOWN, Table
from hmmstudio.core.validation import has_shape, require


@dataclass(frozen=True, eq=False, repr=False)
class Baseline(Tagger):
    """P(tag | word) = C(tag, word) / C(word). It is the smallest kind, and the one to copy for a new one."""

    kind: ClassVar[str] = "baseline"
    structure = Structure("P(tag | word)", into_tag=(("word", 0),))

    counts: SparseRows  # (V, K)

    def __post_init__(self) -> None:
        require(has_shape(self.counts, len(self.vocabulary), len(self.tags)), "counts for each word")
        require((self.counts.values > 0).all(), "counts above zero")

    @cached_property
    def evidence(self) -> SparseRows:
        """(V + 1, K): the counts, with a last row for unknown words: the counts of all words together."""
        return self.counts.followed_by(SparseRows.from_dense(self.counts.column_sums()[None]))

    @cached_property
    def shares(self) -> SparseRows:
        """(V + 1, K): P(tag | word)."""
        evidence = self.evidence
        return evidence.with_values(ratio(evidence.values, evidence.row_sums()[evidence.rows]))

    @cached_property
    def _log_shares(self) -> SparseRows:
        return self.shares.with_values(log(self.shares.values))

    @cached_property
    def _transition(self) -> Floats:
        return frozen(np.zeros((len(self.tags) + 1, len(self.tags) + 1)))

    def _rows_of(self, words: Sequence[str]) -> Ints:
        return self.vocabulary.ids_of(words, unknown=len(self.vocabulary))

    def lattice(self, text: Corpus) -> Lattice:
        """Only the nodes have scores: every transition is free."""
        nodes = self._log_shares.take(self._rows_of(text.words.labels))
        return Lattice(text.offsets, text.words.ids, nodes, self._transition)

    def best_path(self, words: Sequence[str]) -> Ints:
        return self._decoder.of_words(self._rows_of(words))

    @cached_property
    def _decoder(self) -> FirstOrderDecoder:
        return FirstOrderDecoder(self._transition, self._log_shares)

    def step_terms(self, step: PathStep) -> list[Term]:
        if step.is_end:
            return []
        row = self.vocabulary.index.get(step.word, len(self.vocabulary))
        link = partial(self.explain_entry, "lexicon", row, step.tag)
        term = Term.log(f"P({self.tags[step.tag]} | {self.word_name(step.word)})", step.node, link)
        return [term.as_factor("word", step.tag)]

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        tag = self.tags[column]
        word = self.vocabulary.word_in_row(row)
        shown = word or "any word"
        _, counts = self.evidence.row(row)
        result = Term.probability(f"P({tag} | {word or UNKNOWN})", self.shares.at(row, column))
        part = Term(f"C({tag}, {shown})", self.evidence.at(row, column), ShowSentences.of((word, tag)))
        whole = Term(f"C({shown})", float(counts.sum()), ShowSentences.of((word, None)))
        formula = fraction(r"C(\text{tag}, \text{word})", r"C(\text{word})")
        return Explanation(result, formula, (Working("ratio", (part, whole), result),))

    def tables(self) -> TableMakers:
        words = self.vocabulary.words
        counts = Table("Counts C(tag, word)", "word", "tag", words, self.tags, self.counts, "count")
        shares = Table(
            "P(tag | word)", "word", "tag", (*words, UNKNOWN), self.tags, self.shares, "probability"
        )
        return {"lexicon": partial(shares.with_totals, columns=False), "lexicon-counts": counts.with_totals}
