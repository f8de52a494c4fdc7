"""A text on one line, with a mark at every place where it was cut or might have been. Items are cuts' numbers."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from hmmstudio.core.notation import percent
from hmmstudio.core.segmenting.cuts import Cut, CutKind
from hmmstudio.gui.figures.drawing import Figure, Type, centred_on, is_right_to_left, pen, rounded
from hmmstudio.gui.theme import Theme

_PAD = 12
_SURE = 0.995  # a cut that is surer than this gets no figure


class CutsFigure(Figure):
    title = "Where the text was cut"

    def __init__(self, text: str, cuts: Sequence[Cut]) -> None:
        self.text = text
        self.cuts = cuts
        self.is_mirrored = is_right_to_left([text])
        self._type = Type(1.08)
        self._small = Type(0.78)
        self._em = self._type.size
        places = [0, *(cut.position for cut in cuts), len(text)]
        self._pieces = [text[start:stop].strip() for start, stop in pairwise(places)]
        widths = np.zeros(2 * len(self._pieces) - 1)  # a piece, a gap, a piece, and so on
        widths[0::2] = [self._type.width(piece) + 1 for piece in self._pieces]
        widths[1::2] = [self._gap(cut) for cut in cuts]
        self._edges = _PAD + np.concatenate(([0], np.cumsum(widths)))

    def _gap(self, cut: Cut) -> float:
        if _caption(cut):
            return max(self._small.width(_caption(cut)) - 0.4 * self._em, self._em)
        if cut.kind == CutKind.NONE:
            return 0.5 * self._em
        return self._em

    def size(self) -> QSizeF:
        return QSizeF(self._edges[-1] + _PAD, 3 * self._em)

    def _slot(self, number: int) -> QRectF:
        return QRectF(
            self._edges[number], 0.3 * self._em, self._edges[number + 1] - self._edges[number], 1.6 * self._em
        )

    def box_of(self, item: Hashable) -> QRectF:
        return self._slot(2 * cast(int, item) + 1)

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        """The nearest cut."""
        if not self.cuts or point.x() > self._edges[-1]:
            return None
        centres = (self._edges[1:-1:2] + self._edges[2:-1:2]) / 2
        return int(np.abs(centres - point.x()).argmin())

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        if not across or not self.cuts:
            return None
        if item is None:
            return 0
        return min(max(cast(int, item) + across, 0), len(self.cuts) - 1)

    def describe(self, item: Hashable) -> str:
        cut = self.cuts[cast(int, item)]
        lines = [f"{kind.label}: {percent(share)}" for kind, share in cut.probabilities.items()]
        return "\n".join([*(lines or [f"{cut.kind.label}, by rule"]), "Click to see why, or to change it"])

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        for number, piece in enumerate(self._pieces):
            if (box := self._slot(2 * number)).intersects(view):
                self._type.draw(painter, box, piece, theme.text)
        for number, cut in enumerate(self.cuts):
            if (box := self.box_of(number)).intersects(view):
                if number == self.selected:
                    rounded(painter, box, theme.soft, pen(theme.accent))
                self._paint_cut(painter, cut, box, theme)

    def _paint_cut(self, painter: QPainter, cut: Cut, box: QRectF, theme: Theme) -> None:
        colour = theme.muted
        if _caption(cut):
            colour = theme.second
        x = box.center().x()
        if cut.kind == CutKind.NONE:
            rounded(painter, centred_on(QPointF(x, box.bottom() - 3), QSizeF(2.5, 2.5)), colour)
        elif cut.kind == CutKind.SENTENCE:
            painter.setPen(pen(colour, 1.4))
            painter.drawLines([QLineF(x + side, box.top(), x + side, box.bottom()) for side in (-2, 2)])
        else:
            style = {CutKind.TOKEN: Qt.PenStyle.SolidLine, CutKind.SPLIT: Qt.PenStyle.DotLine}[cut.kind]
            painter.setPen(pen(colour, 1.4, style))
            painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
        below = centred_on(QPointF(x, box.bottom() + 0.5 * self._em), QSizeF(4 * self._em, self._em))
        self._small.draw(painter, below, _caption(cut), colour)


def _caption(cut: Cut) -> str:
    if cut.pinned:
        return "yours"
    if cut.probability is None or cut.probability > _SURE:
        return ""
    return percent(cut.probability, 0)
