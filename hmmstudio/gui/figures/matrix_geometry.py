"""Where the parts of a heat map go. `down` and `across` count the rows and columns as they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF

from hmmstudio.core.arrays import Ints
from hmmstudio.core.table import Table
from hmmstudio.gui.figures.colour_scale import ColourScale
from hmmstudio.gui.figures.drawing import Type
from hmmstudio.gui.figures.matrix_numbers import cell_text, longest_texts

PAD = 8
MOST_EXPORTED_NUMBERS = 12_000
TIGHTEST = 0.72  # the narrowest cell that shows a number, as a share of the width that numbers want


@dataclass(frozen=True)
class MatrixStyle:
    """How a heat map is coloured, checked and fitted."""

    diagonal: bool = False  # on its own colour scale
    scale: ColourScale | None = None
    check_sums: bool = False  # mark distributions that do not sum to 1
    compact: bool = False  # always fit the room, for a view that is watched and not read
    renamed_rows: bool = (
        False  # the row labels change from one table to the next, and the cells must stay put
    )


class MatrixGeometry:
    """The cells lie between the margins `left`, `top`, `right` and `bottom`, which stay put in scrolling."""

    def __init__(self, table: Table, style: MatrixStyle, rows: Ints, columns: Ints) -> None:
        self.table = table
        self.style = style
        self.rows = rows
        self.columns = columns
        self.text = Type(0.92)
        self.small = Type(0.85)
        self.tiny = Type(0.7)
        self.bold = Type(bold=True)
        self.em = self.text.size
        self.number_width = self.small.widest(longest_texts(table)) + 6
        self.readable = QSizeF(max(self.number_width, 2.2 * self.em), 1.9 * self.em)

        longest_label = 10 * self.em
        if table.unit == "weight":  # the rows are features, which have long names
            longest_label = 22 * self.em
        self.left = 2 * PAD + 1.6 * self.em + self._widest(table.row_labels, rows, longest_label)
        if style.renamed_rows:
            self.left = 2 * PAD + 1.6 * self.em + longest_label
        self.right = PAD + self._totals_width()
        self.bottom = PAD / 2
        if table.column_totals is not None:
            self.bottom = 2 * self.em

    def fit(self, room: QSizeF | None, magnification: float | None, legend_width: float) -> None:
        """Sets the size of a cell and the top margin. No room is for export; magnification 0 fills the room."""
        em = self.em
        self._heading_width = self.bold.width(self.table.title) + legend_width + 4 * PAD
        self.legend_below = room is not None and room.width() < self._heading_width
        self.heading_height = 2.4 * em
        if self.legend_below:
            self.heading_height = 3.9 * em
        self.labels_top = self.heading_height + 1.5 * em

        measured = self.columns
        if room is not None and magnification is None and not self.style.compact:
            measured = measured[:60]  # a few long labels far to the right should not turn all upright
        label_width = self._widest(self.table.column_labels, measured, 7 * em)

        self.top = self.labels_top + 1.7 * em
        self.cell = self._cell_size(room, magnification, label_width)
        self.upright = self.cell.width() < label_width + 4
        if self.upright:
            self.top = self.labels_top + label_width + PAD
            self.cell = self._cell_size(room, magnification, label_width)

    def _widest(self, labels: Sequence[str], order: Ints, limit: float) -> float:
        sample = [labels[n] for n in [*order[:300].tolist(), *order[-1:].tolist()]]
        width = self.text.widest(sorted(sample, key=len)[-12:]) + 2
        if len(order) > 300:  # some that were not measured may be wider
            width += 10
        return min(width, limit)

    def _totals_width(self) -> float:
        totals = self.table.row_totals
        if totals is None:
            return 0.0
        widest = cell_text(float(totals.max(initial=0)), "count")
        if self.style.check_sums:
            widest = "0.00123, not 1"
        return self.small.widest([widest, "total", "0.123"]) + PAD

    def _cell_size(self, room: QSizeF | None, magnification: float | None, label_width: float) -> QSizeF:
        readable = self.readable
        across = max(len(self.columns), 1)
        down = max(len(self.rows), 1)
        em = self.em
        if room is None:
            if across * down > MOST_EXPORTED_NUMBERS:
                return QSizeF(1.15 * em, 1.15 * em)
            if across < 20:
                return readable.expandedTo(QSizeF(label_width + 6, 0))
            return readable
        if magnification:
            return (readable * magnification).expandedTo(QSizeF(1, 1))

        width = min((room.width() - self.left - self.right) / across, max(8 * em, label_width + PAD))
        height = min((room.height() - self.top - self.bottom) / down, 3.4 * em)
        if magnification == 0:
            width = max(width, 1)
            if height < 1:
                height = min(width, readable.height())
            return QSizeF(width, height)
        if self.style.compact:
            if down > across + 2:
                height = max(height, 1.2 * em)
            return QSizeF(max(width, 2), max(height, 2))

        narrowest = readable.width()
        if across <= 24:  # worth squeezing, to see it all at once
            narrowest *= TIGHTEST
        if width < narrowest:
            width = readable.width()
            if label_width < 5 * em:
                width = max(width, label_width + 4)
        if height < 1.3 * em:
            height = readable.height()
        return QSizeF(width, height)

    def size(self) -> QSizeF:
        """Of the whole figure."""
        width = self.left + len(self.columns) * self.cell.width() + self.right
        if not self.legend_below:
            width = max(width, self._heading_width)
        return QSizeF(width, self.top + len(self.rows) * self.cell.height() + self.bottom)

    def body(self, view: QRectF) -> QRectF:
        """The part of the view that holds cells."""
        right = min(view.right() - self.right, self.left + len(self.columns) * self.cell.width())
        bottom = min(view.bottom() - self.bottom, self.top + len(self.rows) * self.cell.height())
        return QRectF(QPointF(view.left() + self.left, view.top() + self.top), QPointF(right, bottom))

    def box(self, down: int, across: int) -> QRectF:
        """Of one cell."""
        corner = QPointF(self.left + across * self.cell.width(), self.top + down * self.cell.height())
        return QRectF(corner, self.cell)

    def place(self, point: QPointF) -> tuple[int, int]:
        """(down, across) of the cell under a point."""
        down = (point.y() - self.top) // self.cell.height()
        across = (point.x() - self.left) // self.cell.width()
        return int(down), int(across)
