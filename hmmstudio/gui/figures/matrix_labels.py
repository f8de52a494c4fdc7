"""What stands around the cells of a heat map: the title, the legend, the labels and the totals."""

import math
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from hmmstudio.core import notation
from hmmstudio.gui.figures.colour_scale import ColourScale, ramp
from hmmstudio.gui.figures.drawing import LEFT, RIGHT, isolated
from hmmstudio.gui.figures.matrix_cells import MatrixCells, image_of
from hmmstudio.gui.figures.matrix_geometry import PAD, MatrixGeometry
from hmmstudio.gui.figures.matrix_numbers import cell_text, rounded_to_fit
from hmmstudio.gui.theme import LIGHT, Theme

_NOT_ONE = ", not 1"


class _Legend(NamedTuple):
    low: str
    high: str
    colours: tuple[str, ...]

    @classmethod
    def of(cls, name: str, scale: ColourScale, colours: tuple[str, ...]) -> "_Legend":
        low = f"{name}  {notation.number(scale.low, 2)}".strip()
        return cls(low, notation.number(scale.high, 2), colours)


def _ink(is_marked: bool, usual: str, theme: Theme) -> str:
    if is_marked:
        return theme.accent
    return usual


class MatrixLabels:
    """Paints the margins, which stay put while the cells scroll."""

    def __init__(self, geometry: MatrixGeometry, cells: MatrixCells) -> None:
        self._geometry = geometry
        self._cells = cells
        self._table = geometry.table
        self.legend_width = sum(
            geometry.small.width(f"{legend.low} {legend.high}") + 5.5 * geometry.em
            for legend in self._legends(LIGHT)
        )

    def _legends(self, theme: Theme) -> list[_Legend]:
        scale = self._cells.scale
        if self._table.unit == "weight":
            return [_Legend.of("−", scale, theme.quiet_ramp), _Legend.of("+", scale, theme.ramp)]
        if self._cells.diagonal_scale is not None:
            right = _Legend.of("right", self._cells.diagonal_scale, theme.quiet_ramp)
            return [right, _Legend.of("wrong", scale, theme.ramp)]
        if scale.curve:
            return [_Legend.of(f"{scale.curve} scale", scale, theme.ramp)]
        return [_Legend.of("", scale, theme.ramp)]

    def paint_heading(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        """The title, the legend, and the names of the two axes."""
        geometry = self._geometry
        em = geometry.em
        body = geometry.body(view)
        box = QRectF(view.left() + PAD, view.top(), view.width() - 2 * PAD, 2.4 * em)
        geometry.bold.draw(painter, box, isolated(self._table.title), theme.text, LEFT)
        self._paint_legends(painter, view, theme)
        box = QRectF(body.left(), view.top() + geometry.heading_height, max(body.width(), 12 * em), 1.5 * em)
        geometry.small.draw(painter, box, self._table.column_title, theme.muted)
        box = QRectF(view.left() + PAD, body.top(), 1.4 * em, max(body.height(), 6 * em))
        geometry.small.draw_upright(painter, box, self._table.row_title, theme.muted)

    def _paint_legends(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        geometry = self._geometry
        em = geometry.em
        small = geometry.small
        if geometry.legend_below:
            x = view.left() + PAD
            y = view.top() + 2.2 * em
        else:
            x = view.left() + min(view.width(), geometry.size().width()) - self.legend_width
            y = view.top() + 0.5 * em
        for low, high, colours in self._legends(theme):
            small.draw(painter, QRectF(x, y, small.width(low), 1.4 * em), low, theme.muted, LEFT)
            x += small.width(low) + 4
            painter.drawImage(QRectF(x, y + 0.35 * em, 4 * em, 0.7 * em), image_of(ramp(colours)[None]))
            x += 4 * em + 4
            small.draw(painter, QRectF(x, y, small.width(high), 1.4 * em), high, theme.muted, LEFT)
            x += em + small.width(high)

    def _total_text(self, total: float) -> str:
        if self._table.unit != "probability":
            return cell_text(total, "count")
        if abs(total - 1) > 5e-3:
            return notation.number(total, 3)
        return notation.number(total, 6)

    def _is_not_one(self, total: float) -> bool:
        return self._geometry.style.check_sums and abs(total - 1) > 1e-6

    def paint_rows(self, painter: QPainter, downs: range, view: QRectF, chosen: int, theme: Theme) -> None:
        """Each row's label and total. `chosen` is the place of the selected row."""
        geometry = self._geometry
        table = self._table
        body = geometry.body(view)
        height = geometry.cell.height()
        stride = math.ceil(1.05 * geometry.em / height)  # thin rows are not all labelled
        left = view.left() + PAD + 1.6 * geometry.em
        for down in downs:
            y = geometry.box(down, 0).top()
            if down % stride or not body.top() + min(height / 2, 5) - 1 <= y + height / 2 <= body.bottom():
                continue
            row = geometry.rows[down]
            box = QRectF(left, y, body.left() - left - PAD, height)
            colour = _ink(down == chosen, theme.text, theme)
            geometry.text.draw(painter, box, table.row_labels[row], colour, RIGHT)
            if table.row_totals is not None:
                box = QRectF(body.right(), y, geometry.right - PAD, height)
                self._paint_row_total(painter, box, float(table.row_totals[row]), theme)
        if table.row_totals is not None:
            box = QRectF(
                body.right(), body.top() - 1.7 * geometry.em, geometry.right - PAD, 1.7 * geometry.em
            )
            geometry.small.draw(painter, box, "total", theme.muted, RIGHT)

    def _paint_row_total(self, painter: QPainter, box: QRectF, total: float, theme: Theme) -> None:
        text = self._total_text(total)
        wrong = not self._table.by_column and self._is_not_one(total)
        if wrong:
            text += _NOT_ONE
        self._geometry.small.draw(painter, box, text, _ink(wrong, theme.muted, theme), RIGHT)

    def paint_columns(
        self, painter: QPainter, acrosses: range, view: QRectF, chosen: int, theme: Theme
    ) -> None:
        """Each column's label and total. `chosen` is the place of the selected column."""
        geometry = self._geometry
        table = self._table
        body = geometry.body(view)
        width = geometry.cell.width()
        height = geometry.top - geometry.labels_top
        stride = math.ceil(1.05 * geometry.em / width)
        margin = 0.3 * width  # a column that is mostly out of view is not labelled
        if geometry.upright:
            margin = 0
        for across in acrosses:
            x = geometry.box(0, across).left()
            if across % stride or not body.left() + margin <= x + width / 2 <= body.right() - margin:
                continue
            column = geometry.columns[across]
            box = QRectF(x, body.top() - height, width, height)
            colour = _ink(across == chosen, theme.text, theme)
            self._paint_column_label(painter, box, table.column_labels[column], colour)
            if table.column_totals is not None:
                box = QRectF(x, body.bottom(), width, geometry.bottom)
                self._paint_column_total(painter, box, float(table.column_totals[column]), theme)
        if table.column_totals is not None:
            box = QRectF(body.left() - 4 * geometry.em - PAD, body.bottom(), 4 * geometry.em, geometry.bottom)
            geometry.small.draw(painter, box, "total", theme.muted, RIGHT)

    def _paint_column_label(self, painter: QPainter, box: QRectF, name: str, colour: str) -> None:
        geometry = self._geometry
        if geometry.upright:
            geometry.text.draw_upright(painter, box.adjusted(0, 0, 0, -4), name, colour, LEFT)
        elif geometry.text.width(name) <= box.width():
            geometry.text.draw(painter, box, name, colour)
        else:
            geometry.tiny.draw(painter, box, name, colour)

    def _paint_column_total(self, painter: QPainter, box: QRectF, total: float, theme: Theme) -> None:
        small = self._geometry.small
        room = box.width() - 1
        text = self._total_text(total)
        wrong = self._table.by_column and self._is_not_one(total)
        if wrong and small.width(text + _NOT_ONE) <= room:
            text += _NOT_ONE
        elif small.width(text) > room:
            text = rounded_to_fit(total, small, room)
        small.draw(painter, box, text, _ink(wrong, theme.muted, theme))
