"""A table as a heat map, with its numbers wherever they fit."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter

from hmmstudio.core import notation
from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.table import Table
from hmmstudio.gui.theme import DARK, LIGHT, Theme
from hmmstudio.gui.widgets.colour_scale import ColourScale, is_dark, ramp
from hmmstudio.gui.widgets.drawing import LEFT, RIGHT, Figure, Type, isolated, pen, rounded

HEADER = -1  # as an item's row or column
Entry = tuple[int, int]
_PAD = 8
_MOST_EXPORTED_NUMBERS = 12_000


@dataclass(frozen=True)
class MatrixStyle:
    diagonal: bool = False  # on its own colour scale
    scale: ColourScale | None = None
    check_sums: bool = False  # mark distributions that do not sum to 1
    compact: bool = False  # always fit the room, for a view that is watched and not read


def _image(colours: Floats) -> QImage:
    pixels = np.ascontiguousarray(colours.round(), np.uint8)
    return QImage(
        pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888
    ).copy()


def cell_text(value: float, unit: str) -> str:
    if unit in ("log", "weight") and np.isfinite(value):
        return (
            f"{value:.2f}".replace("-", "−")
            if abs(value) < 1000 and (value % 1 or unit == "log")
            else notation.number(value)
        )
    return notation.number(value, 3)


class MatrixFigure(Figure):
    """Items are (row, column) in the table's own numbering, whatever order is shown."""

    def __init__(
        self,
        table: Table,
        style: MatrixStyle | None = None,
        rows: Ints | None = None,
        columns: Ints | None = None,
    ) -> None:
        self.table, self.style, self.title = table, style or MatrixStyle(), table.title
        self.rows = np.arange(table.shape[0]) if rows is None else rows
        self.columns = np.arange(table.shape[1]) if columns is None else columns
        self.magnification: float | None = None  # of a readable cell; None chooses, and 0 fits the room
        self.earlier: Table | None = None  # faded from, while `fade` runs from 0 to 1
        self.fade = 1.0
        self.marked: set[Entry] = set()
        self._scale, self._diagonal_scale = self._scales()
        self._text, self._small, self._bold = Type(0.92), Type(0.85), Type(bold=True)
        self._tiny = Type(0.7)
        self.fit(None)

    def _scales(self) -> tuple[ColourScale, ColourScale | None]:
        if not self.style.diagonal:
            skewed = self.table.unit == "count" or self.table.by_column
            return self.style.scale or ColourScale.spanning(*self.table.extent, self.table.unit, skewed), None
        values = self.table.dense()
        on = np.eye(len(values), dtype=bool)
        parts = [np.abs(part[part != 0]) if part.any() else np.ones(1) for part in (values[~on], values[on])]
        off, diagonal = (ColourScale.spanning(part.min(), part.max(), self.table.unit) for part in parts)
        return off, diagonal

    def fit(self, room: QSizeF | None) -> None:
        table, em = self.table, self._text.size
        row_width = self._widest(table.row_labels, self.rows, (22 if table.unit == "weight" else 10) * em)
        # On screen, a few long labels far to the right should not turn every header upright.
        scrolling = room is not None and self.magnification is None and not self.style.compact
        column_width = self._widest(table.column_labels, self.columns[: 60 if scrolling else None], 7 * em)
        samples = (
            ["0.00123", "1.23e-10" if table.extent[0] < 1e-9 else "1.23e-5"]
            if table.unit == "probability"
            else []
        )
        if table.unit == "count" and (table.values.values[:500] % 1).any():
            samples = ["1.23e-10"]
        self._number_width = (
            self._small.widest([*samples, *(cell_text(each, table.unit) for each in table.extent)]) + 6
        )
        self._left = _PAD + 1.6 * em + row_width + _PAD
        self._right = _PAD + (self._totals_width() if table.row_totals is not None else 0)
        self._bottom = 2 * em if table.column_totals is not None else _PAD / 2
        self._legend_below = (
            room is not None and room.width() < self._bold.width(self.title) + self._legend_width() + 4 * _PAD
        )
        head = (3.9 if self._legend_below else 2.4) * em + 1.5 * em
        readable = QSizeF(max(self._number_width, 2.2 * em), 1.9 * em)
        for self._upright in (False, True):
            self._top = head + (column_width + _PAD if self._upright else 1.7 * em)
            self.cell = self._cell_size(readable, room, column_width)
            if self.cell.width() >= column_width + 4:
                break
        self.readable = readable

    def _widest(self, labels: Sequence[str], order: Ints, limit: float) -> float:
        sample = sorted((labels[n] for n in [*order[:300].tolist(), *order[-1:].tolist()]), key=len)[-12:]
        return min(self._text.widest(sample) + (12 if len(order) > 300 else 2), limit)

    def _totals_width(self) -> float:
        totals = self.table.row_totals
        assert totals is not None
        widest = "≠1 0.00123" if self.style.check_sums else cell_text(float(totals.max(initial=0)), "count")
        return self._small.widest([widest, "total", "0.123"]) + _PAD

    def _cell_size(self, readable: QSizeF, room: QSizeF | None, label_width: float) -> QSizeF:
        across, down, em = max(len(self.columns), 1), max(len(self.rows), 1), self._text.size
        if room is None:
            roomy = QSizeF(max(readable.width(), label_width + 6 if across < 20 else 0), readable.height())
            return roomy if across * down <= _MOST_EXPORTED_NUMBERS else QSizeF(1.15 * em, 1.15 * em)
        if self.magnification:
            return QSizeF(
                max(readable.width() * self.magnification, 1), max(readable.height() * self.magnification, 1)
            )
        width = min((room.width() - self._left - self._right) / across, max(8 * em, label_width + _PAD))
        height = min((room.height() - self._top - self._bottom) / down, 3.4 * em)
        if self.magnification == 0:
            return QSizeF(max(width, 1), height if height >= 1 else min(max(width, 1), readable.height()))
        if self.style.compact:
            return QSizeF(max(width, 2), max(height, 2 if down <= across + 2 else 1.2 * em))
        if width < readable.width() * (0.72 if across <= 24 else 1):
            width = max(readable.width(), label_width + 4 if label_width < 5 * em else 0)
        return QSizeF(width, height if height >= 1.3 * em else readable.height())

    def size(self) -> QSizeF:
        width = self._left + len(self.columns) * self.cell.width() + self._right
        heading = 0 if self._legend_below else self._bold.width(self.title) + self._legend_width() + 4 * _PAD
        return QSizeF(max(width, heading), self._top + len(self.rows) * self.cell.height() + self._bottom)

    def sticky(self) -> QSizeF:
        return QSizeF(self._left, self._top)

    def _body(self, view: QRectF) -> QRectF:
        right = min(view.right() - self._right, self._left + len(self.columns) * self.cell.width())
        bottom = min(view.bottom() - self._bottom, self._top + len(self.rows) * self.cell.height())
        return QRectF(QPointF(view.left() + self._left, view.top() + self._top), QPointF(right, bottom))

    def _box(self, down: int, across: int) -> QRectF:
        return QRectF(
            QPointF(self._left + across * self.cell.width(), self._top + down * self.cell.height()), self.cell
        )

    def _place(self, point: QPointF) -> Entry:
        return int((point.y() - self._top) // self.cell.height()), int(
            (point.x() - self._left) // self.cell.width()
        )

    def _shown_at(self, item: Hashable | None) -> Entry | None:
        if item is None:
            return None
        row, column = cast(Entry, item)
        down, across = np.flatnonzero(self.rows == row), np.flatnonzero(self.columns == column)
        return (int(down[0]), int(across[0])) if len(down) and len(across) else None

    def box_of(self, item: Hashable) -> QRectF | None:
        place = self._shown_at(item)
        return None if place is None else self._box(*place)

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        body, (down, across) = self._body(view), self._place(point)
        on_rows, on_columns = point.x() < body.left(), point.y() < body.top()
        if point.x() >= body.right() or point.y() >= body.bottom() or (on_rows and on_columns):
            return None
        return HEADER if on_columns else int(self.rows[down]), HEADER if on_rows else int(
            self.columns[across]
        )

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        if not len(self.rows) or not len(self.columns):
            return None
        place = self._shown_at(item)
        row, column = (0, 0) if place is None else (place[0] + down, place[1] + across)
        return int(self.rows[np.clip(row, 0, len(self.rows) - 1)]), int(
            self.columns[np.clip(column, 0, len(self.columns) - 1)]
        )

    def following(self, item: Entry) -> Entry:
        """The next cell of the same distribution, or the first of the next."""
        down, across = self._shown_at(item) or (0, 0)
        if self.table.by_column:
            across, down = divmod(across * len(self.rows) + down + 1, len(self.rows))
        else:
            down, across = divmod(down * len(self.columns) + across + 1, len(self.columns))
        return int(self.rows[down % len(self.rows)]), int(self.columns[across % len(self.columns)])

    def describe(self, item: Hashable) -> str:
        table, (row, column) = self.table, cast(Entry, item)
        if HEADER in (row, column):
            name = table.column_labels[column] if row == HEADER else table.row_labels[row]
            return "\n".join(filter(None, (name, meaning(name), "Click to sort by its values")))
        sides = (
            f"{table.row_title} {table.row_labels[row]}, {table.column_title} {table.column_labels[column]}"
        )
        return f"{isolated(sides)}\n{notation.number(table.at(row, column), 6)}"

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        body = self._body(view)
        (top, left), (bottom, right) = (
            self._place(body.topLeft()),
            self._place(body.bottomRight() - QPointF(0.01, 0.01)),
        )
        downs, acrosses = range(max(top, 0), bottom + 1), range(max(left, 0), right + 1)
        if len(downs) and len(acrosses):
            painter.save()
            painter.setClipRect(body)
            self._paint_cells(painter, downs, acrosses, theme)
            painter.restore()
            rounded(painter, body, None, pen(theme.line), 0)
            self._paint_row_labels(painter, downs, body, view, theme)
            self._paint_column_labels(painter, acrosses, body, theme)
        self._paint_heading(painter, view, body, theme)

    def _colours(self, table: Table, rows: Ints, columns: Ints, theme: Theme) -> tuple[Floats, Floats]:
        values = table.block(rows, columns)
        sizes = np.abs(values) if table.unit == "weight" else values
        colours = ramp(theme.ramp)[self._scale.places(sizes)]
        if table.unit == "weight":
            colours[values < 0] = ramp(theme.quiet_ramp)[self._scale.places(sizes[values < 0])]
        elif self._diagonal_scale is not None:
            on = rows[:, None] == columns
            colours[on] = ramp(theme.quiet_ramp)[self._diagonal_scale.places(values[on])]
        surface = QColor(theme.surface)
        colours[~np.isfinite(values) if table.unit == "log" else values == 0] = (
            surface.red(),
            surface.green(),
            surface.blue(),
        )
        return values, colours

    def _paint_cells(self, painter: QPainter, downs: range, acrosses: range, theme: Theme) -> None:
        rows, columns = self.rows[downs.start : downs.stop], self.columns[acrosses.start : acrosses.stop]
        values, colours = self._colours(self.table, rows, columns, theme)
        if self.earlier is not None and self.fade < 1:
            colours = (
                self.fade * colours + (1 - self.fade) * self._colours(self.earlier, rows, columns, theme)[1]
            )
        area = self._box(downs[0], acrosses[0]).united(self._box(downs[-1], acrosses[-1]))
        if painter.paintEngine().type() == QPaintEngine.Type.Raster or values.size > _MOST_EXPORTED_NUMBERS:
            painter.drawImage(area, _image(colours))
        else:  # viewers blur an enlarged image, so SVG and PDF get rectangles
            for down, across in np.ndindex(values.shape):
                painter.fillRect(
                    self._box(downs[down], acrosses[across]),
                    QColor(*colours[down, across].astype(int).tolist()),
                )
        if min(self.cell.width(), self.cell.height()) >= 9:
            painter.setPen(pen(theme.surface))
            xs, ys = (self._box(0, n).left() for n in acrosses), (self._box(n, 0).top() for n in downs)
            painter.drawLines(
                [QLineF(x, area.top(), x, area.bottom()) for x in xs]
                + [QLineF(area.left(), y, area.right(), y) for y in ys]
            )
        if self.cell.width() >= 0.72 * self._number_width and self.cell.height() >= 1.1 * self._small.size:
            self._paint_numbers(painter, downs, acrosses, values, is_dark(colours), theme)
        for item, colour in (*((each, theme.text) for each in self.marked), (self.selected, theme.accent)):
            if box := self.box_of(item):
                rounded(
                    painter,
                    box.adjusted(1, 1, -1, -1) if box.height() > 6 else box.adjusted(-2, -2, 2, 2),
                    None,
                    pen(colour, 2.5 if item == self.selected else 1.2),
                    2,
                )

    def _paint_numbers(
        self, painter: QPainter, downs: range, acrosses: range, values: Floats, dark: np.ndarray, theme: Theme
    ) -> None:
        unit, cramped = self.table.unit, self.cell.width() < self._number_width
        type_ = self._text if self.cell.width() > 1.2 * self._number_width else self._small
        for (down, across), value in np.ndenumerate(values):
            text = cell_text(float(value), unit)
            if cramped and type_.width(text) > self.cell.width() - 4:
                text = _shortened(float(value), lambda each: type_.width(each) <= self.cell.width() - 2)
            empty = value == (-np.inf if unit == "log" else 0)
            colour = theme.faint if empty else LIGHT.surface if dark[down, across] else DARK.window
            type_.draw(painter, self._box(downs[down], acrosses[across]), text, colour)

    def _total_text(self, total: float, checked: bool) -> tuple[str, bool]:
        wrong = checked and self.style.check_sums and abs(total - 1) > 1e-6
        text = (
            notation.number(total, 3 if abs(total - 1) > 5e-3 else 6)
            if self.table.unit == "probability"
            else cell_text(total, "count")
        )
        return "≠1 " * wrong + text, wrong

    def _paint_row_labels(
        self, painter: QPainter, downs: range, body: QRectF, view: QRectF, theme: Theme
    ) -> None:
        stride, chosen = (
            int(np.ceil(1.05 * self._text.size / self.cell.height())),
            self._shown_at(self.selected),
        )
        left, totals = view.left() + _PAD + 1.6 * self._text.size, self.table.row_totals
        for down in downs:
            y, height = self._box(down, 0).top(), self.cell.height()
            if down % stride or not body.top() + min(height / 2, 5) - 1 <= y + height / 2 <= body.bottom():
                continue
            colour = theme.accent if chosen and chosen[0] == down else theme.text
            self._text.draw(
                painter,
                QRectF(left, y, body.left() - left - _PAD, height),
                self.table.row_labels[self.rows[down]],
                colour,
                RIGHT,
            )
            if totals is not None:
                text, wrong = self._total_text(float(totals[self.rows[down]]), not self.table.by_column)
                self._small.draw(
                    painter,
                    QRectF(body.right(), y, self._right - _PAD, height),
                    text,
                    theme.accent if wrong else theme.muted,
                    RIGHT,
                )

    def _paint_column_labels(self, painter: QPainter, acrosses: range, body: QRectF, theme: Theme) -> None:
        em, width, totals = self._text.size, self.cell.width(), self.table.column_totals
        stride, chosen = int(np.ceil(1.05 * em / width)), self._shown_at(self.selected)
        height = self._top - (5.4 if self._legend_below else 3.9) * em
        for across in acrosses:
            x = self._box(0, across).left()
            if across % stride or not body.left() + (
                0 if self._upright else 0.3 * width
            ) <= x + width / 2 <= body.right() - (0 if self._upright else 0.3 * width):
                continue
            name, colour = (
                self.table.column_labels[self.columns[across]],
                theme.accent if chosen and chosen[1] == across else theme.text,
            )
            if self._upright:
                self._text.draw_upright(
                    painter, QRectF(x, body.top() - height, width, height - 4), name, colour, LEFT
                )
            else:
                type_ = self._text if self._text.width(name) <= width else self._tiny
                type_.draw(painter, QRectF(x, body.top() - height, width, height), name, colour)
            if totals is not None:
                text, wrong = self._total_text(float(totals[self.columns[across]]), self.table.by_column)
                fits: Callable[[str], bool] = lambda each: self._small.width(each) <= width - 1  # noqa: E731
                text = (
                    text
                    if fits(text)
                    else "≠1"
                    if wrong
                    else _shortened(float(totals[self.columns[across]]), fits)
                )
                self._small.draw(
                    painter,
                    QRectF(x, body.bottom(), width, self._bottom),
                    text,
                    theme.accent if wrong else theme.muted,
                )
        if totals is not None:
            self._small.draw(
                painter,
                QRectF(body.left() - 4 * em - _PAD, body.bottom(), 4 * em, self._bottom),
                "total",
                theme.muted,
                RIGHT,
            )
        if self.table.row_totals is not None:
            self._small.draw(
                painter,
                QRectF(body.right(), body.top() - 1.7 * em, self._right - _PAD, 1.7 * em),
                "total",
                theme.muted,
                RIGHT,
            )

    def _legends(self, theme: Theme) -> list[tuple[str, ColourScale, tuple[str, ...]]]:
        if self.table.unit == "weight":
            return [("−", self._scale, theme.quiet_ramp), ("+", self._scale, theme.ramp)]
        if self._diagonal_scale is not None:
            return [("right", self._diagonal_scale, theme.quiet_ramp), ("wrong", self._scale, theme.ramp)]
        return [(f"{self._scale.curve} scale" if self._scale.curve else "", self._scale, theme.ramp)]

    def _legend_texts(self, name: str, scale: ColourScale) -> tuple[str, str]:
        return f"{name}  {notation.number(scale.low, 2)}".strip(), notation.number(scale.high, 2)

    def _legend_width(self) -> float:
        return sum(
            self._small.width(" ".join(self._legend_texts(name, scale))) + 5.5 * self._text.size
            for name, scale, _ in self._legends(LIGHT)
        )

    def _paint_heading(self, painter: QPainter, view: QRectF, body: QRectF, theme: Theme) -> None:
        em, width = self._text.size, min(view.width(), self.size().width())
        self._bold.draw(
            painter,
            QRectF(view.left() + _PAD, view.top(), view.width() - 2 * _PAD, 2.4 * em),
            isolated(self.title),
            theme.text,
            LEFT,
        )
        x = view.left() + (_PAD if self._legend_below else width - self._legend_width())
        y = view.top() + (2.2 if self._legend_below else 0.5) * em
        for name, scale, anchors in self._legends(theme):
            low, high = self._legend_texts(name, scale)
            self._small.draw(painter, QRectF(x, y, self._small.width(low), 1.4 * em), low, theme.muted, LEFT)
            x += self._small.width(low) + 4
            painter.drawImage(QRectF(x, y + 0.35 * em, 4 * em, 0.7 * em), _image(ramp(anchors)[None]))
            self._small.draw(
                painter, QRectF(x + 4 * em + 4, y, self._small.width(high), 1.4 * em), high, theme.muted, LEFT
            )
            x += 5 * em + self._small.width(high) + 4
        y = view.top() + (3.9 if self._legend_below else 2.4) * em
        self._small.draw(
            painter,
            QRectF(body.left(), y, max(body.width(), 12 * em), 1.5 * em),
            self.table.column_title,
            theme.muted,
        )
        self._small.draw_upright(
            painter,
            QRectF(view.left() + _PAD, body.top(), 1.4 * em, max(body.height(), 6 * em)),
            self.table.row_title,
            theme.muted,
        )


def _shortened(value: float, fits: Callable[[str], bool]) -> str:
    """Fewer digits, never a wrong number."""
    forms = [notation.number(value, digits) for digits in (2, 1)]
    forms = [
        each
        for form in forms
        for each in (form, form.removeprefix("0") if form.startswith("0.") else form.replace(",", ""))
    ]
    return next(filter(fits, forms + ([f"{value / 1000:.0f}k"] if value >= 1000 else [])), "")
