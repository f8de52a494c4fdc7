"""How sure the model was of each tag, and what follows from that."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, ratio
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.lattice.inference import posteriors
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import Sheet

_NEGLIGIBLE = 1e-6


class Curve(NamedTuple):
    """Of saying the tag wherever its posterior is at least the threshold."""

    thresholds: Floats
    precision: Floats
    recall: Floats

    def sheet(self, tag: str) -> Sheet:
        """A row per threshold."""
        return Sheet(
            f"Precision and recall of {tag}",
            ("threshold", "precision", "recall"),
            np.column_stack(self).tolist(),
            ("precision", "recall"),
        )


@dataclass(frozen=True)
class Confidence:
    """An evaluation with P(tag | sentence) at every token."""

    evaluation: Evaluation
    posteriors: SparseRows  # tokens by the evaluation's labels

    @classmethod
    def of(cls, model: Tagger, evaluation: Evaluation) -> "Confidence":
        """Runs forward-backward. Tags that were scored as one have their posteriors added."""
        parts = []
        for lattice in model.lattices(evaluation.corpus, "Weighing"):
            part = posteriors(lattice)
            parts.append(part.where(part.values > _NEGLIGIBLE))
        whole = reduce(SparseRows.followed_by, parts)
        index = evaluation.predictions.index
        labels = np.array([index.get(name, -1) for name in evaluation.tag_names or model.tags])[whole.columns]
        known = labels >= 0
        shape = evaluation.corpus.tokens, len(evaluation.labels)
        return cls(evaluation, SparseRows.count(whole.rows[known], labels[known], shape, whole.values[known]))

    def of_tags(self, tags: Ints) -> Floats:
        """The posterior of one tag per token."""
        chosen = self.posteriors.where(self.posteriors.columns == tags[self.posteriors.rows])
        return chosen.row_sums().round(9)  # so that rounding errors do not order the certain ones

    def surest_first(self, positions: Ints) -> Ints:
        """Where the model is sure and the corpus disagrees, it is often the corpus that is wrong."""
        return positions[np.argsort(-self.of_tags(self.evaluation.predicted)[positions], kind="stable")]

    def curve(self, tag: str) -> Curve:
        """The tag's precision and recall at every threshold."""
        label = self.evaluation.labels.index(tag)
        corpus = self.evaluation.corpus
        scores = self.of_tags(np.full(corpus.tokens, label))[corpus.is_labelled]
        gold = corpus.tags.ids[corpus.is_labelled] == label
        order = np.argsort(-scores, kind="stable")
        last = np.flatnonzero(np.diff(scores[order], append=-1))  # of each run of equal scores
        right = np.cumsum(gold[order])[last]
        return Curve(scores[order][last], right / (last + 1), ratio(right, gold.sum(), np.nan))
