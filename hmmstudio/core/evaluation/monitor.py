"""Held-out likelihood and accuracy, cheap enough to take at every iteration of Baum-Welch."""

from dataclasses import replace

import numpy as np

from hmmstudio.core.arrays import batches
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.evaluation.tag_sets import gold_for, tags_as_in
from hmmstudio.core.lattice.inference import best_paths
from hmmstudio.core.models.learnable import Learnable
from hmmstudio.core.models.tagger import Tagger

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
        self.is_mapped = first.origin.induced or (text.labelled_tokens > 0 and not _shares_tags(first, text))
        self.gold: Corpus | None = None
        self.held_out: Corpus | None = None
        if text.labelled_tokens:
            self.gold = _sample(text.labelled_sentences(), states)
        if held_out is not None and len(held_out):
            self.held_out = _sample(held_out, states)

    def accuracy(self, model: Tagger) -> float:
        """On a sample of the text itself; many-to-one if the states have no tags' names."""
        if self.gold is None:
            return np.nan
        lattice = replace(model).lattice(self.gold)  # a copy, so that the run's model keeps no caches
        predicted, _ = best_paths(lattice)
        match = StateMatch.of(model, self.gold, predicted)
        if self.is_mapped:
            return match.many_to_one
        return match.accuracy

    def held_out_likelihood(self, model: Learnable) -> float:
        """The log likelihood per token."""
        if self.held_out is None:
            return np.nan
        return model.held_out_log_likelihood(self.held_out) / self.held_out.tokens
