"""States on a ring, joined by labelled arrows."""

import math
from collections.abc import Hashable
from typing import cast

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from hmmstudio.core.models.diagram import Arc, Diagram, State
from hmmstudio.core.table import END, START
from hmmstudio.gui.figures.drawing import LEFT, Figure, Type, centred_on, isolated, pen, rounded
from hmmstudio.gui.theme import Theme

_SIDES = {START: -1, END: 1}  # left and right of the ring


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
    """Items are state numbers."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.title = diagram.title
        self._bold = Type(bold=True)
        self._small = Type(0.85)
        self._em = self._bold.size
        self._lay_out()
        self._least_width = self._size.width()

    def _lay_out(self) -> None:
        diagram = self.diagram
        sides = {}
        if diagram.centre is None:
            sides = {n: _SIDES[state.name] for n, state in enumerate(diagram.states) if state.name in _SIDES}
        ring = [n for n in range(len(diagram.states)) if n != diagram.centre and n not in sides]
        radii = self._radii(len(ring))
        # Two states stand one above the other, so that neither is between the start and the end.
        is_tall = len(ring) > 2 or (len(ring) == 2 and len(sides) == 2)
        height = 19.0
        first_turn = 0
        if is_tall:
            height += 2 * radii.height()
            first_turn = 1
        self._size = QSizeF(2 * radii.width() + 22, height) * self._em
        self._middle = QPointF(self._size.width() / 2, self._size.height() / 2 + self._em)

        self._boxes: list[QRectF] = []
        for n, state in enumerate(diagram.states):
            offset = QPointF((radii.width() + 8) * sides.get(n, 0), 0)
            if n in ring:
                turn = math.pi * (1 + (2 * ring.index(n) + first_turn) / len(ring))
                offset = QPointF(radii.width() * math.cos(turn), radii.height() * math.sin(turn))
            self._boxes.append(centred_on(self._middle + offset * self._em, self._size_of(state)))

    def _radii(self, states: int) -> QSizeF:
        """Of the ring, in ems."""
        if self.diagram.centre is not None:
            return QSizeF(19, 10)
        if states > 2:
            return QSizeF(13, 9)
        return QSizeF(8, 6.5)

    def _size_of(self, state: State) -> QSizeF:
        width = max(self._bold.width(state.name[:16]), self._small.widest(state.emissions), 1.5 * self._em)
        return QSizeF(width + 1.4 * self._em, (2.2 + 1.2 * len(state.emissions)) * self._em)

    def fit(self, room: QSizeF | None) -> None:
        """Widen to the room's shape, to stand in its middle."""
        width = self._least_width
        if room:
            width = max(width, self._size.height() * room.width() / room.height() - 1)
        shift = QPointF((width - self._size.width()) / 2, 0)
        self._boxes = [box.translated(shift) for box in self._boxes]
        self._middle += shift
        self._size.setWidth(width)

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

    def _route(self, arc: Arc) -> QPainterPath:
        """Bent to one side, so that the arrow back has a way of its own."""
        if arc.source == arc.target:
            return self._loop(self._boxes[arc.source])
        line = QLineF(self._boxes[arc.source].center(), self._boxes[arc.target].center())
        normal = line.normalVector().unitVector()
        path = QPainterPath(line.p1())
        path.quadTo(line.center() + QPointF(normal.dx(), normal.dy()) * 3.4 * self._em, line.p2())
        return path

    def _loop(self, box: QRectF) -> QPainterPath:
        """From a state to itself, pointing away from the other states."""
        start = box.center()
        outward = QLineF(self._middle, start).angle()
        if start == self._middle:
            outward = 180 / max(len(self._boxes) - 1, 1) + 180
        if outward in (0, 180) and self.diagram.centre is None:
            outward = 90
        reach = max(box.width(), box.height()) * 0.75 + 4 * self._em
        leaving = start + QLineF.fromPolar(reach, outward - 26).p2()
        returning = start + QLineF.fromPolar(reach, outward + 26).p2()
        path = QPainterPath(start)
        path.cubicTo(leaving, returning, start)
        return path

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        box = QRectF(8, 0, self._size.width(), 2.4 * self._em)
        self._bold.draw(painter, box, self.title, theme.text, LEFT)
        routes = [(arc, self._route(arc)) for arc in self.diagram.arcs]
        for arc, path in routes:
            self._paint_arrow(painter, arc, path, theme)
        for number in range(len(self._boxes)):
            self._paint_state(painter, number, theme)
        taken = list(self._boxes)
        for arc, path in routes:
            if arc.label and (place := self._label_box(arc, path, taken)):
                taken.append(place)
                rounded(painter, place, theme.surface)
                self._small.draw(painter, place, isolated(arc.label), theme.text)

    def _paint_arrow(self, painter: QPainter, arc: Arc, path: QPainterPath, theme: Theme) -> None:
        colour = theme.muted
        if arc.source == self.selected:
            colour = theme.accent
        weight = min(arc.weight, 1)
        painter.strokePath(path, pen(colour, 0.8 + 2.4 * weight))
        along = arrival_at(self._boxes[arc.target].adjusted(-1, -1, 1, 1), path, steps=200)
        arrow_head(painter, path.pointAtPercent(along), path.angleAtPercent(along), colour, 9 + 3 * weight)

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
            place = QRectF(box.left(), box.top() + (1.8 + 1.2 * line) * em, box.width(), 1.2 * em)
            self._small.draw(painter, place, isolated(text), theme.muted)

    def _label_box(self, arc: Arc, path: QPainterPath, taken: list[QRectF]) -> QRectF | None:
        """A free place along the arrow. A label on top of another would hide part of its number."""
        box = QRectF(0, 0, self._small.width(arc.label) + 8, 1.3 * self._em)
        best = 0.4
        if arc.source == arc.target or self.diagram.centre is not None:
            best = 0.5
        for along in sorted((n / 50 for n in range(5, 46)), key=lambda each: abs(each - best)):
            box.moveCenter(path.pointAtPercent(along))
            if not any(box.intersects(other) for other in taken):
                return box
        return None
