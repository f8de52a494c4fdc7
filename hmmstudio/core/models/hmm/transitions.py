"""The table A. With K tags it is (K + 1, K + 1): row K is the start and column K the end."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, freeze_fields, frozen, log, ratio
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.labels import NOT_GIVEN
from hmmstudio.core.table import END, START, Table
from hmmstudio.core.validation import is_non_negative, require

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
        size = len(self.probabilities)
        for table in (self.probabilities, self.counts, self.added):
            if table is not None:
                require(table.shape == (size, size) and is_non_negative(table), "a square table A")

    @classmethod
    def smoothed(
        cls, counts: Floats, has_end: bool, smoothing: str, k: float = 0.0, arrivals: Floats | None = None
    ) -> "Transitions":
        """From counts, by one of `SMOOTHINGS`.

        `arrivals`, (K + 1,), is how common each tag and the end are, if the counts leave some of them out.
        """
        allowed = allowed_transitions(len(counts) - 1, has_end)
        counts = counts * allowed
        if arrivals is None:
            arrivals = counts.sum(axis=0)
        if smoothing == "interpolation":
            added = _witten_bell(counts, arrivals, allowed)
        elif smoothing == "add-k":
            added = k * allowed
        else:
            added = np.zeros_like(allowed)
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
        if not added.any():
            return cls(probabilities, has_end, counts, None, smoothing)
        return cls(probabilities, has_end, counts, added, smoothing)

    @cached_property
    def weights(self) -> Floats:
        """What a path is multiplied by. With no end state, stopping costs nothing."""
        weights = self.probabilities.copy()
        if not self.has_end:
            weights[:, -1] = 1.0
        return frozen(weights)

    @cached_property
    def log_weights(self) -> Floats:
        """As the lattice takes them."""
        return frozen(log(self.weights))

    def table(self, tags: tuple[str, ...], counts: bool = False) -> Table:
        """To show: the probabilities, or the counts behind them."""
        if counts and self.counts is not None:
            title = "Transition counts C(previous tag, tag)"
            return transition_table(title, tags, self.counts, self.has_end, "count").with_totals()
        title = "A: P(tag | previous tag)"
        table = transition_table(title, tags, self.probabilities, self.has_end, "probability")
        return table.with_totals(columns=False)


def _witten_bell(counts: Floats, arrivals: Floats, allowed: Floats) -> Floats:
    """added[i, j] = n(i) × P(j), where n(i) is how many different tags follow i, and P(j) how common j is.

    So a row that was followed by many kinds of tag leans more on the tags' overall shares.
    """
    overall = np.where(arrivals == 0, 1.0, arrivals) * allowed
    kinds = np.maximum(np.count_nonzero(counts, axis=1), 1)
    return kinds[:, None] * ratio(overall, overall.sum(axis=1, keepdims=True))


def transition_counts(corpus: Corpus, tags: Ints, size: int) -> Floats:
    """C(previous tag, tag), as (size + 1, size + 1). `tags` has an id for each token, or NOT_GIVEN."""
    previous = corpus.previous(tags, size)
    pairs = (previous * (size + 1) + tags)[(previous != NOT_GIVEN) & (tags != NOT_GIVEN)]
    counts = np.bincount(pairs, minlength=(size + 1) ** 2).reshape(size + 1, size + 1).astype(float)
    last_tags = tags[corpus.offsets[1:][np.diff(corpus.offsets) > 0] - 1]
    counts[:, size] = np.bincount(last_tags[last_tags != NOT_GIVEN], minlength=size + 1)
    return counts


def allowed_transitions(size: int, has_end: bool) -> Floats:
    """(size + 1, size + 1): 1 where a transition can exist, and 0 elsewhere."""
    allowed = np.ones((size + 1, size + 1))
    allowed[:, size] = has_end
    allowed[size, size] = 0  # sentences are not empty
    return allowed


def transition_table(title: str, tags: tuple[str, ...], values: Floats, has_end: bool, unit: str) -> Table:
    """As people expect it: the start first, the end last."""
    columns = tags
    if has_end:
        columns = (*tags, END)
    shown = np.roll(values, 1, axis=0)[:, : len(columns)]
    return Table.of(title, ("previous tag", "tag"), (START, *tags), columns, shown, unit)


def previous_in_row(row: int, size: int) -> int:
    """The tag whose row of `transition_table` this is."""
    return (row - 1) % (size + 1)


def row_of_previous(previous: int, size: int) -> int:
    """This tag's row of `transition_table`."""
    return (previous + 1) % (size + 1)
