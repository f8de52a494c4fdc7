"""One decoded sentence: its best path, its scores and its lattice."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.lattice.lattice import Lattice
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.notation import log_name, quoted
from hmmstudio.core.table import END, START, Table

if TYPE_CHECKING:
    from hmmstudio.core.models.tagger import Tagger


@dataclass(frozen=True, eq=False)
class Decoding:
    """`pins` holds positions to tags that the user chose."""

    model: "Tagger"
    text: Corpus
    trellis: Trellis
    pins: dict[int, int] = field(default_factory=dict)

    @cached_property
    def words(self) -> list[str]:
        return self.text.sentence(0)

    @property
    def lattice(self) -> Lattice:
        return self.trellis.lattice

    @property
    def path(self) -> Ints | None:
        """(positions,) tag ids, or None if every tagging has probability zero."""
        return self.trellis.path

    @property
    def tags(self) -> list[str] | None:
        """None if every tagging has probability zero; `dead_end` then says why."""
        if self.path is None:
            return None
        return [self.model.tags[tag] for tag in self.path.tolist()]

    @property
    def log_probability(self) -> float:
        """Of the best path: P(tags, words) in a generative model, and P(tags | words) in any other."""
        if self.model.generative or self.path is None:
            return self.trellis.best_score
        return self.trellis.best_score - self.unpinned.trellis.total

    @property
    def score_name(self) -> str:
        """What `log_probability` is the log of."""
        if not self.model.generative:
            return "P(tags | words)"
        if self.model.is_probability(self.words):
            return "P(tags, words)"
        return "Path score"

    @property
    def log_likelihood(self) -> float | None:
        """Of the words, over all paths. Only a generative model has one."""
        if not self.model.generative:
            return None
        return self.trellis.total

    @cached_property
    def unpinned(self) -> "Decoding":
        """The same sentence, with every word free."""
        if not self.pins:
            return self
        return self.model.decode(self.text)

    @property
    def posteriors(self) -> Floats:
        """(positions, tags)"""
        return np.exp(self.trellis.grid("posterior"))

    @cached_property
    def unknown(self) -> list[bool]:
        """Per word, whether it is outside the model's vocabulary."""
        return [word not in self.model.vocabulary.index for word in self.words]

    def tag_name(self, tag: int, t: int) -> str:
        """The boundary tag is the start before the sentence, and the end after it."""
        if t < 0:
            return self.model.tag_name(tag, START)
        return self.model.tag_name(tag, END)

    def table_title(self, view: str, base: float | None) -> str:
        """Names the lattice, and says what its numbers are."""
        if base is not None:
            numbers = log_name(base)
        elif view == "posterior" or (self.model.generative and self.model.is_probability(self.words)):
            numbers = "probabilities"
        else:
            numbers = "scores"
        return f"{view.capitalize()} lattice, as {numbers}"

    def table(self, view: str = "viterbi", base: float | None = math.e) -> Table:
        """(tags, positions): logs in this base, or with no base the probabilities themselves.

        There is a row for each tag that is possible anywhere. A probability too small for a
        float is 0 in `dense()`, but `sheet()`, and so every export, has its true value.
        """
        grid = self.trellis.grid(view).T
        used = np.flatnonzero(np.isfinite(grid).any(axis=1))
        logs = grid[used]
        tags = [self.model.tags[tag] for tag in used]
        title = self.table_title(view, base)
        if base is not None:
            return Table.of(title, ("tag", "word"), tags, self.words, logs / math.log(base), "log")
        with np.errstate(over="ignore"):
            table = Table.of(title, ("tag", "word"), tags, self.words, np.exp(logs), "probability")
        return replace(table, logs=logs)

    @cached_property
    def dead_end(self) -> str | None:
        """Names the word at which every path dies, and the zero that kills them."""
        if (t := self.trellis.dead_end) is None:
            return None
        alive = self.trellis.candidates(t - 1)[np.isfinite(self.trellis.column("viterbi", t - 1))]
        before = [self.tag_name(tag, t - 1) for tag in alive.tolist()]
        if t == len(self.words):
            return f"No path can end after {quoted(self.words[-1])}: {_zeros(['end'], before)}."
        word = quoted(self.words[t])
        emitting = self.trellis.candidates(t)[np.isfinite(self.lattice.nodes.row(self.lattice.rows[t])[1])]
        if len(emitting):
            cause = _zeros([self.model.tags[tag] for tag in emitting.tolist()], before)
            if self.lattice.edge is not None:
                cause = f"no arc from {' or '.join(before[:4])} emits it"
        elif t in self.pins:
            cause = f"P({word} | {self.model.tags[self.pins[t]]}) = 0"
        else:
            cause = f"P({word} | tag) = 0 for every tag"
            if self.unknown[t]:
                cause += ", as the model has never seen it"
        return f"No path gets past word {t + 1}, {word}: {cause}."


def _zeros(tags: list[str], before: list[str]) -> str:
    pairs = [f"P({tag} | {previous}) = 0" for tag in tags[:4] for previous in before[:4]]
    listed = pairs[:4]
    if len(tags) * len(before) > 4:
        listed.append("and so on")
    return ", ".join(listed)
