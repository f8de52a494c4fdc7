"""One trainer for MaxEnt, the MEMM and the CRF. They differ only in what is normalised."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import find_column
from hmmstudio.core.corpus.labels import NOT_GIVEN, Labels
from hmmstudio.core.errors import StudioError
from hmmstudio.core.features.index import FeatureIndex, usual_tags
from hmmstudio.core.features.lookup import NONE
from hmmstudio.core.features.templates import GROUPS, templates_for
from hmmstudio.core.features.vectors import WordVectors
from hmmstudio.core.gradient.batches import (
    dropout_masks,
    training_batches,
)
from hmmstudio.core.gradient.descent import Scorer, Shown, TransitionWeights, Weights
from hmmstudio.core.gradient.objectives import Batch, chain_loss, token_loss
from hmmstudio.core.models.loglinear.examples import Examples, Learned, Model
from hmmstudio.core.models.loglinear.model import Crf, LogLinear
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.options import Options, option

# Is given each pass's loss per token, and a way to get its model.
Watcher = Callable[[float, Callable[[], Tagger]], object]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
SENTENCES_PER_BATCH = 32
VECTOR_RATE = 0.3
MARGIN = 2.0  # by which a CRF learns to prefer a given tag, where hardly any word has one
RAW_TEXT = "raw-text"
ALL_FEATURES = (*GROUPS, RAW_TEXT)


@dataclass(frozen=True)
class FeatureOptions(Options):
    """What can be chosen about MaxEnt, a MEMM or a CRF."""

    features: tuple[str, ...] = option(
        ALL_FEATURES, "Features", "The groups of features to use.", choices=ALL_FEATURES
    )
    feature_columns: tuple[str, ...] = option((), "Other columns", "Input columns, such as POS for chunking.")
    passes: int = option(8, "Passes", "How many times to go through the corpus.", low=1, high=10_000)
    candidates: int = option(
        64, "Candidates", "Keep only this many tags per word when decoding; 0 keeps all."
    )
    seed: int = option(0, "Seed", "Seeds the order of the sentences.", high=2**31 - 1)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Training inside this block tells the watcher of each pass."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def _input_columns(corpus: Corpus, wanted: tuple[str, ...]) -> list[str]:
    numbers = {name: corpus.report.column_numbers.get(name, 0) for name in corpus.columns}
    names = list(dict.fromkeys(find_column(each, numbers, corpus.name) for each in wanted))
    if corpus.tag_column in names:
        raise StudioError(
            f"The column {corpus.tag_column} holds the tags to be learned, so it cannot also be an input."
        )
    return names


def examples_of(labels: Labels, options: FeatureOptions) -> Examples:
    """Finds the features that the options ask for."""
    columns = _input_columns(labels.corpus, options.feature_columns)
    usual = usual_tags(labels.tagged) if "usual-tags" in options.features else {}
    groups = [group for group in options.features if group in GROUPS]
    index, features = FeatureIndex.build(labels.text, templates_for(groups, columns), usual)
    origin = Origin.of(labels.corpus, asdict(options) | {"feature_columns": tuple(columns)})
    column_taggers = {name: _train_column_tagger(labels.corpus, name) for name in columns}
    return Examples(labels, index, features, origin, options.candidates, column_taggers)


class Learner(Protocol):
    """Weights, and a way to improve them."""

    def run_pass(self, report: Callable[[float], object]) -> float:
        """Goes once through the corpus, and reports the share that is done. Returns the loss per label."""

    def learned(self) -> Learned:
        """The weights as they stand."""


def train_log_linear(
    kind: type[Model], corpus: Corpus, options: FeatureOptions, vectors: WordVectors | None = None
) -> Model:
    """Lowers −log P(given tags | words), a batch of sentences at a time."""
    if RAW_TEXT not in options.features:
        vectors = None
    examples = examples_of(Labels.of(corpus), options)
    learner = BatchLearner(kind, examples, vectors, options.seed)
    run_passes(learner, options.passes, lambda: examples.model(kind, learner.learned()))
    return examples.model(kind, learner.learned())


def run_passes(learner: Learner, passes: int, model: Callable[[], Tagger]) -> None:
    """Tells the watcher, if there is one, of each pass and of how to get its model."""
    for done in range(passes):
        loss = learner.run_pass(partial(_report, done, passes))
        watcher = _watcher.get()
        if watcher is not None:
            watcher(loss, model)


def _report(done: int, passes: int, share: float) -> None:
    progress.report(f"Training, pass {done + 1} of {passes}", (done + share) / passes)


class BatchLearner:
    """A `Learner` that weighs every tag for every word."""

    def __init__(
        self, kind: type[LogLinear], examples: Examples, vectors: WordVectors | None, seed: int
    ) -> None:
        labels = examples.labels
        size = len(labels.tags)
        self._kind = kind
        self._rng = np.random.default_rng(seed)
        self._label_count = labels.tagged.tokens
        self._margin = MARGIN * (1 - self._label_count / labels.text.tokens)
        self._feature_count = len(examples.index)
        features = examples.features
        if kind.previous_tag_is_feature:  # numbered after the others
            previous_tag = np.where(labels.previous == NOT_GIVEN, NONE, self._feature_count + labels.previous)
            features = np.column_stack((features, previous_tag.astype(np.int32)))
        shape = (self._feature_count + size + 1, size)
        self._scorer = Scorer(Weights(features[labels.positions], labels.tagged.tags.ids, shape), features)
        if vectors is not None:
            rate = VECTOR_RATE * math.sqrt(vectors.sufficiency(self._label_count))
            self._scorer.add_vectors(vectors, vectors.rows_around(labels.text, 3), rate, self._rng)
        self._transitions = TransitionWeights(size)
        self._batches = training_batches(labels, self._rng, SENTENCES_PER_BATCH)
        self._masks = dropout_masks(self._rng, self._scorer.slots, keep_last=kind.previous_tag_is_feature)

    def run_pass(self, report: Callable[[float], object]) -> float:
        """One step for each batch, in a new order."""
        loss = 0.0
        for done, chosen in enumerate(self._rng.permutation(len(self._batches)).tolist()):
            report(done / len(self._batches))
            loss += self._learn(self._batches[chosen])
        return loss / self._label_count

    def _learn(self, batch: Batch) -> float:
        """One step down the gradient. Returns the batch's loss."""
        given = batch.gold != NOT_GIVEN
        if self._kind.normalises_paths:
            shown = self._shown(batch.positions)
            scores = self._scorer.scores(shown)
            if self._margin:  # a handicap, so that scattered labels go on teaching once they are just right
                scores[given, batch.gold[given]] -= self._margin
            loss, gradient, of_transitions = chain_loss(scores, self._transitions.values, batch)
            self._transitions.descend(of_transitions)
        else:
            shown = self._shown(batch.positions[given])
            loss, gradient = token_loss(self._scorer.scores(shown), batch.gold[given])
        self._scorer.descend(shown, gradient)
        return loss

    def _shown(self, tokens: Ints) -> Shown:
        hidden = self._masks.take(self._rng.integers(len(self._masks), size=len(tokens)), axis=0)
        return self._scorer.shown(tokens, hidden)

    def learned(self) -> Learned:
        """A MEMM's weights for the previous tag become its transitions."""
        weights = self._scorer.weights.learned()
        transition = self._transitions.values.copy()
        transition[:, : weights.width] += weights.take(np.arange(self._feature_count, len(weights))).dense()
        return Learned(weights, transition, self._scorer.learned_vectors())


def _train_column_tagger(corpus: Corpus, column: str) -> LogLinear:
    """To supply an input column where a text lacks it. In such a column, `_` is a value like any other."""
    values = corpus.columns[column]
    numbered = Column(tuple(map(str, range(len(values.labels)))), values.ids)
    with watching(None), progress.stage("Training a tagger for the input column"):
        tagger = train_log_linear(Crf, corpus.with_tags(numbered, column), FeatureOptions(passes=5))
    return replace(tagger, tags=values.labels)
