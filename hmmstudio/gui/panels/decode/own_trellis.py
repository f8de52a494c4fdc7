"""A student's own trellis: the dialog that takes it, and what is said about its cells."""

from collections.abc import Callable

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.scene import Cell
from hmmstudio.core.explain.trellis_text import layouts, read_trellis_file
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.notation import shortened
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.exporting import ask_files
from hmmstudio.gui.figures.drawing import isolated
from hmmstudio.gui.panels.decode.lattice_view import LatticeView
from hmmstudio.gui.widgets.controls import Handler, Notice, Segments, button, label, named
from hmmstudio.gui.widgets.layouts import card, row
from hmmstudio.gui.widgets.options_form import Dialog
from hmmstudio.workspace.views import Algorithm, DecodeView

_ALGORITHMS = {"viterbi": "Viterbi", "forward": "Forward", "backward": "Backward"}
_PLACEHOLDER = """Paste it from a spreadsheet, or as your program prints it.

The tags may go down or across, with or without labels.
The numbers may be probabilities or logs in any base."""


class OwnTrellis(Dialog):
    """`chosen` gets the algorithm and the text."""

    def __init__(
        self,
        parent: QWidget,
        decoding: Decoding,
        view: str,
        text: str,
        chosen: Callable[[Algorithm, str], object],
    ) -> None:
        super().__init__(parent, "Mark my trellis", "Mark it")
        self._decoding = decoding
        self._chosen = chosen
        self.algorithms = Segments("Algorithm", _ALGORITHMS)
        self.algorithms.set_value(view)
        self.text = named(QPlainTextEdit(placeholderText=_PLACEHOLDER, tabChangesFocus=True), "Your trellis")
        self.text.document().setDefaultFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setPlainText(text)
        self.setMinimumWidth(600)
        about = label(f"Your trellis for “{shortened(' '.join(decoding.words), 80)}”", "heading", wrap=True)
        opener = button("Open a file…", lambda: ask_files(self, "Open your trellis", self._open))
        typed = card(self.text)
        self.fill(about, row(self.algorithms, None, opener), typed, grow=typed, accept=self._mark)
        self.text.setFocus()

    def _open(self, paths: list[str]) -> None:
        try:
            self.text.setPlainText(read_trellis_file(paths[0]))
        except StudioError as error:
            self.notice.say(str(error))

    def _mark(self) -> None:
        text = self.text.toPlainText()
        layouts(text, self._decoding, self.algorithms.value)  # what cannot be read keeps the dialog open
        self._chosen(self.algorithms.value, text)


class TrellisMarker:
    """`text` is the trellis that is being marked, or empty."""

    def __init__(self, controller: Controller, lattice: LatticeView, notice: Notice) -> None:
        self._controller = controller
        self._lattice = lattice
        self._notice = notice
        self.text = ""
        self._last_given = ""  # still offered after the sentence was corrected
        lattice.selected.connect(self.tell)

    def ask(self) -> None:
        if (result := self._lattice.result) is not None:
            text = self.text or self._last_given
            OwnTrellis(self._lattice.window(), result.decoding, result.scene.view, text, self._mark)

    def _mark(self, view: Algorithm, text: str) -> None:
        self._last_given = text
        self._lattice.select(None)
        self._controller.view_wanted.emit(DecodeView(view=view, trellis=text, practice=False))

    def _stop(self) -> None:
        self._controller.view_wanted.emit(DecodeView(trellis=""))

    def remedies(self) -> list[tuple[str, Handler]]:
        """The buttons beside whatever is said while a trellis is being marked."""
        if not self.text:
            return []
        return [("Edit…", self.ask), ("Stop marking", self._stop)]

    def tell(self, cell: Cell | None = None) -> None:
        """About this cell of the student's, or else about the first wrong one."""
        result = self._lattice.result
        if result is None or (marking := result.marking) is None:
            return
        message = marking.headline()
        if cell is not None and cell in marking.marks and cell != marking.first_wrong:
            message = f"At {marking.place(cell)}: {marking.remark(cell)}"
        self._notice.say(isolated(message), self.remedies())
