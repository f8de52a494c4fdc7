"""How well induced states match gold tags."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, log, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.evaluation.tag_sets import gold_for, tags_as_in
from hmmstudio.core.models.tagger import Tagger


def cross_counts(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Floats:
    return (
        np.bincount(rows.astype(np.int64) * shape[1] + columns, minlength=shape[0] * shape[1])
        .reshape(shape)
        .astype(float)
    )


def entropy(counts: Floats, axis: int | None = None) -> Floats:
    """In bits."""
    shares = ratio(counts, counts.sum(axis=axis, keepdims=True))
    return -(shares * log(np.where(shares > 0, shares, 1.0))).sum(axis=axis) / np.log(2) + 0.0


@dataclass(frozen=True)
class StateMatch:
    states: tuple[str, ...]
    tags: tuple[str, ...]
    counts: Floats  # (states, gold tags)
    tokens: int  # those in sentences with no path too
    names: tuple[str, ...]  # of the states, after the edits to the gold's tags

    @classmethod
    def of(cls, model: Tagger, gold: Corpus, predicted: Ints | None = None) -> "StateMatch":
        """`predicted` is the model's tagging of the gold, if that is at hand."""
        gold = gold_for(model, gold)
        if predicted is None:
            predicted = model.predict(gold)
        has_path = predicted >= 0
        shape = len(model.tags), len(gold.tags.labels)
        counts = cross_counts(predicted[has_path], gold.tags.ids[has_path], shape)
        return cls(model.tags, gold.tags.labels, counts, gold.tokens, tags_as_in(model, gold))

    @cached_property
    def best_tags(self) -> tuple[str, ...]:
        return tuple(self.tags[tag] for tag in self.counts.argmax(axis=1))

    @property
    def accuracy(self) -> float:
        """Taking the states' names at their word."""
        same = np.array(self.names, object)[:, None] == np.array(self.tags, object)
        return float(self.counts[same].sum() / self.tokens)

    @property
    def many_to_one(self) -> float:
        return float(self.counts.max(axis=1).sum() / self.tokens)

    @property
    def one_to_one(self) -> float:
        from scipy.optimize import linear_sum_assignment

        return float(self.counts[linear_sum_assignment(self.counts, maximize=True)].sum() / self.tokens)

    @property
    def v_measure(self) -> float:
        separate = float(entropy(self.counts.sum(axis=0)) + entropy(self.counts.sum(axis=1)))
        return 2 * (separate - float(entropy(self.counts))) / separate if separate else 1.0
