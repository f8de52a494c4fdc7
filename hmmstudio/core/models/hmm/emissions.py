"""The table B, with words as rows: sparse counts and a smoothing rule, since dense it can take gigabytes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields, ratio
from hmmstudio.core.models.hmm.transitions import SMOOTHINGS
from hmmstudio.core.table import UNKNOWN, Table
from hmmstudio.core.validation import has_shape, is_non_negative, require


@dataclass(frozen=True, eq=False)
class Emissions:
    """P(w | t) = (weights[w, t] + added) / denominators[t], and unknown[t] is kept for unseen words.

    `weights` is (words, tags): counts, or probabilities on the scale of the denominators.
    With add-k, `added` goes to every cell; as a pseudo-count, only to the stored ones.
    A cell of `typed` is the probability itself. It overrides the formula, and leaves the counts alone.
    """

    weights: SparseRows
    denominators: Floats
    unknown: Floats
    smoothing: str = "none"
    added: float = 0.0
    has_counts: bool = True  # false once probabilities were typed in
    typed: SparseRows | None = None

    def __post_init__(self) -> None:
        freeze_fields(self, denominators=np.float64, unknown=np.float64)
        for values in (self.denominators, self.unknown):
            require(values.shape == (self.weights.width,) and is_non_negative(values), "a table B")
        require(0 <= self.added < np.inf, "a smoothing constant")
        if self.typed is not None:
            fits = has_shape(self.typed, len(self.weights), self.weights.width)
            require(fits and is_non_negative(self.typed.values), "a table B")

    def validate(self) -> None:
        """The checks that read every cell, for a table that comes from a file."""
        known = self.smoothing in (*SMOOTHINGS, "pseudo-counts")
        require(known and is_non_negative(self.weights.values + self.added), "a table B")

    @classmethod
    def given(cls, probabilities: SparseRows) -> "Emissions":
        """From probabilities, (V, K), with nothing kept for unknown words."""
        return cls(
            probabilities, np.ones(probabilities.width), np.zeros(probabilities.width), has_counts=False
        )

    @classmethod
    def smoothed(cls, counts: SparseRows, smoothing: str, k: float = 0.0) -> "Emissions":
        """From counts, (V, K), by one of `SMOOTHINGS` or with pseudo-counts."""
        totals = counts.column_sums()
        reserved = np.zeros(counts.width)  # for unknown words
        added = 0.0
        if smoothing == "add-k":
            added = k
            reserved += k
            totals = totals + k * len(counts)
        elif smoothing == "interpolation":
            # Witten-Bell: a tag is as likely to meet a new word as it has been so far.
            reserved += np.bincount(counts.columns, minlength=counts.width)
        elif smoothing == "pseudo-counts":
            added = k
            totals = totals + k * np.bincount(counts.columns, minlength=counts.width)
        return cls(counts, totals + reserved, ratio(reserved, totals + reserved), smoothing, added)

    @cached_property
    def floor(self) -> Floats:
        """The probability of a cell that is not stored."""
        if self.smoothing == "add-k":
            return ratio(self.added, self.denominators)
        return np.zeros(self.weights.width)

    def stored(self, words: Ints | None = None) -> SparseRows:
        """The probabilities that differ from `floor`, for these words or for all."""
        rows = _rows_of(self.weights, words)
        if self.added:
            rows = rows.with_values(rows.values + self.added)
        rows = rows.divided_by_column(self.denominators)
        if self.typed is None:
            return rows
        rows = _overlaid(rows, _rows_of(self.typed, words))
        return rows.where((rows.values > 0) | (self.floor[rows.columns] > 0))

    def rows(self, words: Ints | None = None) -> SparseRows:
        """Every cell that may be above zero."""
        stored = self.stored(words)
        if self.floor.any():
            return SparseRows.from_dense(stored.dense(self.floor))
        return stored

    def totals(self) -> Floats:
        """For each tag, the sum of P(w | t) over all words, unknown ones included."""
        stored = self.stored()
        totals = stored.column_sums() + self.unknown
        if self.floor.any():
            totals += self.floor * (len(stored) - np.bincount(stored.columns, minlength=stored.width))
        return totals

    def with_typed(self, words: Ints, tags: Ints, probabilities: Floats) -> "Emissions":
        """These cells hold exactly these probabilities, and no other cell changes."""
        typed = SparseRows.count(words, tags, (len(self.weights), self.weights.width), probabilities)
        if self.typed is not None:
            typed = _overlaid(self.typed, typed)
        return replace(self, typed=typed, has_counts=False)

    def divided_by(self, divisors: Floats) -> "Emissions":
        """Each tag's probabilities, divided by its divisor, which is above zero."""
        return self._changed(
            self.weights,
            self.typed and self.typed.divided_by_column(divisors),
            self.denominators * divisors,
            self.unknown / divisors,
        )

    def padded(self, words: int, tags: int) -> "Emissions":
        """With this many more words and tags, whose probabilities are all zero."""
        padded = self._changed(
            _padded(self.weights, words, tags),
            self.typed and _padded(self.typed, words, tags),
            np.pad(self.denominators, (0, tags)),
            np.pad(self.unknown, (0, tags)),
        )
        # Add-k would give the new words its share.
        rows, columns = np.nonzero(np.tile(self.floor, (words, 1)))
        return padded.with_typed(rows + len(self.weights), columns, np.zeros(len(rows)))

    def keeping(self, words: Ints, tags: Ints) -> "Emissions":
        """Only these words and tags. The tags are in rising order."""
        return self._changed(
            _selected(self.weights, words, tags),
            self.typed and _selected(self.typed, words, tags),
            self.denominators[tags],
            self.unknown[tags],
        )

    def _changed(
        self, weights: SparseRows, typed: SparseRows | None, denominators: Floats, unknown: Floats
    ) -> "Emissions":
        return Emissions(weights, denominators, unknown, self.smoothing, self.added, False, typed)

    def table(self, words: tuple[str, ...], tags: tuple[str, ...], counts: bool = False) -> Table:
        """To show: the probabilities, or the counts behind them."""
        if counts:
            title = "Emission counts C(tag, word)"
            return Table(
                title, "word", "tag", words, tags, self.weights, "count", by_column=True
            ).with_totals()
        values = self.stored()
        if self.unknown.any():
            values = values.followed_by(SparseRows.from_dense(self.unknown[None]))
            words = (*words, UNKNOWN)
        table = Table(
            "B: P(word | tag)", "word", "tag", words, tags, values, "probability", self.floor, by_column=True
        )
        return replace(table, column_totals=self.totals())


def _rows_of(table: SparseRows, words: Ints | None) -> SparseRows:
    if words is None:
        return table
    return table.take(words)


def _overlaid(below: SparseRows, above: SparseRows) -> SparseRows:
    """The cells of both tables. Where both have one, it is that of `above`."""
    below = below.where(~np.isin(_flat_places(below), _flat_places(above)))
    return SparseRows.count(
        np.append(below.rows, above.rows),
        np.append(below.columns, above.columns),
        (len(below), below.width),
        np.append(below.values, above.values),
    )


def _flat_places(table: SparseRows) -> Ints:
    return table.rows.astype(np.int64) * table.width + table.columns


def _padded(table: SparseRows, rows: int, columns: int) -> SparseRows:
    return replace(table, starts=np.pad(table.starts, (0, rows), "edge"), width=table.width + columns)


def _selected(table: SparseRows, rows: Ints, columns: Ints) -> SparseRows:
    table = table.take(rows)
    table = table.where(np.isin(table.columns, columns))
    return replace(table, columns=np.searchsorted(columns, table.columns), width=len(columns))
