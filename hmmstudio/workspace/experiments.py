"""The experiments that the window and the `compare` command both offer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from hmmstudio.core.evaluation import experiments
from hmmstudio.core.evaluation.comparison import Trial
from hmmstudio.core.evaluation.experiments import Recipe
from hmmstudio.workspace.dataset import Dataset


class Point(NamedTuple):
    """One training of an experiment."""

    name: str  # for a table
    tick: str  # shorter, for an axis
    trial: Trial


class Results(NamedTuple):
    title: str
    axis: str
    points: list[Point]
    overall: Trial | None = None  # of all the folds together


@dataclass(frozen=True)
class CrossValidation:
    folds: int

    def run(self, recipe: Recipe, dataset: Dataset) -> Results:
        options = {"seed": dataset.seed, **recipe.options}
        whole = experiments.cross_validate(dataset.without_test_files(), recipe.kind, self.folds, **options)
        points = []
        for number, evaluation in enumerate(whole.evaluations, 1):
            trial = Trial((evaluation,), whole.training_seconds, whole.tagging_seconds / self.folds)
            points.append(Point(str(number), str(number), trial))
        return Results(f"{self.folds}-fold cross-validation", "fold", points, whole)


@dataclass(frozen=True)
class LearningCurve:
    def run(self, recipe: Recipe, dataset: Dataset) -> Results:
        trials = experiments.learning_curve(dataset.split, recipe, dataset.seed)
        points = [Point(f"{tokens:,}", f"{tokens:,}", trial) for tokens, trial in trials.items()]
        return Results("Learning curve", "training tokens", points)


@dataclass(frozen=True)
class Sweep:
    option: str
    values: Sequence[Any] = ()  # by default, a range that suits the option

    def run(self, recipe: Recipe, dataset: Dataset) -> Results:
        values = list(dict.fromkeys(self.values or experiments.sweep_values(recipe.kind, self.option)))
        trials = experiments.sweep(dataset.split, recipe, self.option, values)
        points = []
        for value, (name, trial) in zip(values, trials.items(), strict=True):
            tick = name
            if isinstance(value, tuple) and len(value) > 1:
                tick = f"+{value[-1]}"  # each value adds one group of features to the one before
            points.append(Point(name, tick, trial))
        return Results(f"Sweep of {self.option}", self.option, points)


Experiment = CrossValidation | LearningCurve | Sweep
