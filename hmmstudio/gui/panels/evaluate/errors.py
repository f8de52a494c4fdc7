"""Tokens in their context, with their gold and predicted tags."""

from PySide6.QtWidgets import QWidget

from hmmstudio.core.arrays import Ints
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.figures.drawing import RIGHT, isolated
from hmmstudio.gui.figures.list_figures import SentencesFigure
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import label
from hmmstudio.gui.widgets.layouts import card, column, row
from hmmstudio.workspace.views import DecodeView


class ErrorList(QWidget):
    def __init__(self, controller: Controller, guesses: str = "predicted") -> None:
        super().__init__()
        self._controller = controller
        self._rival = ""
        self.title = label(role="heading", wrap=True)
        self.list = Canvas("Tokens in context")
        self.list.activated.connect(self._open)
        key = label(f"gold → {guesses}; double-click for the lattice", "caption", wrap=True)
        key.setAlignment(RIGHT)
        self.header = row(self.title, key, margin=4)
        self.setLayout(column(card(column(self.header, self.list, grow=self.list, spacing=0))))

    def show_tokens(
        self,
        title: str,
        evaluation: Evaluation,
        positions: Ints,
        other: Evaluation | None = None,
        rival: str = "",
    ) -> None:
        """`other` is a second model's evaluation, and `rival` that model's name."""
        self._rival = rival
        self.title.setText(isolated(title))
        if not len(positions):
            self.list.show_message("There are none.")
            return
        guesses = [each.predictions for each in (evaluation, other) if each is not None]
        self.list.show_figure(SentencesFigure(evaluation.corpus, positions, 1, guesses))

    def clear(self, message: str = "") -> None:
        self.title.clear()
        self.list.show_message(message)

    def _open(self, row: int) -> None:
        figure = self.list.figure
        assert isinstance(figure, SentencesFigure)
        self._controller.go_to(DecodeView.of_token(figure.corpus, figure.position_of(row), self._rival))
