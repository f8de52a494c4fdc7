"""Tokens in their context, with their gold and predicted tags."""

from PySide6.QtWidgets import QWidget

from hmmstudio.core.arrays import Ints
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.gui.panels.panel import sentence_state
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import label
from hmmstudio.gui.widgets.drawing import RIGHT, isolated
from hmmstudio.gui.widgets.layouts import card, column, row
from hmmstudio.gui.widgets.list_figures import SentencesFigure
from hmmstudio.gui.workspace import Workspace


class ErrorList(QWidget):
    def __init__(self, workspace: Workspace, guesses: str = "predicted") -> None:
        super().__init__()
        self._workspace = workspace
        self._rival: str | None = None
        self.title, self.list = label(role="heading", wrap=True), Canvas("Tokens in context")
        key = label(f"gold → {guesses}; double-click for the lattice", "caption", wrap=True)
        key.setAlignment(RIGHT)
        self.header = row(self.title, key, margin=4)
        self.list.activated.connect(self._open)
        self.setLayout(column(card(column(self.header, self.list, grow=self.list, spacing=0))))

    def show_tokens(
        self,
        title: str,
        evaluation: Evaluation,
        positions: Ints,
        other: Evaluation | None = None,
        rival: str | None = None,
    ) -> None:
        self._rival = rival
        self.title.setText(isolated(title))
        if not len(positions):
            return self.list.show_message("There are none.")
        guesses = [each.predictions for each in (evaluation, other) if each is not None]
        return self.list.show_figure(SentencesFigure(evaluation.corpus, positions, 1, guesses))

    def clear(self, message: str = "") -> None:
        self.title.clear()
        self.list.show_message(message)

    def _open(self, row: int) -> None:
        assert isinstance(self.list.figure, SentencesFigure)
        self._workspace.go_to(
            "decode",
            rival=self._rival,
            **sentence_state(self.list.figure.corpus, self.list.figure.position_of(row)),
        )
