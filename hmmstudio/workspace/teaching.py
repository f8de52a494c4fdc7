"""Teaching a tagger by labelling: what to ask next, and an honest estimate of how good it has become.

Tokens that are chosen for being hard are no test set. So now and then a question is a *check*: the next token
of one fixed shuffle of the held-out sentences. The checks are never trained on, and they alone give the estimate.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.evaluation.significance import accuracy_interval
from hmmstudio.core.learning.suggestions import suggest
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.labels import same_tokens
from hmmstudio.workspace.named_model import NamedModel

MOST_CHECKS = 200
_QUESTIONS_PER_CHECK = 5
_QUESTIONS = 40  # a round; more would be out of date before they were reached
_SUSPECTS = 200
_FIRST_POINT = 25  # labels; each further point of the curve has twice as many
_CHECK_REASON = (
    "A random token, to measure the tagger by. Its guess is hidden, and it never learns from your answer."
)


class Question(NamedTuple):
    position: int
    reason: str
    check: int | None = None  # its place in the shuffle, if it is a check
    proposal: str | None = None  # for a label that looks wrong, the likelier tag


def check_order(dataset: Dataset) -> Ints:
    """The positions of the checks, asked or not."""
    held_out = dataset.split.held_out
    if dataset.other is not None or not held_out.tokens:
        return np.empty(0, np.int64)
    shuffled = np.random.default_rng(dataset.seed).permutation(held_out.tokens)[:MOST_CHECKS]
    return same_tokens(held_out, dataset.corpus, shuffled)


def questions(dataset: Dataset, model: Tagger | None) -> list[Question]:
    """For a fully tagged corpus, the labels that are likeliest wrong."""
    corpus = dataset.corpus
    if dataset.is_fully_tagged:
        suspects = suggest(corpus, model, _SUSPECTS)
        return [
            Question(int(corpus.offsets[each.sentence]) + each.position, each.reason, proposal=each.tag)
            for each in suspects
        ]
    train = dataset.split.train
    if train.is_tagged and train.is_labelled.all():
        train = corpus
    found = suggest(train, model, _QUESTIONS, seed=len(dataset.labels))
    in_train = np.array([train.offsets[each.sentence] + each.position for each in found], np.int64)
    positions = same_tokens(train, corpus, in_train).tolist()
    return [Question(position, each.reason) for position, each in zip(positions, found, strict=True)]


def with_checks(asked: list[Question], dataset: Dataset, order: Ints, since_last: int) -> list[Question]:
    """`since_last` questions have been put since the last check. A -1 in `order` is a check to leave out."""
    waiting = [
        Question(position, _CHECK_REASON, number)
        for number, position in enumerate(order.tolist())
        if position >= 0 and number >= dataset.checks_asked and dataset.tag_at(position) is None
    ]
    mixed = []
    for question in asked:
        if since_last >= _QUESTIONS_PER_CHECK and waiting:
            mixed.append(waiting.pop(0))
            since_last = 0
        mixed.append(question)
        since_last += 1
    return mixed


class Estimate(NamedTuple):
    labels: list[int]  # how many the tagger had learned from, at each point
    accuracies: list[float]
    checks: int
    interval: tuple[float, float] | None  # 95%, of the last accuracy


class LearningCurve:
    """Every point is scored on the same checks. Each earlier one takes one training, on the labels given by then."""

    def __init__(self) -> None:
        self._known: dict[object, tuple[int, Column] | None] = {}

    def estimate(self, dataset: Dataset, latest: NamedModel) -> Estimate | None:
        """None until a check has been answered."""
        order = check_order(dataset)
        corpus = dataset.corpus
        answered = np.flatnonzero(corpus.is_labelled[order[: dataset.checks_asked]])
        if not len(answered):
            return None
        sizes = [_FIRST_POINT << n for n in range(10) if _FIRST_POINT << n < len(dataset.labels)]
        points = [point for size in sizes if (point := self._earlier_point(dataset, size, order))]
        points.append(_point(latest, order))
        gold = corpus.tags.take(order[answered]).values()
        rights = [np.array(guesses.take(answered).values()) == np.array(gold) for _, guesses in points]
        interval = accuracy_interval(rights[-1].astype(np.int64), np.ones(len(answered), np.int64))
        return Estimate(
            [size for size, _ in points], [float(each.mean()) for each in rights], len(answered), interval
        )

    def _earlier_point(self, dataset: Dataset, size: int, order: Ints) -> tuple[int, Column] | None:
        labels = dataset.labels.subset(np.arange(size))
        key = dataset.key, dataset.share, dataset.seed, labels.positions.tobytes(), labels.tags
        if key not in self._known:
            earlier = NamedModel.automatic_for(dataset.with_labels(labels))
            self._known[key] = None
            if earlier is not None:
                self._known[key] = _point(earlier, order)
        return self._known[key]


def _point(named: NamedModel, order: Ints) -> tuple[int, Column]:
    """How many labels the model learned from, and its tag for each check."""
    assert named.dataset is not None
    corpus = named.dataset.corpus
    sentences = corpus.sentence_of(order)
    text: Corpus = replace(corpus.take(sentences), columns={}, as_read={}, tag_column=None)
    predicted = named.model.predict(text)[text.offsets[:-1] + order - corpus.offsets[sentences]]
    return int(named.dataset.split.train.is_labelled.sum()), Column(named.model.tags, predicted)
