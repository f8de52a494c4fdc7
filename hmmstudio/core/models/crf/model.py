"""A CRF with one more factor at each word: how likely a trigram HMM finds the tag, given the whole sentence.

    node[t, j] = Σ weights[feature, j] + power × log(P_HMM(j at t | words) + FLOOR)

The two are trained apart and make different mistakes, so their product beats either.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.weights import candidate_scores
from hmmstudio.core.lattice.inference import posteriors
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.checks import require
from hmmstudio.core.models.crf import explanations
from hmmstudio.core.models.explanation import Term
from hmmstudio.core.models.loglinear.model import Crf
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.trigram.model import TrigramHmm
from hmmstudio.core.parallel import meanwhile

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
                return self._pruned_lattice(text, self.features(text), opinions())
            return self.lattice_from(text, self._with_votes(self.scores(text), opinions()))

    def _pruned_lattice(self, text: Corpus, features: Ints, opinions: SparseRows) -> Lattice:
        scores = candidate_scores(features, self.weights, opinions) + self._log_votes(opinions.values)
        return Lattice(text.offsets, np.arange(text.tokens), opinions.with_values(scores), self.transition)

    def _log_votes(self, probabilities: Floats) -> Floats:
        return self.power * np.log(probabilities + self.floor)

    def _with_votes(self, scores: Floats, opinions: SparseRows) -> Floats:
        """`scores` is (tokens, K). A tag that is not among the HMM's candidates has probability 0."""
        against = self._log_votes(np.zeros(1))
        scores += against
        scores[opinions.rows, opinions.columns] += self._log_votes(opinions.values) - against
        return scores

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
