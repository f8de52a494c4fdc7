"""A Baum-Welch run that can be rewound: a small picture of every iteration, and checkpoints for the rest."""

import threading
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Floats, SparseRows
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.evaluation.monitor import Monitor
from hmmstudio.core.learning.baum_welch import Step, Training
from hmmstudio.core.models.learnable import Excerpt, Learnable
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Sheet, Table
from hmmstudio.workspace.dataset import Dataset, new_key
from hmmstudio.workspace.history import TITLES, Measure, best_iteration, harm_done, history_sheet

CHECKPOINT_BYTES = 256 << 20
_FIRST_STRIDE = 4  # a checkpoint at every iteration would keep filling fresh memory, which is slow
_SHOWN_STATES = 64
_SHOWN_WORDS = 40


@dataclass(frozen=True, eq=False)
class Frame:
    """What is kept of one iteration."""

    figures: Floats  # one for each `Measure`
    probabilities: tuple[Floats, ...]  # the shown part of each table
    counts: tuple[Floats, ...]  # expected under those probabilities; empty for a frozen table

    def with_every_measure(self) -> "Frame":
        """Projects from version 0.1.0 have no held-out accuracy."""
        if self.figures.shape != (Measure.HELD_OUT_ACCURACY,):
            return self
        return replace(self, figures=np.append(self.figures, np.nan))

    def fits(self, shapes: list[tuple[int, int]]) -> bool:
        """Whether it has every figure, and tables of these shapes."""
        tables = zip(self.probabilities, self.counts, shapes, strict=False)
        same = len(self.probabilities) == len(self.counts) == len(shapes) and self.figures.shape == (
            len(Measure),
        )
        return same and all(
            shown.shape == shape and counts.shape in (shape, (0,)) for shown, counts, shape in tables
        )


class Move(NamedTuple):
    """A cell that an M-step changed."""

    table: str
    row: int
    column: int
    label: str
    before: float
    after: float


