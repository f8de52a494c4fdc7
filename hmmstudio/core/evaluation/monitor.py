"""Held-out likelihood and accuracy, cheap enough to take at every iteration of Baum-Welch."""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import SparseRows, batches, log
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.evaluation.tag_sets import gold_for, tags_as_in
from hmmstudio.core.lattice.dense import DenseBatch
from hmmstudio.core.lattice.inference import best_paths, log_likelihoods
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.models.tagger import Tagger, Vocabulary

_TOKENS = 2500


def _sample(corpus: Corpus, states: int) -> Corpus:
    """Evenly spread sentences; fewer when there are very many states."""
    parts = len(
        batches(corpus.offsets, min(max(_TOKENS, corpus.tokens // 100), 200_000_000 // states**2 + 1))
    )
    return corpus.take(np.arange(0, len(corpus), parts)) if parts > 1 else corpus


def _shares_tags(model: Tagger, text: Corpus) -> bool:
    gold = gold_for(model, text)
    return not set(tags_as_in(model, gold)).isdisjoint(gold.tags.labels)


class Monitor:
    def __init__(self, text: Corpus, held_out: Corpus | None, first: Tagger) -> None:
        states = len(first.tags)
        self.gold = _sample(text, states) if text.is_tagged else None
        self.held_out = _sample(held_out, states) if held_out is not None and len(held_out) else None
        self.is_mapped = first.origin.induced or (text.is_tagged and not _shares_tags(first, text))
        self._vocabulary: Vocabulary | None = None
        if self.held_out is not None:
            self._batch = DenseBatch(
                self.held_out.offsets, self.held_out.words.ids, (len(self.held_out.words.labels), states)
            )

    def _look_up(self, vocabulary: Vocabulary) -> None:
        if vocabulary is not self._vocabulary:
            self._vocabulary, self._rare = (
                vocabulary,
                np.flatnonzero(vocabulary.counts <= vocabulary.counts.min()),
            )
            self._ids = [
                None if text is None else text.words.ids_in(vocabulary.index)
                for text in (self.gold, self.held_out)
            ]

    def accuracy(self, model: Tagger) -> float:
        """On a sample of the text itself; many-to-one if the states have no tags' names."""
        if self.gold is None:
            return np.nan
        self._look_up(model.vocabulary)
        if isinstance(model, Hmm) and (ids := self._ids[0]) is not None and ids.min() >= 0:
            rows: SparseRows = model.emissions.rows(ids)
            lattice = Lattice(
                self.gold.offsets,
                self.gold.words.ids,
                rows.with_values(log(rows.values)),
                model.transitions.log_weights,
            )
        else:
            lattice = replace(model).lattice(self.gold)  # a copy, so that the run's model keeps no caches
        match = StateMatch.of(model, self.gold, best_paths(lattice)[0])
        return match.many_to_one if self.is_mapped else match.accuracy

    def held_out_likelihood(self, model: Tagger) -> float:
        """Per token. An unknown word counts as the average of the rarest known ones."""
        if self.held_out is None:
            return np.nan
        if not isinstance(model, Hmm):
            return float(log_likelihoods(model.lattice(self.held_out)).sum()) / self.held_out.tokens
        self._look_up(model.vocabulary)
        ids, b = self._ids[1], model.emissions
        assert ids is not None
        table = np.array(b.rows(np.maximum(ids, 0)).dense())
        table[ids < 0] = b.rows(self._rare).column_sums() / len(self._rare)
        likelihood, _, _, impossible = self._batch.expect(model.transitions.weights, table)
        return -np.inf if len(impossible) else likelihood / self.held_out.tokens
