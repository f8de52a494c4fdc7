"""Setting the decoded sentence as homework: a sheet, and its key beside it."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QSpinBox, QWidget

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.worksheets.homework import (
    MOST_VARIANTS,
    TITLES,
    Assignment,
    Homework,
    Size,
    TooLargeError,
    set_homework,
)
from hmmstudio.core.models.tagger import Decoding, Tagger
from hmmstudio.core.notation import plural, quoted
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.questions import Question
from hmmstudio.gui.exporting import ask_path
from hmmstudio.gui.figures.pages import save_document
from hmmstudio.gui.widgets.controls import Choice, check_box, label
from hmmstudio.gui.widgets.options_form import Dialog, form

_CHANNEL = "homework"
_CLASS_SIZE = 20
_FILTERS = ("PDF (*.pdf)", "LaTeX (*.tex)", "HTML (*.html)", "Markdown (*.md)")


class SetHomework(Dialog):
    """The homework is made while the choices change, so what cannot be set is said at once."""

    def __init__(self, parent: QWidget, controller: Controller, decoding: Decoding, view: str) -> None:
        super().__init__(parent, "Set this as homework", "Save…")
        self._owner = parent
        self._controller = controller
        self._decoding = decoding
        self._corpus = controller.workspace.training_text()
        self._size = Size(len(decoding.words), None)
        self._homework: Homework | None = None

        self.exercise = Choice("Exercise", TITLES)
        self.exercise.set_value(view)
        self.varied = check_box("A different exercise for each student", False)
        self.students = QSpinBox(minimum=1, maximum=MOST_VARIANTS, value=_CLASS_SIZE)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setToolTip("The same seed gives the same variants.")
        self.summary = label(wrap=True)
        self.exercise.chosen.connect(lambda _: self._use(Size(len(decoding.words), None)))
        self.varied.toggled.connect(self._make)
        self.students.valueChanged.connect(self._make)
        self.seed.valueChanged.connect(self._make)
        self.finished.connect(lambda: controller.jobs.drop(_CHANNEL))
        self._fields = form(
            ("Exercise", self.exercise), ("", self.varied), ("Students", self.students), ("Seed", self.seed)
        )
        self.fill(self._fields, self.summary, accept=self._ask_where)
        self._make()

    def _use(self, size: Size) -> None:
        self._size = size
        self._make()

    def _make(self) -> None:
        model = self._decoding.model
        variants = 0
        if self.varied.isChecked():
            variants = self.students.value()
        assignment = Assignment(
            self.exercise.value,
            variants,
            self.seed.value(),
            self._size.top_tags,
            model.origin.credit,
        )
        words = self._decoding.words[: self._size.words]
        self._homework = None
        self.confirm.setEnabled(False)
        for field in (self.students, self.seed):
            self._fields.setRowVisible(field, self.varied.isChecked())
        work = partial(_made, model, self._corpus, words, assignment)
        self._controller.jobs.start(_CHANNEL, work, partial(self._show, words), self._refuse, "")

    def _show(self, words: list[str], homework: Homework) -> None:
        self._homework = homework
        sheets = plural(len(homework.exercises), "sheet")
        if self.exercise.value != "counting":
            sheets += f" on {quoted(' '.join(words), 60)}"
        self.summary.setText(f"{sheets}. The key is saved beside the worksheet, with “-key” in its name.")
        self.summary.show()
        self.notice.say()
        self.confirm.setEnabled(True)
        self.shrink_to_fit()

    def _refuse(self, error: StudioError) -> None:
        remedies = []
        if isinstance(error, TooLargeError) and error.size is not None:
            remedies.append(("Use that", partial(self._use, error.size)))
        self.summary.hide()
        self.notice.say(str(error), remedies)
        self.shrink_to_fit()

    def _ask_where(self) -> None:
        if self._homework is not None:
            chosen = partial(_save, self._owner, self._controller, self._homework)
            ask_path(self._owner, "Save the worksheet", f"{self.exercise.value} homework", _FILTERS, chosen)


def _made(model: Tagger, corpus: Corpus | None, words: list[str], assignment: Assignment) -> Homework:
    """Counting starts from the model's corpus if that is open, and from its counts if the corpus is too large."""
    if assignment.view == "counting" and corpus is not None:
        with suppress(TooLargeError):
            return set_homework(corpus, [], assignment)
    return set_homework(model, words, assignment)


def _save(parent: QWidget, controller: Controller, homework: Homework, path: str, _filter: str) -> None:
    key = Path(path).with_stem(f"{Path(path).stem}-key")

    def save_key(_: object) -> None:
        def announce(_: object) -> None:
            controller.announced.emit(f"Saved {path} and {key.name}")

        controller.save(str(key), partial(save_document, homework.key, key), announce)

    def save_both() -> None:
        controller.save(path, partial(save_document, homework.sheet, path), save_key)

    # The file dialog has asked only about the sheet.
    if key.exists():
        message = f"The key is saved as {key.name}, and there is such a file already."
        Question(parent, "Replace the key?", message, ("Cancel", lambda: None), ("Replace it", save_both))
    else:
        save_both()
