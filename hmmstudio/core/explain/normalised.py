"""Forward values scaled so that each column sums to 1, as some courses teach them.

α̂[t, j] = α[t, j] / Σᵢ α[t, i] = P(tag j at t | the words up to t)
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows
from hmmstudio.core.explain.cells import explain_cell
from hmmstudio.core.explanation import Explanation, Term, Working
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.table import Table

_FORMULA = "forward / the sum of its column, which is P(tag | the words so far)"


def normalised(log_values: Floats) -> Floats:
    """Along the last axis. A column that no path reaches stays at zero."""
    totals = np.logaddexp.reduce(log_values, axis=-1, keepdims=True, initial=-np.inf)
    return log_values - np.where(totals > -np.inf, totals, 0.0)


def lattice_title(decoding: Decoding, view: str, base: float | None, is_normalised: bool) -> str:
    """Names the lattice, and says what its numbers are."""
    title = decoding.table_title(view, base)
    if is_normalised:
        return f"{title}, each column normalised"
    return title


def normalised_table(decoding: Decoding, base: float | None) -> Table:
    """(tags, positions), like `Decoding.table`."""
    plain = decoding.table("forward", math.e)
    logs = normalised(plain.dense().T).T
    values = SparseRows.from_dense(np.exp(logs))
    table = replace(plain, values=values, unit="probability", logs=logs)
    if base is not None:
        table = table.as_logs(base)
    return replace(table, title=lattice_title(decoding, "forward", base, True))


def explain_normalised(decoding: Decoding, t: int, tag: int) -> Explanation:
    """The forward value over its column's sum. The end still holds the total of all paths."""
    plain = explain_cell(decoding, "forward", t, tag)
    if t == len(decoding.words) or plain.result.value == -np.inf:
        return plain
    cell = Term.log(
        plain.result.label, plain.result.value, partial(explain_cell, decoding, "forward", t, tag)
    )
    total = Term.log("sum of the column", np.logaddexp.reduce(decoding.trellis.column("forward", t)))
    result = Term.log(f"normalised {cell.label}", cell.value - total.value)
    return Explanation(result, _FORMULA, (Working("ratio", (cell, total), result),))
