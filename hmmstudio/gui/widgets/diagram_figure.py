"""States on a ring, joined by labelled arrows."""

import math
from collections.abc import Hashable
from typing import cast

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from hmmstudio.core.models.diagram import Arc, Diagram
from hmmstudio.core.table import END, START
from hmmstudio.gui.theme import Theme
from hmmstudio.gui.widgets.drawing import LEFT, Figure, Type, isolated, pen, rounded


def arrow_head(painter: QPainter, tip: QPointF, angle: float, colour: str, size: float = 9) -> None:
    corners = [tip + QLineF.fromPolar(size, angle + 180 + turn).p2() for turn in (-24, 24)]
    painter.setPen(pen(colour, 0.5))
    painter.setBrush(QColor(colour))
    painter.drawPolygon(QPolygonF([tip, *corners]))


class DiagramFigure(Figure):
    """Items are state numbers."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram, self.title = diagram, diagram.title
        self._bold, self._small = Type(bold=True), Type(0.85)
        em, names = self._bold.size, [state.name for state in diagram.states]
        sides = {
            n: -1 if name == START else 1
            for n, name in enumerate(names)
            if name in (START, END) and diagram.centre is None
        }
        ring = [n for n in range(len(names)) if n != diagram.centre and n not in sides]
        across, down = (19, 10) if diagram.centre is not None else (13, 9) if len(ring) > 2 else (8, 6.5)
        upright = len(ring) == 2 and len(sides) == 2  # so that no state stands between the start and the end
        self._size = QSizeF((2 * across + 22) * em, (2 * down * (upright or len(ring) > 2) + 19) * em)
        self._middle = QPointF(self._size.width() / 2, self._size.height() / 2 + em)
        self._least_width = self._size.width()
        self._boxes: list[QRectF] = []
        for n, state in enumerate(diagram.states):
            width = (
                max(self._bold.width(state.name[:16]), self._small.widest(state.emissions), 1.5 * em)
                + 1.4 * em
            )
            size = QSizeF(width, (2.2 + 1.2 * len(state.emissions)) * em)
            offset = QPointF((across + 8) * sides.get(n, 0), 0)
            if n in ring:
                turn = math.pi * (1 + (2 * ring.index(n) + (upright or len(ring) > 2)) / len(ring))
                offset = QPointF(across * math.cos(turn), down * math.sin(turn))
            self._boxes.append(
                QRectF(self._middle + offset * em - QPointF(size.width(), size.height()) / 2, size)
            )

    def fit(self, room: QSizeF | None) -> None:
        """Widen to the room's shape, to stand in its middle."""
        width = max(self._least_width, self._size.height() * room.width() / room.height() - 1 if room else 0)
        shift = QPointF((width - self._size.width()) / 2, 0)
        self._boxes, self._middle = [box.translated(shift) for box in self._boxes], self._middle + shift
        self._size.setWidth(width)

    def size(self) -> QSizeF:
        return self._size

    def box_of(self, item: Hashable) -> QRectF:
        return self._boxes[cast(int, item)]

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        return next((n for n, box in enumerate(self._boxes) if box.contains(point)), None)

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        return 0 if item is None else (cast(int, item) + across + down) % len(self._boxes)

    def describe(self, item: Hashable) -> str:
        return self.diagram.states[cast(int, item)].name + "\nDouble-click for its neighbours" * (
            self.diagram.centre is not None
        )

    def _route(self, arc: Arc) -> QPainterPath:
        start, stop = self._boxes[arc.source].center(), self._boxes[arc.target].center()
        path, em = QPainterPath(start), self._bold.size
        if arc.source != arc.target:
            across = QLineF(start, stop).normalVector().unitVector()
            path.quadTo((start + stop) / 2 + (across.p2() - across.p1()) * 3.4 * em, stop)
            return path
        outward = (
            QLineF(self._middle, start).angle()
            if start != self._middle
            else 180 / max(len(self._boxes) - 1, 1) + 180
        )
        outward = 90 if outward in (0, 180) and self.diagram.centre is None else outward
        reach = max(self._boxes[arc.source].width(), self._boxes[arc.source].height()) * 0.75 + 4 * em
        path.cubicTo(*(start + QLineF.fromPolar(reach, outward + turn).p2() for turn in (-26, 26)), start)  # type: ignore[call-overload]
        return path

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        em, routes = self._bold.size, [(arc, self._route(arc)) for arc in self.diagram.arcs]
        self._bold.draw(painter, QRectF(8, 0, self._size.width(), 2.4 * em), self.title, theme.text, LEFT)
        for arc, path in routes:
            colour = theme.accent if arc.source == self.selected else theme.muted
            painter.strokePath(path, pen(colour, 0.8 + 2.4 * min(arc.weight, 1)))
            target = self._boxes[arc.target].adjusted(-1, -1, 1, 1)
            arrival = next(
                (n / 200 for n in range(200, 0, -1) if not target.contains(path.pointAtPercent(n / 200))), 0.5
            )
            arrow_head(
                painter,
                path.pointAtPercent(arrival),
                path.angleAtPercent(arrival),
                colour,
                9 + 3 * min(arc.weight, 1),
            )
        for n, (state, box) in enumerate(zip(self.diagram.states, self._boxes, strict=True)):
            chosen = n in (self.selected, self.diagram.centre)
            rounded(
                painter,
                box,
                theme.soft if chosen else theme.window,
                pen(theme.accent if chosen else theme.muted, 1.3),
                10,
            )
            self._bold.draw(
                painter,
                QRectF(box.left(), box.top() + 0.2 * em, box.width(), 1.8 * em),
                state.name,
                theme.text,
            )
            for line, text in enumerate(state.emissions):
                self._small.draw(
                    painter,
                    QRectF(box.left(), box.top() + (1.8 + 1.2 * line) * em, box.width(), 1.2 * em),
                    isolated(text),
                    theme.muted,
                )
        taken = list(self._boxes)
        for arc, path in routes:
            if arc.label and (place := self._label_box(arc, path, taken)):
                taken.append(place)
                rounded(painter, place, theme.surface)
                self._small.draw(painter, place, isolated(arc.label), theme.text)

    def _label_box(self, arc: Arc, path: QPainterPath, taken: list[QRectF]) -> QRectF | None:
        """A free place along the arrow. A label on top of another would hide part of its number."""
        box = QRectF(0, 0, self._small.width(arc.label) + 8, 1.3 * self._bold.size)
        best = 0.4
        if arc.source == arc.target or self.diagram.centre is not None:
            best = 0.5
        for along in sorted((n / 50 for n in range(5, 46)), key=lambda each: abs(each - best)):
            box.moveCenter(path.pointAtPercent(along))
            if not any(box.intersects(other) for other in taken):
                return box
        return None
