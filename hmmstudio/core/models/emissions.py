"""The table B, with words as rows: sparse counts and a smoothing rule, since dense it can take gigabytes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields, ratio
from hmmstudio.core.models.tagger import require
from hmmstudio.core.models.transitions import SMOOTHINGS, is_non_negative
from hmmstudio.core.table import UNKNOWN, Table


@dataclass(frozen=True, eq=False)
class Emissions:
    """P(w | t) = (weights[w, t] + added) / denominators[t], and unknown[t] is kept for unseen words.

    `weights` are counts, or typed probabilities on the scale of the denominators.
    With add-k, `added` goes to every cell; as a pseudo-count, only to the stored ones.
    """

    weights: SparseRows
    denominators: Floats
    unknown: Floats
    smoothing: str = "none"
    added: float = 0.0
    has_counts: bool = True  # false once probabilities were typed in

    def __post_init__(self) -> None:
        freeze_fields(self, denominators=np.float64, unknown=np.float64)
        sides = self.denominators, self.unknown
        require(
            all(side.shape == (self.weights.width,) and is_non_negative(side) for side in sides), "a table B"
        )
        require(0 <= self.added < np.inf, "a smoothing constant")

    def validate(self) -> None:
        known = self.smoothing in (*SMOOTHINGS, "pseudo-counts")
        require(known and is_non_negative(self.weights.values + self.added), "a table B")

    @classmethod
    def given(cls, probabilities: SparseRows) -> "Emissions":
        return cls(
            probabilities, np.ones(probabilities.width), np.zeros(probabilities.width), has_counts=False
        )

    @classmethod
    def smoothed(cls, counts: SparseRows, smoothing: str, k: float = 0.0) -> "Emissions":
        totals, reserved = counts.column_sums(), np.zeros(counts.width)
        if smoothing == "add-k":
            reserved += k
            totals = totals + k * len(counts)
        elif smoothing == "interpolation":
            # Witten-Bell: a tag is as likely to meet a new word as it has been so far.
            reserved += np.bincount(counts.columns, minlength=counts.width)
        elif smoothing == "pseudo-counts":
            totals = totals + k * np.bincount(counts.columns, minlength=counts.width)
        added = k if smoothing in ("add-k", "pseudo-counts") else 0.0
        return cls(counts, totals + reserved, ratio(reserved, totals + reserved), smoothing, added)

    @cached_property
    def floor(self) -> Floats:
        """The probability of a cell that is not stored."""
        return ratio(self.added if self.smoothing == "add-k" else 0.0, self.denominators)

    def stored(self, words: Ints | None = None) -> SparseRows:
        rows = self.weights if words is None else self.weights.take(words)
        rows = rows.with_values(rows.values + self.added) if self.added else rows
        return rows.divided_by_column(self.denominators)

    def rows(self, words: Ints | None = None) -> SparseRows:
        """Every cell that may be above zero."""
        stored = self.stored(words)
        return SparseRows.from_dense(stored.dense(self.floor)) if self.floor.any() else stored

    def table(self, words: tuple[str, ...], tags: tuple[str, ...], counts: bool = False) -> Table:
        if counts:
            title = "Emission counts C(tag, word)"
            return Table(
                title, "word", "tag", words, tags, self.weights, "count", by_column=True
            ).with_totals()
        values = self.stored()
        if self.unknown.any():
            values, words = values.followed_by(SparseRows.from_dense(self.unknown[None])), (*words, UNKNOWN)
        table = Table(
            "B: P(word | tag)", "word", "tag", words, tags, values, "probability", self.floor, by_column=True
        )
        return table.with_totals(rows=False)
