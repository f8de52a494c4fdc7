"""Above the lattice: where the typed text was cut into words, and the means to cut it otherwise."""

from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hmmstudio.core.segmenting.cuts import Cut, CutKind
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.figures.cuts_figure import CutsFigure
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.controls import Choice
from hmmstudio.gui.widgets.layouts import card, row
from hmmstudio.workspace.views import CutName, DecodeView

_KINDS = {kind: kind.label.capitalize() for kind in CutKind}
_NAMES: dict[CutKind, CutName] = dict(zip(CutKind, get_args(CutName), strict=True))
_NOT_CUT = "These words were given, so nothing was cut."


class CutsStrip(QWidget):
    moved = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.pins: dict[int, CutKind] = {}  # by position in the typed text
        self.position: int | None = None  # of the selected cut
        self.canvas = Canvas("Where the text was cut")
        self.canvas.selected.connect(self._select)
        self.canvas.activated.connect(self._toggle)
        self.kind = Choice("What ends here")
        self.kind.chosen.connect(self._pin)
        self.kind.hide()
        shown = card(self.canvas)
        self.setLayout(row(shown, self.kind, grow=shown))

    def forget(self) -> None:
        """Positions mean nothing in another text."""
        self.pins = {}
        self.position = None

    def named_pins(self) -> list[tuple[int, CutName]]:
        return [(position, _NAMES[kind]) for position, kind in self.pins.items()]

    def restore(self, view: DecodeView) -> None:
        self.position = view.cut
        if view.moved_cuts is not None:
            kinds = {name: kind for kind, name in _NAMES.items()}
            self.pins = {position: kinds[name] for position, name in view.moved_cuts}

    def show_cuts(self, text: str, cuts: list[Cut] | None, explain: bool = False) -> None:
        self.kind.hide()
        self.canvas.setFixedHeight(round(3.1 * self.fontMetrics().height()))
        if cuts is None:
            self.canvas.show_message(_NOT_CUT)
            return
        self.canvas.show_figure(CutsFigure(text, cuts), keep_place=True)
        for number, cut in enumerate(cuts):
            if cut.position == self.position:
                self.canvas.select(number, announce=explain)
                self._offer(cut)

    def _cut(self, number: int) -> Cut:
        assert isinstance(self.canvas.figure, CutsFigure)
        return self.canvas.figure.cuts[number]

    def _select(self, number: int) -> None:
        cut = self._cut(number)
        self.position = cut.position
        self._offer(cut)
        self._controller.explain_later(cut.explain)

    def _offer(self, cut: Cut) -> None:
        choices: dict[CutKind | None, str] = dict(_KINDS.items())
        if cut.pinned:
            choices[None] = "As the model cuts"
        self.kind.set_choices(choices, cut.kind)
        self.kind.show()

    def _toggle(self, number: int) -> None:
        cut = self._cut(number)
        self.position = cut.position
        if cut.pinned:
            self._pin(None)
        elif cut.kind == CutKind.NONE:
            self._pin(CutKind.TOKEN)
        else:
            self._pin(CutKind.NONE)

    def _pin(self, kind: CutKind | None) -> None:
        if self.position is None:
            return
        self.pins = {position: each for position, each in self.pins.items() if position != self.position}
        if kind is not None:
            self.pins[self.position] = kind
        self.moved.emit()
