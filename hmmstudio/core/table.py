"""A labelled table of numbers, as the window draws it and the exporters write it."""

import math
import sys
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, log
from hmmstudio.core.notation import log_name, plural
from hmmstudio.core.showing import Shown

Cell = str | float | int | None
START = "(start)"
END = "(end)"
UNKNOWN = "(unknown word)"


_LEAST_LOG = math.log(sys.float_info.min)
_GREATEST_LOG = math.log(sys.float_info.max)


class BeyondFloat(float):
    """A number such as 1e-400. As a float it is 0 or infinity, so it is written from its logarithm."""

    log_value: float


def cell_in_base(log_value: float, base: float | None) -> float:
    """A probability as itself (no base), or as its logarithm."""
    if base is not None:
        return log_value / math.log(base)
    if not math.isfinite(log_value) or _LEAST_LOG < log_value < _GREATEST_LOG:
        return math.exp(log_value)
    cell = BeyondFloat(0.0)
    if log_value > 0:
        cell = BeyondFloat(math.inf)
    cell.log_value = log_value
    return cell


class Groups(NamedTuple):
    """A way to show only some of a long table's rows."""

    title: str
    labels: Sequence[str]
    of_row: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Table(Shown):
    """Its values are sparse, as a table of words and tags is mostly empty. `table[row, column]` takes labels."""

    title: str
    row_title: str
    column_title: str
    row_labels: Sequence[str]
    column_labels: Sequence[str]
    values: SparseRows
    unit: str  # count, probability, log, or weight (signed)
    missing: Floats | float = 0.0  # per column, the value of a cell that is not stored
    row_totals: Floats | None = None
    column_totals: Floats | None = None
    by_column: bool = False  # whether the columns, not the rows, are the distributions
    groups: Groups | None = None
    logs: Floats | None = None  # (rows, columns) natural logs, where a value may be beyond a float

    @classmethod
    def of(
        cls,
        title: str,
        axes: tuple[str, str],
        rows: Sequence[str],
        columns: Sequence[str],
        values: Floats,
        unit: str,
    ) -> "Table":
        """From dense (rows, columns) values. `axes` are the row title and the column title."""
        return cls(title, *axes, rows, columns, SparseRows.from_dense(values), unit)

    def __repr__(self) -> str:
        return f"<Table {self.title}: {len(self.row_labels):,} × {len(self.column_labels):,}>"

    def __getitem__(self, labels: tuple[str, str]) -> float:
        if not isinstance(labels, tuple) or len(labels) != 2:
            raise TypeError("Give two labels, as in table[row, column]; for an array, use table.dense().")
        row, column = map(str, labels)
        if row not in self.row_labels or column not in self.column_labels:
            raise KeyError(labels)
        return self.at(self.row_labels.index(row), self.column_labels.index(column))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self.dense(), dtype)

    def to_pandas(self) -> Any:
        """A DataFrame with the labels. pandas must be installed."""
        frame = import_module("pandas").DataFrame(
            self.dense(), list(self.row_labels), list(self.column_labels)
        )
        return frame.rename_axis(index=self.row_title, columns=self.column_title)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_labels), len(self.column_labels)

    def block(self, rows: Ints, columns: Ints | slice = slice(None)) -> Floats:
        """The values of these rows and columns, dense."""
        return self.values.take(rows).dense(self.missing)[:, columns]

    def dense(self) -> Floats:
        """(rows, columns)"""
        return self.values.dense(self.missing)

    def at(self, row: int, column: int) -> float:
        return float(self.block(np.array([row]))[0, column])

    def column(self, column: int) -> Floats:
        """(rows,)"""
        values = np.full(len(self.values), np.broadcast_to(self.missing, self.shape[1])[column])
        stored = self.values.columns == column
        values[self.values.rows[stored]] = self.values.values[stored]
        return values

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and greatest value that is not a zero (or, for logs, the log of one)."""
        values = np.append(self.values.values, self.missing)
        values = values[np.isfinite(values) & ((values != 0) | (self.unit == "log"))]
        if not len(values):
            return 0.0, 1.0
        return float(values.min()), float(values.max())

    def largest_rows(self) -> Ints:
        """Row numbers, by falling sum of absolute values."""
        return np.argsort(-self.values.with_values(np.abs(self.values.values)).row_sums(), kind="stable")

    def places_without(self, tags: Set[str]) -> tuple[Ints, Ints]:
        """The rows and the columns that are left. Words and features all stay."""

        def places(title: str, labels: Sequence[str]) -> Ints:
            return np.flatnonzero([title in ("word", "feature") or label not in tags for label in labels])

        return places(self.row_title, self.row_labels), places(self.column_title, self.column_labels)

    def with_totals(self, rows: bool = True, columns: bool = True) -> "Table":
        """With the sum of each row, of each column, or both. Cells that are not stored count too."""
        height, width = self.shape
        missing = np.broadcast_to(self.missing, width)
        above = self.values
        if missing.any():
            above = above.with_values(above.values - missing[above.columns])
        row_totals = None
        if rows:
            row_totals = above.row_sums() + missing.sum()
        column_totals = None
        if columns:
            column_totals = above.column_sums() + missing * height
        return replace(self, row_totals=row_totals, column_totals=column_totals)

    def as_logs(self, base: float = np.e) -> "Table":
        """The log of each value, with no totals."""

        def convert(values: Any) -> Floats:
            return log(values) / np.log(base)

        values = convert(self.values.values)
        if self.logs is not None:
            values = self.logs.ravel() / np.log(base)
        return replace(
            self,
            title=f"{self.title}, as {log_name(base)}",
            values=self.values.with_values(values),
            logs=None,
            unit="log",
            missing=convert(self.missing),
            row_totals=None,
            column_totals=None,
        )

    def transposed(self) -> "Table":
        """With its rows as columns. Every cell is then stored, so this is for tables of modest size."""
        return Table(
            self.title,
            self.column_title,
            self.row_title,
            self.column_labels,
            self.row_labels,
            SparseRows.from_dense(self.dense().T),
            self.unit,
            row_totals=self.column_totals,
            column_totals=self.row_totals,
            by_column=not self.by_column,
        )

    def select(self, rows: Ints, columns: Ints) -> "Table":
        """These rows and columns, in this order. Totals still cover the whole table."""
        taken = self.values.take(rows)
        place = np.full(self.shape[1], -1)
        place[columns] = np.arange(len(columns))
        taken = taken.where(place[taken.columns] >= 0)
        order = np.argsort(taken.rows.astype(np.int64) * len(columns) + place[taken.columns], kind="stable")
        row_totals = self.row_totals
        if row_totals is not None:
            row_totals = row_totals[rows]
        column_totals = self.column_totals
        if column_totals is not None:
            column_totals = column_totals[columns]
        logs = self.logs
        if logs is not None:
            logs = logs[np.ix_(rows, columns)]
        return replace(
            self,
            logs=logs,
            groups=None,
            row_labels=[self.row_labels[n] for n in rows.tolist()],
            column_labels=[self.column_labels[n] for n in columns.tolist()],
            values=SparseRows(taken.starts, place[taken.columns][order], taken.values[order], len(columns)),
            missing=np.broadcast_to(self.missing, self.shape[1])[columns],
            row_totals=row_totals,
            column_totals=column_totals,
        )

    def sheet(self) -> "Sheet":
        """For export, with its labels and totals."""
        title = self.title
        if self.unit == "count" and "count" not in title.lower():
            title += ", as counts"
        header = [f"{self.row_title} \\ {self.column_title}", *self.column_labels]
        if self.row_totals is not None:
            header.append("(total)")
        height = len(self.row_labels)
        if self.column_totals is not None:
            height += 1
        return Sheet(title, header, _TableRows(self, height), is_matrix=True)


@dataclass(frozen=True, repr=False)
class Sheet(Shown):
    """Rows of mixed text and numbers. Everything that is exported as a table passes through this."""

    title: str
    header: Sequence[str]
    rows: "Sequence[Sequence[Cell]] | _TableRows"
    rates: tuple[str, ...] = ()  # the columns that people read as percentages
    is_matrix: bool = False  # the header holds labels, so only the title says what the numbers are

    def __repr__(self) -> str:
        return f"<Sheet {self.title}: {plural(len(self.rows), 'row')}>"

    def to_pandas(self) -> Any:
        """A DataFrame with the header. pandas must be installed."""
        return import_module("pandas").DataFrame(list(self.rows), columns=list(self.header))


@dataclass(frozen=True)
class _TableRows:
    """Made a few at a time: dense, Brown's emission table would take gigabytes as Python numbers."""

    table: Table
    height: int

    def __len__(self) -> int:
        return self.height

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        table = self.table
        if table.logs is not None:
            for label, logs in zip(table.row_labels, table.logs.tolist(), strict=True):
                yield [label, *(cell_in_base(each, None) for each in logs)]
            return
        for start in range(0, table.shape[0], 256):
            rows = np.arange(start, min(start + 256, table.shape[0]))
            block = table.block(rows)
            if table.row_totals is not None:
                block = np.column_stack((block, table.row_totals[rows]))
            yield from (
                [table.row_labels[row], *cells]
                for row, cells in zip(rows.tolist(), block.tolist(), strict=True)
            )
        if table.column_totals is not None:
            corner = []
            if table.row_totals is not None:
                corner.append(float(table.row_totals.sum()))
            yield ["(total)", *table.column_totals.tolist(), *corner]
