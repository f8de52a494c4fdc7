"""Several models on the same held-out data. Sentences, not tokens, are resampled: their tokens go together."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.scoring import Evaluation, evaluate
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import percent
from hmmstudio.core.table import Cell, Sheet, Table

RESAMPLES = 2000


def _per_sentence(corpus: Corpus, per_token: np.ndarray) -> Ints:
    return np.diff(np.append(0, np.cumsum(per_token))[corpus.offsets])


def _resampled(values: Ints, lengths: Ints, seed: int) -> Floats:
    """The sum of the values over the sum of the lengths, for each resample. Equal sentences are drawn together."""
    kinds, counts = np.unique(np.column_stack((values, lengths)), axis=0, return_counts=True)
    draws = np.random.default_rng(seed).multinomial(len(values), counts / len(values), RESAMPLES)
    return (draws @ kinds[:, 0]) / np.maximum(draws @ kinds[:, 1], 1)


@dataclass(frozen=True)
class Trial:
    """One model on one held-out part, or one kind of model on every fold."""

    evaluations: tuple[Evaluation, ...]
    training_seconds: float | None
    tagging_seconds: float

    @classmethod
    def of(cls, model: Tagger, held_out: Corpus, training_seconds: float | None = None) -> "Trial":
        evaluation, began = evaluate(model, held_out), time.perf_counter()
        model.predict(evaluation.corpus)  # timed the second time, when nothing is left to load
        return cls((evaluation,), training_seconds, time.perf_counter() - began)

    def accuracy_on(self, part: str = "all") -> float | None:
        masks = [each.mask(part) for each in self.evaluations]
        right = np.concatenate([each.right[mask] for each, mask in zip(self.evaluations, masks, strict=True)])
        return float(right.mean()) if len(right) else None

    @property
    def right(self) -> Ints:
        return np.concatenate([_per_sentence(each.corpus, each.right) for each in self.evaluations])

    @property
    def lengths(self) -> Ints:
        return np.concatenate([np.diff(each.corpus.offsets) for each in self.evaluations])

    def interval(self, seed: int = 0) -> tuple[float, float]:
        """95%, by the bootstrap."""
        low, high = np.percentile(_resampled(self.right, self.lengths, seed), [2.5, 97.5])
        return float(low), float(high)

    def summary(self, seed: int = 0) -> dict[str, object]:
        return {
            "accuracy": self.accuracy_on(),
            "interval": self.interval(seed),
            "unknown_accuracy": self.accuracy_on("unknown"),
            "training_seconds": self.training_seconds,
            "tokens_per_second": float(self.lengths.sum() / self.tagging_seconds),
            "fold_accuracies": [each.accuracy for each in self.evaluations],
            "warnings": list(
                dict.fromkeys(warning for each in self.evaluations for warning in each.warnings)
            ),
        }


def trials_sheet(title: str, trials: Mapping[str, Trial], seed: int = 0, first: str = "model") -> Sheet:
    rows: list[list[Cell]] = []
    for name, trial in trials.items():
        low, high = trial.interval(seed)
        speed = float(f"{trial.lengths.sum() / trial.tagging_seconds:.2g}")
        seconds = None if trial.training_seconds is None else float(f"{trial.training_seconds:.2g}")
        warnings = " ".join(trial.evaluations[0].warnings)
        rows.append(
            [
                name,
                trial.accuracy_on(),
                f"{percent(low, 2)} to {percent(high, 2)}",
                trial.accuracy_on("unknown"),
                seconds,
                speed,
                warnings,
            ]
        )
    header = first, "accuracy", "95% interval", "unknown words", "training (s)", "tokens a second", "warnings"
    width = len(header) - (not any(row[-1] for row in rows))
    return Sheet(title, header[:width], [row[:width] for row in rows], ("accuracy", "unknown words"))


class PairedTest(NamedTuple):
    difference: float  # in accuracy, first minus second
    low: float
    high: float
    p_value: float  # two-sided

    def __str__(self) -> str:
        verdict = "unlikely to be chance" if self.p_value < 0.05 else "which chance could explain"
        interval = f"95% interval {100 * self.low:+.2f} to {100 * self.high:+.2f}"
        return f"{100 * self.difference:+.2f} points ({interval}), {verdict}: paired bootstrap p = {self.p_value:.2g}"


def _check_paired(first: Evaluation, second: Evaluation) -> None:
    ours, theirs = first.corpus, second.corpus
    if not (
        np.array_equal(ours.fingerprints, theirs.fingerprints) and ours.tags.values() == theirs.tags.values()
    ):
        raise StudioError(
            "These two models were not scored against the same gold tags, so they cannot be paired."
        )


def paired_test(first: Trial, second: Trial, seed: int = 0) -> PairedTest:
    for pair in zip(first.evaluations, second.evaluations, strict=True):
        _check_paired(*pair)
    gains, lengths = first.right - second.right, first.lengths
    difference, resampled = float(gains.sum() / lengths.sum()), _resampled(gains, lengths, seed)
    as_large = np.count_nonzero(np.abs(resampled - difference) >= abs(difference) - 1e-12)
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return PairedTest(difference, low, high, (as_large + 1) / (RESAMPLES + 1))


def confusion_difference(first: Evaluation, second: Evaluation) -> Table:
    labels = list(dict.fromkeys([*first.confusion.labels, *second.confusion.labels]))
    difference = np.zeros((len(labels), len(labels)))
    for sign, confusion in ((1, first.confusion), (-1, second.confusion)):
        places = [labels.index(label) for label in confusion.labels]
        difference[np.ix_(places, places)] += sign * confusion.counts
    return Table.of(
        "This model's confusion matrix minus the other's",
        ("gold tag", "predicted tag"),
        labels,
        labels,
        difference,
        "weight",
    )


def disagreements(first: Evaluation, second: Evaluation) -> Ints:
    return np.flatnonzero(
        second.predictions.ids_in(first.predictions.index)[second.predicted] != first.predicted
    )
