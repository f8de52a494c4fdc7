"""Read-only arrays, and ragged rows stored flat."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def frozen(values: ArrayLike, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """A read-only, contiguous view; a copy only where the type or layout must change."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def freeze_fields(instance: object, **dtypes: DTypeLike) -> None:
    """Make these fields of a frozen dataclass read-only arrays of these types."""
    for name, dtype in dtypes.items():
        values = getattr(instance, name)
        if values is not None:
            object.__setattr__(instance, name, frozen(values, dtype))


def log(values: ArrayLike) -> Floats:
    """The natural log, with log 0 = −∞ and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(values, np.float64))


def ratio(numerator: ArrayLike, denominator: ArrayLike, undefined: float = 0.0) -> Floats:
    """numerator / denominator, or `undefined` where the denominator is zero."""
    top = np.asarray(numerator, np.float64)
    bottom = np.asarray(denominator, np.float64)
    if bottom.all():
        return top / bottom
    result = np.full(np.broadcast_shapes(top.shape, bottom.shape), undefined)
    return np.divide(top, bottom, out=result, where=bottom != 0)


def sums_by(groups: Ints, weights: ArrayLike | None, size: int = 0) -> Floats:
    """The total weight of each group; with no weights, its size."""
    return np.bincount(groups, weights, size).astype(np.float64, copy=False)


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where rows of these lengths start, and then their end: [2, 3] gives [0, 2, 5]."""
    return np.concatenate(([0], np.cumsum(np.asarray(lengths, np.int64))))


def gather_rows(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The flat positions of these ragged rows, and the rows' new offsets."""
    lengths = offsets[rows + 1] - offsets[rows]
    new_offsets = offsets_of(lengths)
    positions = np.repeat(offsets[rows] - new_offsets[:-1], lengths)
    positions += np.arange(len(positions))
    return positions, new_offsets


def renumber(ids: Ints, size: int) -> tuple[Ints, Ints]:
    """The ids that occur, in order, and `ids` as positions among them. No sorting is needed."""
    present = np.zeros(size, bool)
    present[ids] = True
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[ids]


def batches(offsets: Ints, tokens: int) -> list[range]:
    """Runs of whole sentences that hold about this many tokens each."""
    cuts = np.searchsorted(offsets[:-1], np.arange(offsets[0], offsets[-1], tokens))
    edges = sorted({0, *cuts.tolist(), len(offsets) - 1})
    return [range(start, stop) for start, stop in pairwise(edges)]


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Row r holds `values[starts[r]:starts[r + 1]]` at those `columns`, which rise."""

    starts: Ints
    columns: Ints
    values: Floats
    width: int

    def __post_init__(self) -> None:
        freeze_fields(self, starts=np.int64, columns=np.int32, values=np.float64)

    def validate(self) -> None:
        """For rows that come from a file."""
        starts = self.starts
        columns = self.columns
        flat = starts.ndim == columns.ndim == 1 and columns.shape == self.values.shape and len(starts) > 0
        if not (flat and starts[0] == 0 and starts[-1] == len(columns) and (np.diff(starts) >= 0).all()):
            raise ValueError("sparse rows overlap")
        rising = (np.diff(columns) > 0) | (np.diff(self.rows) > 0)
        if len(columns) and not (rising.all() and columns.min() >= 0 and columns.max() < self.width):
            raise ValueError("sparse columns are out of order")
        if not np.isfinite(self.values).all():
            raise ValueError("sparse values are not finite")

    @classmethod
    def from_dense(cls, table: Floats, keep: Bools | None = None) -> "SparseRows":
        """The entries of a table, or only those where `keep`, of the same shape, is true."""
        height, width = table.shape
        if keep is None:
            columns = np.empty(table.shape, np.int32)
            columns[:] = np.arange(width)
            return cls(np.arange(height + 1) * width, columns.ravel(), table.ravel(), width)
        return cls(offsets_of(keep.sum(axis=1)), np.nonzero(keep)[1], table[keep], width)

    @classmethod
    def count(
        cls, rows: Ints, columns: Ints, shape: tuple[int, int], weights: Floats | None = None
    ) -> "SparseRows":
        """How often each (row, column) pair occurs, or its total weight."""
        height, width = shape
        keys = rows.astype(np.int64) * width + columns
        if weights is None:
            keys, counts = np.unique(keys, return_counts=True)
            totals: Floats = counts.astype(float)
        else:
            keys, inverse = np.unique(keys, return_inverse=True)
            totals = sums_by(inverse, weights, len(keys))
        starts = np.searchsorted(keys, np.arange(height + 1) * width)
        return cls(starts, keys % max(width, 1), totals, width)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def is_full(self) -> bool:
        """Whether every row has every column."""
        return len(self.values) == len(self) * self.width

    @cached_property
    def rows(self) -> Ints:
        """The row of each stored value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def with_values(self, values: Floats) -> "SparseRows":
        """Other values in the same places."""
        return replace(self, values=values)

    def row(self, row: int) -> tuple[Ints, Floats]:
        """One row's columns and values."""
        span = slice(self.starts[row], self.starts[row + 1])
        return self.columns[span], self.values[span]

    def at(self, row: int, column: int, missing: float = 0.0) -> float:
        """One value, or `missing` if it is not stored."""
        columns, values = self.row(row)
        found = values[columns == column]
        if len(found) == 0:
            return missing
        return float(found[0])

    def take(self, rows: Ints) -> "SparseRows":
        """These rows, in this order."""
        if self.is_full:
            return SparseRows.from_dense(self.dense().take(rows, axis=0))
        positions, starts = gather_rows(self.starts, rows)
        return SparseRows(starts, self.columns[positions], self.values[positions], self.width)

    def where(self, keep: Bools) -> "SparseRows":
        """Only some of the stored values; `keep` has a flag for each."""
        return SparseRows(offsets_of(keep)[self.starts], self.columns[keep], self.values[keep], self.width)

    def followed_by(self, other: "SparseRows") -> "SparseRows":
        """These rows, and then the other's."""
        return SparseRows(
            np.concatenate((self.starts, other.starts[1:] + len(self.values))),
            np.concatenate((self.columns, other.columns)),
            np.concatenate((self.values, other.values)),
            self.width,
        )

    def dense(self, missing: float | Floats = 0.0) -> Floats:
        """(rows, width), with `missing` where nothing is stored."""
        if self.is_full:
            return self.values.reshape(len(self), self.width)
        table = np.full((len(self), self.width), missing, np.float64)
        table[self.rows, self.columns] = self.values
        return table

    def row_sums(self) -> Floats:
        """The total of each row, (rows,)."""
        if self.is_full:
            return self.dense().sum(axis=1)
        return sums_by(self.rows, self.values, len(self))

    def row_maxima(self) -> Floats:
        """Of what is stored; 0 for an empty row."""
        maxima = np.maximum.reduceat(np.append(self.values, 0), self.starts[:-1])
        return np.where(np.diff(self.starts) > 0, maxima, 0.0)

    def column_sums(self) -> Floats:
        """The total of each column, (width,)."""
        if self.is_full:
            return np.einsum("ij->j", self.dense())
        return sums_by(self.columns, self.values, self.width)

    def divided_by_column(self, divisors: Floats) -> "SparseRows":
        """Each column over its divisor, (width,); zero where the divisor is."""
        if self.is_full:
            return self.with_values(ratio(self.dense(), divisors).ravel())
        return self.with_values(ratio(self.values, divisors[self.columns]))
