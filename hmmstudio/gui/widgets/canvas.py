"""Shows any figure, with scrolling, zoom, selection and the keyboard. Only what is in view is painted."""

from collections.abc import Callable, Hashable
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QLineEdit, QScrollBar, QToolTip, QWidget

from hmmstudio.gui import theme
from hmmstudio.gui.figures.drawing import CENTRE, Figure, centred_on, faded, mirror, pen, rounded
from hmmstudio.gui.widgets.controls import IconButton, tip, with_role
from hmmstudio.gui.widgets.layouts import backstage

_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_ZOOM_KEYS = {"+": 1, "=": 1, "-": -1, "0": 0}
_NOTCH = 120  # of a mouse wheel, in eighths of a degree
_SCROLLBAR = 10


def _set_range(bar: QScrollBar, whole: float, room: float) -> None:
    bar.setRange(0, min(max(round(whole - room), 0), 2**31 - 1))
    bar.setPageStep(int(room))
    bar.setSingleStep(24)


def _scroll_to(bar: QScrollBar, low: float, high: float, start: float, stop: float) -> None:
    """Bring the stretch from `low` to `high` between `start` and `stop`, with a margin."""
    if low < start:
        bar.setValue(bar.value() + round(low - start - 16))
    elif high > stop and high - low < stop - start:
        bar.setValue(bar.value() + round(high - stop + 64))


