"""What the pages of Evaluate share: a score of the current model on the held-out data."""

from dataclasses import dataclass

from hmmstudio.core.corpus.dataset import Dataset
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.storage.shelf import Entry
from hmmstudio.gui.panels.panel import Panel


@dataclass(frozen=True, eq=False)
class Scored:
    evaluation: Evaluation
    dataset: Dataset
    entry: Entry | None  # None for another tagger's output
    description: str


class ScoredPage(Panel):
    scored: Scored | None = None
    waiting = ""

    def show_scored(self, scored: Scored | None, waiting: str = "") -> None:
        self.scored, self.waiting = scored, waiting
        self.invalidate()

    def refresh(self) -> None:
        if self.scored is None:
            self.clear(self.waiting)
        else:
            self.present(self.scored)

    def present(self, scored: Scored) -> None:
        raise NotImplementedError
