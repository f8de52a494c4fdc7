"""The weights of a discriminative tagger, and the lattice that they make.

score(tag at t) = Σ weights[feature, tag], over the features that fire at t
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields
from hmmstudio.core.bound import Bound
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.lookup import weigh
from hmmstudio.core.features.templates import COLUMN
from hmmstudio.core.features.vectors import VectorFeatures
from hmmstudio.core.features.weights import scores_of
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.sentence import FirstOrderDecoder
from hmmstudio.core.models.hmm.transitions import transition_table
from hmmstudio.core.models.scorer import TableMakers
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import Groups, Table
from hmmstudio.core.validation import has_shape, require

CELLS_PER_BATCH = 4_000_000
_TABLED_FEATURES = 150_000
_LEAST_KNOWN_SHARE = 0.8  # of an input column's tokens


@dataclass(frozen=True, eq=False, repr=False)
class LogLinearTables(Tagger):
    """The part of `LogLinear` that its explanations work on."""

    index: FeatureIndex
    weights: SparseRows  # (features, K)
    transition: Floats  # (K + 1, K + 1) weights
    candidates: int = 0  # per word when decoding; 0 for all
    helpers: Mapping[str, "LogLinearTables"] = field(default_factory=dict)  # CRFs, for missing input columns
    vectors: VectorFeatures | None = None  # from raw text

    def __post_init__(self) -> None:
        freeze_fields(self, transition=np.float64)
        size = len(self.tags)
        require(has_shape(self.weights, len(self.index), size), "weights for each feature")
        require(self.transition.shape == (size + 1, size + 1), "transition weights")
        require(np.isfinite(self.transition).all(), "transition weights")
        require(set(self.helpers) == set(self.index.columns), "a tagger for each input column")
        require(self.vectors is None or self.vectors.fits(size), "weights for the word vectors")

    def lattice(self, text: Corpus) -> Lattice:
        return self.lattice_from(text.offsets, self.scores(text))

    def scores(self, text: Corpus) -> Floats:
        """(tokens, K): the sum of the weights of each token's features, with what its vectors add."""
        scores = scores_of(self.features(text), self.weights)
        if self.vectors is not None:
            self.vectors.add_to(scores, text)
        return scores

    def lattice_from(self, offsets: Ints, scores: Floats) -> Lattice:
        """From each token's sums of weights, (tokens, K). Here nothing is normalised."""
        return Lattice(offsets, np.arange(len(scores)), self._nodes(scores), self.transition)

    def best_path(self, words: Sequence[str]) -> Ints:
        if self.helpers:
            return super().best_path(words)
        return self.path_from(self.sentence_scores(words))

    def sentence_scores(self, words: Sequence[str]) -> Floats:
        """`scores` for one sentence, in a model that reads no columns."""
        views = self.index.views_of(words)
        offsets = np.array((0, len(words)), np.int64)
        scores = self._weigh.run(len(words) * len(self.index.slots) * len(self.tags), views, offsets)
        if self.vectors is not None:
            self.vectors.add_to(scores, Corpus.from_sentences([words]))
        return scores

    def path_from(self, scores: Floats) -> Ints:
        """The best path through one sentence's `lattice_from`."""
        if self.is_pruned:
            return self._decoder.of_nodes(self._nodes(scores))
        return self._decoder.of_scores(scores)

    @cached_property
    def _weigh(self) -> Bound[Floats]:
        return Bound(weigh, self.index.weighing(self.weights))

    @cached_property
    def _decoder(self) -> FirstOrderDecoder:
        return FirstOrderDecoder(self.transition)

    def _nodes(self, scores: Floats) -> SparseRows:
        """Each token's best tags."""
        if not self.is_pruned:
            return SparseRows.from_dense(scores)
        best = np.sort(np.argpartition(-scores, self.candidates - 1)[:, : self.candidates])
        starts = np.arange(len(scores) + 1) * self.candidates
        return SparseRows(starts, best.ravel(), np.take_along_axis(scores, best, 1).ravel(), len(self.tags))

    def features(self, text: Corpus) -> Ints:
        """(tokens, templates): the id of the feature that each template gives, or -1."""
        return self.index.features(self.with_inputs(text))

    def with_inputs(self, text: Corpus) -> Corpus:
        """The text with every input column: its own where that will do, and otherwise a predicted one."""
        columns = dict(text.columns)
        for name, helper in self.helpers.items():
            if not self._can_use_column(text, name):
                columns[name] = Column(helper.tags, helper.predict(text))
        return replace(text, columns=columns)

    def _can_use_column(self, text: Corpus, name: str) -> bool:
        """Only if it holds the right kind of labels, and not the answers."""
        if name not in text.columns or name == text.tag_column:
            return False
        column = text.columns[name]
        known = set(self.index.labels[COLUMN + name])
        known_tokens = column.counts[[label in known for label in column.labels]].sum()
        return bool(known_tokens >= _LEAST_KNOWN_SHARE * text.tokens)

    @property
    def input_columns(self) -> tuple[str, ...]:
        return self.index.columns

    @property
    def is_pruned(self) -> bool:
        return 0 < self.candidates < len(self.tags)

    def unpruned(self) -> Self:
        return replace(self, candidates=0)

    @property
    def batch_tokens(self) -> int:
        return CELLS_PER_BATCH // len(self.tags)

    def tables(self) -> TableMakers:
        return {"transition-weights": self._transition_table, "feature-weights": self._feature_table}

    @cached_property
    def tabled_features(self) -> Ints:
        """The rows of the table of feature weights: the strongest features, first."""
        strength = self.weights.with_values(np.abs(self.weights.values)).row_maxima()
        return np.argsort(-strength, kind="stable")[:_TABLED_FEATURES]

    def _transition_table(self) -> Table:
        return transition_table("Transition weights", self.tags, self.transition, self.has_end, "weight")

    def _feature_table(self) -> Table:
        shown = self.tabled_features
        title = "Feature weights, the strongest first"
        if len(shown) < len(self.index):
            title += f" ({len(shown):,} of {len(self.index):,})"
        groups = Groups("template", self.index.slot_names, self.index.slot_of(shown))
        names = self.index.names(shown)
        return Table(
            title, "feature", "tag", names, self.tags, self.weights.take(shown), "weight", groups=groups
        )
