"""First models for Baum-Welch, where the user has none."""

from typing import cast

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.corpus.dictionary import TagDictionary
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.emissions import Emissions
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.tagger import Origin, Vocabulary
from hmmstudio.core.models.transitions import Transitions
from hmmstudio.core.training.counting import transition_counts
from hmmstudio.core.training.em_options import EmOptions
from hmmstudio.core.training.learners import HmmLearner

LEAST_SHARE = 1e-60  # never zero, from which EM cannot recover
_TRIAL_ITERATIONS = 3
_SHARPNESS = 20


def _model(
    text: Corpus, tags: tuple[str, ...], pairs: Floats, emitted: SparseRows, options: EmOptions, induced: bool
) -> Hmm:
    estimate = Transitions.smoothed(pairs, options.end_state, "none")
    transitions = Transitions(estimate.probabilities, options.end_state)  # nothing was really counted
    origin = Origin(text.name, induced=induced)
    return Hmm(
        tags, Vocabulary.of(text), origin, transitions, Emissions.smoothed(emitted, "none"), guesses=True
    )


def without_labels(text: Corpus, options: EmOptions) -> Hmm:
    size, counts = options.states, text.words.counts[:, None].astype(float)
    rng = np.random.default_rng(options.seed)
    if options.start == "clusters":
        from hmmstudio.core.training.clusters import cluster_shares

        shares = cluster_shares(text, size, rng) + LEAST_SHARE
        pairs = transition_counts(text, shares.argmax(axis=1)[text.words.ids], size)
        pairs += rng.uniform(0.5, 1.5, pairs.shape)  # no zeros, and no two states alike
    elif options.start == "random":
        pairs, shares = rng.exponential(size=(size + 1, size + 1)), rng.exponential(size=(len(counts), size))
    else:
        pairs, shares = np.ones((size + 1, size + 1)), np.ones((len(counts), size))
        counts = np.full_like(counts, counts.mean())
    shares *= counts / shares.sum(axis=1, keepdims=True)
    tags = tuple(f"S{n}" for n in range(1, size + 1))
    return _model(text, tags, pairs, SparseRows.from_dense(shares), options, induced=True)


def from_dictionary(text: Corpus, dictionary: TagDictionary, options: EmOptions) -> Hmm:
    """Only which tags a word can have is used, never how often. A word that is not listed can have any."""
    tags = Column.of(tag for allowed in dictionary.values() for tag in allowed).by_frequency()
    if not tags.labels:
        raise StudioError("The tag dictionary is empty.")
    size = len(tags.labels)
    listed = [
        dictionary.get(word) or dictionary.get(word.lower()) or tags.labels for word in text.words.labels
    ]
    sizes = np.array([len(allowed) for allowed in listed])
    columns = np.array([tags.index[tag] for allowed in listed for tag in allowed])
    cells = SparseRows.count(np.repeat(np.arange(len(listed)), sizes), columns, (len(listed), size))
    if options.start == "clusters":
        return _informed(text, tags, cells, options)
    draw = np.random.default_rng(options.seed).exponential if options.start == "random" else _ones
    emitted = cells.with_values(draw(size=len(cells.values)))
    return _model(text, tags.labels, draw(size=(size + 1, size + 1)), emitted, options, induced=False)


def _ones(size: int | tuple[int, int]) -> Floats:
    return np.ones(size)


def _informed(text: Corpus, tags: Column, cells: SparseRows, options: EmOptions) -> Hmm:
    """Words with one tag show which tag follows which. A few iterations then show each word's main tag.

    The start leans hard on that tag. Otherwise EM gives frequent words to rare tags that are listed for
    them by accident, which raises the likelihood and ruins the tagging.
    """
    size, sizes = cells.width, np.diff(cells.starts)
    sure = np.where(sizes == 1, cells.columns[cells.starts[:-1]], size + 1)[text.words.ids]
    pairs = transition_counts(text, sure, size + 2)[np.ix_(*[[*range(size), size + 2]] * 2)]
    model = _model(text, tags.labels, pairs + 1, cells, options, induced=False)
    learner = HmmLearner(text, model, Origin(), EmOptions(), None)
    for _ in range(_TRIAL_ITERATIONS):
        model = cast(Hmm, learner.update(model).model)
    counts = model.emissions.weights.values
    shares = (counts / model.emissions.weights.row_maxima()[cells.rows]) ** _SHARPNESS + LEAST_SHARE
    shares *= (text.words.counts / np.bincount(cells.rows, shares))[cells.rows]
    assert model.transitions.counts is not None
    return _model(
        text, tags.labels, model.transitions.counts + 1, cells.with_values(shares), options, induced=False
    )
