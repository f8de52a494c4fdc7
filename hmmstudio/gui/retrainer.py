"""Keeps a corpus's automatic model, and its guesses, up with the labels that the user gives."""

from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from hmmstudio.core.learning.guessing import Guesses, guesses
from hmmstudio.gui.jobs import Jobs
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.workspace import Workspace

_CHANNEL = "retrain"


class Round(NamedTuple):
    """What was learned from one revision of a corpus."""

    dataset: Dataset
    automatic: NamedModel | None
    guesses: Guesses | None  # for a corpus that has tokens left to tag

    @classmethod
    def of(cls, dataset: Dataset, automatic: NamedModel | None) -> "Round":
        """`automatic` is used if it was trained on this very revision."""
        dataset.warm()
        if automatic is None or automatic.dataset is not dataset:
            automatic = NamedModel.automatic_for(dataset)
        if automatic is None or dataset.is_fully_tagged:
            return cls(dataset, automatic, None)
        return cls(dataset, automatic, guesses(automatic.model, dataset.corpus))


class Retrainer(QObject):
    """One training runs at a time, and is never cut short: a quick typist would otherwise see none finish."""

    finished = Signal()
    published = Signal()  # the rest of the window may now catch up with the labels
    failed = Signal(object)

    def __init__(self, parent: QObject, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._jobs = jobs
        self._round: Round | None = None
        self._is_published = True
        self._holders: set[object] = set()

    @property
    def latest(self) -> Round | None:
        """Of the chosen corpus, perhaps without its newest labels."""
        dataset = self._workspace.dataset
        if self._round is None or dataset is None or not dataset.differs_only_in_labels(self._round.dataset):
            return None
        return self._round

    def catch_up(self) -> None:
        dataset = self._workspace.dataset
        if dataset is None or self._jobs.is_running(_CHANNEL):
            return
        if self._round is None or self._round.dataset is not dataset:
            automatic = self._workspace.automatic_model(dataset.key)
            self._jobs.start(_CHANNEL, lambda: Round.of(dataset, automatic), self._done, self.failed.emit)

    def hold(self, holder: object) -> None:
        """While someone labels in a list, a new model must not rebuild that list under their hands."""
        self._holders.add(holder)

    def release_soon(self, holder: object) -> None:
        """Not at once: the caller may be in the middle of showing something."""
        if holder in self._holders:
            self._holders.discard(holder)
            QTimer.singleShot(0, self, self._publish)

    def _done(self, done: Round) -> None:
        self._round = done
        self._is_published = False
        self._publish()
        self.finished.emit()
        self.catch_up()

    def _publish(self) -> None:
        if self._round is None or self._is_published or self._holders:
            return
        self._is_published = True
        dataset, automatic, _ = self._round
        present = self._workspace.find_dataset(dataset.key)
        if present is None or not present.differs_only_in_labels(dataset):
            return
        shown = self._workspace.automatic_model(dataset.key)
        if automatic is not shown and (
            automatic is None or shown is None or automatic.model is not shown.model
        ):
            self._workspace.set_automatic(present, automatic)
            self.published.emit()
