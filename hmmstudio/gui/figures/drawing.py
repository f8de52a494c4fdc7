"""What a figure is, and the few strokes that figures share.

A figure only paints. The same code draws it on screen, into a PNG, and into SVG or PDF.
"""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from itertools import chain

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QApplication

from hmmstudio.core import notation
from hmmstudio.core.prefixes import shared_length
from hmmstudio.gui.theme import Theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_OPPOSITE = {LEFT: RIGHT, RIGHT: LEFT}
_PLAIN = int(Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip)
_LONGEST_TEXT = 200
_RIGHT_TO_LEFT = ("R", "AL")  # Unicode's classes for Hebrew and Arabic letters
_LEFT_TO_RIGHT_MARK = "\u200e"


def elided(text: str, metrics: QFontMetricsF, width: float) -> str:
    """As much of the text as fits the width, and never part of a number."""
    if metrics.horizontalAdvance(text) <= width + 1:
        return text
    cut = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
    if not cut:
        return ""
    return notation.shortened(text, shared_length(text, cut))


def _drawable(text: str) -> str:
    return notation.visible(notation.shortened(text, _LONGEST_TEXT))


class Type:
    """The application's typeface at one size. Sizes are in pixels, so that every device agrees."""

    def __init__(self, scale: float = 1.0, bold: bool = False) -> None:
        self.font = QApplication.font()
        pixels_per_point = QApplication.primaryScreen().logicalDotsPerInchY() / 72  # 1 on macOS, else 4/3
        self.font.setPixelSize(round(self.font.pointSizeF() * pixels_per_point * scale))
        self.font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        self.font.setWeight(QFont.Weight.Normal)
        if bold:
            self.font.setWeight(QFont.Weight.DemiBold)
        self.metrics = QFontMetricsF(self.font)
        self.size = self.font.pixelSize()
        self._widths: dict[str, float] = {}

    def width(self, text: str) -> float:
        """Of the text as `draw` would write it."""
        if text not in self._widths:
            self._widths[text] = self.metrics.horizontalAdvance(_drawable(text))
        return self._widths[text]

    def widest(self, texts: Iterable[str]) -> float:
        """The width of the widest text, or 0."""
        return max(map(self.width, texts), default=0.0)

    def draw(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        colour: str | QColor,
        align: Qt.AlignmentFlag = CENTRE,
    ) -> None:
        """All text in figures is drawn here, so that no number is cut by its box or by the painter's clip."""
        text = _drawable(text)
        if painter.hasClipping() and notation.has_number(text):
            clip = painter.clipBoundingRect()
            box = QRectF(box)
            box.setLeft(max(box.left(), clip.left()))
            box.setRight(min(box.right(), clip.right()))
        text = elided(text, self.metrics, box.width())
        painter.setFont(self.font)
        painter.setPen(QColor(colour))
        if painter.transform().determinant() > 0:
            painter.drawText(box, int(align) | _PLAIN, text)
            return
        painter.save()  # the figure is mirrored, but its letters must not be
        mirror(painter, box.left() + box.right())
        painter.drawText(box, int(_OPPOSITE.get(align, align)) | _PLAIN, text)
        painter.restore()

    def draw_upright(
        self, painter: QPainter, box: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = CENTRE
    ) -> None:
        """Reading upwards."""
        painter.save()
        painter.translate(box.bottomLeft())
        painter.rotate(-90)
        self.draw(painter, QRectF(0, 0, box.height(), box.width()), text, colour, align)
        painter.restore()


def mirror(painter: QPainter, width: float) -> None:
    """From now on, what is painted at x appears at width − x."""
    painter.translate(width, 0)
    painter.scale(-1, 1)


def pen(colour: str | QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """With round ends and corners."""
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def faded(colour: str, opacity: float) -> QColor:
    """The colour at an opacity from 0 to 1."""
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def rounded(
    painter: QPainter, box: QRectF, fill: str | QColor | None, outline: QPen | None = None, radius: float = 4
) -> None:
    """A box with round corners. The fill and the outline are each optional."""
    painter.setPen(outline or QPen(Qt.PenStyle.NoPen))
    if fill is None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box, radius, radius)


def centred_on(point: QPointF, size: QSizeF) -> QRectF:
    """A box of this size around the point."""
    return QRectF(point - QPointF(size.width(), size.height()) / 2, size)


def is_right_to_left(words: Iterable[str]) -> bool:
    """The first letter that has a direction decides."""
    for letter in chain.from_iterable(words):
        direction = unicodedata.bidirectional(letter)
        if direction == "L":
            return False
        if direction in _RIGHT_TO_LEFT:
            return True
    return False


def isolated(text: str) -> str:
    """Keeps each right-to-left word in its place inside a left-to-right formula."""
    if text.isascii():
        return text
    runs_leftwards = [unicodedata.bidirectional(letter) in _RIGHT_TO_LEFT for letter in text]
    if not any(runs_leftwards):
        return text
    parts = [_LEFT_TO_RIGHT_MARK]
    for n, letter in enumerate(text):
        if letter in "|,])→" and any(runs_leftwards[max(n - 3, 0) : n]):
            parts.append(_LEFT_TO_RIGHT_MARK)
        parts.append(letter)
    return "".join(parts) + _LEFT_TO_RIGHT_MARK


class Figure(ABC):
    """Items are whatever can be selected: cells, bars, sentences."""

    title = ""
    selected: Hashable | None = None
    is_mirrored = False  # it lays itself out from left to right, and is shown from right to left

    @abstractmethod
    def size(self) -> QSizeF:
        """Of the whole figure, as it was last fitted."""

    @abstractmethod
    def paint(self, painter: QPainter, view: QRectF, theme: Theme) -> None:
        """`view` is the part that shows. Headers stick to its edges."""

    def fit(self, room: QSizeF | None) -> None:  # noqa: B027
        """Lay out for this much room; None is for export, where there is as much as it takes."""

    def item_at(self, point: QPointF, view: QRectF) -> Hashable | None:
        """The item under a point, in the figure's own coordinates."""
        return None

    def box_of(self, item: Hashable) -> QRectF | None:
        """Where the item is, if it is shown."""
        return None

    def neighbour(self, item: Hashable | None, across: int, down: int) -> Hashable | None:
        """Where an arrow key leads."""
        return None

    def describe(self, item: Hashable) -> str:
        """Plain text for a tooltip and for screen readers."""
        return ""

    def sticky(self) -> QSizeF:
        """The width and height that the headers cover."""
        return QSizeF(0, 0)
