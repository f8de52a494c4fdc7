"""A table as a heat map, with its numbers wherever they fit."""

from collections.abc import Hashable
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter, QPen

from hmmstudio.core import notation
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.table import Table
from hmmstudio.gui.figures.drawing import Figure, isolated, pen, rounded
from hmmstudio.gui.figures.matrix_cells import MatrixCells
from hmmstudio.gui.figures.matrix_geometry import MatrixGeometry, MatrixStyle
from hmmstudio.gui.figures.matrix_labels import MatrixLabels
from hmmstudio.gui.theme import Theme

__all__ = ["HEADER", "Entry", "MatrixFigure", "MatrixStyle"]

HEADER = -1  # as an item's row or column
Entry = tuple[int, int]


class MatrixFigure(Figure):
    """Items are (row, column) in the table's own numbering, whatever order is shown."""

    def __init__(
        self,
        table: Table,
        style: MatrixStyle | None = None,
        rows: Ints | None = None,
        columns: Ints | None = None,
    ) -> None:
        if rows is None:
            rows = np.arange(len(table.row_labels))
        if columns is None:
            columns = np.arange(len(table.column_labels))
        self.table = table
        self.title = table.title
        self.style = style or MatrixStyle()
        self.rows = rows
        self.columns = columns
        self.magnification: float | None = None  # of a readable cell; None chooses, and 0 fits the room
        self.earlier: Table | None = None  # faded from, while `fade` runs from 0 to 1
        self.fade = 1.0
        self.marked: set[Entry] = set()
        self.geometry = MatrixGeometry(table, self.style, rows, columns)
        self._cells = MatrixCells(self.geometry)
        self._labels = MatrixLabels(self.geometry, self._cells)
        self.fit(None)

    def fit(self, room: QSizeF | None) -> None:
        self.geometry.fit(room, self.magnification, self._labels.legend_width)

    def size(self) -> QSizeF:
        return self.geometry.size()

    def sticky(self) -> QSizeF:
        return QSizeF(self.geometry.left, self.geometry.top)

    def _shown_at(self, item: Hashable | None) -> Entry | None:
        """(down, across), if the item is shown."""
        if item is None:
            return None
        row, column = cast(Entry, item)
        downs = np.flatnonzero(self.rows == row)
        acrosses = np.flatnonzero(self.columns == column)
        if not len(downs) or not len(acrosses):
            return None
        return int(downs[0]), int(acrosses[0])

    def _entry_at(self, down: int, across: int) -> Entry:
        return int(self.rows[down]), int(self.columns[across])

    def box_of(self, item: Hashable) -> QRectF | None:
        place = self._shown_at(item)
        if place is None:
            return None
        return self.geometry.box(*place)

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        body = self.geometry.body(view)
        on_row_labels = point.x() < body.left()
        on_column_labels = point.y() < body.top()
        if point.x() >= body.right() or point.y() >= body.bottom() or (on_row_labels and on_column_labels):
            return None
        down, across = self.geometry.place(point)
        if on_row_labels:
            return int(self.rows[down]), HEADER
        if on_column_labels:
            return HEADER, int(self.columns[across])
        return self._entry_at(down, across)

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        if not len(self.rows) or not len(self.columns):
            return None
        place = self._shown_at(item)
        if place is None:
            return self._entry_at(0, 0)
        row, column = place
        row = min(max(row + down, 0), len(self.rows) - 1)
        column = min(max(column + across, 0), len(self.columns) - 1)
        return self._entry_at(row, column)

    def following(self, item: Entry) -> Entry:
        """The next cell of the same distribution, or the first of the next."""
        down, across = self._shown_at(item) or (0, 0)
        if self.table.by_column:
            across, down = divmod(across * len(self.rows) + down + 1, len(self.rows))
        else:
            down, across = divmod(down * len(self.columns) + across + 1, len(self.columns))
        return self._entry_at(down % len(self.rows), across % len(self.columns))

    def describe(self, item: Hashable) -> str:
        table = self.table
        row, column = cast(Entry, item)
        if row == HEADER:
            return _describe_header(table.column_labels[column])
        if column == HEADER:
            return _describe_header(table.row_labels[row])
        sides = (
            f"{table.row_title} {table.row_labels[row]}, {table.column_title} {table.column_labels[column]}"
        )
        return f"{isolated(sides)}\n{notation.number(table.at(row, column), 6)}"

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        body = self.geometry.body(view)
        top, left = self.geometry.place(body.topLeft())
        bottom, right = self.geometry.place(body.bottomRight() - QPointF(0.01, 0.01))
        downs = range(max(top, 0), bottom + 1)
        acrosses = range(max(left, 0), right + 1)
        if len(downs) and len(acrosses):
            painter.save()
            painter.setClipRect(body)
            self._cells.paint(painter, downs, acrosses, theme, self.earlier, self.fade)
            for item in self.marked:
                self._outline(painter, item, pen(theme.text, 1.2))
            self._outline(painter, self.selected, pen(theme.accent, 2.5))
            painter.restore()
            rounded(painter, body, None, pen(theme.line), 0)
            chosen_down, chosen_across = self._shown_at(self.selected) or (HEADER, HEADER)
            self._labels.paint_rows(painter, downs, view, chosen_down, theme)
            self._labels.paint_columns(painter, acrosses, view, chosen_across, theme)
        self._labels.paint_heading(painter, view, theme)

    def _outline(self, painter: QPainter, item: Hashable, stroke: QPen) -> None:
        box = self.box_of(item)
        if box is None:
            return
        if box.height() > 6:
            box.adjust(1, 1, -1, -1)
        else:  # too small to outline from within
            box.adjust(-2, -2, 2, 2)
        rounded(painter, box, None, stroke, 2)


def _describe_header(name: str) -> str:
    return "\n".join(filter(None, (name, meaning(name), "Click to sort by its values")))
