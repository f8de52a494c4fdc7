"""The parameters that Baum-Welch counts, and where a sentence uses each."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.explanation import ShowEntry
from hmmstudio.core.models.tagger import Decoding, Tagger
from hmmstudio.core.table import END, START, UNKNOWN


class Parameter(NamedTuple):
    """A transition has no word, and an emission no previous tag. An arc has both."""

    previous: int | None
    word: str | None
    tag: int

    @classmethod
    def at(cls, model: Tagger, entry: ShowEntry) -> "Parameter":
        """The one in a cell of the model's tables."""
        words = model.vocabulary.words
        if entry.table == "transition":  # the table shows the start first; its id is last
            return cls((entry.row - 1) % (len(model.tags) + 1), None, entry.column)
        if entry.table == "emission":
            return cls(None, (*words, UNKNOWN)[entry.row], entry.column)
        symbol, following = divmod(entry.column, len(model.tags))
        return cls(entry.row, words[symbol], following)

    def name(self, model: Tagger) -> str:
        """As it stands inside P( )."""
        tag = model.tag_name(self.tag, END)
        if self.previous is None:
            return f"{self.word} | {tag}"
        previous = model.tag_name(self.previous, START)
        if self.word is None:
            return f"{tag} | {previous}"
        return f"{previous} –{self.word}→ {tag}"


def _step_parameters(decoding: Decoding, t: int, previous: int, tag: int) -> list[Parameter]:
    """Those used in going from `previous` to `tag` at position t. Position T is the end of the sentence."""
    model = decoding.model
    if t == len(decoding.words):
        if model.has_end:
            return [Parameter(previous, None, tag)]
        return []
    word = decoding.words[t]
    if not isinstance(model, ArcHmm):
        return [Parameter(previous, None, tag), Parameter(None, word, tag)]
    if t == 0:
        previous = model.start
    return [Parameter(previous, word, tag)]


def path_parameters(decoding: Decoding, path: list[int]) -> list[Parameter]:
    """Every use of a parameter along one tagging."""
    boundary = len(decoding.model.tags)
    tags = [boundary, *path, boundary]
    used = []
    for t in range(len(path) + 1):
        used += _step_parameters(decoding, t, tags[t], tags[t + 1])
    return used


def expected_uses(decoding: Decoding) -> dict[Parameter, dict[int, float]]:
    """For each parameter, the posterior probability that it is used at each position.

    P(i → j at t | words) = forward[t − 1, i] × step(i, j, t) × backward[t, j] / the total.
    """
    trellis = decoding.trellis
    uses: dict[Parameter, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for t in range(len(trellis) + 1):
        forward = trellis.cells("forward", t - 1)[0]
        backward = trellis.cells("backward", t)[0]
        rows = np.arange(len(forward))[:, None]
        columns = np.arange(len(backward))[None]
        steps = np.sum(trellis.factors(t, 0, rows, columns), axis=0)
        posteriors = np.exp(forward[:, None] + steps + backward - trellis.total)
        previous_tags = trellis.candidates(t - 1).tolist()
        tags = trellis.candidates(t).tolist()
        for i, j in np.argwhere(posteriors).tolist():
            for parameter in _step_parameters(decoding, t, previous_tags[i], tags[j]):
                uses[parameter][t] += posteriors[i, j]
    return uses
