"""Shows how a corpus would be read. Where that is in doubt, it shows each reading for the user to pick."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.doubt import DoubtfulReading
from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import plural
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.figures.sentences_figure import SentencesFigure
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import label, no_mnemonic
from hmmstudio.gui.widgets.layouts import card, column, holder
from hmmstudio.workspace.corpus_request import CorpusRequest

_CHANNEL = "preview"
_MOST_READINGS = 4
_SIDE_BY_SIDE = 2


class ReadingPreview(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._jobs = controller.jobs
        self._request = CorpusRequest()
        self._doubt: DoubtfulReading | None = None
        self.question = label(role="heading", wrap=True)
        self.summary = label(role="muted", wrap=True)
        self.picks = [QRadioButton() for _ in range(_MOST_READINGS)]
        self.canvases = [Canvas("Preview") for _ in range(_MOST_READINGS)]
        self._group = QButtonGroup(self)
        self._cells = []
        grid = QGridLayout()
        for number, (pick, canvas) in enumerate(zip(self.picks, self.canvases, strict=True)):
            self._group.addButton(pick, number)
            canvas.setMinimumSize(300, 110)
            canvas.selected.connect(pick.click)
            shown = card(canvas)
            self._cells.append(holder(column(pick, shown, grow=shown, spacing=4)))
            grid.addWidget(self._cells[-1], *divmod(number, _SIDE_BY_SIDE))
        self.setLayout(column(self.question, grid, self.summary, grow=grid))
        self._set_doubt(None)

    @property
    def options(self) -> ReadOptions:
        """Those of the reading on show, or of the one that was picked."""
        if self._doubt is None or not self._doubt.choices:
            return self._request.options
        if self._group.checkedId() < 0:
            raise StudioError("Pick the reading that looks right.")
        return self._doubt.choices[self._group.checkedId()].options

    def stop(self) -> None:
        self._jobs.drop(_CHANNEL)

    def show_request(self, request: CorpusRequest, doubt: DoubtfulReading | None = None) -> None:
        """`doubt` is one that reading the whole corpus has raised; its start may raise none."""
        self._request = request
        if doubt is None:
            self._jobs.start(_CHANNEL, request.preview, self._show_one, self._show_failure)
        else:
            self._show_failure(doubt)

    def show_message(self, message: str) -> None:
        self.stop()
        self._set_doubt(None)
        self.summary.clear()
        self.canvases[0].show_message(message)

    def _set_doubt(self, doubt: DoubtfulReading | None) -> None:
        self._doubt = doubt
        self._group.setExclusive(False)  # or the picked one could not be cleared
        for pick, cell in zip(self.picks, self._cells, strict=True):
            pick.setChecked(False)
            pick.setVisible(doubt is not None)
            cell.setVisible(cell is self._cells[0])
        self._group.setExclusive(True)
        self.question.setVisible(doubt is not None)

    def _show_one(self, corpus: Corpus) -> None:
        self._set_doubt(None)
        self.canvases[0].show_figure(SentencesFigure(corpus))
        self.summary.setText(_summary(corpus, is_whole=self._request.text is not None))

    def _show_failure(self, error: StudioError) -> None:
        if not isinstance(error, DoubtfulReading) or not error.choices:
            self.show_message(str(error))
            return
        self._set_doubt(error)
        self.summary.clear()
        self.question.setText(f"{_place(error)}{error.cause}. Which reading is right?")
        requests = []
        for choice, pick, canvas, cell in zip(
            error.choices, self.picks, self.canvases, self._cells, strict=False
        ):
            pick.setText(no_mnemonic(choice.title))
            canvas.show_message("")
            cell.show()
            requests.append(replace(self._request, options=choice.options))
        self._jobs.start(_CHANNEL, partial(_previews, requests), self._show_each, self._show_failure)

    def _show_each(self, previews: list[Corpus | StudioError]) -> None:
        for canvas, preview in zip(self.canvases, previews, strict=False):
            if isinstance(preview, StudioError):
                canvas.show_message(str(preview))
            else:
                canvas.show_figure(SentencesFigure(preview))


def _previews(requests: list[CorpusRequest]) -> list[Corpus | StudioError]:
    previews: list[Corpus | StudioError] = []
    for request in requests:
        try:
            previews.append(request.preview())
        except StudioError as error:
            previews.append(error)
    return previews


def _place(doubt: DoubtfulReading) -> str:
    file = doubt.file.rpartition("/")[2]
    if doubt.line is None:
        return f"{file}: "
    return f"{file}, line {doubt.line}: "


def _summary(corpus: Corpus, is_whole: bool) -> str:
    report = corpus.report
    if not is_whole:
        parts = [f"The start of the corpus, read as {report.format} in {report.encoding}."]
    elif corpus.is_tagged:
        parts = [f"{plural(len(corpus), 'sentence')}, with {plural(len(corpus.tag_counts), 'tag')}."]
    else:
        parts = [f"{plural(len(corpus), 'sentence')}, with no tags."]
    if corpus.is_tagged and len(report.column_numbers) > 1:
        choices = ", ".join(_column(name, number) for name, number in report.column_numbers.items())
        parts.append(f"Tags from {corpus.tag_column}; the choices are {choices}.")
    return " ".join([*parts, *report.notes, *map(str, report.problems[:1])])


def _column(name: str, number: int) -> str:
    if name == str(number):
        return name
    return f"{name} ({number})"
