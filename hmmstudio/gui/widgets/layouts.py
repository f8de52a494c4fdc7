"""Rows, columns and cards on the 8 px grid."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QLayoutItem, QSizePolicy, QSplitter, QWidget

from hmmstudio.gui.theme import GRID
from hmmstudio.gui.widgets.controls import with_role

Part = QWidget | QLayout | None  # None is a stretch


def _box(
    direction: QBoxLayout.Direction, parts: tuple[Part, ...], grow: Part, margin: int, spacing: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


def row(*parts: Part, grow: Part = None, margin: int = 0, spacing: int = GRID) -> QBoxLayout:
    """Left to right. `grow` takes the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, grow, margin, spacing)


def column(*parts: Part, grow: Part = None, margin: int = 0, spacing: int = GRID) -> QBoxLayout:
    """Top to bottom. `grow` takes the spare room."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, grow, margin, spacing)


def holder(layout: QLayout) -> QWidget:
    """A layout as a widget."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class Backstage(QWidget):
    """Holds controls that prepare or export. An audience needs the room more, so presenting hides them."""


def backstage(*parts: QWidget, spacing: int = GRID) -> Backstage:
    """In a row."""
    widget = Backstage()
    widget.setLayout(row(*parts, spacing=spacing))
    return widget


def card(content: QWidget | QLayout) -> QFrame:
    """The content in a frame with round corners."""
    frame = with_role(QFrame(), "card")
    frame.setLayout(column(content, grow=content, margin=4))
    return frame


def splitter(*parts: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Each part with its share of the room."""
    widget = QSplitter(Qt.Orientation.Horizontal)
    if vertical:
        widget.setOrientation(Qt.Orientation.Vertical)
    widget.setHandleWidth(GRID)
    widget.setChildrenCollapsible(False)
    for part, _ in parts:
        widget.addWidget(part)
    widget.setSizes([1000 * share for _, share in parts])
    return widget


class Toolbar(QLayout):
    """A row that wraps when room is short. Parts after None keep to the right; `grow` takes what is left."""

    def __init__(self, *parts: QWidget | None, grow: QWidget | None = None) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._grow = grow
        self._right: tuple[QWidget | None, ...] = ()
        if None in parts:
            self._right = parts[parts.index(None) + 1 :]
        self.setContentsMargins(0, 0, 0, 0)
        for part in filter(None, parts):
            self.addWidget(part)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        if 0 <= index < len(self._items):
            return self._items[index]
        return None

    def takeAt(self, index: int) -> QLayoutItem | None:
        if 0 <= index < len(self._items):
            return self._items.pop(index)
        return None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation.Horizontal

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max(sum(self._height(line) + GRID for line in self._lines(width)) - GRID, 0)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def minimumSize(self) -> QSize:
        shown = [item for item in self._items if not item.isEmpty()]
        return QSize(
            min(max((item.minimumSize().width() for item in shown), default=0), 200), self._height(shown)
        )

    @staticmethod
    def _height(line: list[QLayoutItem]) -> int:
        return max((item.sizeHint().height() for item in line), default=0)

    def _width(self, item: QLayoutItem) -> int:
        if item.widget() is self._grow:
            return item.minimumSize().width()
        return item.sizeHint().width()

    def _lines(self, width: int) -> list[list[QLayoutItem]]:
        lines: list[list[QLayoutItem]] = []
        used = width
        for item in (item for item in self._items if not item.isEmpty()):
            if used + self._width(item) > width or not lines:
                lines.append([])
                used = 0
            lines[-1].append(item)
            used += self._width(item) + GRID
        return lines

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        y = rect.y()
        for line in self._lines(rect.width()):
            x = rect.x()
            height = self._height(line)
            spare = max(rect.width() - sum(self._width(item) + GRID for item in line) + GRID, 0)
            for item in line:
                width = min(self._width(item), rect.width())
                own_height = item.sizeHint().height()
                if item.widget() is self._grow:
                    width += spare
                    spare = 0
                elif item.widget() in self._right:
                    x += spare
                    spare = 0
                item.setGeometry(QRect(x, y + (height - own_height) // 2, width, own_height))
                x += width + GRID
            y += height + GRID


def toolbar(*parts: QWidget | None, grow: QWidget | None = None) -> QWidget:
    """A Toolbar as a widget, no taller than it needs."""
    widget = holder(Toolbar(*parts, grow=grow))
    widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
    return widget
