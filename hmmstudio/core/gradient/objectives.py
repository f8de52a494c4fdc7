"""The loss of a batch, and its gradient with respect to each token's scores."""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, frozen, offsets_of
from hmmstudio.core.corpus.labels import NOT_GIVEN, Labels
from hmmstudio.core.lattice import dense_kernels
from hmmstudio.core.lattice.dense import side_by_side
from hmmstudio.core.lattice.inference import expected_counts
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.vector_rows import padded_width


class Batch(NamedTuple):
    """Runs of words side by side: step s has the tokens `steps[s]:steps[s + 1]`. A run is a sentence or part of one."""

    positions: Ints  # in the corpus
    steps: Ints
    gold: Ints  # with NOT_GIVEN for a token that is not tagged yet
    moves: (
        Ints | None
    )  # the gold transitions, as flat indices into the (K + 1, K + 1) table, if all are given
    cut_before: Ints  # the tokens that begin a run, but not a sentence
    cut_after: Ints

    @classmethod
    def of(cls, labels: Labels, offsets: Ints, runs: Ints) -> "Batch":
        """Run r has the tokens `offsets[r]:offsets[r + 1]`. The runs come longest first."""
        size = len(labels.tags)
        positions, sizes = side_by_side(offsets, runs)
        steps = offsets_of(sizes)
        gold = labels.ids[positions]
        firsts = np.arange(len(runs))
        lasts = steps[offsets[runs + 1] - offsets[runs] - 1] + firsts
        moves = None
        if (gold != NOT_GIVEN).all():
            moves = np.append(labels.previous[positions] * (size + 1) + gold, gold[lasts] * (size + 1) + size)
        cut_before = firsts[labels.previous[positions[firsts]] != size]
        cut_after = lasts[labels.following[positions[lasts]] != size]
        return cls(positions, steps, gold, moves, cut_before, cut_after)


def token_loss(scores: Floats, gold: Ints) -> tuple[float, Floats]:
    """Each token normalised by itself: −log P(gold tag). The gradient is P(tag) − [tag is gold].

    `scores` and the gradient are (tokens, K), and `gold` is (tokens,).
    """
    rows = np.arange(len(gold))
    scores = scores - scores.max(axis=1, keepdims=True)
    chances = np.exp(scores)
    totals = chances.sum(axis=1)
    chances /= totals[:, None]
    chances[rows, gold] -= 1
    return float(np.log(totals).sum() - scores[rows, gold].sum()), chances


def chain_loss(scores: Floats, transition: Floats, batch: Batch) -> tuple[float, Floats, Floats]:
    """Whole paths normalised together: log Σ all paths − log Σ the paths that agree with the given tags.

    Both gradients are the counts expected over all paths, minus those expected over the paths that agree.
    `scores` is (tokens, K) and `transition` (K + 1, K + 1). Returns the loss, and a gradient for each of the two.
    """
    if batch.moves is None:
        return _partly_tagged_loss(scores, transition, batch)
    scores = scores - scores.max(axis=1, keepdims=True)
    total, moves, posteriors = _expected(scores, transition, batch)
    rows = np.arange(len(scores))  # only one path agrees, so its counts are simply read off
    np.subtract.at(moves.ravel(), batch.moves, 1.0)
    posteriors[rows, batch.gold] -= 1
    gold_score = scores[rows, batch.gold].sum() + transition.ravel()[batch.moves].sum()
    return float(total - gold_score), posteriors, moves


def _partly_tagged_loss(scores: Floats, transition: Floats, batch: Batch) -> tuple[float, Floats, Floats]:
    """Where a sentence was cut it neither starts nor ends, so those two weights are taken back."""
    scores = scores.copy()
    scores[batch.cut_before] -= transition[-1, :-1]
    scores[batch.cut_after] -= transition[:-1, -1]
    scores -= scores.max(axis=1, keepdims=True)
    total, moves, posteriors = _expected(scores, transition, batch)
    agreeing, agreeing_moves, agreeing_posteriors = _expected(_pinned(scores, batch.gold), transition, batch)
    posteriors -= agreeing_posteriors
    moves -= agreeing_moves
    moves[-1, :-1] -= posteriors[batch.cut_before].sum(axis=0)
    moves[:-1, -1] -= posteriors[batch.cut_after].sum(axis=0)
    return total - agreeing, posteriors, moves


def _pinned(scores: Floats, gold: Ints) -> Floats:
    """The scores, with log zero for every other tag where one is given."""
    given = np.flatnonzero(gold != NOT_GIVEN)
    pinned = scores.copy()
    pinned[given] = -np.inf
    pinned[given, gold[given]] = scores[given, gold[given]]
    return pinned


def _expected(scores: Floats, transition: Floats, batch: Batch) -> tuple[float, Floats, Floats]:
    """The log of the total of all paths, the expected transitions, and each token's posteriors."""
    size = scores.shape[1]
    potentials = np.zeros((len(scores), padded_width(size)))
    potentials[:, :size] = np.exp(scores)
    blocks = np.array([0, len(batch.steps) - 1])
    rows = np.arange(len(scores), dtype=np.int32)
    total, moves, posteriors = dense_kernels.expect(
        blocks, batch.steps, rows, frozen(np.exp(transition)), potentials
    )
    if total == -np.inf:  # scaling lost a path
        return _in_log_space(scores, transition, batch)
    return total, moves, np.ascontiguousarray(posteriors[:, :size])


def _in_log_space(scores: Floats, transition: Floats, batch: Batch) -> tuple[float, Floats, Floats]:
    sentence = np.arange(len(scores)) - np.repeat(batch.steps[:-1], np.diff(batch.steps))
    order = np.argsort(sentence, kind="stable")
    counts = expected_counts(
        Lattice(offsets_of(np.bincount(sentence)), order, SparseRows.from_dense(scores), transition)
    )
    return float(counts.log_likelihoods.sum()), counts.transition, counts.nodes.reshape(scores.shape)
