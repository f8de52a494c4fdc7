"""A confusion matrix, and precision, recall and F from it. What is undefined is NaN."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, ratio
from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import plural
from hmmstudio.core.showing import Shown
from hmmstudio.core.table import Cell, Sheet, Table

SHARES = {
    "counts": "",
    "rows": ", as shares of each gold tag",
    "columns": ", as shares of each predicted tag",
}


class Scores(NamedTuple):
    """Each has a value per tag. The support is how often the tag is in the gold."""

    precision: Floats
    recall: Floats
    f: Floats
    support: Floats

    @classmethod
    def of(cls, right: Floats, predicted: Floats, gold: Floats, beta: float = 1.0) -> "Scores":
        """Precision = right / predicted; recall = right / gold; F = (1 + β²) right / (β² gold + predicted)."""
        f = ratio((1 + beta**2) * right, beta**2 * gold + predicted, np.nan)
        return cls(ratio(right, predicted, np.nan), ratio(right, gold, np.nan), f, gold)

    def average(self, weighted: bool) -> list[float]:
        """Over the tags for which each score is defined."""
        weights: Floats = np.ones(len(self.support))
        if weighted:
            weights = self.support
        averages = []
        for scores in (self.precision, self.recall, self.f):
            defined = ~np.isnan(scores)
            averages.append(float(ratio(np.nansum(scores * weights), weights[defined].sum(), np.nan)))
        return averages

    def sheet(self, title: str, what: str, labels: tuple[str, ...], beta: float = 1.0) -> Sheet:
        """A row per label, and the two averages."""
        rows: list[list[Cell]] = []
        for label, scores in zip(labels, np.column_stack(self).tolist(), strict=True):
            rows.append([label, *scores])
        total = float(self.support.sum())
        rows.append(["(macro average)", *self.average(weighted=False), total])
        rows.append(["(weighted average)", *self.average(weighted=True), total])
        rates = ("precision", "recall", f"F{beta:g}")
        return Sheet(title, (what, *rates, "support"), rows, rates)


@dataclass(frozen=True, eq=False, repr=False)
class Confusion(Shown):
    """How often each gold tag was given each tag."""

    labels: tuple[str, ...]
    counts: Floats  # rows are gold, columns predicted

    def __repr__(self) -> str:
        return f"<Confusion: {plural(len(self.labels), 'tag')}, {self.accuracy:.2%} on the diagonal>"

    @classmethod
    def given(cls, labels: Sequence[str], counts: Sequence[Sequence[float]]) -> "Confusion":
        """From counts that were typed in."""
        table = np.array(counts, float)
        if table.shape != (len(labels), len(labels)) or not (table >= 0).all():
            raise StudioError("A confusion matrix needs a row and a column of counts for each label.")
        return cls(tuple(map(str, labels)), table)

    @property
    def accuracy(self) -> float:
        """The diagonal / the total."""
        return float(ratio(np.trace(self.counts), self.counts.sum(), np.nan))

    @property
    def commonest(self) -> list[str]:
        """The tags, by how often they are in the gold."""
        return [self.labels[n] for n in np.argsort(-self.counts.sum(axis=1), kind="stable")]

    def scores(self, beta: float = 1.0) -> Scores:
        """Of each tag."""
        return Scores.of(np.diag(self.counts), self.counts.sum(axis=0), self.counts.sum(axis=1), beta)

    def sheet(self, beta: float = 1.0) -> Sheet:
        """The scores of each tag."""
        return self.scores(beta).sheet("Scores per tag", "tag", self.labels, beta)

    def reordered(self, order: Ints) -> "Confusion":
        """Only these tags, in this order."""
        return Confusion(tuple(self.labels[n] for n in order), self.counts[np.ix_(order, order)])

    @cached_property
    def errors(self) -> Floats:
        """The counts without the diagonal."""
        return self.counts * (1 - np.eye(len(self.labels)))

    def confused_together(self) -> Ints:
        """An order in which tags that are mistaken for each other are neighbours, and busy groups lead."""
        from scipy.cluster.hierarchy import linkage

        sizes = self.counts.sum(axis=0) + self.counts.sum(axis=1)
        if len(sizes) < 3:
            return np.arange(len(sizes))
        mixed = self.errors + self.errors.T
        totals = mixed.sum(axis=1)
        closeness = ratio(mixed, np.sqrt(np.outer(totals, totals)))
        closeness *= ratio(mixed, mixed + 5)  # a few errors are weak evidence
        groups = [[n] for n in range(len(sizes))]
        for left, right, _, _ in linkage(1 - closeness[np.triu_indices(len(sizes), 1)], "average"):
            pair = groups[int(left)], groups[int(right)]
            busier, other = sorted(pair, key=lambda group: -sizes[group].max())
            groups.append(busier + other)
        return np.array(groups[-1])

    def worst_pairs(self, limit: int = 50) -> list[tuple[str, str, int]]:
        """Gold tag, predicted tag and count, the commonest first."""
        rows, columns = np.nonzero(self.errors)
        order = np.argsort(-self.errors[rows, columns], kind="stable")[:limit]
        return [
            (self.labels[rows[n]], self.labels[columns[n]], int(self.errors[rows[n], columns[n]]))
            for n in order
        ]

    def table(self, shares: str = "counts", title: str = "Confusion matrix") -> Table:
        """`shares` is one of SHARES."""
        values = self.counts
        unit = "probability"
        if shares == "rows":
            values = ratio(values, values.sum(axis=1, keepdims=True))
        elif shares == "columns":
            values = ratio(values, values.sum(axis=0, keepdims=True))
        else:
            unit = "count"
        table = Table.of(
            title + SHARES[shares], ("gold tag", "predicted tag"), self.labels, self.labels, values, unit
        )
        table = replace(table, by_column=shares == "columns")
        return table.with_totals(rows=shares != "columns", columns=shares != "rows")
