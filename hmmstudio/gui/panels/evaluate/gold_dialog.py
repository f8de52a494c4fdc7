"""Asks what a file of another tagger's output is to be scored against."""

from collections.abc import Callable, Sequence
from pathlib import PurePath

from PySide6.QtWidgets import QWidget

from hmmstudio.gui.widgets.controls import Choice, label
from hmmstudio.gui.widgets.options_form import Dialog, form
from hmmstudio.workspace.scores import Gold

_GOLD_HINT = (
    "Its text must be the gold's, cut in any way. Alone, a file's last two columns are gold and predicted."
)


class GoldDialog(Dialog):
    def __init__(
        self, parent: QWidget, path: str, golds: Sequence[Gold], chosen: Callable[[Gold], object]
    ) -> None:
        super().__init__(parent, "Score another tagger's output", "Score")
        self.gold = Choice("Gold tags", {number: each.description for number, each in enumerate(golds)})
        self.fill(
            form(("File", label(PurePath(path).name)), ("Score it against", self.gold)),
            label(_GOLD_HINT, "muted", wrap=True),
            accept=lambda: chosen(golds[self.gold.value]),
        )


class ColumnDialog(Dialog):
    def __init__(self, parent: QWidget, columns: Sequence[str], chosen: Callable[[str], object]) -> None:
        super().__init__(parent, "Which column?", "Score")
        self.column = Choice("Column of predictions", {name: name for name in columns})
        self.fill(
            label("More than one column of the file could hold the tagger's output.", wrap=True),
            form(("The predictions are in", self.column)),
            accept=lambda: chosen(self.column.value),
        )
