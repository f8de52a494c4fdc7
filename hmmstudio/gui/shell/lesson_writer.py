"""Writing a lesson: set the studio as a step should show it, add that view, and type its text."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFrame, QLineEdit, QPlainTextEdit

from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.questions import Question
from hmmstudio.gui.exporting import ask_path
from hmmstudio.gui.shell.stage import Stage
from hmmstudio.gui.widgets.controls import Handler, IconButton, Segments, button, named, with_role
from hmmstudio.gui.widgets.layouts import column, toolbar
from hmmstudio.workspace.lesson_draft import Draft, DraftStep, save_lesson
from hmmstudio.workspace.views import CompareView, DecodeView, LearnView

_FIRST_HINT = "Set the studio as the first step should show it, and press Add this view."
_TEXT_HINT = r"What to say at this step. Mathematics goes between dollar signs: $\alpha_t(j) = \sum_i \ldots$"


class LessonWriter(QFrame):
    def __init__(self, controller: Controller, stage: Stage) -> None:
        super().__init__()
        self._controller = controller
        self._stage = stage
        self.draft = Draft()
        self._saved = self.draft
        self.is_open = False  # though hidden while presenting
        self.title = named(QLineEdit(placeholderText="The lesson's title"), "Title")
        self.title.textEdited.connect(self._retitle)
        self.steps = Segments("Step")
        self.steps.chosen.connect(self._go_to)
        self.text = named(QPlainTextEdit(tabChangesFocus=True), "The step's text")
        self.text.textChanged.connect(self._typed)
        self.add = button("Add this view", self._add, "primary", "As a new step, after the selected one")
        self.retake = button("Use this view", self._retake, hint="For the selected step, in place of its own")
        self.earlier = IconButton("previous", "Move the step earlier", partial(self._move, -1))
        self.later = IconButton("next", "Move the step later", partial(self._move, 1))
        self.remove = IconButton("minus", "Remove the step", self._remove)
        self.save = button("Save…", self._ask_save)
        close = IconButton("close", "Stop writing the lesson", lambda: self.once_safe(self._close))
        controls = self.steps, self.earlier, self.later, self.remove, self.retake, self.add, self.save, close
        with_role(self, "card").setLayout(
            column(toolbar(self.title, *controls, grow=self.title), self.text, margin=8, spacing=4)
        )
        self.hide()

    @property
    def is_unsaved(self) -> bool:
        return bool(self.draft.steps) and self.draft != self._saved

    def open(self) -> None:
        self.text.setFixedHeight(round(3 * self.fontMetrics().height()))
        self._show(self.steps.value)
        self.is_open = True
        self.show()

    def _close(self) -> None:
        self.draft = self._saved = Draft()
        self.is_open = False
        self.title.clear()
        self.hide()

    def _retitle(self, title: str) -> None:
        self.draft = replace(self.draft, title=title)

    def _show(self, place: int | None) -> None:
        count = len(self.draft.steps)
        self.steps.set_choices({number: str(number + 1) for number in range(count)}, place)
        self.steps.setVisible(count > 0)
        for each in (self.text, self.retake, self.remove, self.save):
            each.setEnabled(count > 0)
        self.earlier.setEnabled(bool(self.steps.value))
        self.later.setEnabled(count > 0 and self.steps.value < count - 1)
        if count:
            self.text.setPlaceholderText(_TEXT_HINT)
            self.text.setPlainText(self.draft.steps[self.steps.value].text)
        else:
            self.text.setPlaceholderText(_FIRST_HINT)
            self.text.clear()

    def _put(self, step: DraftStep) -> None:
        self.draft = self.draft.without_step(self.steps.value).with_step(self.steps.value, step)

    def _typed(self) -> None:
        if self.draft.steps and (step := self.draft.steps[self.steps.value]).text != self.text.toPlainText():
            self._put(replace(step, text=self.text.toPlainText()))

    def _present_step(self, text: str) -> DraftStep:
        workspace = self._controller.workspace
        stage = self._stage
        view = stage.panels[stage.current].view()
        models = [workspace.named_model]
        if isinstance(view, DecodeView):
            models.insert(0, stage.decode.rival)
        elif isinstance(view, CompareView):
            models = [each for each in workspace.models if each is not workspace.named_model] + models
        setup = None
        if isinstance(view, LearnView) and view.run is not None:
            setup = stage.learn.setup
        controller = self._controller
        shown = tuple(filter(None, models))
        return DraftStep(
            text, view, stage.beside, controller.base, controller.sentence, workspace.dataset, shown, setup
        )

    def _add(self) -> None:
        place = 0
        if self.draft.steps:
            place = self.steps.value + 1
        self.draft = self.draft.with_step(place, self._present_step(""))
        self._show(place)
        self.text.setFocus()

    def _retake(self) -> None:
        self._put(self._present_step(self.text.toPlainText()))
        self._controller.announced.emit(f"Step {self.steps.value + 1} now shows this view.")

    def _move(self, by: int) -> None:
        place = self.steps.value
        self.draft = self.draft.without_step(place).with_step(place + by, self.draft.steps[place])
        self._show(place + by)

    def _remove(self) -> None:
        place = self.steps.value
        self.draft = self.draft.without_step(place)
        self._show(max(place - 1, 0))

    def _go_to(self, place: int) -> None:
        """Shows the step's view, with its corpus and model if they are still open."""
        self._show(place)
        step = self.draft.steps[place]
        workspace = self._controller.workspace
        if step.dataset is not None and workspace.find_dataset(step.dataset.key):
            workspace.choose(step.dataset)
        if step.models and workspace.find_model(step.models[-1].key):
            workspace.choose(step.models[-1])
        self._controller.set_base(step.base)
        self._stage.show_view(step.view)
        self._stage.split_with(step.beside)

    def _ask_save(self, then: Handler = lambda: None) -> None:
        draft = self.draft

        def done(path: str, _: object) -> None:
            self._saved = draft
            self._controller.files_used.emit([path])
            self._controller.announced.emit(f"Saved {path}. Open it to play it.")
            then()

        def save(path: str, _filter: str) -> None:
            write = partial(save_lesson, draft, path, self._controller.inputs())
            self._controller.save(path, write, partial(done, path))

        ask_path(self.window(), "Save the lesson", draft.title or "lesson", ["Lesson (*.toml)"], save)

    def once_safe(self, then: Handler) -> None:
        """Straight away if the lesson is saved; otherwise once the user has kept it or let it go."""

        def let_go() -> None:
            self._saved = self.draft
            then()

        if not self.is_unsaved:
            then()
            return
        text = "The lesson that you are writing is not saved."
        Question(
            self.window(),
            "Unsaved lesson",
            text,
            ("Save…", partial(self._ask_save, then)),
            ("Don't save", let_go),
        )
