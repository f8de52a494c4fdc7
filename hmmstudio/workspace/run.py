"""A Baum-Welch run that can be rewound. It keeps every figure, but only some pictures and models."""

import threading
from dataclasses import replace

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.evaluation.monitor import Monitor
from hmmstudio.core.learning.baum_welch import Step, Training
from hmmstudio.core.models.learnable import Learnable
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Sheet
from hmmstudio.workspace.dataset import Dataset, new_key
from hmmstudio.workspace.history import TITLES, History, Measure, best_iteration, harm_done, overfitting
from hmmstudio.workspace.run_pictures import Picture, ShownPart
from hmmstudio.workspace.thinned import Thinned

CHECKPOINT_BYTES = 256 << 20
MOST_KEPT = 128  # pictures, and likewise checkpoints
_FIRST_STRIDE = 4  # a checkpoint at every iteration would keep filling fresh memory, which is slow
_PINNED = 4  # checkpoints beside the evenly spread ones


class Run:
    """`advance`, `model_at` and `picture_at` may be called from any thread. `history` only ever grows."""

    def __init__(
        self, name: str, training: Training, held_out: Corpus | None = None, offset: int = 0
    ) -> None:
        self.name = name
        self.training = training
        self.held_out = held_out
        self.offset = offset  # for a branch, the iteration that it left its parent at
        self.key = new_key()
        self.history = History()
        self.stopped: str | None = None
        self.monitor = Monitor(training.text, held_out, training.first)
        self.diagnoses = training.first.diagnoses(is_first=True)
        self.shown = ShownPart(training)
        self._lock = threading.Lock()
        self._checkpoints = Thinned({0: training.first}, _FIRST_STRIDE)
        self._pictures = Thinned[Picture]({})

    @property
    def last(self) -> int:
        """The newest iteration."""
        return len(self.history) - 1

    @property
    def pictures(self) -> dict[int, Picture]:
        """Those that are at hand, by iteration."""
        return self._pictures.kept

    def same_text_as(self, other: "Run") -> bool:
        return np.array_equal(self.training.text.fingerprints, other.training.text.fingerprints)

    def belongs_with(self, dataset: Dataset | None, model: Tagger | None) -> bool:
        """Whether it ran on this corpus or, having no corpus, started from this model."""
        if self.held_out is None:
            return self.training.first is model or self.training.given is model
        if dataset is None or (model is not None and not (model.origin.corpus and model.generative)):
            return False
        if np.array_equal(self.training.text.fingerprints, dataset.split.train.fingerprints):
            return True
        has_held_out = len(self.held_out) > 0  # very small corpora all hold out the same: nothing
        return has_held_out and np.array_equal(
            self.held_out.fingerprints, dataset.split.held_out.fingerprints
        )

    def resume(self, history: History, pictures: dict[int, Picture], stopped: str | None) -> None:
        """Take up the iterations that a project has saved."""
        if max(pictures, default=0) >= len(history):
            raise ValueError("a run's figures are missing")
        self.history = history
        self._pictures = Thinned({n: self.shown.checked(each) for n, each in pictures.items()})
        self.stopped = stopped

    def advance(self) -> int:
        """Take one more step, unless the run has stopped. Returns the length of its history."""
        with self._lock:
            if self.stopped is None:
                step = self._step(len(self.history))
                figures = self._figures_of(step)
                self._pictures.put(step.iteration, self.shown.picture_of(step), MOST_KEPT)
                self.history.append(figures)
                self.stopped = self.training.stop_reason(self.curve(Measure.OBJECTIVE))
                if self.stopped or step.iteration == 0:
                    unused = [each for each in step.following.diagnoses() if each.kind == "unused"]
                    self.diagnoses = [each for each in self.diagnoses if each.kind != "unused"] + unused
            return len(self.history)

    def _figures_of(self, step: Step) -> dict[Measure, float]:
        return {
            Measure.LOG_LIKELIHOOD: step.log_likelihood,
            Measure.OBJECTIVE: step.objective,
            Measure.HELD_OUT: self.monitor.held_out_likelihood(step.model),
            Measure.ACCURACY: self.monitor.accuracy(step.model),
            Measure.HELD_OUT_ACCURACY: self.monitor.held_out_accuracy(step.model),
        }

    def picture_at(self, iteration: int) -> Picture:
        """Recomputed if it was let go, which can be slow."""
        if (kept := self.pictures.get(iteration)) is not None:
            return kept
        with self._lock:
            picture = self.shown.picture_of(self._step(iteration))
            self._pictures.put(iteration, picture, MOST_KEPT)
            return picture

    def model_at(self, iteration: int) -> Learnable:
        """Recomputed from the nearest checkpoint. It is a copy, so that what it caches goes when it does."""
        if (kept := self._checkpoints.kept.get(iteration)) is not None:
            return replace(kept)
        with self._lock:
            return replace(self._model_at(iteration))

    def _step(self, iteration: int) -> Step:
        step = self.training.step(iteration, self._model_at(iteration))
        self._keep(iteration + 1, step.following)
        return step

    def _model_at(self, iteration: int) -> Learnable:
        checkpoints = self._checkpoints.kept
        start = max(kept for kept in checkpoints if kept <= iteration)
        model = checkpoints[start]
        for done in range(start, iteration):
            with progress.stage(f"Recomputing iteration {iteration}", (done - start) / (iteration - start)):
                model = self.training.step(done, model).following
            self._keep(done + 1, model)
        return model

    def _keep(self, iteration: int, model: Learnable) -> None:
        affordable = CHECKPOINT_BYTES // model.nbytes - _PINNED
        self._checkpoints.put(iteration, model, min(affordable, MOST_KEPT))

    def release(self) -> None:
        """Let the checkpoints go while another run is in view."""
        self._checkpoints.keep_only(0, self.last)

    def curve(self, measure: Measure) -> Floats:
        """One figure of every iteration so far."""
        return self.history.curve(measure)

    @property
    def judged_by(self) -> Measure:
        """What makes an iteration the best: accuracy, where there are held-out tags to measure it on."""
        if best_iteration(self.curve(Measure.HELD_OUT_ACCURACY)) is None:
            return Measure.HELD_OUT
        return Measure.HELD_OUT_ACCURACY

    @property
    def best_held_out(self) -> int | None:
        """The iteration that does best on the held-out text, if there is any."""
        return best_iteration(self.curve(self.judged_by))

    def harm(self) -> str:
        """Says so if the held-out accuracy, or else the held-out likelihood, has fallen from its best."""
        if (best := self.best_held_out) is None:
            return ""
        gold = self.monitor.held_out_gold
        if gold is not None and self.judged_by is Measure.HELD_OUT_ACCURACY:
            curve = self.curve(Measure.HELD_OUT_ACCURACY)
            accuracies = {self.offset + n: float(curve[n]) for n in (best, len(curve) - 1)}
            if harm := harm_done(accuracies, plural(gold.labelled_tokens, "held-out token")):
                return harm
        return overfitting(self.curve(Measure.HELD_OUT), self.offset)

    def sheet(self) -> Sheet:
        """A row an iteration."""
        columns = {
            **TITLES,
            Measure.HELD_OUT: "held-out log likelihood per token",
            Measure.ACCURACY: "accuracy",
        }
        if self.monitor.is_mapped:
            columns[Measure.ACCURACY] = "many-to-one accuracy"
        if self.judged_by is Measure.HELD_OUT_ACCURACY:
            columns[Measure.HELD_OUT_ACCURACY] = "held-out accuracy"
        return self.history.sheet(f"Baum-Welch: {self.name}", columns, self.offset)
