"""A heat map that can be sorted, narrowed by a search, zoomed, and faded from one table to the next."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, cast

import numpy as np
from PySide6.QtCore import QVariantAnimation, Signal

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.table import Table
from hmmstudio.gui.figures.matrix_figure import HEADER, Entry, MatrixFigure, MatrixStyle
from hmmstudio.gui.widgets.canvas import Canvas

_FADE_MILLISECONDS = 220


class _Order(NamedTuple):
    rows: Ints
    columns: Ints


class MatrixView(Canvas):
    """Shows one table at a time."""

    hidden_tag_wanted = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.table: Table | None = None
        self._style = MatrixStyle()
        self._query = ""
        self._hidden: frozenset[str] = frozenset()
        self._natural = _Order(np.arange(0), np.arange(0))
        self._order = self._natural
        self._sorted_by: Entry | None = None
        self._magnification: float | None = None
        self._fading = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_FADE_MILLISECONDS)
        self._fading.valueChanged.connect(self._fade_to)

    @property
    def matrix(self) -> MatrixFigure | None:
        """The heat map, unless a message stands in its place."""
        if isinstance(self.figure, MatrixFigure):
            return self.figure
        return None

    def show_table(
        self,
        table: Table,
        style: MatrixStyle | None = None,
        rows: Ints | None = None,
        columns: Ints | None = None,
        fade: bool = False,
    ) -> None:
        """A table with the same labels as the last keeps its order, zoom, selection and place."""
        before = self.matrix
        same = before is not None and _same_labels(before.table, table)
        if before is not None and style is not None and style.renamed_rows:
            same = before.table.shape == table.shape
        if rows is None:
            rows = np.arange(len(table.row_labels))
        if columns is None:
            columns = np.arange(len(table.column_labels))
        self.table = table
        self._style = style or MatrixStyle()
        self._natural = _Order(rows, columns)
        if not same:
            self._magnification = None
        if not same or len(self._order.rows) != len(rows):
            self._sorted_by = None
        if self._sorted_by is None:
            self._order = self._natural
        self._rebuild(keep_place=same)
        if same and before and self.matrix:
            self.matrix.selected = before.selected
            if fade and before.table.unit == table.unit and self.isVisible():
                self.matrix.earlier = before.table
                self.matrix.fade = 0.0
                self._fading.stop()
                self._fading.start()

    def show_message(self, message: str) -> None:
        self.table = None
        super().show_message(message)

    def _fade_to(self, fade: float) -> None:
        if self.matrix is not None:
            self.matrix.fade = fade
            self.viewport().update()

    def narrow(self, query: str) -> None:
        """Each word of the query keeps the rows or columns that it matches."""
        self._query = query
        self._rebuild()

    def hide_tags(self, tags: frozenset[str]) -> None:
        """A search still finds them."""
        if tags != self._hidden:
            self._hidden = tags
            self._rebuild()

    def select(self, item: Hashable | None, announce: bool = False) -> None:
        """A link may lead to a cell of a hidden tag."""
        if self._hidden and self.matrix and item is not None and self.matrix.box_of(item) is None:
            self.hidden_tag_wanted.emit()
        super().select(item, announce)

    def _without_hidden(self, table: Table) -> _Order:
        if not self._hidden:
            return self._order
        kept = table.places_without(self._hidden)
        return _Order(
            *(order[np.isin(order, places)] for order, places in zip(self._order, kept, strict=True))
        )

    def _rebuild(self, keep_place: bool = False) -> None:
        table = self.table
        if table is None:
            return
        order = self._narrowed(table)
        if order is None:
            super().show_message(f"No {table.row_title} or {table.column_title} matches the search.")
            return
        figure = MatrixFigure(table, self._style, order.rows, order.columns)
        figure.magnification = self._magnification
        self.show_figure(figure, keep_place)

    def _narrowed(self, table: Table) -> _Order | None:
        """What the query leaves, or None if nothing matches it."""
        terms = normalised(self._query).split()
        if not terms:
            return self._without_hidden(table)
        rows = _matches(table.row_labels, terms)
        columns = _matches(table.column_labels, terms)
        if not len(rows) and not len(columns):
            return None
        if len(terms) == 1 and table.row_title not in ("word", "feature") and len(rows):
            columns = np.arange(0)  # one tag in a table of tags: its whole row
        if len(self._natural.rows) < len(table.row_labels):
            rows = rows[np.isin(rows, self._natural.rows)]

        # The side with no match is shown whole, with its largest values first.
        if len(rows) and len(columns):
            return _Order(rows, columns)
        if len(rows):
            columns = self._order.columns
            if self._sorted_by is None and len(columns) > 20:
                block = table.block(rows[:20])
                columns = _descending(block[0], _descending(block.max(axis=0), columns))
            return _Order(rows, columns)
        if len(columns):
            rows = self._order.rows
            if self._sorted_by is None:
                rows = _descending(table.column(columns[0]), rows)
            return _Order(rows, columns)
        return self._order

    def clicked_on(self, item: Hashable) -> None:
        if HEADER in cast(Entry, item):
            self.sort_by(cast(Entry, item))
        else:
            super().clicked_on(item)

    def sort_by(self, header: Entry | None) -> None:
        """A column's header sorts the rows and a row's sorts the columns. The same one again undoes it."""
        if self.table is None:
            return
        is_undone = header == self._sorted_by
        self._sorted_by = header
        if is_undone:
            self._sorted_by = None
        rows, columns = self._natural
        row, column = header or (HEADER, 0)
        if self._sorted_by is not None and row == HEADER:
            rows = _descending(self.table.column(column), rows)
        elif self._sorted_by is not None:
            columns = _descending(self.table.block(np.array([row]))[0], columns)
        self._order = _Order(rows, columns)
        self._rebuild(keep_place=True)
        if column == HEADER:
            self.horizontalScrollBar().setValue(0)
        else:
            self.verticalScrollBar().setValue(0)

    def _change_zoom(self, steps: float) -> None:
        matrix = self.matrix
        if matrix is None:
            return
        if steps:
            now = self._magnification or matrix.geometry.cell.width() / matrix.geometry.readable.width()
            self._magnification = min(max(now * 1.4**steps, 0.04), 3.0)
        elif self._magnification == 0:  # fitted already, so back to a readable size
            self._magnification = None
        else:
            self._magnification = 0.0
        matrix.magnification = self._magnification

    def whole_figure(self) -> MatrixFigure | None:
        """A copy for export, with the rows and columns that are shown."""
        return self.matrix and MatrixFigure(
            self.matrix.table, self._style, self.matrix.rows, self.matrix.columns
        )


def _same_labels(one: Table, other: Table) -> bool:
    return (
        one.shape == other.shape
        and one.column_labels == other.column_labels
        and one.row_labels[:50] == other.row_labels[:50]
    )


def _descending(values: np.ndarray, order: Ints) -> Ints:
    return order[np.argsort(-values[order], kind="stable")]


def _matches(labels: Sequence[str], terms: list[str]) -> Ints:
    """Exact matches first, then those in another letter case, then labels that only begin with a term."""
    folded = tuple(term.casefold() for term in terms)
    found = [n for n, label in enumerate(labels) if label.casefold().startswith(folded)]
    return np.array(
        sorted(found, key=lambda n: (labels[n] not in terms, labels[n].casefold() not in folded)), np.int64
    )
