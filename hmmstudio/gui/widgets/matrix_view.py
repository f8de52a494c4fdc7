"""A heat map that can be sorted, narrowed by a search, zoomed, and faded from one table to the next."""

from collections.abc import Hashable, Sequence
from typing import cast

import numpy as np
from PySide6.QtCore import QVariantAnimation

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import normalised
from hmmstudio.core.table import Table
from hmmstudio.gui.widgets.canvas import Canvas
from hmmstudio.gui.widgets.matrix_figure import HEADER, Entry, MatrixFigure, MatrixStyle

_FADE_MILLISECONDS = 220


class MatrixView(Canvas):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.table: Table | None = None
        self._style, self._query = MatrixStyle(), ""
        self._natural: tuple[Ints, Ints] = np.arange(0), np.arange(0)
        self._order: tuple[Ints, Ints] = np.arange(0), np.arange(0)
        self._sorted_by: Entry | None = None
        self._magnification: float | None = None
        self._fading = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_FADE_MILLISECONDS)
        self._fading.valueChanged.connect(self._fade_to)

    @property
    def matrix(self) -> MatrixFigure | None:
        return self.figure if isinstance(self.figure, MatrixFigure) else None

    def show_table(
        self,
        table: Table,
        style: MatrixStyle | None = None,
        rows: Ints | None = None,
        columns: Ints | None = None,
        fade: bool = False,
    ) -> None:
        """A table with the same labels as the last keeps its order, zoom, selection and place."""
        before, earlier = self.matrix, self.table
        same = earlier is not None and before is not None and _same_labels(earlier, table)
        self.table, self._style = table, style or MatrixStyle()
        self._natural = (
            np.arange(table.shape[0]) if rows is None else rows,
            np.arange(table.shape[1]) if columns is None else columns,
        )
        if not same:
            self._sorted_by, self._magnification = None, None
        if self._sorted_by is None or len(self._order[0]) != len(self._natural[0]):
            self._order, self._sorted_by = self._natural, None
        self._rebuild(keep_place=same)
        if same and before and self.matrix:
            self.matrix.selected = before.selected
            if fade and earlier and earlier.unit == table.unit and self.isVisible():
                self.matrix.earlier, self.matrix.fade = earlier, 0.0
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

    def _rebuild(self, keep_place: bool = False) -> None:
        if (table := self.table) is None:
            return None
        rows, columns = self._order
        if terms := normalised(self._query).split():
            hits = [_matches(table.row_labels, terms), _matches(table.column_labels, terms)]
            if not any(len(each) for each in hits):
                return super().show_message(
                    f"No {table.row_title} or {table.column_title} matches the search."
                )
            if len(terms) == 1 and table.row_title not in ("word", "feature") and len(hits[0]):
                hits[1] = hits[1][:0]  # one tag in a table of tags: its whole row
            if len(self._natural[0]) < table.shape[0]:
                hits[0] = hits[0][np.isin(hits[0], self._natural[0])]
            rows, columns = (
                found if len(found) else order for found, order in zip(hits, self._order, strict=True)
            )
            if len(hits[0]) and not len(hits[1]) and self._sorted_by is None and len(columns) > 20:
                block = table.block(rows[:20])
                columns = _descending(block[0], _descending(block.max(axis=0), columns))
            elif len(hits[1]) and not len(hits[0]) and self._sorted_by is None:
                rows = _descending(table.column(columns[0]), rows)
        figure = MatrixFigure(table, self._style, rows, columns)
        figure.magnification = self._magnification
        return self.show_figure(figure, keep_place)

    def clicked_on(self, item: Hashable) -> None:
        if HEADER in cast(Entry, item):
            self.sort_by(cast(Entry, item))
        else:
            super().clicked_on(item)

    def sort_by(self, header: Entry | None) -> None:
        """A column's header sorts the rows and a row's sorts the columns. The same one again undoes it."""
        if self.table is None:
            return
        self._sorted_by = None if header == self._sorted_by else header
        rows, columns = self._natural
        if self._sorted_by is not None and self._sorted_by[0] == HEADER:
            rows = _descending(self.table.column(self._sorted_by[1]), rows)
        elif self._sorted_by is not None:
            columns = _descending(self.table.block(np.array(self._sorted_by[:1]))[0], columns)
        self._order = rows, columns
        self._rebuild(keep_place=True)
        (self.horizontalScrollBar() if header and header[1] == HEADER else self.verticalScrollBar()).setValue(
            0
        )

    def _change_zoom(self, direction: int) -> None:
        if (matrix := self.matrix) is not None:
            now = self._magnification or matrix.geometry.cell.width() / matrix.geometry.readable.width()
            fitted = None if self._magnification == 0 else 0.0
            self._magnification = min(max(now * 1.4**direction, 0.04), 3.0) if direction else fitted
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
