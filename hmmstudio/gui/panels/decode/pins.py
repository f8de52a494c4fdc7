"""Pinning a word to a tag with the mouse. The typed text is the one record of the pins."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu

from hmmstudio.core.explain.scene import Cell
from hmmstudio.core.explain.typed import written
from hmmstudio.gui.figures.lattice_figure import WORD
from hmmstudio.gui.panels.decode.lattice_view import LatticeView
from hmmstudio.gui.panels.decode.result import Result
from hmmstudio.gui.widgets.controls import add_action, add_choices

_MOST_OFFERED = 60


class Pins(QObject):
    rewritten = Signal(object, str)  # the words, and the text that has them with their pins

    def __init__(self, lattice: LatticeView) -> None:
        super().__init__(lattice)
        self._lattice = lattice
        lattice.selected.connect(self._clicked)
        lattice.activated.connect(self._toggle)
        lattice.menu_wanted.connect(self.offer)

    def _clicked(self, cell: Cell) -> None:
        if cell.tag == WORD:
            self.offer(cell, QCursor.pos())

    def offer(self, cell: Cell, where: QPoint) -> None:
        if (result := self._lattice.result) is None:
            return
        decoding = result.decoding
        menu = QMenu(self._lattice)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if self._lattice.takes_typing:
            give_up = partial(self._give_up, result, cell)
            add_action(menu, "Show this cell's answer", give_up, enabled=self._lattice.is_blank(cell))
        elif cell.t < len(decoding.words):
            shown_first = dict.fromkeys([*result.scene.columns[cell.t], *range(len(decoding.model.tags))])
            choices: dict[int | None, str] = {None: "Not pinned: the model chooses"}
            for tag in list(shown_first)[:_MOST_OFFERED]:
                choices[tag] = f"Pin to {decoding.model.tags[tag]}"
            add_choices(menu, choices, decoding.pins.get(cell.t), partial(self._pin, result, cell.t))
        menu.popup(where)

    def _is_on_show(self, result: Result) -> bool:
        """A menu can outlast the lattice that it was opened on."""
        shown = self._lattice.result
        return shown is not None and shown.is_same_sentence(result) and shown.model is result.model

    def _give_up(self, result: Result, cell: Cell) -> None:
        if self._is_on_show(result):
            self._lattice.fill_in(cell)

    def _toggle(self, cell: Cell) -> None:
        result = self._lattice.result
        if result is None or self._lattice.takes_typing or cell.tag == WORD:
            return
        if result.decoding.pins.get(cell.t) == cell.tag:
            self._pin(result, cell.t, None)
        elif cell.t < len(result.decoding.words):
            self._pin(result, cell.t, cell.tag)

    def _pin(self, result: Result, t: int, tag: int | None) -> None:
        if not self._is_on_show(result):
            return
        decoding = result.decoding
        pins = {**decoding.pins, t: tag}
        names = {position: decoding.model.tags[each] for position, each in pins.items() if each is not None}
        self.rewritten.emit(decoding.words, written(decoding.words, names))
