"""Questions that take retraining: cross-validation, learning curves, sweeps, and merging two tags."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hmmstudio.core import compiled, progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import Split, fold_numbers, without_roles
from hmmstudio.core.corpus.tagmap import rename
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.comparison import Trial
from hmmstudio.core.evaluation.scoring import Evaluation, evaluate
from hmmstudio.core.evaluation.states import require_labels
from hmmstudio.core.evaluation.tag_sets import with_edits
from hmmstudio.core.models.registry import DEFAULT_KIND, KINDS, train
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import percent

_CURVE_POINTS = 7


class Recipe(NamedTuple):
    """How to train a model."""

    kind: str = DEFAULT_KIND
    options: Mapping[str, Any] = {}

    @classmethod
    def of(cls, model: Tagger) -> "Recipe":
        """The one that made this model."""
        if model.kind not in KINDS or not model.origin.corpus or "iterations" in model.origin.options:
            raise StudioError(
                "This needs a model that was trained on tagged text, so that it can be trained again."
            )
        return cls(model.kind, model.origin.options)

    def trial(self, split: Split) -> Trial:
        """Trains on one part, and scores on the other."""
        if not len(split.held_out):
            raise StudioError(
                "Nothing is held out, so there is nothing to score on. Hold some sentences out first."
            )
        began = time.perf_counter()
        model = train(split.train.uncounted(), self.kind, segmenter=False, **self.options)
        return Trial.of(model, split.held_out, time.perf_counter() - began)


def cross_validate(
    corpus: Corpus, kind: str = DEFAULT_KIND, folds: int = 5, seed: int = 0, **options: Any
) -> Trial:
    """Every table, vocabulary and feature is learned anew from the other folds."""
    require_labels(corpus)
    numbers = fold_numbers(corpus, folds, seed)
    corpus = without_roles(corpus)
    recipe = Recipe(kind, {"seed": seed, **options})
    trials = []
    for fold in range(folds):
        with progress.stage(f"{kind}, fold {fold + 1} of {folds}", fold / folds):
            rest = corpus.take(np.flatnonzero(numbers != fold))
            held_out = corpus.take(np.flatnonzero(numbers == fold))
            trials.append(recipe.trial(Split(rest, held_out, "")))
    evaluations = tuple(evaluation for trial in trials for evaluation in trial.evaluations)
    training_seconds = float(np.mean([trial.training_seconds or 0 for trial in trials]))
    return Trial(evaluations, training_seconds, sum(trial.tagging_seconds for trial in trials))


def learning_curve(split: Split, recipe: Recipe, seed: int = 0) -> dict[int, Trial]:
    """By tagged training tokens. Each training set holds the one before it, and is about twice its size.

    The sentences with no tag yet are in all of them, as raw text.
    """
    labels = split.train.labels_per_sentence
    order = np.random.default_rng(seed).permutation(np.flatnonzero(labels))
    trials = {}
    for size in sorted({max(len(order) // 2**n, 1) for n in range(_CURVE_POINTS)}):
        with progress.stage(f"Training on {size:,} sentences", size / max(len(order), 1) / 2):
            part = split.train.take(np.union1d(order[:size], np.flatnonzero(labels == 0)))
            trials[part.labelled_tokens] = recipe.trial(replace(split, train=part))
    return trials


def sweep_values(kind: str, name: str) -> list[Any]:
    """A sensible range for an option."""
    default, spec = next(
        (default, spec) for each, default, spec in KINDS[kind].options.described() if each == name
    )
    if isinstance(default, tuple):
        return [spec.choices[:n] for n in range(1, len(spec.choices) + 1)]
    if isinstance(default, bool | str):
        return list(spec.choices or (False, True))
    if isinstance(default, float):
        return [1e-4, 1e-3, 0.01, 0.1, 1.0]
    return [1, 2, 4, 8, 16]


def sweep(split: Split, recipe: Recipe, name: str, values: Sequence[Any]) -> dict[str, Trial]:
    """A trial for each value of one option. An option that it depends on is set as it needs."""
    options = dict(recipe.options)
    for each, _, spec in KINDS[recipe.kind].options.described():
        if each == name and spec.only_when:
            options.update([spec.only_when])
    trials = {}
    for done, value in enumerate(values):
        shown = str(value).lower()
        if isinstance(value, tuple):
            shown = "+".join(value)
        with progress.stage(f"Training with {name} = {shown}", done / len(values)):
            trials[shown] = Recipe(recipe.kind, {**options, name: value}).trial(split)
    return trials


class Merging(NamedTuple):
    """The accuracy before and after two tags are made one."""

    tags: tuple[str, str]
    before: float
    relabelled: float  # the same predictions, with the two tags counted as one
    retrained: float

    def __str__(self) -> str:
        figures = f"from {percent(self.before, 2)} to {percent(self.relabelled, 2)}"
        return (
            f"If {' and '.join(self.tags)} were one tag: relabelling alone takes accuracy {figures}. "
            f"Retraining gives {percent(self.retrained, 2)}, "
            f"which is {100 * (self.retrained - self.relabelled):+.2f} points beyond that."
        )


def merging(model: Tagger, training_text: Corpus, evaluation: Evaluation, tags: tuple[str, str]) -> Merging:
    """What would be gained if two tags were one."""
    recipe = Recipe.of(model)
    edit = rename(tags, tags[0])
    merged = np.array([edit(label) for label in evaluation.labels], object)
    agrees = merged[evaluation.predicted] == merged[evaluation.corpus.tags.ids]
    relabelled = float(agrees[evaluation.mask("all")].mean())
    merged_text = with_edits(training_text, evaluation.corpus.tag_map).edited(edit)
    retrained = evaluate(
        train(merged_text, recipe.kind, segmenter=False, **recipe.options), evaluation.corpus
    )
    return Merging(tags, evaluation.accuracy, relabelled, retrained.accuracy)


def warm_up(corpus: Corpus, kind: str) -> None:
    """Loads the kernels, so that the time for that is not counted as training."""
    compiled.always_compile()
    few = corpus.take(np.argsort(corpus.labels_per_sentence == 0, kind="stable")[:5])  # tagged ones first
    train(few, kind, segmenter=False).predict(few)
