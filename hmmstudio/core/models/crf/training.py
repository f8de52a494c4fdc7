"""Trains the trigram HMM, and then the CRF that listens to it."""

from dataclasses import dataclass, replace

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.labels import NOT_GIVEN, Labels
from hmmstudio.core.features.vectors import WordVectors
from hmmstudio.core.models.crf.model import GuidedCrf
from hmmstudio.core.models.crf.pruned import PrunedLearner
from hmmstudio.core.models.loglinear.training import (
    ALL_FEATURES,
    RAW_TEXT,
    BatchLearner,
    FeatureOptions,
    Learner,
    examples_of,
    run_passes,
    train_log_linear,
)
from hmmstudio.core.models.trigram.training import TrigramOptions, trigram_from
from hmmstudio.core.options import option

HMM = "trigram-hmm"
POWER = 0.8  # the weight of the HMM's vote
_LEAST_TOLD_BY_WORDS = 0.88  # parts of speech are over 0.9, and chunks near 0.84
_MOST_DENSE_MOVES = 1e9  # from tag to tag, in one pass
_FEATURES = (*ALL_FEATURES, HMM)


@dataclass(frozen=True)
class CrfOptions(FeatureOptions):
    """A CRF can have one more kind of evidence."""

    features: tuple[str, ...] = option(
        _FEATURES, "Features", f"The groups of features to use; {HMM} is for the CRF.", choices=_FEATURES
    )


def train_crf(corpus: Corpus, options: CrfOptions, vectors: WordVectors | None = None) -> GuidedCrf:
    """With many tags, the CRF weighs only those that the HMM allows each word.

    An HMM reads only the words, so it is left out where other columns or the context say most about a tag.
    """
    labels = Labels.of(corpus)
    size = len(labels.tags)
    prunes = 0 < options.candidates < size and labels.tagged.tokens * size**2 > _MOST_DENSE_MOVES
    if HMM not in options.features or options.feature_columns or not (prunes or _words_tell_tags(labels)):
        return train_log_linear(GuidedCrf, corpus, options, vectors)
    if RAW_TEXT not in options.features:
        vectors = None
    with progress.stage("Training the trigram HMM"):
        hmm = trigram_from(labels, TrigramOptions(), vectors)
    power = _power(labels)
    examples = examples_of(labels, options)
    learner: Learner
    if prunes:
        learner = PrunedLearner(examples, hmm, options.seed)
    else:
        learner = BatchLearner(GuidedCrf, examples, vectors, options.seed)

    def model() -> GuidedCrf:
        return replace(examples.model(GuidedCrf, learner.learned()), hmm=hmm, power=power, hmm_prunes=prunes)

    run_passes(learner, options.passes, model)
    return model()


def _words_tell_tags(labels: Labels) -> bool:
    """Whether nearly every token has its word's commonest tag."""
    return bool(labels.tagged.lexicon.row_maxima().sum() >= _LEAST_TOLD_BY_WORDS * labels.tagged.tokens)


def _power(labels: Labels) -> float:
    """An HMM learns about context only from tags that stand side by side. Without any, its vote counts half."""
    side_by_side = float(np.mean(labels.previous[labels.positions] != NOT_GIVEN))
    return round(POWER * (1 + side_by_side) / 2, 2)
