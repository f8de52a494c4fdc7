"""The lattice: a column a word, a node a candidate tag, and the paths through them."""

from collections.abc import Hashable, Mapping
from copy import deepcopy
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPen

from hmmstudio.core import notation
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.explain.scene import Cell, Scene
from hmmstudio.core.table import END, Sheet, cell_in_base
from hmmstudio.gui.figures.drawing import Figure, Type, centred_on, is_right_to_left, isolated, pen, rounded
from hmmstudio.gui.figures.lattice_geometry import LatticeGeometry
from hmmstudio.gui.figures.lattice_labels import LatticeLabels
from hmmstudio.gui.figures.lattice_lines import LatticeLines, best_path_pen, other_path_pen
from hmmstudio.gui.figures.lattice_progress import Progress
from hmmstudio.gui.theme import Theme

__all__ = ["WORD", "LatticeFigure", "Progress", "rows_that_fit"]

WORD = -1  # as an item's tag: the word above the column


def rows_that_fit(height: float) -> int:
    """How many tags a grid of this height can show."""
    return max(int((height / Type().size - 5.5) // 1.95), 4)


class LatticeFigure(Figure):
    """Items are cells. Numbers are logs in `base`, or with no base the probabilities themselves."""

    def __init__(
        self, scene: Scene, base: float | None = None, others: Mapping[str, Ints] | None = None
    ) -> None:
        """`others` are paths to show beside the best, by name; each is (T,)."""
        self.scene = scene
        self.base = base
        self.others = others or {}
        self.progress = Progress()
        self.decoding = scene.decoding
        self.tags = scene.decoding.model.tags
        self.title = f"{scene.view.capitalize()} lattice"
        self.is_mirrored = is_right_to_left(scene.decoding.words)
        self._geometry = LatticeGeometry(scene, base)
        self.fit(None)

    def as_shown(self) -> "LatticeFigure":
        """A copy for export, filled in exactly as far as this one is."""
        copy = LatticeFigure(self.scene, self.base, dict(self.others))
        copy.progress = deepcopy(self.progress)
        return copy

    def sheet(self) -> Sheet:
        """The numbers on show: a row a tag, a column a word, and the end last."""
        scene = self.scene
        tags = scene.rows or sorted(set().union(*scene.columns[:-1]))
        names = {tag: self.tags[tag] for tag in tags}
        names[len(self.tags)] = END
        rows = []
        for tag, name in names.items():
            cells = [self._exported(Cell(t, tag)) for t in range(len(scene.columns))]
            rows.append([name, *cells])
        header = ["tag \\ word", *self.decoding.words, END]
        return Sheet(scene.title(self.base), header, rows, is_matrix=True)

    def _exported(self, cell: Cell) -> float | str:
        column = self.scene.columns[cell.t]
        if cell.tag not in column or cell in self.progress.pending or cell in self.progress.wrong:
            return ""
        return cell_in_base(column[cell.tag], self.base)

    def fit(self, room: QSizeF | None) -> None:
        self._geometry.fit(room, has_key=bool(self.others))

    def size(self) -> QSizeF:
        return self._geometry.size()

    def sticky(self) -> QSizeF:
        return QSizeF(self._geometry.left, self._geometry.top)

    def box_of(self, item: Hashable) -> QRectF | None:
        cell = Cell(*cast(Cell, item))
        if cell.tag not in self._geometry.tags_at(cell.t):
            return None
        return self._geometry.box(cell)

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        geometry = self._geometry
        t = int(np.searchsorted(geometry.edges, point.x())) - 1
        if not 0 <= t <= geometry.length or point.x() < view.left() + geometry.left:
            return None
        if point.y() < view.top() + geometry.top:
            if t == geometry.length:
                return None
            return Cell(t, WORD)
        for tag in geometry.tags_at(t):
            if geometry.box(Cell(t, tag)).adjusted(-4, -3, 4, 3).contains(point):
                return Cell(t, tag)
        return None

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        geometry = self._geometry
        columns = self.scene.columns
        if item is None or self.box_of(item) is None:
            return next((Cell(0, tag) for tag in columns[0]), None)
        t, tag = cast(Cell, item)
        y = geometry.centre(t, tag).y()
        t = min(max(t + across, 0), geometry.length)
        gaps = {other: geometry.centre(t, other).y() - y for other in columns[t]}
        options = [other for other, gap in gaps.items() if not down or gap * down > 0]
        if not options:
            return item
        return Cell(t, min(options, key=lambda other: abs(gaps[other])))

    def text_of(self, cell: Cell) -> str:
        """The cell's number, if it has been filled in."""
        if cell not in self.progress.pending:
            return notation.in_base(self.scene.columns[cell.t].get(cell.tag, -np.inf), self.base)
        if self.progress.asking:
            return "?"
        return ""

    def describe(self, item: Hashable) -> str:
        cell = cast(Cell, item)
        if cell.t == self._geometry.length:
            if self.scene.view == "viterbi":
                return f"The best path: {self.text_of(cell)}"
            return f"All paths together: {self.text_of(cell)}"
        word = self.decoding.words[cell.t]
        if self.decoding.unknown[cell.t]:
            word += " (not in the training text)"
        if cell.tag == WORD:
            return f"{word}\nClick to pin it to a tag"
        name = self.tags[cell.tag]
        lines = [isolated(f"{word} as {name}: {self.text_of(cell)}"), meaning(name), "Double-click to pin it"]
        return "\n".join(filter(None, lines))

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        self._paint_lines(painter, view, theme)
        self._paint_nodes(painter, view, theme)
        labels = LatticeLabels(self._geometry, painter, view, theme)
        labels.paint_columns(self.progress)
        if self.scene.rows is not None:
            labels.paint_rows(self.scene.rows)
        if self._geometry.has_title:
            labels.paint_title(self.scene.title(self.base))
        if self.others:
            labels.paint_key(list(self.others))

    def _paint_lines(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        lines = LatticeLines(self._geometry, painter, view, theme)
        if self._geometry.on_grid:
            lines.paint_rules()
        lines.paint_links(self.progress, self.selected)
        for number, path in enumerate(self.others.values()):
            lines.paint_path(path, other_path_pen(number, theme), shift=3.5 + 2.5 * number)
        if self.decoding.path is not None and self.progress.traced_to is not None:
            lines.paint_path(self.decoding.path, best_path_pen(theme), start=self.progress.traced_to)

    def _paint_nodes(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        geometry = self._geometry
        rounded(painter, centred_on(geometry.centre(-1, 0), QSizeF(8, 8)), theme.muted)
        painter.save()
        painter.setClipRect(geometry.uncovered(view))
        for t in geometry.positions_in(view):
            for tag in self.scene.columns[t]:
                box = geometry.box(Cell(t, tag))
                if box.intersects(view):
                    self._paint_node(painter, Cell(t, tag), box, theme)
        painter.restore()
        if self.selected is not None and (chosen := self.box_of(self.selected)):
            rounded(painter, chosen.adjusted(-3, -3, 3, 3), None, pen(theme.text, 1.5), 8)

    def _is_best(self, cell: Cell) -> bool:
        return self.progress.shows_on_path(cell, self.decoding.path)

    def _is_blank(self, cell: Cell) -> bool:
        """Not filled in yet, or impossible."""
        return cell in self.progress.pending or self.scene.columns[cell.t][cell.tag] == -np.inf

    def _outline(self, cell: Cell, theme: Theme) -> QPen:
        if self.progress.standing(cell) == "wrong":
            return pen(theme.accent, 2)
        if self.progress.standing(cell) == "inherited":
            return pen(theme.second, 1.4, Qt.PenStyle.DashLine)
        if cell in self.progress.wrong:
            return pen(theme.accent, 1.6, Qt.PenStyle.DotLine)
        if self._is_blank(cell):
            return pen(theme.faint, 1, Qt.PenStyle.DashLine)
        if self._is_best(cell):
            return pen(theme.accent, 1.8)
        if self.progress.is_active(cell):
            return pen(theme.text, 1.8)
        return pen(theme.faint)

    def _paint_node(self, painter: QPainter, cell: Cell, box: QRectF, theme: Theme) -> None:
        geometry = self._geometry
        colour = theme.text
        if self._is_blank(cell):
            colour = theme.muted
        fill = theme.surface
        tag_colour = colour
        if self._is_best(cell) or self.progress.standing(cell) == "wrong":
            fill = theme.soft
            tag_colour = theme.accent
        rounded(painter, box, fill, self._outline(cell, theme), 6)

        if not geometry.on_grid and cell.t < geometry.length:  # no row label names its tag
            half = box.height() / 2
            geometry.bold.draw(painter, box.adjusted(2, 2, -2, -half), self.tags[cell.tag], tag_colour)
            box = box.adjusted(0, half - 2, 0, -2)
        text = self.text_of(cell)
        if cell in self.progress.wrong:
            text = "✗"
        if self.progress.standing(cell) in ("wrong", "inherited"):
            self._paint_own_value(painter, cell, box, theme)
        else:
            geometry.value.draw(painter, box, text, colour)

    def _paint_own_value(self, painter: QPainter, cell: Cell, box: QRectF, theme: Theme) -> None:
        """The student's number, with a cross beside a new error."""
        geometry = self._geometry
        mark = self.progress.marks[cell]
        colour = theme.second
        if mark.standing == "wrong":
            colour = theme.accent
            badge = centred_on(geometry.box(cell).topRight(), QSizeF(geometry.em, geometry.em))
            rounded(painter, badge, theme.accent, None, geometry.em / 2)
            geometry.bold.draw(painter, badge.adjusted(-4, -4, 4, 4), "×", theme.surface)
        geometry.value.draw(painter, box, notation.number(mark.answer.value), colour)
