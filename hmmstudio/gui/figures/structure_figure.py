"""Tags above words, with an arrow from each thing that the present tag and word depend on."""

from itertools import chain, product

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter, QPainterPath

from hmmstudio.core.models.structure import Node, Structure
from hmmstudio.gui.figures.diagram_figure import arrival_at, arrow_head
from hmmstudio.gui.figures.drawing import Figure, Type, centred_on, pen, rounded
from hmmstudio.gui.theme import Theme

_OFFSETS = {-2: "−2", -1: "−1", 0: "", 1: "+1"}
_ROW_CENTRES = {"tag": 3, "word": 8}  # in ems from the top


class StructureFigure(Figure):
    """What a kind of model conditions on, with its formula beneath."""

    def __init__(self, structure: Structure) -> None:
        self.title = structure.formula
        self._structure = structure
        self._type = Type(0.85)
        self._em = self._type.size
        self.fit(None)

    def fit(self, room: QSizeF | None) -> None:
        height = 12 * self._em
        width = max(32 * self._em, self._type.width(self.title) + 16)
        if room:  # widen to the room's shape, to stand in its middle
            width = max(width, height * room.width() / room.height() - 1)
        self._size = QSizeF(width, height)

    def size(self) -> QSizeF:
        return self._size

    def _box(self, node: Node) -> QRectF:
        row, offset = node
        x = self._size.width() / 2 + (offset + 0.5) * 7.5 * self._em
        return centred_on(QPointF(x, _ROW_CENTRES[row] * self._em), QSizeF(4.8, 2) * self._em)

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        links = [(source, ("tag", 0)) for source in self._structure.into_tag]
        links += [(source, ("word", 0)) for source in self._structure.into_word]
        for source, target in links:
            self._paint_link(painter, source, target, theme)
        linked = set(chain.from_iterable(links))
        for node in product(_ROW_CENTRES, _OFFSETS):
            self._paint_node(painter, node, node in linked, theme)
        box = QRectF(0, 9.8 * self._em, self._size.width(), 2 * self._em)
        self._type.draw(painter, box, self.title, theme.muted)

    def _paint_link(self, painter: QPainter, source: Node, target: Node, theme: Theme) -> None:
        line = QLineF(self._box(source).center(), self._box(target).center())
        bend = line.center()
        _, offset = source
        if offset == -2:  # arch over the node between them
            bend -= QPointF(0, 4.6 * self._em)
        path = QPainterPath(line.p1())
        path.quadTo(bend, line.p2())
        painter.strokePath(path, pen(theme.accent, 1.6))
        if self._structure.directed:
            along = arrival_at(self._box(target), path, steps=100)
            arrow_head(painter, path.pointAtPercent(along), path.angleAtPercent(along), theme.accent, 7)

    def _paint_node(self, painter: QPainter, node: Node, is_linked: bool, theme: Theme) -> None:
        row, offset = node
        fill = theme.surface
        if row == "word":
            fill = theme.window
        outline = theme.line
        colour = theme.faint
        if is_linked:
            outline = theme.muted
            colour = theme.text
        rounded(painter, self._box(node), fill, pen(outline), self._em)
        self._type.draw(painter, self._box(node), f"{row} {_OFFSETS[offset]}".strip(), colour)
