"""The model on running text: where it cuts words and sentences wrongly."""

from PySide6.QtCore import Signal

from hmmstudio.core.evaluation.cut_errors import errors_sheet, sentences_around
from hmmstudio.core.evaluation.from_text import TextEvaluation
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Sheet
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import Exportable, sheet_export
from hmmstudio.gui.figures.drawing import RIGHT
from hmmstudio.gui.panels.evaluate.page import ScoredPage
from hmmstudio.gui.widgets.controls import label
from hmmstudio.gui.widgets.layouts import card, column, row
from hmmstudio.gui.widgets.sheet_view import SheetView
from hmmstudio.workspace.scores import Scored
from hmmstudio.workspace.views import DecodeView, FromTextView

_KEY = "| parts words, and ¶ sentences; double-click to open in Decode"
_SAME_WORDS = "The file has the gold's own words, so it cuts none wrongly."


class FromTextPage(ScoredPage[FromTextView]):
    """`result` is None until the text has been cut and tagged."""

    result_changed = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "from-text")
        self.result: TextEvaluation | None = None
        self.title = label(role="heading", wrap=True)
        self.working = label(role="caption", wrap=True)
        self.table = SheetView("Segmentation errors")
        self.table.opened.connect(self._open)
        key = label(_KEY, "caption", wrap=True)
        key.setAlignment(RIGHT)
        errors = card(column(row(self.title, key, margin=4), self.table, grow=self.table, spacing=0))
        self.setLayout(column(self.notice, errors, self.working, grow=errors))

    def show_scored(self, scored: Scored | None, why_none: str = "") -> None:
        self.clear(why_none)  # even while hidden, so that no figures outlast their model
        super().show_scored(scored, why_none)

    def clear(self, message: str) -> None:
        self.result = None
        self.table.show_sheet(Sheet("", (), []))
        self.title.setText(message)
        self.working.clear()
        self.result_changed.emit()

    def present(self, scored: Scored) -> None:
        def work() -> TextEvaluation | None:
            result = scored.from_text
            if result is not None:
                result.errors_sheet(0)  # finds the errors here, not on the window's thread
            return result

        self.clear("Cutting and tagging the running text…")
        self.compute(work, self._show_result, "Evaluating from text")

    def _show_result(self, result: TextEvaluation | None) -> None:
        if result is None:
            self.clear(_SAME_WORDS)
            return
        self.result = result
        self.working.setText("\n".join(f"{name}: {figure}" for name, figure in result.headlines()))
        self.title.setText(plural(len(result.cut_errors), "segmentation error"))
        self.table.show_sheet(errors_sheet(result.alignment.gold.cut, result.cut_errors))
        self.result_changed.emit()

    def _open(self, row: int) -> None:
        if self.result is not None:
            text = sentences_around(self.result.alignment.gold.cut, self.result.cut_errors[row])
            self.controller.go_to(DecodeView(sentence=text, tokenised=False, practice=False))

    def view(self) -> FromTextView:
        return FromTextView()

    def exports(self) -> list[Exportable]:
        return sheet_export("segmentation errors", self.table)
