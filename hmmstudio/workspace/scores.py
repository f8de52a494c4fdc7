"""Scoring what is open: a model on a corpus's held-out part, or another tagger's file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.comparison import Trial, common_gold, why_incomparable
from hmmstudio.core.evaluation.from_text import TextEvaluation, from_text
from hmmstudio.core.evaluation.outputs import score_file
from hmmstudio.core.evaluation.scoring import Evaluation, evaluate
from hmmstudio.core.notation import plural
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel


class Gold(NamedTuple):
    corpus: Corpus | None  # None where the scored file has its own column of gold tags
    description: str


@dataclass(frozen=True, eq=False)
class Scored:
    evaluation: Evaluation
    description: str
    named: NamedModel | None = None  # both None for another tagger's output
    dataset: Dataset | None = None

    @classmethod
    def of_model(cls, named: NamedModel, dataset: Dataset) -> "Scored":
        dataset = dataset.for_column(named.model.origin.tag_column)
        gold = dataset.split.held_out
        description = dataset.split.description
        if not len(gold):
            gold = dataset.split.train
            description = f"all of {dataset.name}, of which nothing is held out"
        if why := why_incomparable(named.model, gold):
            raise StudioError(why)
        evaluation = evaluate(named.model, gold)
        description += f" ({plural(len(evaluation.corpus), 'sentence')})"
        if evaluation.is_training_data:
            return cls(evaluation, f"Data that overlaps the training text: {description}", named, dataset)
        return cls(evaluation, f"Held-out data: {description}", named, dataset)

    @classmethod
    def of_file(cls, paths: Sequence[str], gold: Gold, column: str | None = None) -> "Scored":
        evaluation = score_file(paths, gold.corpus, column)
        return cls(evaluation, f"The tags in {PurePath(paths[0]).name}, against {gold.description}.")

    @cached_property
    def from_text(self) -> TextEvaluation | None:
        """Of the model on the running text, which takes a while. None for a file that has the gold's own words."""
        if isinstance(self.evaluation, TextEvaluation):
            return self.evaluation
        if self.named is None:
            return None
        return from_text(self.named.model, self.evaluation)

    @property
    def is_cut_otherwise(self) -> bool:
        """Whether it is of a file whose words are not the gold's."""
        return isinstance(self.evaluation, TextEvaluation)


def golds_on_offer(datasets: Sequence[Dataset]) -> list[Gold]:
    """What a file of predictions could be scored against."""
    golds = []
    for dataset in datasets:
        if not dataset.corpus.labelled_tokens:
            continue
        if dataset.split.held_out.labelled_tokens:
            golds.append(Gold(dataset.split.held_out, f"the held-out part of {dataset.title}"))
        golds.append(Gold(dataset.corpus, f"all of {dataset.title}"))
    return [*golds, Gold(None, "the gold column of the file itself")]


def trials_on_common_tags(
    chosen: NamedModel, models: Sequence[NamedModel], gold: Corpus
) -> dict[NamedModel, Trial]:
    """Of those models that can be scored on the same tag set as the chosen one."""
    gold = common_gold([each.model for each in (chosen, *models)], gold)
    comparable = [each for each in models if not why_incomparable(each.model, gold)]
    trials: dict[NamedModel, Trial] = {}
    for named in comparable:
        with progress.stage(f"Scoring {named.name}", len(trials) / len(comparable)):
            trials[named] = Trial.of(named.model, gold, named.seconds)
    return trials
