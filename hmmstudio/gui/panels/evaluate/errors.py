"""Tokens in their context, with their gold and predicted tags."""

from PySide6.QtWidgets import QWidget

from hmmstudio.core.arrays import Ints
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.figures.drawing import RIGHT, isolated
from hmmstudio.gui.figures.sentences_figure import SentencesFigure
from hmmstudio.gui.panels.token_list import TokenList
from hmmstudio.gui.widgets.controls import label
from hmmstudio.gui.widgets.layouts import card, column, row


class ErrorList(QWidget):
    def __init__(self, controller: Controller, guesses: str = "predicted") -> None:
        super().__init__()
        self.title = label(role="heading", wrap=True)
        self.tokens = TokenList(controller, "Tokens in context")
        self.list = self.tokens.canvas
        key = label(
            f"gold → {guesses}; click a tag to correct it, or double-click for the lattice",
            "caption",
            wrap=True,
        )
        key.setAlignment(RIGHT)
        self.header = row(self.title, key, margin=4)
        self.setLayout(column(card(column(self.header, self.tokens, grow=self.tokens, spacing=0))))

    def show_tokens(
        self,
        title: str,
        evaluation: Evaluation,
        positions: Ints,
        other: Evaluation | None = None,
        rival: str = "",
    ) -> None:
        """`other` is a second model's evaluation, and `rival` that model's name."""
        self.tokens.rival = rival
        self.title.setText(isolated(title))
        if not len(positions):
            self.tokens.show_message("There are none.")
            return
        guesses = [each.predictions for each in (evaluation, other) if each is not None]
        self.tokens.show_figure(SentencesFigure(evaluation.corpus, positions, 1, guesses))

    def clear(self, message: str = "") -> None:
        self.title.clear()
        self.tokens.show_message(message)
