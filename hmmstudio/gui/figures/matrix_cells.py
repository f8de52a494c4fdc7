"""The cells of a heat map: their colours, and their numbers wherever they fit."""

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter

from hmmstudio.core.arrays import Bools, Floats, Ints
from hmmstudio.core.table import Table
from hmmstudio.gui.figures.colour_scale import ColourScale, is_dark, ramp
from hmmstudio.gui.figures.drawing import pen
from hmmstudio.gui.figures.matrix_geometry import MOST_EXPORTED_NUMBERS, TIGHTEST, MatrixGeometry
from hmmstudio.gui.figures.matrix_numbers import cell_text, rounded_to_fit
from hmmstudio.gui.theme import DARK, LIGHT, Theme


def image_of(colours: Floats) -> QImage:
    """`colours` is (height, width, 3), from 0 to 255."""
    pixels = np.ascontiguousarray(colours.round(), np.uint8)
    height, width, _ = pixels.shape
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def _scale_of(values: Floats, unit: str) -> ColourScale:
    sizes = np.abs(values[values != 0])
    if not len(sizes):
        sizes = np.ones(1)
    return ColourScale.spanning(sizes.min(), sizes.max(), unit)


def _are_empty(values: Floats, unit: str) -> Bools:
    if unit == "log":
        return ~np.isfinite(values)
    return values == 0


class MatrixCells:
    """Holds the colour scales, and paints the cells that are in view."""

    def __init__(self, geometry: MatrixGeometry) -> None:
        self._geometry = geometry
        table = geometry.table
        self.diagonal_scale: ColourScale | None = None
        if geometry.style.diagonal:
            values = table.dense()
            on_diagonal = np.eye(len(values), dtype=bool)
            self.scale = _scale_of(values[~on_diagonal], table.unit)
            self.diagonal_scale = _scale_of(values[on_diagonal], table.unit)
        else:
            skewed = table.unit == "count" or table.by_column
            self.scale = geometry.style.scale or ColourScale.spanning(*table.extent, table.unit, skewed)

    def paint(
        self,
        painter: QPainter,
        downs: range,
        acrosses: range,
        theme: Theme,
        earlier: Table | None,
        fade: float,
    ) -> None:
        """The colours fade from those of `earlier` as `fade` runs from 0 to 1."""
        geometry = self._geometry
        rows = geometry.rows[downs.start : downs.stop]
        columns = geometry.columns[acrosses.start : acrosses.stop]
        values = geometry.table.block(rows, columns)
        colours = self._colours(values, rows, columns, theme)
        if earlier is not None and fade < 1:
            before = self._colours(earlier.block(rows, columns), rows, columns, theme)
            colours = fade * colours + (1 - fade) * before
        self._paint_colours(painter, downs, acrosses, colours, theme)

        cell = geometry.cell
        if cell.width() >= TIGHTEST * geometry.number_width and cell.height() >= 1.1 * geometry.small.size:
            self._paint_numbers(painter, downs, acrosses, values, is_dark(colours), theme)

    def _colours(self, values: Floats, rows: Ints, columns: Ints, theme: Theme) -> Floats:
        """(rows, columns, 3)"""
        unit = self._geometry.table.unit
        if unit == "weight":
            colours = ramp(theme.ramp)[self.scale.places(np.abs(values))]
            negative = values < 0
            colours[negative] = ramp(theme.quiet_ramp)[self.scale.places(-values[negative])]
        else:
            colours = ramp(theme.ramp)[self.scale.places(values)]
            if self.diagonal_scale is not None:
                on_diagonal = rows[:, None] == columns
                colours[on_diagonal] = ramp(theme.quiet_ramp)[self.diagonal_scale.places(values[on_diagonal])]
        surface = QColor(theme.surface)
        colours[_are_empty(values, unit)] = surface.red(), surface.green(), surface.blue()
        return colours

    def _paint_colours(
        self, painter: QPainter, downs: range, acrosses: range, colours: Floats, theme: Theme
    ) -> None:
        box = self._geometry.box
        area = box(downs[0], acrosses[0]).united(box(downs[-1], acrosses[-1]))
        is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
        if is_raster or len(downs) * len(acrosses) > MOST_EXPORTED_NUMBERS:
            painter.drawImage(area, image_of(colours))
        else:  # viewers blur an enlarged image, so SVG and PDF get rectangles
            for down, across in np.ndindex(len(downs), len(acrosses)):
                colour = QColor(*colours[down, across].astype(int).tolist())
                painter.fillRect(box(downs[down], acrosses[across]), colour)

        cell = self._geometry.cell
        if min(cell.width(), cell.height()) >= 9:
            xs = [box(0, across).left() for across in acrosses]
            ys = [box(down, 0).top() for down in downs]
            painter.setPen(pen(theme.surface))
            painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in xs])
            painter.drawLines([QLineF(area.left(), y, area.right(), y) for y in ys])

    def _paint_numbers(
        self, painter: QPainter, downs: range, acrosses: range, values: Floats, dark: Bools, theme: Theme
    ) -> None:
        geometry = self._geometry
        unit = geometry.table.unit
        width = geometry.cell.width()
        type_ = geometry.small
        if width > 1.2 * geometry.number_width:
            type_ = geometry.text
        empty = _are_empty(values, unit)
        for (down, across), value in np.ndenumerate(values):
            text = cell_text(float(value), unit)
            if type_.width(text) > width - 4:
                text = rounded_to_fit(float(value), type_, width - 2)
            if empty[down, across]:
                colour = theme.faint
            elif dark[down, across]:
                colour = LIGHT.surface
            else:
                colour = DARK.window
            type_.draw(painter, geometry.box(downs[down], acrosses[across]), text, colour)
