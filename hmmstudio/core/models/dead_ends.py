"""Why a sentence has no path."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.notation import quoted

_LISTED = 4


@dataclass(frozen=True)
class DeadEnd:
    """Position t, which no path reaches."""

    trellis: Trellis
    t: int
    words: list[str]
    tag_name: Callable[[int, int], str]  # of a tag at a position

    def message(self, pins: dict[int, int], unknown: list[bool]) -> str:
        """Names the word, and the zero that stops every path there."""
        if self.t == len(self.words):
            return f"No path can end after {quoted(self.words[-1])}: {_zeros(['end'], self._alive())}."
        word = quoted(self.words[self.t])
        return f"No path gets past word {self.t + 1}, {word}: {self._cause(word, pins, unknown)}."

    def _cause(self, word: str, pins: dict[int, int], unknown: list[bool]) -> str:
        emitting = self._emitting()
        if emitting and self.trellis.lattice.edge is None:
            return _zeros(emitting, self._alive())
        if emitting:
            return f"no arc from {' or '.join(self._alive()[:_LISTED])} emits it"
        if self.t in pins:
            return f"P({word} | {self.tag_name(pins[self.t], self.t)}) = 0"
        if unknown[self.t]:
            return f"P({word} | tag) = 0 for every tag, as the model has never seen it"
        return f"P({word} | tag) = 0 for every tag"

    def _alive(self) -> list[str]:
        """The tags that paths reach at the position before."""
        before = self.t - 1
        reached = np.isfinite(self.trellis.column("viterbi", before))
        return [self.tag_name(tag, before) for tag in self.trellis.candidates(before)[reached].tolist()]

    def _emitting(self) -> list[str]:
        """The tags that could have the word."""
        lattice = self.trellis.lattice
        tags, scores = lattice.nodes.row(lattice.rows[self.t])
        return [self.tag_name(tag, self.t) for tag in tags[np.isfinite(scores)].tolist()]


def _zeros(tags: list[str], before: list[str]) -> str:
    pairs = [f"P({tag} | {previous}) = 0" for tag in tags[:_LISTED] for previous in before[:_LISTED]]
    listed = ", ".join(pairs[:_LISTED])
    if len(tags) * len(before) > _LISTED:
        return f"{listed}, and so on"
    return listed
