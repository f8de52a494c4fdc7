"""Plays a lesson in the real panels. What it opens is lent, and goes when the lesson does."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QFrame

from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import PathLike
from hmmstudio.core.notation import shortened
from hmmstudio.gui import theme
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.jobs import JobCancelled
from hmmstudio.gui.shell.stage import Stage
from hmmstudio.gui.widgets.controls import IconButton, button, label, with_role
from hmmstudio.gui.widgets.layouts import column, row
from hmmstudio.gui.widgets.typesetting import rich_text
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.lesson_material import Lender, Lent
from hmmstudio.workspace.lessons import Lesson, LessonStep, read_lesson
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.views import DecodeView, Layout

_CHANNEL = "lesson"
_PLAIN_DECODE = DecodeView(
    view="viterbi",
    practice=False,
    paths=False,
    show_all=False,
    by_column=False,
    prune=True,
    rival="",
    cuts="if learned",
    moved_cuts=[],
)


class Place(NamedTuple):
    """Where the user is in their own work."""

    dataset: Dataset | None
    model: NamedModel | None
    base: float | None
    layout: Layout


class LessonBar(QFrame):
    def __init__(self, controller: Controller, stage: Stage) -> None:
        super().__init__()
        self._controller = controller
        self._stage = stage
        self._lender = Lender(controller.workspace)
        self._before: Place | None = None
        self.lesson: Lesson | None = None
        self.step = 0
        self.title = label(role="heading")
        self.credit = label(role="caption", wrap=True)
        self.text = label(wrap=True)
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.back = button("Back", lambda: self.go_to(self.step - 1))
        self.next = button("Next", lambda: self.go_to(self.step + 1), "primary")
        close = IconButton("close", "Close the lesson", self.finish)
        top = row(self.title, self.credit, self.back, self.next, close, grow=self.credit)
        layout = column(top, self.text, spacing=2)
        layout.setContentsMargins(12, 6, 8, 8)
        with_role(self, "card").setLayout(layout)
        self.hide()

    def own_place(self) -> Place:
        """During a lesson, the place that closing it will go back to."""
        workspace = self._controller.workspace
        if self._before is not None:
            return self._before
        return Place(
            workspace.dataset, workspace.named_model, self._controller.base, self._stage.whole_view()
        )

    def open(self, path: PathLike) -> None:
        try:
            lesson = read_lesson(path)
        except StudioError as error:
            self._controller.failed.emit(error, None)
            return
        self.finish()
        self._before = self.own_place()
        self._controller.in_lesson = True
        self.lesson = lesson
        self.show()
        self.go_to(0)

    def go_to(self, number: int) -> None:
        if self.lesson is None or number < 0:
            return
        steps = self.lesson.steps
        if number == len(steps):
            self.finish()
            return
        self.step = number
        self.title.setText(f"{shortened(self.lesson.title, 80)}  ·  {number + 1} of {len(steps)}")
        self.credit.setText(self.lesson.credit)
        self._show_text()
        self.back.setEnabled(number > 0)
        self.next.setText("Finish" if number == len(steps) - 1 else "Next")
        self._controller.work_started.emit()
        load = partial(self._lender.load, steps[number])
        show = partial(self._show_step, steps[number])
        self._controller.jobs.start(_CHANNEL, load, show, self._failed, "Preparing the lesson")

    def _show_text(self) -> None:
        if self.lesson is not None:
            text = self.lesson.steps[self.step].text
            self.text.setText(rich_text(text, self.text, theme.current().text, 0.8 * self.window().width()))
            self.text.setAccessibleName(text)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and hasattr(self, "next"):
            QTimer.singleShot(0, self, self._show_text)  # once the label has its new type too

    def _failed(self, error: StudioError) -> None:
        if not isinstance(error, JobCancelled):
            self._controller.failed.emit(StudioError(f"In step {self.step + 1} of the lesson: {error}"), None)

    def _show_step(self, step: LessonStep, loaded: Lent) -> None:
        self._lender.lend(loaded)
        if step.base != self._controller.base:
            self._controller.set_base(step.base)
        sentence = step.sentence
        if sentence is None and loaded.models:
            sentence = next(iter(loaded.models[-1].model.origin.sentences), None)
        self._stage.decode.restore(DecodeView(sentence=sentence).over(_PLAIN_DECODE))
        self._stage.split_with(None)
        self._stage.show_view(step.view)
        self._stage.split_with(step.beside)

    def finish(self) -> None:
        """Puts back the corpus, model and view from before the lesson."""
        if (before := self._before) is None:
            return
        controller = self._controller
        workspace = controller.workspace
        controller.jobs.drop(_CHANNEL)
        controller.in_lesson = False
        controller.lesson_ended.emit()
        self._before = None
        self.lesson = None
        self._lender = Lender(workspace)
        self.hide()
        workspace.return_lent()
        if before.dataset is not None and workspace.find_dataset(before.dataset.key):
            workspace.choose(before.dataset)
        if before.model is not None and workspace.find_model(before.model.key):
            workspace.choose(before.model)
        controller.set_base(before.base)
        self._stage.restore(before.layout)
