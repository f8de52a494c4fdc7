"""States on a ring, joined by labelled arrows."""

from collections.abc import Hashable
from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from hmmstudio.core.arrays import Floats
from hmmstudio.core.models.diagram import Arc, Diagram, State
from hmmstudio.gui.figures.diagram_layout import GROWTH, lay_out
from hmmstudio.gui.figures.drawing import LEFT, Figure, Type, isolated, pen, rounded
from hmmstudio.gui.theme import Theme

_TITLE_HEIGHT = 2.4  # this and the next two are in ems
_LEAST_SIZE = np.array([34.0, 15.0])
_COMFORTABLE_SIZE = np.array([50.0, 28.0])  # in more room than this, the type is enlarged as well
_ENLARGEMENTS = GROWTH ** np.arange(
    4
)  # a crowded layout grows by the same steps, back to the type's own size
_LINE = 1.25


def arrow_head(painter: QPainter, tip: QPointF, angle: float, colour: str, size: float = 9) -> None:
    """A filled triangle that points at `angle`, in degrees."""
    corners = [tip + QLineF.fromPolar(size, angle + 180 + turn).p2() for turn in (-24, 24)]
    painter.setPen(pen(colour, 0.5))
    painter.setBrush(QColor(colour))
    painter.drawPolygon(QPolygonF([tip, *corners]))


def arrival_at(box: QRectF, path: QPainterPath, steps: int) -> float:
    """How far along the path, from 0 to 1, it enters the box in which it ends."""
    for step in range(steps, 0, -1):
        if not box.contains(path.pointAtPercent(step / steps)):
            return step / steps
    return 0.5


class DiagramFigure(Figure):
    """Items are state numbers. It has no layout until it is fitted."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.title = diagram.title
        self._bold = Type(bold=True)
        self._text = Type()
        self._em = self._bold.size
        self._state_sizes = np.array([self._size_of(state) for state in diagram.states])
        self._label_sizes = np.array(
            [[self._text.width(arc.label) / self._em + 0.5, 1.3] for arc in diagram.arcs]
        )
        self._wanted: Floats = np.zeros(2)  # the size that it was last laid out for

    def _size_of(self, state: State) -> tuple[float, float]:
        """In ems."""
        width = max(self._bold.width(state.name[:16]), self._text.widest(state.emissions), 1.5 * self._em)
        return width / self._em + 1.2, 2.1 + _LINE * len(state.emissions)

    def fit(self, room: QSizeF | None) -> None:
        """Spread out over the room, so that the type need not shrink."""
        wanted = _COMFORTABLE_SIZE
        if room is not None:
            ems = np.array([room.width(), room.height()]) / self._em
            enlarged = _ENLARGEMENTS.max(where=(ems / _COMFORTABLE_SIZE).min() >= _ENLARGEMENTS, initial=1)
            wanted = np.maximum(ems / enlarged - np.array([0, _TITLE_HEIGHT]), _LEAST_SIZE)
        if not np.array_equal(wanted, self._wanted):
            self._lay_out(wanted)

    def _lay_out(self, wanted: Floats) -> None:
        self._wanted = wanted
        layout = lay_out(self.diagram, self._state_sizes, self._label_sizes, wanted)
        width, height = layout.size
        self._size = QSizeF(width, height + _TITLE_HEIGHT) * self._em
        self._boxes = [self._box(box) for box in layout.states]
        self.label_boxes = {arc: self._box(box) for arc, box in layout.labels.items()}
        self.paths = [self._path(curve) for curve in layout.curves]

    def _point(self, ems: Floats) -> QPointF:
        x, y = ems
        return QPointF(x, y + _TITLE_HEIGHT) * self._em

    def _box(self, ems: Floats) -> QRectF:
        return QRectF(self._point(ems[:2]), self._point(ems[2:]))

    def _path(self, curve: Floats) -> QPainterPath:
        start, leaving, arriving, end = map(self._point, curve)
        path = QPainterPath(start)
        path.cubicTo(leaving, arriving, end)
        return path

    def size(self) -> QSizeF:
        return self._size

    def box_of(self, item: Hashable) -> QRectF:
        return self._boxes[cast(int, item)]

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        return next((n for n, box in enumerate(self._boxes) if box.contains(point)), None)

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        if item is None:
            return 0
        return (cast(int, item) + across + down) % len(self._boxes)

    def describe(self, item: Hashable) -> str:
        name = self.diagram.states[cast(int, item)].name
        if self.diagram.centre is None:
            return name
        return f"{name}\nDouble-click for its neighbours"

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        box = QRectF(8, 0, self._size.width(), _TITLE_HEIGHT * self._em)
        self._bold.draw(painter, box, self.title, theme.text, LEFT)
        for arc, path in zip(self.diagram.arcs, self.paths, strict=True):
            self._paint_arrow(painter, arc, path, theme)
        for number in range(len(self._boxes)):
            self._paint_state(painter, number, theme)
        for number, place in self.label_boxes.items():
            arc = self.diagram.arcs[number]
            colour = theme.text
            if arc.source == self.selected:
                colour = theme.accent
            rounded(painter, place, theme.surface)
            self._text.draw(painter, place, isolated(arc.label), colour)

    def _paint_arrow(self, painter: QPainter, arc: Arc, path: QPainterPath, theme: Theme) -> None:
        colour = theme.muted
        if arc.source == self.selected:
            colour = theme.accent
        weight = min(arc.weight, 1)
        painter.strokePath(path, pen(colour, 1.1 + 2.6 * weight))
        along = arrival_at(self._boxes[arc.target].adjusted(-1, -1, 1, 1), path, steps=200)
        arrow_head(
            painter,
            path.pointAtPercent(along),
            path.angleAtPercent(along),
            colour,
            (0.7 + 0.25 * weight) * self._em,
        )

    def _paint_state(self, painter: QPainter, number: int, theme: Theme) -> None:
        em = self._em
        state = self.diagram.states[number]
        box = self._boxes[number]
        if number in (self.selected, self.diagram.centre):
            rounded(painter, box, theme.soft, pen(theme.accent, 1.3), 10)
        else:
            rounded(painter, box, theme.window, pen(theme.muted, 1.3), 10)
        place = QRectF(box.left(), box.top() + 0.2 * em, box.width(), 1.8 * em)
        self._bold.draw(painter, place, state.name, theme.text)
        for line, text in enumerate(state.emissions):
            place = QRectF(box.left(), box.top() + (1.8 + _LINE * line) * em, box.width(), _LINE * em)
            self._text.draw(painter, place, isolated(text), theme.text)
