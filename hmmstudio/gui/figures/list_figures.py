"""Figures that are long lists, such as bars. Items are row numbers."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.evaluation.confusion import Confusion
from hmmstudio.core.notation import percent
from hmmstudio.gui.figures.drawing import LEFT, RIGHT, Figure, Type, pen, rounded
from hmmstudio.gui.theme import Theme

PAD = 8
_EXPORT_WIDTH = 560.0


class ListFigure(Figure):
    """`length` rows of equal height, beneath a header of height `top`."""

    length: int
    row_height: float
    top = 0.0
    width = _EXPORT_WIDTH

    def fit(self, room: QSizeF | None) -> None:
        self.width = _EXPORT_WIDTH
        if room is not None:
            self.width = room.width()

    def size(self) -> QSizeF:
        return QSizeF(self.width, self.top + self.length * self.row_height + 4)

    def sticky(self) -> QSizeF:
        return QSizeF(0, self.top)

    def box_of(self, item: Hashable) -> QRectF:
        return QRectF(0, self.top + cast(int, item) * self.row_height, self.width, self.row_height)

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        row = int((point.y() - self.top) // self.row_height)
        if point.y() < view.top() + self.top or row >= self.length:
            return None
        return row

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        if not down or not self.length:
            return None
        if item is None:
            return 0
        return min(max(cast(int, item) + down, 0), self.length - 1)

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        first = int(view.top() // self.row_height)
        last = int((view.bottom() - self.top) // self.row_height)
        painter.save()
        painter.setClipRect(view.adjusted(0, self.top, 0, 0))
        for row in range(first, min(last + 1, self.length)):
            if row == self.selected:
                rounded(painter, self.box_of(row), theme.soft)
            self.paint_row(painter, row, self.box_of(row), theme)
        painter.restore()

    @abstractmethod
    def paint_row(self, painter: QPainter, row: int, box: QRectF, theme: Theme) -> None:
        """Paint one row into its box."""


class BarsFigure(ListFigure):
    """The last series is the main one: its bar is thickest, and its values are written out."""

    def __init__(
        self,
        title: str,
        labels: Sequence[str],
        series: dict[str, Floats],
        text: Callable[[float], str],
        full: float | None = None,
    ) -> None:
        """Each series is (labels,). `text` writes a value, and `full` is the value of a full-length bar."""
        self.title = title
        self.labels = labels
        self.series = series
        self.length = len(labels)
        self._text = text
        self._type = Type(0.92)
        self._small = Type(0.85)
        self._bold = Type(bold=True)
        self._main = list(series.values())[-1]
        self._full = full or float(self._main[np.isfinite(self._main)].max(initial=0)) or 1.0

        em = self._type.size
        if len(series) == 1:
            self.row_height = 1.9 * em
            self.top = 2.4 * em
            self._thicknesses = [0.9 * em]
        else:
            self.row_height = 2.3 * em
            self.top = 4.1 * em
            self._thicknesses = [0.22 * em] * (len(series) - 1) + [0.7 * em]
        self._label_width = min(self._type.widest(sorted(labels, key=len)[-10:]) + 2, 7 * em)
        texts = [text(value) for value in self._main[:2000].tolist()]
        self._value_width = self._small.widest([text(self._full), *sorted(texts, key=len)[-10:]]) + 2

    def _colours(self, theme: Theme) -> list[str]:
        """One for each series."""
        thin = [theme.text, theme.faint] * len(self.series)
        return [*thin[: len(self.series) - 1], theme.ramp[1]]

    def describe(self, item: Hashable) -> str:
        row = cast(int, item)
        lines = [self.labels[row], meaning(self.labels[row])]
        for name, values in self.series.items():
            lines.append(f"{name}: {self._text(float(values[row]))}")
        return "\n".join(filter(None, lines))

    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        super().paint(painter, view, theme)
        box = QRectF(PAD, view.top(), self.width - 2 * PAD, 2.4 * self._type.size)
        self._bold.draw(painter, box, self.title, theme.text, LEFT)
        if len(self.series) > 1:
            self._paint_key(painter, view.top(), theme)

    def _paint_key(self, painter: QPainter, top: float, theme: Theme) -> None:
        em = self._type.size
        x = float(PAD)
        for name, colour, bar in zip(self.series, self._colours(theme), self._thicknesses, strict=True):
            thickness = min(bar, 0.6 * em)
            rounded(painter, QRectF(x, top + 3 * em - thickness / 2, em, thickness), colour, radius=1)
            self._small.draw(
                painter, QRectF(x + em + 4, top + 2.3 * em, 8 * em, 1.4 * em), name, theme.muted, LEFT
            )
            x += 1.8 * em + self._small.width(name)

    def paint_row(self, painter: QPainter, row: int, box: QRectF, theme: Theme) -> None:
        place = QRectF(PAD, box.top(), self._label_width, box.height())
        self._type.draw(painter, place, self.labels[row], theme.text, RIGHT)

        left = 2 * PAD + self._label_width
        right = self.width - 1.5 * PAD - self._value_width
        y = box.center().y() - (sum(self._thicknesses) + 2 * (len(self.series) - 1)) / 2
        bars = zip(self.series.values(), self._colours(theme), self._thicknesses, strict=True)
        for values, colour, thickness in bars:
            if values[row] > 0:
                length = max((right - left) * min(values[row] / self._full, 1), 1.5)
                rounded(painter, QRectF(left, y, length, thickness), colour, radius=1.5)
            y += thickness + 2

        place = QRectF(right, box.top(), self.width - right - PAD, box.height())
        self._small.draw(painter, place, self._text(float(self._main[row])), theme.muted, RIGHT)


def scores_figure(confusion: Confusion, beta: float = 1.0, limit: int | None = None) -> BarsFigure:
    """Precision, recall and F of the first `limit` tags."""
    scores = confusion.scores(beta)
    series = {"precision": scores.precision, "recall": scores.recall, f"F{beta:g}": scores.f}
    return BarsFigure("Scores per tag", confusion.labels[:limit], series, percent, full=1.0)


def bracket(painter: QPainter, one: float, other: float, y: float, colour: str) -> None:
    """Underlines a span between two x coordinates, in either order."""
    left = min(one, other) + 2
    right = max(one, other) - 2
    painter.setPen(pen(colour, 1.2))
    painter.drawLines(
        [QLineF(left, y - 4, left, y), QLineF(left, y, right, y), QLineF(right, y, right, y - 4)]
    )
