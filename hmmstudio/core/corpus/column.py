"""One column of a corpus, such as its words or its tags, kept as numbers."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat

import numpy as np

from hmmstudio.core.arrays import Ints, freeze_fields, renumber
from hmmstudio.core.notation import plural


def normalised(word: str) -> str:
    return unicodedata.normalize("NFC", word)


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """Token n holds `labels[ids[n]]`."""

    labels: tuple[str, ...]
    ids: Ints

    def __post_init__(self) -> None:
        freeze_fields(self, ids=np.int32)

    def __repr__(self) -> str:
        return f"<Column: {plural(len(self.ids), 'token')}, {plural(len(self.labels), 'label')}>"

    def validate(self) -> None:
        if self.ids.ndim != 1 or not 0 <= self.ids.min(initial=0) <= self.ids.max(initial=0) < max(
            len(self.labels), not len(self.ids)
        ):
            raise ValueError("an id has no label")

    @classmethod
    def of(cls, values: Iterable[str]) -> "Column":
        index: dict[str, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(index.__getitem__, values), np.int32)
        return cls(tuple(index), ids)

    @classmethod
    def filled(cls, label: str, size: int) -> "Column":
        """The same label for every token."""
        return cls((label,), np.zeros(size, np.int32))

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.labels, count()))

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.ids, minlength=len(self.labels))

    def values(self, start: int = 0, stop: int | None = None) -> list[str]:
        return list(map(self.labels.__getitem__, self.ids[start:stop].tolist()))

    def ids_in(self, index: Mapping[str, int]) -> Ints:
        """Each label's id in another numbering, or -1."""
        return np.fromiter(map(index.get, self.labels, repeat(-1)), np.int32, len(self.labels))

    def same_values(self, other: "Column") -> bool:
        return np.array_equal(self.ids, other.ids_in(self.index)[other.ids])

    def differences(self, other: "Column") -> Ints:
        """The positions at which the two hold different labels."""
        return np.flatnonzero(self.ids != other.ids_in(self.index)[other.ids])

    def with_values(self, positions: Ints, values: Sequence[str]) -> "Column":
        """Labels are added and dropped as need be."""
        widened = Column(tuple(dict.fromkeys([*self.labels, *values])), self.ids)
        ids = self.ids.copy()
        ids[positions] = [widened.index[value] for value in values]
        return Column(widened.labels, ids).take(slice(None))

    def take(self, positions: Ints | slice) -> "Column":
        """These tokens, with only the labels that they use."""
        used, ids = renumber(self.ids[positions], len(self.labels))
        return Column(tuple(map(self.labels.__getitem__, used.tolist())), ids)

    def followed_by(self, other: "Column") -> "Column":
        """The tokens of both."""
        labels = (*self.labels, *other.labels)
        return Column(labels, np.append(self.ids, other.ids + len(self.labels))).relabelled(labels)

    def relabelled(self, labels: Iterable[str]) -> "Column":
        """Labels that become equal are merged."""
        merged = Column.of(labels)
        return Column(merged.labels, merged.ids[self.ids])

    def normalised(self) -> "Column":
        if unicodedata.is_normalized("NFC", " ".join(self.labels)):
            return self
        return self.relabelled(map(normalised, self.labels))

    def by_frequency(self) -> "Column":
        order = np.argsort(-self.counts, kind="stable")
        return Column(tuple(self.labels[n] for n in order), np.argsort(order).astype(np.int32)[self.ids])
