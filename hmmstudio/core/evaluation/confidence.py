"""How sure the model was of each tag, and what follows from that."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows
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
        return Sheet(
            f"Precision and recall of {tag}",
            ("threshold", "precision", "recall"),
            np.column_stack(self).tolist(),
            ("precision", "recall"),
        )


@dataclass(frozen=True)
class Confidence:
    evaluation: Evaluation
    posteriors: SparseRows  # tokens by the evaluation's labels

    @classmethod
    def of(cls, model: Tagger, evaluation: Evaluation) -> "Confidence":
        parts = [
            (each := posteriors(lattice)).where(each.values > _NEGLIGIBLE)
            for lattice in model.lattices(evaluation.corpus, "Weighing")
        ]
        whole, index = (
            reduce(SparseRows.followed_by, parts),
            {label: n for n, label in enumerate(evaluation.labels)},
        )
        labels = np.array([index.get(name, -1) for name in evaluation.tag_names or model.tags])[whole.columns]
        shape, known = (evaluation.tokens, len(evaluation.labels)), labels >= 0
        return cls(evaluation, SparseRows.count(whole.rows[known], labels[known], shape, whole.values[known]))

    def of_tags(self, tags: Ints) -> Floats:
        """The posterior of one tag per token."""
        chosen = self.posteriors.where(self.posteriors.columns == tags[self.posteriors.rows])
        return chosen.row_sums().round(9)  # so that rounding errors do not order the certain ones

    def surest_first(self, positions: Ints) -> Ints:
        """Where the model is sure and the corpus disagrees, it is often the corpus that is wrong."""
        return positions[np.argsort(-self.of_tags(self.evaluation.predicted)[positions], kind="stable")]

    def curve(self, tag: str) -> Curve:
        label = self.evaluation.labels.index(tag)
        scores, gold = (
            self.of_tags(np.full(self.evaluation.tokens, label)),
            self.evaluation.corpus.tags.ids == label,
        )
        order = np.argsort(-scores, kind="stable")
        last = np.flatnonzero(np.diff(scores[order], append=-1))
        right = np.cumsum(gold[order])[last]
        return Curve(
            scores[order][last],
            right / (last + 1),
            right / gold.sum() if gold.any() else np.full(len(last), np.nan),
        )
