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


def _sample(corpus: Corpus, states: int, wanted: int = _TOKENS) -> Corpus:
    """Evenly spread sentences; fewer when there are very many states."""
    tokens = min(max(wanted, corpus.tokens // 100), _MOST_STEPS // states**2 + 1)
    stride = len(batches(corpus.offsets, tokens))
    if stride <= 1:
        return corpus
    return corpus.take(np.arange(0, len(corpus), stride))


def _labelled_sample(corpus: Corpus, states: int) -> Corpus:
    """Where tags are few and far between, it takes more sentences to hold as many of them."""
    tagged = corpus.labelled_sentences()
    return _sample(tagged, states, _TOKENS * tagged.tokens // tagged.labelled_tokens)


def _match(model: Tagger, gold: Corpus) -> StateMatch:
    lattice = replace(model).lattice(gold)  # a copy, so that the run's model keeps no caches
    predicted, _ = best_paths(lattice)
    return StateMatch.of(model, gold, predicted)


def _shares_tags(model: Tagger, text: Corpus) -> bool:
    gold = gold_for(model, text)
    return not set(tags_as_in(model, gold)).isdisjoint(gold.tags.labels)


class Monitor:
    """Measures the models of one run on fixed samples."""

    def __init__(self, text: Corpus, held_out: Corpus | None, first: Learnable) -> None:
        states = len(first.tags)
        self.is_mapped = first.origin.induced or (text.labelled_tokens > 0 and not _shares_tags(first, text))
        self.gold: Corpus | None = None
        self.held_out: Corpus | None = None
        self.held_out_gold: Corpus | None = None  # only where the states have the names of its tags
        if text.labelled_tokens:
            self.gold = _labelled_sample(text, states)
        if held_out is not None and len(held_out):
            self.held_out = _sample(held_out, states)
            self._log_likelihood = first.held_out_measure(self.held_out)
            if held_out.labelled_tokens and not first.origin.induced and _shares_tags(first, held_out):
                self.held_out_gold = _labelled_sample(held_out, states)

    def accuracy(self, model: Tagger) -> float:
        """On a sample of the text itself; many-to-one if the states have no tags' names."""
        if self.gold is None:
            return np.nan
        match = _match(model, self.gold)
        if self.is_mapped:
            return match.many_to_one
        return match.accuracy

    def held_out_accuracy(self, model: Tagger) -> float:
        """On a sample of the held-out tags."""
        if self.held_out_gold is None:
            return np.nan
        return _match(model, self.held_out_gold).accuracy

    def held_out_likelihood(self, model: Learnable) -> float:
        """The log likelihood per token."""
        if self.held_out is None:
            return np.nan
        return self._log_likelihood(model) / self.held_out.tokens
