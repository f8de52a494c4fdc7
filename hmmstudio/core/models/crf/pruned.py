"""Trains a CRF over a few candidate tags for each word, so that the time hardly grows with the tag set.

The candidates are the trigram HMM's. Two sets of weights learn side by side, each from half of the sentences
in each pass, and the model is their mean. There are two on any machine, so the result is the same on all.
"""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from hmmstudio.core.arrays import Ints, SparseRows, frozen
from hmmstudio.core.corpus.labels import NOT_GIVEN, Labels
from hmmstudio.core.gradient import descent
from hmmstudio.core.gradient.batches import dropout_masks
from hmmstudio.core.gradient.descent import TransitionWeights, Weights
from hmmstudio.core.lattice.backward import zero_counts
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.crf import kernels
from hmmstudio.core.models.loglinear.examples import Examples, Learned
from hmmstudio.core.models.trigram.model import TrigramHmm
from hmmstudio.core.parallel import in_order

_FULL_CELLS = 10_000_000
_SENTENCES_PER_CALL = 2000  # between chances to cancel
RATE = 0.12


def candidates_for(labels: Labels, hmm: TrigramHmm) -> SparseRows:
    """(tokens, K): the tags that the HMM allows each word, and always the one that was given."""
    of_words, _ = hmm.emission_rows(labels.text.words.labels)
    rows = np.append(of_words.rows, labels.text.words.ids[labels.positions])
    columns = np.append(of_words.columns, labels.tagged.tags.ids)
    return SparseRows.count(rows, columns, (len(of_words), of_words.width)).take(labels.text.words.ids)


class _Half:
    """One set of weights, and the lattice in which it scores the training text."""

    def __init__(self, examples: Examples, lattice: Lattice, weights: Weights, masks: Ints) -> None:
        self.weights = weights
        self.transitions = TransitionWeights(lattice.boundary)
        node = np.zeros(len(lattice.tables.node))
        tables = lattice.tables._replace(node=frozen(node), transition=frozen(self.transitions.values))
        self._text = kernels.Text(tables, examples.features, examples.labels.ids, masks)
        self._state = kernels.State(
            node,
            weights.rows,
            self.transitions.values,
            self.transitions.squares,
            zero_counts(tables),
            zero_counts(tables),
        )

    def learn(self, sentences: Ints, first_mask: int) -> float:
        """A step for each sentence. Returns their loss."""
        rates = kernels.Rates(RATE, descent.TRANSITION_RATE, descent.NEGLIGIBLE)
        return kernels.learn_sentences(self._text, self._state, sentences, first_mask, rates)


class PrunedLearner:
    """A `Learner` for large tag sets."""

    def __init__(self, examples: Examples, hmm: TrigramHmm, seed: int) -> None:
        labels = examples.labels
        size = len(labels.tags)
        candidates = candidates_for(labels, hmm)
        no_transitions = np.zeros((size + 1, size + 1))
        lattice = Lattice(labels.text.offsets, np.arange(len(candidates)), candidates, no_transitions)
        choices = np.flatnonzero((np.diff(candidates.starts) > 1) & (labels.ids != NOT_GIVEN))
        shape = (len(examples.index), size)
        weights = Weights(examples.features[choices], labels.ids[choices], shape, full_cells=_FULL_CELLS)
        self._rng = np.random.default_rng(seed)
        masks = dropout_masks(self._rng, examples.features.shape[1], keep_last=False)
        self._halves = [_Half(examples, lattice, each, masks) for each in (weights, weights.twin())]
        self._order = self._rng.permutation(len(labels.text))
        self._label_count = labels.tagged.tokens

    def run_pass(self, report: Callable[[float], object]) -> float:
        """The halves swap their sentences from one pass to the next."""
        self._halves.reverse()
        shares = [self._rng.permutation(share) for share in np.array_split(self._order, 2)]
        loss = 0.0
        for start in range(0, len(shares[0]), _SENTENCES_PER_CALL):
            report(start / len(shares[0]))
            first_mask = int(self._rng.integers(1 << 30))
            jobs = [
                partial(half.learn, share[start : start + _SENTENCES_PER_CALL], first_mask)
                for half, share in zip(self._halves, shares, strict=True)
            ]
            loss += sum(in_order(operator.call, jobs))
        return loss / self._label_count

    def learned(self) -> Learned:
        """The mean of the two halves."""
        one, other = self._halves
        return Learned(
            one.weights.learned(other.weights), (one.transitions.values + other.transitions.values) / 2
        )