class _Editor(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() != Qt.Key.Key_Escape:
            event.accept()  # or the Enter that commits a value would reach the canvas and reopen the field


class Canvas(QAbstractScrollArea):
    """Signals carry the figure's items."""

    selected = Signal(object)
    activated = Signal(object)  # by a double click or Enter
    menu_wanted = Signal(object, QPoint)
    typed = Signal(object, str)  # the selected item, and the key that starts editing it

    def __init__(self, name: str, scales: tuple[float, float] = (1.0, 1.0)) -> None:
        """`scales` bounds how far the figure is shrunk or enlarged to fill the room."""
        super().__init__()
        with_role(self, "plain").setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.figure: Figure | None = None
        self.takes_typing = False
        self.first_keys = "0123456789.,-"  # that start the editing of an item
        self.editor: QLineEdit | None = None
        self._placeholder = ""
        self._least_scale, self._greatest_scale = scales
        self._scale = 1.0
        self._chosen_scale = 0.0  # by zooming; 0 fits the figure to the room
        self._grabbed: QPointF | None = None

    def minimumSizeHint(self) -> QSize:
        return QSize(96, 64)

    def show_figure(self, figure: Figure, keep_place: bool = False) -> None:
        """Scrolled to its start, unless `keep_place`."""
        self.close_editor()
        self.figure = figure
        self.horizontalScrollBar().setInvertedAppearance(figure.is_mirrored)
        self.refit()
        if not keep_place:
            self.horizontalScrollBar().setValue(0)
            self.verticalScrollBar().setValue(0)

    def show_message(self, message: str) -> None:
        """In place of a figure."""
        self.close_editor()
        self.figure = None
        self._placeholder = message
        self.refit()

    @property
    def room(self) -> QSizeF:
        """What a figure may fill, allowing for the scroll bars."""
        return QSizeF(max(self.width() - _SCROLLBAR, 1), max(self.height() - _SCROLLBAR, 1))

    def refit(self) -> None:
        """Lay the figure out again, after it or the room has changed."""
        size = QSizeF(0, 0)
        if self.figure is not None:
            self.figure.fit(self.room / (self._chosen_scale or 1.0))
            size = self.figure.size()
            self._scale = self._chosen_scale or self._filling_scale(size)
        _set_range(self.horizontalScrollBar(), size.width() * self._scale, self.room.width())
        _set_range(self.verticalScrollBar(), size.height() * self._scale, self.room.height())
        self.viewport().update()

    def _filling_scale(self, size: QSizeF) -> float:
        across = self.room.width() / max(size.width(), 1)
        down = self.room.height() / max(size.height(), 1)
        if across < self._least_scale:  # it will scroll sideways anyway
            across = 1.0
        return min(max(min(across, down), self._least_scale), self._greatest_scale)

    def zoom(self, steps: float) -> None:
        """1 is a step in, -1 a step out, and 0 fits the figure to the room."""
        bars = self.horizontalScrollBar(), self.verticalScrollBar()
        places = [bar.value() / (bar.maximum() + bar.pageStep()) for bar in bars]
        self._change_zoom(steps)
        self.refit()
        for bar, place in zip(bars, places, strict=True):
            bar.setValue(round(place * (bar.maximum() + bar.pageStep())))

    def _change_zoom(self, steps: float) -> None:
        self._chosen_scale = 0.0
        if steps:
            self._chosen_scale = min(max(self._scale * 1.25**steps, 0.2), 4.0)

    def zoom_buttons(self) -> QWidget:
        """Zoom out, zoom in and fit, for a toolbar."""
        buttons = [("minus", "Zoom out", -1), ("plus", "Zoom in", 1), ("fit", "Fit", 0)]
        return backstage(
            *(IconButton(icon, name, partial(self.zoom, n)) for icon, name, n in buttons), spacing=0
        )

    @property
    def view(self) -> QRectF:
        """What shows, in the figure's own coordinates."""
        corner = QPointF(self.horizontalScrollBar().value(), self.verticalScrollBar().value())
        return QRectF(corner / self._scale, QSizeF(self.viewport().size()) / self._scale)

    @property
    def _direction(self) -> int:
        """1 if the figure's x grows to the right on screen, and -1 if to the left."""
        if self.figure is not None and self.figure.is_mirrored:
            return -1
        return 1

    def _box_in_view(self, item: Hashable) -> QRectF | None:
        """In pixels from the corner of the view, before any mirroring."""
        if self.figure is None or (box := self.figure.box_of(item)) is None:
            return None
        return QRectF((box.topLeft() - self.view.topLeft()) * self._scale, box.size() * self._scale)

    def box_on_screen(self, item: Hashable) -> QRectF | None:
        """Where the item is, in the viewport's pixels."""
        box = self._box_in_view(item)
        if box is not None and self._direction < 0:
            box.moveLeft(self.viewport().width() - box.right())
        return box

    def item_at(self, point: QPointF) -> Hashable | None:
        """The item under a point of the viewport."""
        if self.figure is None:
            return None
        return self.figure.item_at(self.in_figure(point), self.view)

    def in_figure(self, point: QPointF) -> QPointF:
        """From the viewport's pixels to the figure's own coordinates."""
        if self._direction < 0:
            point = QPointF(self.viewport().width() - point.x(), point.y())
        return self.view.topLeft() + point / self._scale

    def _selected_item(self) -> Hashable | None:
        if self.figure is None:
            return None
        return self.figure.selected

    def select(self, item: Hashable | None, announce: bool = False) -> None:
        """Mark the item and scroll to it. With `announce`, emit `selected`."""
        if self.figure is not None:
            self.figure.selected = item
            self.viewport().update()
            if item is not None:
                self.reveal(item)
                self.setAccessibleDescription(self.figure.describe(item))
                if announce:
                    self.selected.emit(item)

    def reveal(self, item: Hashable) -> None:
        """Scroll the item into view."""
        if self.figure is None or (box := self._box_in_view(item)) is None:
            return
        covered = self.figure.sticky() * self._scale
        _scroll_to(self.horizontalScrollBar(), box.left(), box.right(), covered.width(), self.room.width())
        _scroll_to(self.verticalScrollBar(), box.top(), box.bottom(), covered.height(), self.room.height())

    def edit(self, item: Hashable, text: str, commit: Callable[[str], object], replace: bool = False) -> None:
        """A field over the item. Enter or leaving it commits; Escape does not."""
        self.close_editor()
        if (box := self.box_on_screen(item)) is None:
            return
        editor = self.editor = _Editor(text, self.viewport())
        with_role(editor, "cell").setAccessibleName("Value")
        editor.setAlignment(CENTRE)
        size = QSizeF(max(box.width(), 6 * self.fontMetrics().height()), editor.sizeHint().height())
        place = centred_on(box.center(), size)
        place.moveLeft(max(min(place.left(), self.viewport().width() - size.width()), 0))
        editor.setGeometry(place.toRect())

        def finish() -> None:
            if self.editor is editor:
                self.close_editor()
                if editor.text().strip() and (editor.text() != text or not replace):
                    commit(editor.text())

        editor.editingFinished.connect(finish)
        editor.returnPressed.connect(finish)
        editor.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        editor.show()
        editor.setFocus()
        if replace:
            editor.selectAll()

    def close_editor(self) -> None:
        """Without committing its text."""
        if (editor := self.editor) is not None:
            self.editor = None
            if editor.hasFocus():
                self.setFocus()
            editor.hide()
            editor.deleteLater()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(colours.surface))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.figure is None:
                painter.setPen(QColor(colours.muted))
                painter.drawText(
                    self.viewport().rect().adjusted(24, 8, -24, -8),
                    CENTRE | Qt.TextFlag.TextWordWrap,
                    self._placeholder,
                )
                return
            if self.figure.is_mirrored:
                mirror(painter, self.viewport().width())
            painter.scale(self._scale, self._scale)
            painter.translate(-self.view.topLeft())
            painter.setClipRect(self.view)  # tells Type.draw where the edges are
            self.figure.paint(painter, self.view, colours)
            if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
                rounded(
                    painter, self.view.adjusted(0.5, 0.5, -0.5, -0.5), None, pen(faded(colours.accent, 0.5))
                )

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.close_editor()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refit()

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or event.type() != QEvent.Type.ToolTip:
            return super().viewportEvent(event)
        item = self.item_at(QPointF(event.pos()))
        text = ""
        if self.figure is not None and item is not None:
            text = self.figure.describe(item)
        QToolTip.showText(event.globalPos(), tip(text), self)
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()
        item = self.item_at(event.position())
        if item is not None and event.button() == Qt.MouseButton.LeftButton:
            self.clicked_on(item)

    def clicked_on(self, item: Hashable) -> None:
        """What a left click does."""
        self.select(item, announce=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is None:
            return
        moved = (self._grabbed - event.position()).toPoint()
        if moved.manhattanLength() > 3:
            self._grabbed = event.position()
            self.horizontalScrollBar().setValue(
                self.horizontalScrollBar().value() + self._direction * moved.x()
            )
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + moved.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grabbed = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (item := self.item_at(event.position())) is not None:
            self.activated.emit(item)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        item = self._selected_item()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            item = self.item_at(QPointF(event.pos()))
        if item is not None:
            self.menu_wanted.emit(item, event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        zooms = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        if zooms and turn.y():  # a trackpad sends a notch in many small parts
            self.zoom(turn.y() / _NOTCH)
        elif not self.verticalScrollBar().maximum():
            self.horizontalScrollBar().setValue(
                self.horizontalScrollBar().value() - turn.y() - self._direction * turn.x()
            )
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.editor is not None:
            if key == Qt.Key.Key_Escape:
                self.close_editor()
            return
        item = self._selected_item()
        target = None
        if self.figure is not None and key in _ARROWS:
            across, down = _ARROWS[key]
            target = self.figure.neighbour(item, self._direction * across, down)
        if target is not None:
            self.select(target, announce=True)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and item is not None:
            self.activated.emit(item)
        elif self.takes_typing and item is not None and event.text() and event.text() in self.first_keys:
            self.typed.emit(item, event.text())
        elif event.text() in _ZOOM_KEYS:
            self.zoom(_ZOOM_KEYS[event.text()])
        else:
            super().keyPressEvent(event)
