"""A CRF with one more factor at each word: how likely a trigram HMM finds the tag, given the whole sentence.

    node[t, j] = Σ weights[feature, j] + power × log(P_HMM(j at t | words) + FLOOR)

The two are trained apart and make different mistakes, so their product beats either.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from hmmstudio.core.arrays import Ints, SparseRows
from hmmstudio.core.bound import Bound
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explanation import Term
from hmmstudio.core.features.weights import candidate_scores
from hmmstudio.core.lattice.inference import posteriors
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.sentence import bare
from hmmstudio.core.models.crf import explanations, votes
from hmmstudio.core.models.loglinear.model import Crf
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.trigram.model import TrigramHmm
from hmmstudio.core.parallel import meanwhile
from hmmstudio.core.validation import require

FLOOR = 1e-3  # so that the HMM can rule nothing out
_TOKENS_FOR_A_THREAD = 2000
_PRUNED_BATCH_TOKENS = 60_000


@dataclass(frozen=True, eq=False, repr=False)
class GuidedCrf(Crf):
    """Without an HMM it is the plain CRF."""

    hmm: TrigramHmm | None = None
    power: float = 0.0
    floor: float = FLOOR
    hmm_prunes: bool = False  # whether a word may have only the tags that the HMM allows it

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.hmm is None or self.hmm.tags == self.tags, "the same tags in its HMM")
        require(0 <= self.power < np.inf and 0 < self.floor <= 1, "a weight for its HMM")

    def lattice(self, text: Corpus) -> Lattice:
        if self.hmm is None:
            return super().lattice(text)
        of_hmm = partial(posteriors, self.hmm.lattice(text))
        with meanwhile(of_hmm, text.tokens > _TOKENS_FOR_A_THREAD) as opinions:
            if self.hmm_prunes:
                nodes = self._pruned_nodes(self.features(text), opinions())
                return Lattice(text.offsets, np.arange(text.tokens), nodes, self.transition)
            scores = self.scores(text)
            votes.add_votes.for_size(scores.size)(
                float(self.power), float(self.floor), bare(opinions()), scores
            )
            return self.lattice_from(text.offsets, scores)

    def _pruned_nodes(self, features: Ints, opinions: SparseRows) -> SparseRows:
        scores = candidate_scores(features, self.weights, opinions)
        add = votes.add_candidate_votes.for_size(len(scores))
        add(float(self.power), float(self.floor), opinions.values, scores)
        return opinions.with_values(scores)

    def best_path(self, words: Sequence[str]) -> Ints:
        if self.hmm is None or self.helpers:
            return super().best_path(words)
        opinions = self.hmm.sentence_posteriors(words)
        if self.hmm_prunes:
            features = self.index.features_from(self.index.views_of(words), np.array([0, len(words)]))
            return self._decoder.of_nodes(self._pruned_nodes(features, SparseRows(*opinions, len(self.tags))))
        scores = self.sentence_scores(words)
        self._add_votes.run(scores.size, opinions, scores)
        return self.path_from(scores)

    @cached_property
    def _add_votes(self) -> Bound[None]:
        return Bound(votes.add_votes, float(self.power), float(self.floor))

    @property
    def is_pruned(self) -> bool:
        return self.hmm_prunes or super().is_pruned

    def unpruned(self) -> Self:
        return replace(self, candidates=0, hmm_prunes=False)

    @property
    def batch_tokens(self) -> int:
        if self.hmm_prunes:
            return _PRUNED_BATCH_TOKENS
        return super().batch_tokens

    def step_terms(self, step: PathStep) -> list[Term]:
        """The transition, the word's features, and the HMM's vote."""
        if self.hmm is None or step.is_end:
            return super().step_terms(step)
        vote = explanations.hmm_vote(self.hmm, step, self.power, self.floor)
        return [*super().step_terms(step._replace(node=step.node - vote.value)), vote]
