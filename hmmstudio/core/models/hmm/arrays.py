"""A bigram HMM to and from plain arrays or dicts, as other libraries and textbooks have them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows
from hmmstudio.core.corpus.column import normalised
from hmmstudio.core.errors import StudioError
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.table import UNKNOWN, Table


def hmm_from(
    start: Any,
    transitions: Any,
    emissions: Any,
    states: Sequence[object] | None = None,
    symbols: Sequence[object] | None = None,
    end: Any = None,
) -> Hmm:
    """With K states and V symbols: start and end are (K,), transitions (K, K) and emissions (K, V).

    Any of them may be a dict by name, in which what is left out is 0.
    """
    start, transitions, emissions, end = map(_labelled_as_dict, (start, transitions, emissions, end))
    state_names = _names(states, "states", [transitions, start])
    symbol_names = _names(symbols, "symbols", _rows_of(emissions))
    size = len(state_names)
    a = np.zeros((size + 1, size + 1))
    a[size, :size] = _vector(start, "start", state_names)
    a[:size, :size] = _matrix(transitions, "transitions", state_names, state_names)
    if end is not None:
        a[:size, size] = _vector(end, "end", state_names)
    b = _matrix(emissions, "emissions", state_names, symbol_names).T
    unknown = np.zeros(size)
    if UNKNOWN in symbol_names:
        row = symbol_names.index(UNKNOWN)
        unknown = b[row]
        b = np.delete(b, row, axis=0)
        del symbol_names[row]
    model = given_hmm(state_names, symbol_names, Transitions(a, end is not None), b, Origin())
    return replace(model, emissions=replace(model.emissions, unknown=unknown))


def given_hmm(
    states: Sequence[str], words: Sequence[str], transitions: Transitions, b: Floats, origin: Origin
) -> Hmm:
    """From probabilities that were given, and not counted. b is (V, K)."""
    vocabulary = Vocabulary(tuple(words), np.ones(len(words)))
    emissions = Emissions.given(SparseRows.from_dense(b, b > 0))
    return Hmm(tuple(states), vocabulary, origin, transitions, emissions)


def _labelled_as_dict(values: Any) -> Any:
    """Our own tables, and those of pandas, are read by their labels and not by their order."""
    if isinstance(values, Table):
        rows = [dict(zip(values.column_labels, row, strict=True)) for row in values.dense().tolist()]
        return dict(zip(values.row_labels, rows, strict=True))
    if hasattr(values, "to_dict"):
        return values.T.to_dict()
    return values


def _name(value: object) -> str:
    return normalised(str(value))


def _rows_of(table: Any) -> list[Any]:
    if isinstance(table, Mapping):
        return list(table.values())
    if not hasattr(table, "__len__"):
        raise StudioError("emissions must have a row of probabilities for each state.")
    return list(table)


def _names(given: Sequence[object] | None, what: str, tables: list[Any]) -> list[str]:
    """Those given; or else the keys of the tables that are dicts; or else 0, 1, 2 and so on."""
    if given is None:
        keys = [_name(key) for table in tables if isinstance(table, Mapping) for key in table]
        given = list(dict.fromkeys(keys)) or range(
            max((len(np.atleast_1d(each)) for each in tables[:1]), default=0)
        )
    names = list(map(_name, given))
    if not names or len(set(names)) < len(names) or not all(names):
        raise StudioError(f"The {what} need names, each of them different.")
    return names


def _by_name(table: Mapping[Any, Any], what: str, names: list[str], missing: object) -> list[Any]:
    entries = {_name(key): value for key, value in table.items()}
    if strange := entries.keys() - set(names):
        raise StudioError(f"{what} has {min(strange)!r}, which is not one of: {', '.join(names[:12])}")
    return [entries.get(name, missing) for name in names]


def _vector(values: Any, what: str, names: list[str]) -> Floats:
    if isinstance(values, Mapping):
        values = _by_name(values, what, names, 0)
    try:
        vector = np.asarray(values, float)
    except (TypeError, ValueError):
        raise StudioError(f"{what} must hold numbers.") from None
    if vector.shape != (len(names),):
        raise StudioError(f"{what} must have {len(names)} probabilities, but its shape is {vector.shape}.")
    if not ((vector >= 0) & (vector <= 1 + 1e-9)).all():
        raise StudioError(f"{what} must hold probabilities, from 0 to 1, and not their logs.")
    return vector


def _matrix(rows: Any, what: str, states: list[str], columns: list[str]) -> Floats:
    if isinstance(rows, Mapping):
        rows = _by_name(rows, what, states, {})
    if not hasattr(rows, "__len__") or len(rows) != len(states):
        raise StudioError(f"{what} must have a row for each of the {len(states)} states.")
    return np.array(
        [_vector(row, f"The row {state} of {what}", columns) for state, row in zip(states, rows, strict=True)]
    )
