"""Discriminative taggers: a tag's score is a sum of feature weights. They differ in what is normalised."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explanation import Explanation, Term
from hmmstudio.core.features.weights import log_normaliser
from hmmstudio.core.lattice.inference import best_paths
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.hmm.transitions import previous_in_row
from hmmstudio.core.models.loglinear import explanations
from hmmstudio.core.models.loglinear.tables import CELLS_PER_BATCH, LogLinearTables
from hmmstudio.core.models.loglinear.word_sheet import word_sheet
from hmmstudio.core.models.scorer import TableMakers
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.structure import NEARBY_WORDS, Structure
from hmmstudio.core.table import Sheet


@dataclass(frozen=True, eq=False, repr=False)
class LogLinear(LogLinearTables):
    """What the three kinds share. The two flags tell the trainer which loss to lower."""

    previous_tag_is_feature: ClassVar[bool] = False
    normalises_paths: ClassVar[bool] = False

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        if table == "feature-weights":
            return explanations.explain_feature(self, int(self.tabled_features[row]), column)
        return explanations.explain_transition(self, previous_in_row(row, len(self.tags)), column)


@dataclass(frozen=True, eq=False, repr=False)
class MaxEnt(LogLinear):
    """Each word by itself: P(tag | words) = exp score(tag) / Σⱼ exp score(j)."""

    kind: ClassVar[str] = "maxent"
    structure = Structure("P(tags | words) = Π P(tag | words)", NEARBY_WORDS)
    has_word_sheet = True

    def word_sheet(self, text: Corpus, t: int) -> Sheet:
        """Word t's features, their weights and the normaliser."""
        return word_sheet(self, text, t)

    def lattice_from(self, offsets: Ints, scores: Floats) -> Lattice:
        return super().lattice_from(offsets, scores - log_normaliser(scores))

    def path_from(self, scores: Floats) -> Ints:
        return super().path_from(scores - log_normaliser(scores))

    def tables(self) -> TableMakers:
        return {"feature-weights": self._feature_table}

    def step_terms(self, step: PathStep) -> list[Term]:
        if step.is_end:
            return []
        return [explanations.word_probability(self, step)]


@dataclass(frozen=True, eq=False, repr=False)
class Memm(LogLinear):
    """Each step by itself: P(j | i, words) = exp(transition[i, j] + score(j)) / Z(i), where Z sums over j."""

    kind: ClassVar[str] = "memm"
    structure = Structure("P(tags | words) = Π P(tag | previous tag, words)", (("tag", -1), *NEARBY_WORDS))
    previous_tag_is_feature: ClassVar[bool] = True

    @property
    def _width(self) -> int:
        """How many candidates each word has."""
        if self.is_pruned:
            return self.candidates
        return len(self.tags)

    @property
    def batch_tokens(self) -> int:
        return max(CELLS_PER_BATCH // self._width**2, 1)

    def lattice_from(self, offsets: Ints, scores: Floats) -> Lattice:
        """The edge from i holds −log Z(i). After the tokens' edges comes one block of zeros, for stopping."""
        nodes = self._nodes(scores)
        width = self._width
        tokens = np.arange(len(scores))
        previous = np.empty((len(scores) + 1, width), np.int32)
        previous[1:] = nodes.columns.reshape(-1, width)
        previous[offsets] = len(self.tags)
        log_z = self._log_normalisers(scores)[tokens[:, None], previous[:-1]]
        edge = np.concatenate(((-log_z).repeat(width), np.zeros(width)))
        edge_starts = np.insert(tokens, offsets[1:], len(scores)) * width * width
        return Lattice(offsets, tokens, nodes, self.transition, None, edge, edge_starts)

    def path_from(self, scores: Floats) -> Ints:
        path, _ = best_paths(self.lattice_from(np.array([0, len(scores)]), scores))
        return path

    def _log_normalisers(self, scores: Floats) -> Floats:
        """log Z(i), as (tokens, K + 1)."""
        peak = scores.max(axis=1, keepdims=True)
        return peak + np.log(np.exp(scores - peak) @ np.exp(self.transition[:, :-1]).T)

    def step_terms(self, step: PathStep) -> list[Term]:
        if step.is_end:
            return []
        return [explanations.step_probability(self, step)]


@dataclass(frozen=True, eq=False, repr=False)
class Crf(LogLinear):
    """Whole paths at once: a path's score is divided by the total of all paths, and only then a probability."""

    kind: ClassVar[str] = "crf"
    structure = Structure(
        "P(tags | words) = Π score(previous tag, tag, words) / Z",
        (("tag", -1), *NEARBY_WORDS),
        directed=False,
    )
    normalises_paths: ClassVar[bool] = True
    adds_scores: ClassVar[bool] = True

    @property
    def has_end(self) -> bool:
        return True

    def is_probability(self, words: Sequence[str]) -> bool:
        return False

    def step_terms(self, step: PathStep) -> list[Term]:
        terms = [explanations.transition_score(self, step)]
        if not step.is_end:
            terms.append(explanations.word_score(self, step))
        return terms
