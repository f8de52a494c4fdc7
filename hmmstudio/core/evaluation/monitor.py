"""Held-out likelihood and accuracy, cheap enough to take at every iteration of Baum-Welch."""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import batches, log
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.evaluation.tag_sets import gold_for, tags_as_in
from hmmstudio.core.lattice.dense import DenseBatch
from hmmstudio.core.lattice.inference import best_paths, log_likelihoods
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.models.vocabulary import Vocabulary

_TOKENS = 2500
_MOST_STEPS = 200_000_000  # tokens × states²


def _sample(corpus: Corpus, states: int) -> Corpus:
    """Evenly spread sentences; fewer when there are very many states."""
    tokens = min(max(_TOKENS, corpus.tokens // 100), _MOST_STEPS // states**2 + 1)
    stride = len(batches(corpus.offsets, tokens))
    if stride <= 1:
        return corpus
    return corpus.take(np.arange(0, len(corpus), stride))


def _shares_tags(model: Tagger, text: Corpus) -> bool:
    gold = gold_for(model, text)
    return not set(tags_as_in(model, gold)).isdisjoint(gold.tags.labels)


class Monitor:
    """Measures the models of one run on fixed samples."""

    def __init__(self, text: Corpus, held_out: Corpus | None, first: Tagger) -> None:
        states = len(first.tags)
        self.is_mapped = first.origin.induced or (text.is_tagged and not _shares_tags(first, text))
        self._vocabulary: Vocabulary | None = None
        self.gold: Corpus | None = None
        self.held_out: Corpus | None = None
        if text.is_tagged:
            self.gold = _sample(text, states)
        if held_out is not None and len(held_out):
            self.held_out = _sample(held_out, states)
            words = self.held_out.words
            self._batch = DenseBatch(self.held_out.offsets, words.ids, (len(words.labels), states))

    def _look_up(self, vocabulary: Vocabulary) -> None:
        """Finds the samples' words, once for all the iterations that share a vocabulary."""
        if vocabulary is self._vocabulary:
            return
        self._vocabulary = vocabulary
        self._rarest = np.flatnonzero(vocabulary.counts <= vocabulary.counts.min())
        if self.gold is not None:
            self._gold_ids = self.gold.words.ids_in(vocabulary.index)
        if self.held_out is not None:
            self._held_out_ids = self.held_out.words.ids_in(vocabulary.index)

    def accuracy(self, model: Tagger) -> float:
        """On a sample of the text itself; many-to-one if the states have no tags' names."""
        if self.gold is None:
            return np.nan
        predicted, _ = best_paths(self._lattice(model, self.gold))
        match = StateMatch.of(model, self.gold, predicted)
        if self.is_mapped:
            return match.many_to_one
        return match.accuracy

    def _lattice(self, model: Tagger, gold: Corpus) -> Lattice:
        self._look_up(model.vocabulary)
        if not isinstance(model, Hmm) or self._gold_ids.min() < 0:
            return replace(model).lattice(gold)  # a copy, so that the run's model keeps no caches
        rows = model.emissions.rows(self._gold_ids)
        nodes = rows.with_values(log(rows.values))
        return Lattice(gold.offsets, gold.words.ids, nodes, model.transitions.log_weights)

    def held_out_likelihood(self, model: Tagger) -> float:
        """Per token. An unknown word counts as the average of the rarest known ones."""
        if self.held_out is None:
            return np.nan
        if not isinstance(model, Hmm):
            return float(log_likelihoods(model.lattice(self.held_out)).sum()) / self.held_out.tokens
        self._look_up(model.vocabulary)
        emissions = model.emissions
        table = np.array(emissions.rows(np.maximum(self._held_out_ids, 0)).dense())
        table[self._held_out_ids < 0] = emissions.rows(self._rarest).column_sums() / len(self._rarest)
        likelihood, _, _, impossible = self._batch.expect(model.transitions.weights, table)
        if len(impossible):
            return -np.inf
        return likelihood / self.held_out.tokens
