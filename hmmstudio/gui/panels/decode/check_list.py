"""The sentences of another decoder's output, the worst first. Choosing one opens it on the lattice."""

from functools import partial

from msgspec import structs
from PySide6.QtWidgets import QWidget

from hmmstudio.core.corpus.io.doubt import DoubtfulReading
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.checking import Check, Finding, check
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.dialogs.import_options import ImportOptions
from hmmstudio.gui.exporting import ask_files
from hmmstudio.gui.widgets.controls import IconButton, label
from hmmstudio.gui.widgets.layouts import card, column, row
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.corpus_request import CorpusRequest
from hmmstudio.workspace.views import DecodeView

_CHANNEL = "check a decoder"
_LINES = 10


class CheckList(QWidget):
    """It closes when the model changes, as its findings then no longer hold."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._model: Tagger | None = None
        self._check: Check | None = None
        self._findings: list[Finding] = []
        self.counts = label(role="heading", wrap=True)
        self.list = SheetView("Your decoder's sentences")
        self.list.chosen.connect(self._open)
        heading = row(
            self.counts, IconButton("close", "Close the list", self.hide), grow=self.counts, margin=4
        )
        self.setLayout(column(card(column(heading, self.list, grow=self.list, spacing=0))))
        controller.model_changed.connect(self._follow_model)

    def ask(self) -> None:
        """Asks for the file, and checks it."""
        ask_files(
            self.window(), "Your decoder's output", lambda paths: self.start(CorpusRequest(tuple(paths)))
        )

    def start(self, request: CorpusRequest) -> None:
        if (model := self._controller.workspace.model) is None:
            self._controller.failed.emit(
                StudioError("Open the model first, and then check against it."), None
            )
            return
        self._model = model
        work = partial(_checked, model, request)
        self._controller.jobs.start(_CHANNEL, work, self._show, partial(self._failed, request), "Checking")

    def _failed(self, request: CorpusRequest, error: StudioError) -> None:
        if isinstance(error, DoubtfulReading):
            ImportOptions(self.window(), self._controller, request, error, chosen=self.start)
        else:
            self._controller.failed.emit(error, None)

    def _follow_model(self) -> None:
        if self._controller.workspace.model is not self._model:
            self._controller.jobs.drop(_CHANNEL)
            self.hide()

    def _show(self, result: Check) -> None:
        self._check = result
        self._findings = result.worst_first()
        counts = [f"{count:,} {name}" for name, count in result.counts().items()]
        if set_aside := result.output.report.set_aside:
            counts.append(f"{set_aside:,} could not be read")
        self.counts.setText(
            f"Sentences of “{result.output.name}”, against the best path:  {'  ·  '.join(counts)}"
        )
        self.list.show_sheet(result.sheet(self._findings))
        self.setMaximumHeight(_LINES * self.fontMetrics().height())
        self.show()
        self.list.selectRow(0)

    def _open(self, number: int) -> None:
        assert self._check is not None
        finding = self._findings[number]
        output = self._check.output
        view = DecodeView.of_token(output, int(output.offsets[finding.sentence]) + finding.position)
        view = structs.replace(view, gold=None, own_tags=view.gold, view="viterbi", trellis="")
        self._controller.view_wanted.emit(view)


def _checked(model: Tagger, request: CorpusRequest) -> Check:
    return check(model, request.read(model).corpus)
