"""A learned guess at a word's tags from its spelling alone. Nothing in it is particular to any language."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.templates import COLUMN, Template
from hmmstudio.core.features.weights import scores_of
from hmmstudio.core.models.checks import require

_OWN = [
    "bias",
    "shape",
    "length",
    *(f"suffix {n}" for n in range(1, 7)),
    *(f"prefix {n}" for n in range(1, 5)),
]
_RELATED = ["tag in other case", "tag of the stem", "tag of the last part"]
TEMPLATES: list[Template] = [
    *(((view, 0),) for view in [*_OWN, *(COLUMN + name for name in _RELATED)]),
    *((("shape", 0), (view, 0)) for view in ("suffix 2", COLUMN + _RELATED[0])),
]


class Relatives:
    """What the training text says about words like a given one. It never looks at the word itself."""

    def __init__(self, words: Sequence[str], counts: SparseRows, tags: Sequence[str]) -> None:
        commonest = counts.columns[np.lexsort((-counts.values, counts.rows))[counts.starts[:-1]]]
        names = [tags[tag] for tag in commonest.tolist()]
        self._exact = dict(zip(words, names, strict=True))
        self._folded = {
            words[n].lower(): names[n] for n in np.argsort(counts.row_sums(), kind="stable").tolist()
        }

    def described(self, words: Sequence[str]) -> Corpus:
        """Each word as a sentence of its own, with its relatives' tags as columns."""
        lowered = list(map(str.lower, words))
        values = (
            map(self._other_case, words, lowered),
            map(self._stem, lowered),
            map(self._last_part, lowered),
        )
        columns = dict(zip(_RELATED, map(Column.of, values), strict=True))
        return Corpus(Column(tuple(words), np.arange(len(words))), np.arange(len(words) + 1), columns)

    def _other_case(self, word: str, lowered: str) -> str:
        return (
            self._exact.get(lowered if lowered != word else word.capitalize(), "none")
            if word.upper() != lowered
            else "none"
        )

    def _stem(self, word: str) -> str:
        for cut in range(1, min(len(word) - 2, 5)):
            if tag := self._folded.get(word[:-cut]):
                return f"{tag} + {word[-cut:]}"
        return "none"

    def _last_part(self, word: str) -> str:
        """Of a compound, or of a word with a prefix."""
        if tag := "-" in word and self._folded.get(word.rpartition("-")[2]):
            return f"-{tag}"
        return next(
            filter(None, map(self._folded.get, [word[at:] for at in range(2, min(len(word) - 3, 12))])),
            "none",
        )


@dataclass(frozen=True, eq=False)
class Speller:
    index: FeatureIndex
    weights: SparseRows  # features by open tags
    open_tags: Ints  # the tags that rare words have

    def __post_init__(self) -> None:
        freeze_fields(self, open_tags=np.int32)
        require(
            (len(self.weights), self.weights.width) == (len(self.index), len(self.open_tags)),
            "spelling weights",
        )
        require(len(self.open_tags) and set(self.index.columns) <= set(_RELATED), "spelling features")

    def guess(self, described: Corpus) -> Floats:
        """(words, open tags), with rows that sum to 1."""
        scores = scores_of(self.index.features(described), self.weights)
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=1, keepdims=True)
        return scores
