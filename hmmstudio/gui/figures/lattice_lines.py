"""The lines of a lattice: the links between its nodes, and whole paths through them."""

from collections.abc import Hashable
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from hmmstudio.core.arrays import Ints
from hmmstudio.core.explain.scene import Cell, Link
from hmmstudio.gui.figures.drawing import faded, pen
from hmmstudio.gui.figures.lattice_geometry import LatticeGeometry
from hmmstudio.gui.figures.lattice_progress import Progress
from hmmstudio.gui.theme import Theme

_DASHES = (Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)
_CROWDED = 40  # with more links than this into a column, the faintest are left out


def best_path_pen(theme: Theme) -> QPen:
    """Solid, in the accent colour."""
    return pen(theme.accent, 2.6)


def other_path_pen(number: int, theme: Theme) -> QPen:
    """The other paths share a colour, and differ in their dashes."""
    return pen(theme.second, 2, _DASHES[number % len(_DASHES)])


class LatticeLines:
    """Paints the lines that fall in one view."""

    def __init__(self, geometry: LatticeGeometry, painter: QPainter, view: QRectF, theme: Theme) -> None:
        self._geometry = geometry
        self._scene = geometry.scene
        self._painter = painter
        self._view = view
        self._theme = theme

    def paint_rules(self) -> None:
        """A dotted line along each row of the grid."""
        geometry = self._geometry
        rules = []
        for row in geometry.rows_in(self._view):
            y = geometry.top + (row + 0.5) * geometry.pitch
            rules.append(QLineF(geometry.edges[0], y, geometry.edges[geometry.length], y))
        self._painter.setPen(pen(faded(self._theme.line, 0.7), 1, Qt.PenStyle.DotLine))
        self._painter.drawLines(rules)

    def paint_links(self, progress: Progress, selected: Hashable | None) -> None:
        """Those of the selected and the active cells stand out. Those of pending cells give nothing away."""
        focus = {selected}
        if progress.active is not None and progress.active.phase != "backtrace":
            focus.update(progress.active.cells)
        for t in self._geometry.positions_in(self._view):
            links = self._scene.links[t]
            for link in links:
                owner = self._owner(t, link)
                is_pending = owner in progress.pending
                if owner in focus and is_pending:
                    stroke = self._focused_pen(0.0)
                elif owner in focus:
                    stroke = self._focused_pen(link.weight)
                elif is_pending or (link.weight < 0.01 and len(links) > _CROWDED):
                    continue
                else:
                    stroke = self._quiet_pen(link.weight)
                self._painter.strokePath(self._curve(t, link.previous, link.tag), stroke)

    def _owner(self, t: int, link: Link) -> Cell:
        """The cell whose value is worked out over this link."""
        if self._scene.view != "backward":
            return Cell(t, link.tag)
        if t == 0:
            return self._geometry.end
        return Cell(t - 1, link.previous)

    def _focused_pen(self, weight: float) -> QPen:
        if weight > 0.5:
            return pen(self._theme.text, 1 + weight)
        return pen(self._theme.muted, 1 + weight)

    def _quiet_pen(self, weight: float) -> QPen:
        colour = faded(self._theme.muted, 0.16 + 0.55 * weight**0.5)
        if self._scene.view == "viterbi":
            return pen(colour, 1 + 0.3 * weight)
        return pen(colour, 1 + 3 * weight)

    def paint_path(self, path: Ints, stroke: QPen, start: int = 0, shift: float = 0) -> None:
        """From position `start` on, and `shift` pixels down. `path` is (T,)."""
        boundary = self._geometry.end.tag
        steps = list(pairwise([boundary, *path.tolist(), boundary]))
        for t in self._geometry.positions_in(self._view):
            if t > start or start == 0:
                previous, tag = steps[t]
                self._painter.strokePath(self._curve(t, previous, tag, shift), stroke)

    def _curve(self, t: int, previous: int, tag: int, shift: float = 0) -> QPainterPath:
        geometry = self._geometry
        half_node = QPointF(geometry.node.width() / 2, 0)
        start = geometry.centre(t - 1, previous) + QPointF(0, shift)
        if t > 0:  # the start is a dot
            start += half_node
        stop = geometry.centre(t, tag) - half_node + QPointF(0, shift)
        bend = QPointF((stop.x() - start.x()) / 2, 0)
        curve = QPainterPath(start)
        curve.cubicTo(start + bend, stop - bend, stop)
        return curve