class Run:
    """`advance` and `model_at` may be called from any thread. `frames` only ever grows."""

    def __init__(
        self, name: str, training: Training, held_out: Corpus | None = None, offset: int = 0
    ) -> None:
        self.name = name
        self.training = training
        self.held_out = held_out
        self.offset = offset  # for a branch, the iteration that it left its parent at
        self.key = new_key()
        self.frames: list[Frame] = []
        self.stopped: str | None = None
        self.monitor = Monitor(training.text, held_out, training.first)
        self.diagnoses = training.first.diagnoses(is_first=True)
        self._lock = threading.Lock()
        self._kept: dict[int, Learnable] = {0: training.first}
        self._stride = _FIRST_STRIDE
        states = np.arange(min(len(training.first.tags), _SHOWN_STATES))
        self._excerpt = Excerpt(states, self._commonest_words())
        self.templates = training.first.excerpt_tables(self._excerpt)

    def _commonest_words(self) -> list[str]:
        text, known = self.training.text.words, self.training.first.vocabulary.index
        common = [text.labels[n] for n in np.argsort(-text.counts, kind="stable")[:_SHOWN_WORDS]]
        return (
            sorted(common, key=lambda word: known.get(word, len(known)))
            if len(text.labels) <= _SHOWN_WORDS
            else common
        )

    def table(self, name: str, iteration: int, counts: bool = False) -> Table | None:
        """The shown part of a table at that iteration, or its expected counts. None for a frozen table's."""
        frame, template = self.frames[iteration], self.templates[name]
        values = (frame.counts if counts else frame.probabilities)[list(self.templates).index(name)]
        if not values.size:
            return None
        title = f"Expected counts for {template.title.partition(':')[0]}" if counts else template.title
        unit = "count" if counts else "probability"
        return replace(
            template,
            title=title,
            values=SparseRows.from_dense(values),
            unit=unit,
            row_totals=None,
            column_totals=None,
        )

    def entry_in(self, model: Tagger, name: str, row: int, column: int) -> tuple[int, int]:
        """From a cell of the shown part to the same cell of the model's whole table."""
        if name == "emission":
            return model.vocabulary.index.get(self._excerpt.words[row], len(model.vocabulary)), column
        return row, len(model.tags) if name == "transition" and column == len(
            self._excerpt.states
        ) else column

    def moved_most(self, iteration: int, limit: int = 3) -> list[Move]:
        """The shown cells that the M-step before this iteration changed most."""
        moves = []
        for name, before, after in zip(
            self.templates,
            self.frames[iteration - 1].probabilities,
            self.frames[iteration].probabilities,
            strict=True,
        ):
            table = self.templates[name]
            for flat in np.argsort(-np.abs(after - before), axis=None)[:limit].tolist():
                row, column = divmod(flat, after.shape[1])
                sides = table.column_labels[column], table.row_labels[row]
                label = "P({} | {})".format(
                    *(side.strip("()") or side for side in (sides[::-1] if table.by_column else sides))
                )
                moves.append(
                    Move(name, row, column, label, float(before[row, column]), float(after[row, column]))
                )
        moves.sort(key=lambda move: -abs(move.after - move.before))
        return [move for move in moves[:limit] if abs(move.after - move.before) > 1e-12]

    def same_text_as(self, other: "Run") -> bool:
        return np.array_equal(self.training.text.fingerprints, other.training.text.fingerprints)

    def belongs_with(self, dataset: Dataset | None, model: Tagger | None) -> bool:
        """Whether it ran on this corpus or, having no corpus, started from this model."""
        if self.held_out is None:
            return self.training.first is model or self.training.given is model
        if dataset is None or (model is not None and not (model.origin.corpus and model.generative)):
            return False
        is_its_text = np.array_equal(self.training.text.fingerprints, dataset.split.train.fingerprints)
        return is_its_text or np.array_equal(self.held_out.fingerprints, dataset.split.held_out.fingerprints)

    def resume(self, frames: list[Frame], stopped: str | None) -> None:
        """Take up the iterations that a project has saved."""
        shapes = [table.shape for table in self.templates.values()]
        frames = [frame.with_every_measure() for frame in frames]
        if not frames or not all(frame.fits(shapes) for frame in frames):
            raise ValueError("a run's tables do not fit its model")
        self.frames = frames
        self.stopped = stopped

    def advance(self) -> int:
        """Take one more step, unless the run has stopped. Returns the number of frames."""
        with self._lock:
            if self.stopped is None:
                iteration = len(self.frames)
                step = self.training.step(iteration, self._model_at(iteration))
                frame = self._frame_of(step)
                self._keep(iteration + 1, step.following)
                self.frames.append(frame)
                self.stopped = self.training.stop_reason(self.curve(Measure.OBJECTIVE).tolist())
                if self.stopped or iteration == 0:
                    unused = [each for each in step.following.diagnoses() if each.kind == "unused"]
                    self.diagnoses = [each for each in self.diagnoses if each.kind != "unused"] + unused
            return len(self.frames)

    def _frame_of(self, step: Step) -> Frame:
        figures = np.empty(len(Measure))
        figures[Measure.LOG_LIKELIHOOD] = step.log_likelihood
        figures[Measure.OBJECTIVE] = step.objective
        figures[Measure.HELD_OUT] = self.monitor.held_out_likelihood(step.model)
        figures[Measure.ACCURACY] = self.monitor.accuracy(step.model)
        figures[Measure.HELD_OUT_ACCURACY] = self.monitor.held_out_accuracy(step.model)
        probabilities = step.model.excerpt_probabilities(self._excerpt)
        counts = step.following.excerpt_counts(self._excerpt, self.training.options.freeze)
        return Frame(figures, probabilities, counts)

    def model_at(self, iteration: int) -> Learnable:
        """Recomputed from the nearest checkpoint. It is a copy, so that what it caches goes when it does."""
        if (kept := self._kept.get(iteration)) is not None:
            return replace(kept)
        with self._lock:
            return replace(self._model_at(iteration))

    def _model_at(self, iteration: int) -> Learnable:
        start = max(kept for kept in self._kept if kept <= iteration)
        model = self._kept[start]
        for done in range(start, iteration):
            with progress.stage(f"Recomputing iteration {iteration}", (done - start) / (iteration - start)):
                model = self.training.step(done, model).following
            self._keep(done + 1, model)
        return model

    def _keep(self, iteration: int, model: Learnable) -> None:
        """When checkpoints outgrow their budget, every second one goes. The newest and latest used stay."""
        kept = {**self._kept, iteration: model}
        while (
            len(self.frames) // self._stride + 3
        ) * model.nbytes > CHECKPOINT_BYTES and self._stride <= len(self.frames):
            self._stride *= 2
        pinned = (iteration - 1, iteration, len(self.frames), len(self.frames) - 1)
        self._kept = {n: each for n, each in kept.items() if n % self._stride == 0 or n in pinned}

    def release(self) -> None:
        """Let the checkpoints go while another run is in view."""
        self._kept = {n: each for n, each in self._kept.items() if n in (0, len(self.frames) - 1)}

    def curve(self, figure: Measure) -> Floats:
        """One figure of every iteration so far."""
        return np.array([frame.figures[figure] for frame in self.frames[:]])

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
        """Says so if the held-out accuracy has fallen from its best."""
        gold = self.monitor.held_out_gold
        curve = enumerate(self.curve(Measure.HELD_OUT_ACCURACY).tolist(), self.offset)
        accuracies = {iteration: accuracy for iteration, accuracy in curve if np.isfinite(accuracy)}
        if gold is None or not accuracies:
            return ""
        return harm_done(accuracies, plural(gold.labelled_tokens, "held-out token"))

    def history(self) -> Sheet:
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
        figures = [frame.figures for frame in self.frames[:]]
        return history_sheet(f"Baum-Welch: {self.name}", figures, columns, self.offset)
