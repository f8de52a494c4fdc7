"""A training corpus as features, and the model that weights for those features make."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows
from hmmstudio.core.corpus.labels import Labels
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.vectors import VectorFeatures
from hmmstudio.core.models.loglinear.model import LogLinear
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.vocabulary import Vocabulary

Model = TypeVar("Model", bound=LogLinear)


class Learned(NamedTuple):
    """The weights at some point of training."""

    weights: SparseRows  # (features, K)
    transition: Floats  # (K + 1, K + 1)
    vectors: VectorFeatures | None = None


@dataclass(frozen=True, eq=False)
class Examples:
    """All that training needs and does not change."""

    labels: Labels
    index: FeatureIndex
    features: Ints  # (tokens, templates)
    origin: Origin
    candidates: int
    column_taggers: Mapping[str, LogLinear]

    def model(self, kind: type[Model], learned: Learned) -> Model:
        """With only the features that have any weights."""
        used = np.diff(learned.weights.starts)[: len(self.index)] > 0
        return kind(
            tags=self.labels.tags,
            vocabulary=Vocabulary.of(self.labels.tagged),
            origin=self.origin,
            index=self.index.keeping(used),
            weights=learned.weights.take(np.flatnonzero(used)),
            transition=learned.transition,
            candidates=self.candidates,
            helpers=self.column_taggers,
            vectors=learned.vectors,
        )
