"""What every part of the file format is built from.

A record is the stored form of one class: `of` makes it and `restored` makes the object again. Its fields are
the format, so the class itself can be renamed and reshaped freely.
"""

from typing import Any

import numpy as np
from msgspec import Struct

from hmmstudio.core.arrays import SparseRows

# Each is saved as a .npy member of the zip, and checked on reading to hold this kind of number.
FloatArray = np.ndarray[Any, np.dtype[np.floating[Any]]]
IntArray = np.ndarray[Any, np.dtype[np.integer[Any]]]
BoolArray = np.ndarray[Any, np.dtype[np.bool_]]
DTYPE_KINDS: dict[object, str] = {FloatArray: "f", IntArray: "iu", BoolArray: "b"}


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class SparseRecord(Record, frozen=True):
    starts: IntArray
    columns: IntArray
    values: FloatArray
    width: int

    @classmethod
    def of(cls, rows: SparseRows) -> "SparseRecord":
        return cls(rows.starts, rows.columns, rows.values, rows.width)

    def restored(self) -> SparseRows:
        rows = SparseRows(self.starts, self.columns, self.values, self.width)
        rows.validate()
        return rows


def stored(record: Any, value: object) -> Any:
    """`record.of(value)`, for a value that may be None."""
    if value is None:
        return None
    return record.of(value)


def restored(record: Any) -> Any:
    """`record.restored()`, for a record that may be None."""
    if record is None:
        return None
    return record.restored()
