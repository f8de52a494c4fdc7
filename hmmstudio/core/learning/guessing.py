"""What a model makes of the tokens that have no label yet. A guess is shown, and never learned from."""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import UNTAGGED, Corpus
from hmmstudio.core.lattice.inference import best_paths, posteriors
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.tagger import Tagger


class Guesses(NamedTuple):
    """A tag for every token, and its probability. A token that has a label keeps it, with probability 1."""

    tags: Column  # `_` where the model has no path through the sentence
    probabilities: Floats

    def __repr__(self) -> str:
        return f"<Guesses: tags and probabilities for {len(self.probabilities):,} tokens>"


class Beliefs(NamedTuple):
    """For each token: its tag on the best path, and the likeliest other one. A tag is -1 if there is none."""

    best: Ints
    best_probability: Floats
    rival: Ints
    rival_probability: Floats
    given_probability: Floats  # of the token's own label


def guesses(model: Tagger, corpus: Corpus) -> Guesses:
    """The best path that agrees with the given labels, and P(tag | words, given labels) along it."""
    found = beliefs(model, corpus, pinned=True)
    names = (*model.tags, UNTAGGED)
    tags = Column(names, found.best % len(names))
    labelled = np.flatnonzero(corpus.is_labelled)
    probabilities = found.best_probability
    if len(labelled):
        tags = tags.with_values(labelled, corpus.tags.take(labelled).values())
        probabilities[labelled] = 1.0
    return Guesses(tags, probabilities)


def beliefs(model: Tagger, corpus: Corpus, pinned: bool) -> Beliefs:
    """Runs Viterbi and forward-backward. With `pinned`, only over the paths that agree with the labels."""
    given = np.full(corpus.tokens, -1)
    if corpus.is_tagged:
        given = corpus.tags.ids_in(model.tag_index)[corpus.tags.ids]
        given[~corpus.is_labelled] = -1
    nothing = np.zeros(0)
    parts = [Beliefs(given[:0], nothing, given[:0], nothing, nothing)]
    start = 0
    for lattice in model.lattices(corpus, "Weighing"):
        labels = given[start : start + len(lattice.rows)]
        start += len(labels)
        if pinned:
            lattice = _pinned(lattice, labels)
        parts.append(_beliefs_in(lattice, labels))
    return Beliefs(*map(np.concatenate, zip(*parts, strict=True)))


def _pinned(lattice: Lattice, labels: Ints) -> Lattice:
    """A label that is not among its word's candidates would leave no path, so it pins nothing."""
    labelled = np.flatnonzero(labels >= 0)
    nodes = lattice.nodes.take(lattice.rows[labelled])
    possible = (nodes.columns == labels[labelled][nodes.rows]) & np.isfinite(nodes.values)
    positions = labelled[nodes.rows[possible]]
    if not len(positions):
        return lattice
    return lattice.pinned(dict(zip(positions.tolist(), labels[positions].tolist(), strict=True)))


def _beliefs_in(lattice: Lattice, labels: Ints) -> Beliefs:
    best, _ = best_paths(lattice)
    shares = posteriors(lattice)
    is_best = shares.columns == best[shares.rows]
    others = shares.with_values(np.where(is_best, 0.0, shares.values))
    rival_probability = others.row_maxima()
    is_rival = (others.values == rival_probability[shares.rows]) & (others.values > 0)
    rival = np.full(len(best), -1)
    rival[shares.rows[is_rival]] = shares.columns[is_rival]
    return Beliefs(best, _share_of(shares, best), rival, rival_probability, _share_of(shares, labels))


def _share_of(shares: SparseRows, tags: Ints) -> Floats:
    """The posterior of one tag for each token."""
    chosen = shares.columns == tags[shares.rows]
    probabilities = np.zeros(len(tags))
    probabilities[shares.rows[chosen]] = shares.values[chosen]
    return probabilities.clip(0, 1)
