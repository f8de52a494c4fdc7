"""The table A. With K tags, row K is the start and column K the end."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Floats, freeze_fields, frozen, log, ratio
from hmmstudio.core.models.checks import is_non_negative, require
from hmmstudio.core.table import END, START, Table

SMOOTHINGS = ("none", "add-k", "interpolation")


@dataclass(frozen=True, eq=False)
class Transitions:
    """Every estimate has the form P(j | i) = (counts[i, j] + added[i, j]) / the row's sum of both."""

    probabilities: Floats
    has_end: bool
    counts: Floats | None = None  # None if the probabilities were given
    added: Floats | None = None
    smoothing: str = "none"

    def __post_init__(self) -> None:
        freeze_fields(self, probabilities=np.float64, counts=np.float64, added=np.float64)
        shape = (len(self.probabilities),) * 2
        tables = [table for table in (self.probabilities, self.counts, self.added) if table is not None]
        require(all(table.shape == shape and is_non_negative(table) for table in tables), "a square table A")

    @classmethod
    def smoothed(cls, counts: Floats, has_end: bool, smoothing: str, k: float = 0.0) -> "Transitions":
        allowed = allowed_transitions(len(counts) - 1, has_end)
        counts = counts * allowed
        if smoothing == "interpolation":
            # Witten-Bell: a row that was followed by many kinds of tag leans more on the tags' overall shares.
            overall = (counts.sum(axis=0) + (counts.sum(axis=0) == 0)) * allowed
            kinds = np.maximum(np.count_nonzero(counts, axis=1), 1)
            added = kinds[:, None] * ratio(overall, overall.sum(axis=1, keepdims=True))
        else:
            added = allowed * (k if smoothing == "add-k" else 0.0)
        return cls.estimated(counts, added, has_end, smoothing)

    @classmethod
    def estimated(
        cls, counts: Floats, added: Floats, has_end: bool, smoothing: str, fallback: Floats | None = None
    ) -> "Transitions":
        """A row with nothing in it takes its values from `fallback`, or stays zero."""
        totals = (counts + added).sum(axis=1, keepdims=True)
        probabilities = ratio(counts + added, totals)
        if fallback is not None:
            probabilities = np.where(totals > 0, probabilities, fallback)
        return cls(probabilities, has_end, counts, added if added.any() else None, smoothing)

    @cached_property
    def weights(self) -> Floats:
        """What a path is multiplied by. With no end state, stopping costs nothing."""
        weights = self.probabilities.copy()
        if not self.has_end:
            weights[:, -1] = 1.0
        return frozen(weights)

    @cached_property
    def log_weights(self) -> Floats:
        return frozen(log(self.weights))

    def table(self, tags: tuple[str, ...], counts: bool = False) -> Table:
        values = self.counts if counts and self.counts is not None else self.probabilities
        title = "Transition counts C(previous tag, tag)" if counts else "A: P(tag | previous tag)"
        table = transition_table(title, tags, values, self.has_end, "count" if counts else "probability")
        return table.with_totals(columns=counts)


def transition_table(title: str, tags: tuple[str, ...], values: Floats, has_end: bool, unit: str) -> Table:
    """As people expect it: the start first, the end last."""
    shown = np.roll(values, 1, axis=0)[:, : len(tags) + has_end]
    return Table.of(
        title, ("previous tag", "tag"), (START, *tags), (*tags, END)[: shown.shape[1]], shown, unit
    )


def allowed_transitions(size: int, has_end: bool) -> Floats:
    allowed = np.ones((size + 1, size + 1))
    allowed[:, size] = has_end
    allowed[size, size] = 0  # sentences are not empty
    return allowed
