"""A sheet of text and numbers, sortable by any column."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from hmmstudio.core import notation
from hmmstudio.core.storage.export.tables import readable_cell
from hmmstudio.core.table import Cell, Sheet
from hmmstudio.gui import theme
from hmmstudio.gui.figures.drawing import LEFT, RIGHT, elided, isolated
from hmmstudio.gui.widgets.controls import tip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_MARGINS = 20  # beside a cell's text: the style sheet's padding and Qt's own


def _largest_first(cell: float | None) -> float:
    if cell is None or math.isnan(cell):
        return math.inf
    return -cell


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.sheet = Sheet("", (), [])
        self.rows: list[Sequence[Cell]] = []
        self.order: Sequence[int] = []
        self.link_column: int | None = None

    def load(self, sheet: Sheet) -> None:
        self.beginResetModel()
        self.sheet = sheet
        self.rows = list(sheet.rows)
        self.order = range(len(self.rows))
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.sheet.header)

    def text(self, row: int, column: int) -> str:
        cell = self.rows[self.order[row]][column]
        is_rate = self.sheet.header[column] in self.sheet.rates
        return isolated(notation.shortened(readable_cell(cell, is_rate), 400))

    def _alignment(self, column: int) -> int:
        if not self.rows or isinstance(self.rows[0][column], str):
            return int(LEFT)
        return int(RIGHT)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(self.text(index.row(), index.column()))
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(index.column())
        if role == Qt.ItemDataRole.ForegroundRole and index.column() == self.link_column:
            return QColor(theme.current().second)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.sheet.header):
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            return self.sheet.header[section]
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(section)
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if not 0 <= column < len(self.sheet.header) or not self.rows:
            return
        cells: list[Any] = [row[column] for row in self.rows]
        keys: list[Any]
        if any(isinstance(cell, str) for cell in cells):
            keys = [str(cell).casefold() for cell in cells]
        else:
            keys = [_largest_first(cell) for cell in cells]
        self.beginResetModel()
        self.order = sorted(
            range(len(keys)), key=keys.__getitem__, reverse=order == Qt.SortOrder.DescendingOrder
        )
        self.endResetModel()


class _WholeNumbers(QStyledItemDelegate):
    """Qt would cut a cell's text anywhere: at the end of its column, and at the edge of the view."""

    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = QStyleOptionViewItem(option)
        self.initStyleOption(cell, index)
        if notation.has_number(cell.text):
            box = cell.rect
            box.setLeft(max(box.left(), 0))
            box.setRight(min(box.right(), self._view.viewport().width() - 1))
            cell.rect = box
            cell.text = elided(cell.text, QFontMetricsF(cell.font), box.width() - _MARGINS)
            cell.textElideMode = Qt.TextElideMode.ElideNone
        self._view.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, cell, painter, self._view)


class SheetView(QTableView):
    """Signals give a row's number in the sheet, whatever the sorting."""

    chosen = Signal(int)
    opened = Signal(int)
    link_followed = Signal(int)  # by a click on its cell in the column of links, or by Space

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setItemDelegate(_WholeNumbers(self))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.setSortingEnabled(True)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.clicked.connect(self._follow_link)
        self.doubleClicked.connect(lambda index: self.opened.emit(self._rows.order[index.row()]))

    @property
    def sheet(self) -> Sheet:
        """As it was given, whatever the sorting."""
        return self._rows.sheet

    def sorted_sheet(self) -> Sheet:
        """The sheet with its rows in the order shown."""
        return replace(self.sheet, rows=[self._rows.rows[row] for row in self._rows.order])

    def selected_rows(self) -> list[int]:
        """By their numbers in the sheet."""
        return [self._rows.order[index.row()] for index in self.selectionModel().selectedRows()]

    def _announce(self) -> None:
        for row in self.selected_rows()[:1]:
            self.chosen.emit(row)

    def _follow_link(self, index: Index) -> None:
        if index.column() == self._rows.link_column:
            self.link_followed.emit(self._rows.order[index.row()])

    def show_sheet(self, sheet: Sheet, link_column: int | None = None) -> None:
        """Unsorted, with columns as wide as their texts."""
        self._rows.link_column = link_column
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._rows.load(sheet)
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 10)
        count = len(sheet.rows)
        # The first rows, and some from all the way down, where the numbers may be longer.
        sample = {*range(min(count, 40)), *range(count - 1, 0, -(count // 20 + 1))}
        for column, name in enumerate(sheet.header):
            texts = [name + "  ", *(self._rows.text(row, column) for row in sample)]
            self.setColumnWidth(
                column, min(max(map(metrics.horizontalAdvance, texts)), 26 * metrics.height()) + 24
            )
        self.horizontalHeader().setStretchLastSection(
            bool(sheet.rows) and isinstance(self._rows.rows[0][-1], str)
        )

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dx:
            self.viewport().update()  # other cells are now at the edges

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.selected_rows():
            self.opened.emit(self.selected_rows()[0])
        elif event.key() == Qt.Key.Key_Space and self._rows.link_column is not None and self.selected_rows():
            self.link_followed.emit(self.selected_rows()[0])
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt would ask Python for every row in turn."""
