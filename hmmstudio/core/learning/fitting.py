"""Makes a given model a fit iteration 0 for Baum-Welch.

An M-step gives distributions that sum to 1 over the words of the text. A first model that hands out more than
that, through guesses for unseen words or through typed numbers, would score higher than any model after it.
"""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import Floats, sums_by
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.vocabulary import Vocabulary

_ROUNDING = 1e-9


def run_vocabulary(text: Corpus, first: Hmm, labelled: Corpus | None) -> Vocabulary:
    """The words of the text and of the tagged sentences, in the first model's order and then their own."""
    if labelled is None and first.vocabulary.words == text.words.labels:
        return replace(first.vocabulary, counts=text.words.counts.astype(float))
    parts = [text.words]
    if labelled is not None:
        parts.append(labelled.words)
    merged = Column.of(word for part in parts for word in part.labels)
    counts = sums_by(merged.ids, np.concatenate([part.counts for part in parts]))
    places = merged.ids_in(first.vocabulary.index)
    order = np.argsort(np.where(places < 0, len(first.vocabulary), places), kind="stable")
    words = tuple(merged.labels[n] for n in order.tolist())
    return Vocabulary(words, counts[order], {**first.vocabulary.contractions, **text.report.contractions})


def unseen_words(words: tuple[str, ...], model: Tagger) -> list[str]:
    """Those of these words that are not in the model's vocabulary."""
    if words == model.vocabulary.words:
        return []
    return [word for word in words if word not in model.vocabulary.index]


def with_unseen_words(model: Hmm, wanted: Vocabulary, keep_other_words: bool) -> Hmm:
    """The model with a row of B for each wanted word. If it has them all, it is returned as it is.

    P(w | t) = score(w, t) / Σ score(w′, t) over the new vocabulary,

    where a score is the model's probability for a known word, and its guess or its reserve for another.
    """
    unseen = unseen_words(wanted.words, model)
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


def summing_to_at_most_one(model: Tagger) -> Tagger:
    """Each distribution that sums to more than 1, divided by its sum. With none, the model as it is.

    One that sums to less is left alone: textbooks print only a part of their tables.
    """
    if isinstance(model, ArcHmm):
        excess = _excess(model.arcs.sum(axis=(0, 2), keepdims=True))
        if excess.max() > 1:
            return replace(model, arcs=model.arcs / excess, counts=None, added=None)
    if isinstance(model, Hmm):
        return _hmm_summing_to_at_most_one(model)
    return model


def _hmm_summing_to_at_most_one(model: Hmm) -> Hmm:
    transitions = model.transitions.probabilities
    excess = _excess(transitions.sum(axis=1, keepdims=True))
    if excess.max() > 1:
        model = replace(model, transitions=Transitions(transitions / excess, model.has_end))
    excess = _excess(model.emissions.totals())
    if excess.max() > 1:
        model = replace(model, emissions=model.emissions.divided_by(excess))
    return model


def _excess(totals: Floats) -> Floats:
    return np.where(totals > 1 + _ROUNDING, totals, 1.0)
