"""The model that Baum-Welch starts from."""

from typing import cast

import numpy as np
import psutil

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, SparseRows
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dictionary import TagDictionary, dictionary_of
from hmmstudio.core.corpus.labels import NOT_GIVEN
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.reestimation import HmmLearner
from hmmstudio.core.models.hmm.training import BigramOptions, train_bigram
from hmmstudio.core.models.hmm.transitions import Transitions, transition_counts
from hmmstudio.core.models.learnable import Learnable, as_learnable
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.notation import plural

LEAST_SHARE = 1e-60  # never zero, from which EM cannot recover
_TRIAL_ITERATIONS = 3
_SHARPNESS = 20
_BYTES_PER_CELL = 60  # of B: counts, probabilities and their indices, for this model and the next


def first_model(
    text: Corpus,
    options: EmOptions,
    init: Tagger | None,
    dictionary: Corpus | TagDictionary | None,
    labelled: Corpus | None,
) -> Learnable:
    """The given model; or else one made from the dictionary, the tagged sentences, or the text alone."""
    if init is not None and dictionary is not None:
        raise StudioError("Start from a model or from a dictionary, not from both.")
    if isinstance(dictionary, Corpus):
        dictionary = dictionary_of(dictionary)
    if dictionary is not None:
        tags = {tag for allowed in dictionary.values() for tag in allowed}
        _check_memory(text, len(tags), sum(word not in dictionary for word in text.words.labels))
        return from_dictionary(text, dictionary, options)
    if init is None and labelled is not None:
        init = train_bigram(labelled, BigramOptions(end_state=options.end_state))
    if init is not None:
        model = as_learnable(init)
        _check_memory(text, len(model.tags), model.words_with_every_tag(text))
        return model
    _check_memory(text, options.states, len(text.words.labels))
    progress.report("Making the first model")
    return without_labels(text, options)


def _check_memory(text: Corpus, states: int, dense_words: int) -> None:
    longest = int(np.diff(text.offsets).max())
    needed = states * (_BYTES_PER_CELL * dense_words + 32 * longest + 120 * states)
    available = psutil.virtual_memory().available
    if needed > available:
        raise StudioError(
            f"{plural(states, 'state')} on {plural(len(text.words.labels), 'word')} would need {needed / 1e9:.1f} GB, "
            f"and {available / 1e9:.1f} GB is free. Use fewer states, less text or a tag dictionary."
        )


def _model(
    text: Corpus, tags: tuple[str, ...], pairs: Floats, emitted: SparseRows, options: EmOptions, induced: bool
) -> Hmm:
    """A in proportion to `pairs`, (K + 1, K + 1), and B in proportion to `emitted`, (words, K)."""
    estimate = Transitions.smoothed(pairs, options.end_state, "none")
    transitions = Transitions(estimate.probabilities, options.end_state)  # nothing was really counted
    origin = Origin(text.name, induced=induced)
    return Hmm(
        tags, Vocabulary.of(text), origin, transitions, Emissions.smoothed(emitted, "none"), guesses=True
    )


def without_labels(text: Corpus, options: EmOptions) -> Hmm:
    """A model with unnamed states, among which each word's count is shared out."""
    size = options.states
    counts = text.words.counts[:, None].astype(float)
    rng = np.random.default_rng(options.seed)
    if options.start == "clusters":
        from hmmstudio.core.learning.clusters import cluster_shares

        shares = cluster_shares(text, size, rng) + LEAST_SHARE
        pairs = transition_counts(text, shares.argmax(axis=1)[text.words.ids], size)
        pairs += rng.uniform(0.5, 1.5, pairs.shape)  # no zeros, and no two states alike
    elif options.start == "random":
        pairs = rng.exponential(size=(size + 1, size + 1))
        shares = rng.exponential(size=(len(counts), size))
    else:
        pairs = np.ones((size + 1, size + 1))
        shares = np.ones((len(counts), size))
        counts = np.full_like(counts, counts.mean())
    shares *= counts / shares.sum(axis=1, keepdims=True)
    tags = tuple(f"S{n}" for n in range(1, size + 1))
    return _model(text, tags, pairs, SparseRows.from_dense(shares), options, induced=True)


def from_dictionary(text: Corpus, dictionary: TagDictionary, options: EmOptions) -> Hmm:
    """Only which tags a word can have is used, never how often. A word that is not listed can have any."""
    tags = Column.of(tag for allowed in dictionary.values() for tag in allowed).by_frequency()
    if not tags.labels:
        raise StudioError("The tag dictionary is empty.")
    cells = _allowed_cells(text, dictionary, tags)
    if options.start == "clusters":
        return _informed(text, tags, cells, options)
    pairs = np.ones((cells.width + 1, cells.width + 1))
    if options.start == "random":
        rng = np.random.default_rng(options.seed)
        cells = cells.with_values(rng.exponential(size=len(cells.values)))
        pairs = rng.exponential(size=pairs.shape)
    else:
        cells = cells.with_values(np.ones(len(cells.values)))
    return _model(text, tags.labels, pairs, cells, options, induced=False)


def _allowed_cells(text: Corpus, dictionary: TagDictionary, tags: Column) -> SparseRows:
    """(words, K), with a cell for each tag that a word may have."""
    listed = [
        dictionary.get(word) or dictionary.get(word.lower()) or tags.labels for word in text.words.labels
    ]
    rows = np.repeat(np.arange(len(listed)), [len(allowed) for allowed in listed])
    columns = np.array([tags.index[tag] for allowed in listed for tag in allowed])
    return SparseRows.count(rows, columns, (len(listed), len(tags.labels)))


def _informed(text: Corpus, tags: Column, cells: SparseRows, options: EmOptions) -> Hmm:
    """Words with one tag show which tag follows which. A few iterations then show each word's main tag.

    The start leans hard on that tag. Otherwise EM gives frequent words to rare tags that are listed for
    them by accident, which raises the likelihood and ruins the tagging.
    """
    model = _model(text, tags.labels, _unambiguous_pairs(text, cells) + 1, cells, options, induced=False)
    learner = HmmLearner(text, model, Origin(), EmOptions(), None)
    for _ in range(_TRIAL_ITERATIONS):
        model = cast(Hmm, learner.update(model).model)
    counts = model.emissions.weights
    shares = (counts.values / counts.row_maxima()[cells.rows]) ** _SHARPNESS + LEAST_SHARE
    shares *= (text.words.counts / np.bincount(cells.rows, shares))[cells.rows]
    assert model.transitions.counts is not None
    return _model(
        text, tags.labels, model.transitions.counts + 1, cells.with_values(shares), options, induced=False
    )


def _unambiguous_pairs(text: Corpus, cells: SparseRows) -> Floats:
    """Transition counts, (K + 1, K + 1), between neighbours that each have only one tag."""
    only_tag = np.where(np.diff(cells.starts) == 1, cells.columns[cells.starts[:-1]], NOT_GIVEN)
    return transition_counts(text, only_tag[text.words.ids], cells.width)
