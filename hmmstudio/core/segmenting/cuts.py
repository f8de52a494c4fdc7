"""A cut is a place between two characters, and what ends there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum

from hmmstudio.core.explanation import Explanation


class CutKind(IntEnum):
    """Each kind includes those before it: the end of a sentence is also the end of a token."""

    NONE = 0
    SPLIT = 1
    TOKEN = 2
    SENTENCE = 3

    @property
    def label(self) -> str:
        """For people."""
        return _LABELS[self]


_LABELS = {
    CutKind.NONE: "no cut",
    CutKind.SPLIT: "split inside a token",
    CutKind.TOKEN: "token boundary",
    CutKind.SENTENCE: "sentence end",
}

PINNED = "You pinned this cut."

Pins = Mapping[int, CutKind]  # by `Cut.position`


@dataclass(frozen=True)
class Cut:
    """A place where the text was cut, or might have been: straight after `text[:position]`, before any space."""

    position: int
    kind: CutKind
    probabilities: Mapping[CutKind, float]  # of each kind that was weighed here; rules weigh none
    explain: Callable[[], Explanation]
    pinned: bool = False

    @property
    def probability(self) -> float | None:
        """Of this cut's kind, or None where a rule decided."""
        return self.probabilities.get(self.kind)


def in_context(text: str, position: int) -> str:
    """For people: a few characters on each side of a cut, with a bar between."""
    around = f"{text[max(position - 12, 0) : position]}|{text[position : position + 12]}"
    return " ".join(around.split())
