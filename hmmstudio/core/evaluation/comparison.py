"""Several models on the same held-out data."""

import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.scoring import MOST_FOREIGN, Evaluation, evaluate, foreign_share
from hmmstudio.core.evaluation.significance import PairedTest, accuracy_interval, sign_flip_test
from hmmstudio.core.evaluation.tag_sets import edit_conflict, gold_for, tags_as_in
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import percent, plural
from hmmstudio.core.showing import Shown
from hmmstudio.core.table import Cell, Sheet, Table


def why_incomparable(model: Tagger, gold: Corpus) -> str:
    """Why the model cannot be scored against these gold tags, or "" if it can."""
    if not gold.is_tagged:
        return f"{gold.name} has no tags (it is plain text), so there is nothing to score against."
    if gold.tokens and not gold.labelled_tokens:
        return (
            f"The sentences to score in {gold.name} are not tagged yet, so there is nothing to score against."
        )
    if model.origin.induced:
        return ""
    gold = gold_for(model, gold)
    if conflict := edit_conflict(model, gold):
        return conflict
    tags = set(tags_as_in(model, gold))
    lacking = foreign_share(gold, tags)
    # A model of a few sentences lacks tags too, but has few that the gold lacks.
    unused = len(tags.difference(gold.tags.labels)) / len(tags)
    if min(lacking, unused) > MOST_FOREIGN and not _is_of_same_column(model, gold):
        return (
            f"The tag sets differ: {percent(lacking, 0)} of the tokens of {gold.name} have a tag that the model "
            "lacks. Choose another tag column, or map the tags."
        )
    return ""


def _is_of_same_column(model: Tagger, gold: Corpus) -> bool:
    return model.origin.corpus == gold.name and model.origin.tag_column == gold.tag_column


def common_gold(models: Iterable[Tagger], gold: Corpus) -> Corpus:
    """The gold with the tag edits of every model that can be scored on it: one tag set for them all.

    Ask `why_incomparable` about the result, since two models' edits may conflict with each other.
    """
    for model in models:
        if not why_incomparable(model, gold):
            gold = gold_for(model, gold)
    return gold


def _per_sentence(corpus: Corpus, per_token: np.ndarray) -> Ints:
    return np.diff(np.append(0, np.cumsum(per_token))[corpus.offsets])


@dataclass(frozen=True, repr=False)
class Trial(Shown):
    """One model on one held-out part, or one kind of model on every fold."""

    evaluations: tuple[Evaluation, ...]
    training_seconds: float | None
    tagging_seconds: float

    def __repr__(self) -> str:
        return f"<Trial: {self.accuracy_on() or 0:.2%} over {plural(len(self.evaluations), 'part')}>"

    @classmethod
    def of(cls, model: Tagger, held_out: Corpus, training_seconds: float | None = None) -> "Trial":
        """Scores the model, and times its tagging."""
        evaluation = evaluate(model, held_out)
        began = time.perf_counter()
        model.predict(evaluation.corpus)  # timed the second time, when nothing is left to load
        return cls((evaluation,), training_seconds, time.perf_counter() - began)

    def accuracy_on(self, part: str = "all") -> float | None:
        """Over the tokens of every fold together. None if the part has no tokens."""
        right = np.concatenate([each.right[each.mask(part)] for each in self.evaluations])
        if not len(right):
            return None
        return float(right.mean())

    @property
    def tokens_per_second(self) -> float:
        """How fast the model tags."""
        return sum(each.corpus.tokens for each in self.evaluations) / self.tagging_seconds

    @property
    def warnings(self) -> list[str]:
        """Those of every fold, each once."""
        warnings = list(dict.fromkeys(warning for each in self.evaluations for warning in each.warnings))
        if untagged := sum(each.untagged_tokens for each in self.evaluations):
            warnings.append(f"Left out: {plural(untagged, 'token')} not tagged yet.")
        return warnings

    @property
    def right(self) -> Ints:
        """Per sentence, how many tokens are tagged rightly."""
        return np.concatenate([_per_sentence(each.corpus, each.right) for each in self.evaluations])

    @property
    def lengths(self) -> Ints:
        """Per sentence, how many of its tokens are scored."""
        return np.concatenate([each.corpus.labels_per_sentence for each in self.evaluations])

    def interval(self) -> tuple[float, float] | None:
        """95%, of the accuracy. None if there are too few sentences."""
        return accuracy_interval(self.right, self.lengths)

    def interval_text(self) -> str:
        """The interval for people, or why there is none."""
        interval = self.interval()
        if interval is None:
            return "too few sentences"
        low, high = interval
        return f"{percent(low, 2)} to {percent(high, 2)}"

    def summary(self) -> dict[str, object]:
        """For JSON."""
        return {
            "accuracy": self.accuracy_on(),
            "interval": self.interval(),
            "unknown_accuracy": self.accuracy_on("unknown"),
            "training_seconds": self.training_seconds,
            "tokens_per_second": self.tokens_per_second,
            "fold_accuracies": [each.accuracy for each in self.evaluations],
            "warnings": self.warnings,
        }


def _two_digits(value: float | None) -> float | None:
    """A timing is not worth more."""
    if value is None:
        return None
    return float(f"{value:.2g}")


def trials_sheet(title: str, trials: Mapping[str, Trial], first: str = "model", timed: bool = True) -> Sheet:
    """A row per trial. `first` heads the column of their names."""
    header = [first, "accuracy", "95% interval", "unknown words"]
    if timed:
        header += ["training (s)", "tokens a second"]
    has_warnings = any(trial.warnings for trial in trials.values())
    if has_warnings:
        header.append("warnings")
    rows = []
    for name, trial in trials.items():
        row: list[Cell] = [name, trial.accuracy_on(), trial.interval_text(), trial.accuracy_on("unknown")]
        if timed:
            row += [_two_digits(trial.training_seconds), _two_digits(trial.tokens_per_second)]
        if has_warnings:
            row.append(" ".join(trial.warnings))
        rows.append(row)
    return Sheet(title, tuple(header), rows, ("accuracy", "unknown words"))


def _check_paired(first: Evaluation, second: Evaluation) -> None:
    same_words = np.array_equal(first.corpus.fingerprints, second.corpus.fingerprints)
    if not same_words or first.corpus.tags.values() != second.corpus.tags.values():
        raise StudioError(
            "These two models were not scored against the same gold tags, so they cannot be paired."
        )


def paired_test(first: Trial, second: Trial, seed: int = 0, pairs: int = 1) -> PairedTest:
    """Whether chance could explain the difference. `pairs` is how many pairs this one was picked from."""
    for pair in zip(first.evaluations, second.evaluations, strict=True):
        _check_paired(*pair)
    return sign_flip_test(first.right - second.right, first.lengths, seed, pairs)


def best_against_rest(trials: Mapping[str, Trial], seed: int = 0) -> tuple[str, dict[str, PairedTest]]:
    """The most accurate trial's name, and its test against each other one.

    The best is picked after seeing the scores, so any pair might have been tested: Bonferroni's
    correction counts them all.
    """
    best = max(trials, key=lambda name: trials[name].accuracy_on() or 0)
    pairs = math.comb(len(trials), 2)
    others = [name for name in trials if name != best]
    return best, {name: paired_test(trials[best], trials[name], seed, pairs) for name in others}


def confusion_difference(first: Evaluation, second: Evaluation) -> Table:
    """The first one's confusion matrix minus the second's."""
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
    """The scored tokens that the two models tag differently."""
    theirs = second.predictions.ids_in(first.predictions.index)[second.predicted]
    return np.flatnonzero((theirs != first.predicted) & first.mask("all"))
