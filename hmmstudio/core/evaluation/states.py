"""How well induced states match gold tags."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, log, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.tag_sets import gold_for, tags_as_in
from hmmstudio.core.models.tagger import Tagger


def cross_counts(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Floats:
    """counts[i, j] is how often `rows` holds i where `columns` holds j."""
    height, width = shape
    cells = rows.astype(np.int64) * width + columns
    return np.bincount(cells, minlength=height * width).reshape(shape).astype(float)


def require_labels(gold: Corpus) -> None:
    """Raises StudioError if there is nothing to score against."""
    if not len(gold.tags.ids):
        raise StudioError(f"{gold.name} has no sentences to score.")
    if not gold.labelled_tokens:
        raise StudioError(f"None of the sentences to score in {gold.name} has a tag yet. Tag some of them.")


def entropy(counts: Floats, axis: int | None = None) -> Floats:
    """−Σ p log₂ p, where p are the counts' shares."""
    shares = ratio(counts, counts.sum(axis=axis, keepdims=True))
    return -(shares * log(np.where(shares > 0, shares, 1.0))).sum(axis=axis) / np.log(2) + 0.0


@dataclass(frozen=True)
class StateMatch:
    """How often each state was given to a token with each gold tag."""

    states: tuple[str, ...]
    tags: tuple[str, ...]
    counts: Floats  # (states, gold tags)
    tokens: int  # that have a gold tag, those in sentences with no path too
    names: tuple[str, ...]  # of the states, after the edits to the gold's tags

    @classmethod
    def of(cls, model: Tagger, gold: Corpus, predicted: Ints | None = None) -> "StateMatch":
        """`predicted` is the model's tagging of the gold, if that is at hand."""
        gold = gold_for(model, gold)
        require_labels(gold)
        if predicted is None:
            predicted = model.predict(gold)
        tags = gold.tags.take(np.flatnonzero(gold.is_labelled))
        predicted = predicted[gold.is_labelled]
        has_path = predicted >= 0
        counts = cross_counts(predicted[has_path], tags.ids[has_path], (len(model.tags), len(tags.labels)))
        return cls(model.tags, tags.labels, counts, gold.labelled_tokens, tags_as_in(model, gold))

    @cached_property
    def best_tags(self) -> tuple[str, ...]:
        """The commonest gold tag of each state."""
        return tuple(self.tags[tag] for tag in self.counts.argmax(axis=1))

    @property
    def accuracy(self) -> float:
        """Taking the states' names at their word."""
        same = np.array(self.names, object)[:, None] == np.array(self.tags, object)
        return float(self.counts[same].sum() / self.tokens)

    @property
    def many_to_one(self) -> float:
        """The accuracy if each state stands for its commonest tag."""
        return float(self.counts.max(axis=1).sum() / self.tokens)

    @property
    def one_to_one(self) -> float:
        """The best accuracy if no two states may stand for the same tag."""
        from scipy.optimize import linear_sum_assignment

        return float(self.counts[linear_sum_assignment(self.counts, maximize=True)].sum() / self.tokens)

    @property
    def v_measure(self) -> float:
        """2 I(states; tags) / (H(states) + H(tags))."""
        separate = float(entropy(self.counts.sum(axis=0)) + entropy(self.counts.sum(axis=1)))
        if not separate:
            return 1.0
        mutual_information = separate - float(entropy(self.counts))
        return 2 * mutual_information / separate
