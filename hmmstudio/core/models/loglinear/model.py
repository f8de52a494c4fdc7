"""Discriminative taggers: a tag's score is a sum of feature weights. They differ in what is normalised."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.templates import COLUMN
from hmmstudio.core.features.weights import log_normaliser, scores_of
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.checks import require
from hmmstudio.core.models.explanation import Explanation, Term
from hmmstudio.core.models.hmm.transitions import transition_table
from hmmstudio.core.models.loglinear import explanations as feature_explanations
from hmmstudio.core.models.structure import NEARBY_WORDS, Structure
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.table import END, START, Groups, Table

_TABLED_FEATURES = 150_000
_CELLS_PER_BATCH = 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class LogLinear(Tagger):
    index: FeatureIndex
    weights: SparseRows  # features by tags
    transition: Floats  # (K + 1, K + 1) weights
    candidates: int = 0  # per word when decoding; 0 for all
    helpers: Mapping[str, "LogLinear"] = field(
        default_factory=dict
    )  # CRFs, for input columns that a text lacks

    def __post_init__(self) -> None:
        freeze_fields(self, transition=np.float64)
        size = len(self.tags)
        require(
            (len(self.weights), self.weights.width) == (len(self.index), size), "weights for each feature"
        )
        require(
            self.transition.shape == (size + 1, size + 1) and np.isfinite(self.transition).all(),
            "transition weights",
        )
        require(set(self.helpers) == set(self.index.columns), "a tagger for each input column")

    @property
    def input_columns(self) -> tuple[str, ...]:
        return self.index.columns

    @property
    def is_pruned(self) -> bool:
        return 0 < self.candidates < len(self.tags)

    def unpruned(self) -> "LogLinear":
        return replace(self, candidates=0)

    @property
    def batch_tokens(self) -> int:
        return _CELLS_PER_BATCH // len(self.tags)

    def with_inputs(self, text: Corpus) -> Corpus:
        """A column of the right name is used only if it holds the right kind of labels, and not the answers."""
        columns = dict(text.columns)
        for name, helper in self.helpers.items():
            given, known = columns.get(name), set(self.index.labels[COLUMN + name])
            if (
                given is None
                or name == text.tag_column
                or given.counts[[label in known for label in given.labels]].sum() < 0.8 * text.tokens
            ):
                columns[name] = Column(helper.tags, helper.predict(text))
        return replace(text, columns=columns)

    def features(self, text: Corpus) -> Ints:
        return self.index.features(self.with_inputs(text))

    def _nodes(self, scores: Floats) -> SparseRows:
        if not self.is_pruned:
            return SparseRows.from_dense(scores)
        best = np.sort(np.argpartition(-scores, self.candidates - 1)[:, : self.candidates])
        starts = np.arange(len(scores) + 1) * self.candidates
        return SparseRows(starts, best.ravel(), np.take_along_axis(scores, best, 1).ravel(), len(self.tags))

    def lattice(self, text: Corpus) -> Lattice:
        return self._lattice(text, scores_of(self.features(text), self.weights))

    def _lattice(self, text: Corpus, scores: Floats) -> Lattice:
        return Lattice(text.offsets, np.arange(text.tokens), self._nodes(scores), self.transition)

    @cached_property
    def tabled_features(self) -> Ints:
        """The strongest, first."""
        strength = self.weights.with_values(np.abs(self.weights.values)).row_maxima()
        return np.argsort(-strength, kind="stable")[:_TABLED_FEATURES]

    def _feature_table(self) -> Table:
        shown = self.tabled_features
        title = "Feature weights, the strongest first" + f" ({len(shown):,} of {len(self.index):,})" * (
            len(shown) < len(self.index)
        )
        groups = Groups("template", self.index.slot_names, self.index.slot_of(shown))
        return Table(
            title,
            "feature",
            "tag",
            self.index.names(shown),
            self.tags,
            self.weights.take(shown),
            "weight",
            groups=groups,
        )

    def tables(self) -> dict[str, Callable[[], Table]]:
        moves = partial(
            transition_table, "Transition weights", self.tags, self.transition, self.has_end, "weight"
        )
        return {"transition-weights": moves, "feature-weights": self._feature_table}

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        if table == "feature-weights":
            return feature_explanations.explain_feature(self, int(self.tabled_features[row]), column)
        return feature_explanations.explain_move(self, (row - 1) % (len(self.tags) + 1), column)


@dataclass(frozen=True, eq=False, repr=False)
class MaxEnt(LogLinear):
    """Each word by itself: P(tag | words)."""

    kind: ClassVar[str] = "maxent"
    structure = Structure("P(tags | words) = Π P(tag | words)", NEARBY_WORDS)

    def _lattice(self, text: Corpus, scores: Floats) -> Lattice:
        return super()._lattice(text, scores - log_normaliser(scores))

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"feature-weights": self._feature_table}

    def step_terms(self, text: Corpus, t: int, tags: tuple[int, int, int], scores: Floats) -> list[Term]:
        if t == text.tokens:
            return []
        _, _, tag = tags
        return [
            feature_explanations.local_term(self, text, t, None, tag, scores.sum()).as_factor("word", tag)
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Memm(LogLinear):
    """Each step by itself: P(tag | previous tag, words). The edges hold each step's normaliser."""

    kind: ClassVar[str] = "memm"
    structure = Structure("P(tags | words) = Π P(tag | previous tag, words)", (("tag", -1), *NEARBY_WORDS))

    @property
    def batch_tokens(self) -> int:
        return max(_CELLS_PER_BATCH // (self.candidates if self.is_pruned else len(self.tags)) ** 2, 1)

    def _lattice(self, text: Corpus, scores: Floats) -> Lattice:
        nodes, size, lengths = self._nodes(scores), len(self.tags), np.diff(text.offsets)
        peak, width = scores.max(axis=1, keepdims=True), self.candidates if self.is_pruned else size
        normalisers = peak + np.log(np.exp(scores - peak) @ np.exp(self.transition[:, :size]).T)
        previous = np.roll(nodes.columns.reshape(-1, width), 1, axis=0)
        previous[text.offsets[:-1][lengths > 0]] = size
        edge = np.append(np.repeat(-np.take_along_axis(normalisers, previous, 1), width), np.zeros(width))
        starts = np.insert(np.arange(text.tokens), text.offsets[1:], text.tokens) * width * width
        return Lattice(text.offsets, np.arange(text.tokens), nodes, self.transition, None, edge, starts)

    def step_terms(self, text: Corpus, t: int, tags: tuple[int, int, int], scores: Floats) -> list[Term]:
        if t == text.tokens:
            return []
        _, previous, tag = tags
        term = feature_explanations.local_term(self, text, t, previous, tag, scores.sum())
        return [term.as_factor("word", previous, tag)]


@dataclass(frozen=True, eq=False, repr=False)
class Crf(LogLinear):
    """Whole paths at once: a path's score is divided by the total of all paths, and only then a probability."""

    kind: ClassVar[str] = "crf"
    structure = Structure(
        "P(tags | words) = Π score(previous tag, tag, words) / Z",
        (("tag", -1), *NEARBY_WORDS),
        directed=False,
    )

    @property
    def has_end(self) -> bool:
        return True

    def is_probability(self, words: Sequence[str]) -> bool:
        return False

    def step_terms(self, text: Corpus, t: int, tags: tuple[int, int, int], scores: Floats) -> list[Term]:
        _, previous, tag = tags
        name = f"exp weight({self.tag_name(previous, START)} → {self.tag_name(tag, END)})"
        link = partial(feature_explanations.explain_move, self, previous, tag, as_factor=True)
        terms = [Term.log(name, scores[0], link).as_factor("transition", previous, tag)]
        if t < text.tokens:
            terms.append(
                feature_explanations.score_term(self, text, t, tag, scores[1]).as_factor("word", tag)
            )
        return terms
