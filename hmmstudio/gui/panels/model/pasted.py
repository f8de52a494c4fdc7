"""The dialog that takes a whole model as text, in any of the readable forms."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from hmmstudio.core.storage.model_text import parse_model
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.widgets.controls import named
from hmmstudio.gui.widgets.layouts import card
from hmmstudio.gui.widgets.options_form import Dialog
from hmmstudio.workspace.named_model import NamedModel

_NAME = "Pasted model"
_EXAMPLE = """Labelled tables, JSON, one “from to probability” a line, or bare matrices:

states: H C
words: 1 2 3
start: .8 .2
A = [[.6, .4], [.5, .5]]
B = [[.2, .4, .4], [.5, .4, .1]]"""


class PastedModel(Dialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent, "Paste a whole model", "Use it")
        self._workspace = controller.workspace
        self.text = named(QPlainTextEdit(placeholderText=_EXAMPLE, tabChangesFocus=True), "The model")
        self.setMinimumWidth(600)
        typed = card(self.text)
        self.fill(typed, grow=typed, accept=self._use)
        self.text.setFocus()

    def _use(self) -> None:
        model = parse_model(self.text.toPlainText(), _NAME)
        self._workspace.add(NamedModel(model.origin.title or _NAME, model, editable=True))
