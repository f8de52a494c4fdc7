"""Makes a given bigram HMM a fit iteration 0 for Baum-Welch.

An M-step gives distributions that sum to 1 over the words of the text. A first model that hands out more than
that, through guesses for unseen words or through typed numbers, would score higher than any model after it.
"""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import sums_by
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.labels import Labels
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.tables import HmmTables, Model
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.learnable import excess
from hmmstudio.core.models.vocabulary import Vocabulary


def run_vocabulary(text: Corpus, first: HmmTables, labelled: Corpus | None) -> Vocabulary:
    """The words of the text and of the tagged sentences, in the first model's order and then their own."""
    if labelled is None and first.vocabulary.words == text.words.labels:
        return replace(first.vocabulary, counts=text.words.counts.astype(float))
    parts = [text.words]
    if labelled is not None:
        parts.append(Labels.of(labelled).tagged.words)
    merged = Column.of(word for part in parts for word in part.labels)
    counts = sums_by(merged.ids, np.concatenate([part.counts for part in parts]))
    places = merged.ids_in(first.vocabulary.index)
    order = np.argsort(np.where(places < 0, len(first.vocabulary), places), kind="stable")
    words = tuple(merged.labels[n] for n in order.tolist())
    return Vocabulary(words, counts[order], {**first.vocabulary.contractions, **text.report.contractions})


def with_unseen_words(model: Model, wanted: Vocabulary, keep_other_words: bool) -> Model:
    """The model with a row of B for each wanted word. If it has them all, it is returned as it is.

    P(w | t) = score(w, t) / Σ score(w′, t) over the new vocabulary,

    where a score is the model's probability for a known word, and its guess or its reserve for another.
    """
    unseen = model.vocabulary.unseen(wanted.words)
    if not unseen:
        return model
    vocabulary = wanted
    if keep_other_words:
        counts = np.append(model.vocabulary.counts, wanted.counts[[wanted.index[word] for word in unseen]])
        vocabulary = Vocabulary((*model.vocabulary.words, *unseen), counts, wanted.contractions)
    rows, row_of = model.emission_rows(vocabulary.words)
    scores = rows.take(row_of)
    # On the scale of counts, so that the rare words can still be told from the common ones.
    scale = np.where(model.emissions.denominators > 0, model.emissions.denominators, 1.0)
    weights = scores.with_values(scores.values * scale[scores.columns])
    emissions = Emissions(weights, weights.column_sums(), np.zeros(weights.width), has_counts=False)
    return replace(model, vocabulary=vocabulary, emissions=emissions, guesses=True)


def summing_to_at_most_one(model: Model) -> Model:
    """Each row of A, and each column of B, that sums to more than 1, divided by its sum."""
    transitions = model.transitions.probabilities
    divisors = excess(transitions.sum(axis=1, keepdims=True))
    if divisors.max() > 1:
        model = replace(model, transitions=Transitions(transitions / divisors, model.has_end))
    divisors = excess(model.emissions.totals())
    if divisors.max() > 1:
        model = replace(model, emissions=model.emissions.divided_by(divisors))
    return model
