"""The experiments that the window and the `compare` command both offer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.splits import Split
from hmmstudio.core.evaluation import experiments
from hmmstudio.core.evaluation.comparison import Trial
from hmmstudio.core.evaluation.experiments import Recipe


class Material(NamedTuple):
    whole: Corpus  # to cut into folds
    split: Split
    seed: int


class Point(NamedTuple):
    """One training of an experiment."""

    name: str  # for a table
    tick: str  # shorter, for an axis
    description: str  # longer, to stand by itself
    trial: Trial


class Results(NamedTuple):
    title: str
    axis: str
    points: list[Point]
    overall: Trial | None = None  # where one figure sums it up


@dataclass(frozen=True)
class HeldOut:
    def run(self, recipe: Recipe, material: Material) -> Results:
        return Results("One held-out part", "", [], recipe.trial(material.split))


@dataclass(frozen=True)
class CrossValidation:
    folds: int

    def run(self, recipe: Recipe, material: Material) -> Results:
        options = {"seed": material.seed, **recipe.options}
        whole = experiments.cross_validate(material.whole, recipe.kind, self.folds, **options)
        points = []
        for number, evaluation in enumerate(whole.evaluations, 1):
            trial = Trial((evaluation,), whole.training_seconds, whole.tagging_seconds / self.folds)
            points.append(Point(str(number), str(number), f"fold {number}", trial))
        return Results(f"{self.folds}-fold cross-validation", "fold", points, whole)


@dataclass(frozen=True)
class LearningCurve:
    def run(self, recipe: Recipe, material: Material) -> Results:
        trials = experiments.learning_curve(material.split, recipe, material.seed)
        points = [
            Point(f"{tokens:,}", f"{tokens:,}", f"{tokens:,} tokens", trial)
            for tokens, trial in trials.items()
        ]
        return Results("Learning curve", "training tokens", points)


@dataclass(frozen=True)
class Sweep:
    option: str
    values: Sequence[Any] = ()  # by default, a range that suits the option

    def run(self, recipe: Recipe, material: Material) -> Results:
        values = list(dict.fromkeys(self.values or experiments.sweep_values(recipe.kind, self.option)))
        trials = experiments.sweep(material.split, recipe, self.option, values)
        points = []
        for value, (name, trial) in zip(values, trials.items(), strict=True):
            tick = name
            if isinstance(value, tuple) and len(value) > 1:
                tick = f"+{value[-1]}"  # each value adds one group of features to the one before
            points.append(Point(name, tick, f"{self.option} = {name}", trial))
        return Results(f"Sweep of {self.option}", self.option, points)


Experiment = HeldOut | CrossValidation | LearningCurve | Sweep
