"""Tags above words, with an arrow from each thing that the present tag and word depend on."""

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter, QPainterPath

from hmmstudio.core.models.structure import Node, Structure
from hmmstudio.gui.theme import Theme
from hmmstudio.gui.widgets.diagram_figure import arrow_head
from hmmstudio.gui.widgets.drawing import Figure, Type, pen, rounded

_OFFSETS = {-2: "−2", -1: "−1", 0: "", 1: "+1"}


class StructureFigure(Figure):
    def __init__(self, structure: Structure) -> None:
        self._structure, self.title, self._type = structure, structure.formula, Type(0.85)
        self._em = self._type.size
        self.fit(None)

    def fit(self, room: QSizeF | None) -> None:
        least = max(32 * self._em, self._type.width(self.title) + 16)
        self._size = QSizeF(
            max(least, 12 * self._em * room.width() / room.height() - 1 if room else 0), 12 * self._em
        )

    def size(self) -> QSizeF:
        return self._size

    def _box(self, node: Node) -> QRectF:
        centre = QPointF(
            self._size.width() / 2 + (node[1] + 0.5) * 7.5 * self._em,
            (3 if node[0] == "tag" else 8) * self._em,
        )
        return QRectF(centre - QPointF(2.4, 1) * self._em, QSizeF(4.8, 2) * self._em)

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        structure = self._structure
        links = [(each, ("tag", 0)) for each in structure.into_tag] + [
            (each, ("word", 0)) for each in structure.into_word
        ]
        for source, target in links:
            start, stop = self._box(source).center(), self._box(target).center()
            path = QPainterPath(start)
            path.quadTo(QLineF(start, stop).center() - QPointF(0, 4.6 * self._em * (source[1] == -2)), stop)
            painter.strokePath(path, pen(theme.accent, 1.6))
            if structure.directed:
                arrival = next(
                    n / 100
                    for n in range(100, 0, -1)
                    if not self._box(target).contains(path.pointAtPercent(n / 100))
                )
                arrow_head(
                    painter, path.pointAtPercent(arrival), path.angleAtPercent(arrival), theme.accent, 7
                )
        for node in ((row, offset) for row in ("tag", "word") for offset in _OFFSETS):
            used = any(node in link for link in links)
            rounded(
                painter,
                self._box(node),
                theme.window if node[0] == "word" else theme.surface,
                pen(theme.muted if used else theme.line),
                self._em,
            )
            self._type.draw(
                painter,
                self._box(node),
                f"{node[0]} {_OFFSETS[node[1]]}".strip(),
                theme.text if used else theme.faint,
            )
        self._type.draw(
            painter, QRectF(0, 9.8 * self._em, self._size.width(), 2 * self._em), self.title, theme.muted
        )
