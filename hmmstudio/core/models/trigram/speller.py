"""A learned guess at a word's tags from its spelling, and from its vector if it has one. It suits any language."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.templates import COLUMN, Template
from hmmstudio.core.features.vectors import VectorFeatures
from hmmstudio.core.features.weights import scores_of
from hmmstudio.core.models.checks import has_shape, require

_OTHER_CASE = "tag in other case"
_STEM = "tag of the stem"
_LAST_PART = "tag of the last part"
_RELATED = (_OTHER_CASE, _STEM, _LAST_PART)
_NO_RELATIVE = "none"
_VIEWS = (
    "bias",
    "shape",
    "length",
    *(f"suffix {n}" for n in range(1, 7)),
    *(f"prefix {n}" for n in range(1, 5)),
    *(COLUMN + name for name in _RELATED),
)
TEMPLATES: list[Template] = [
    *(((view, 0),) for view in _VIEWS),
    (("shape", 0), ("suffix 2", 0)),
    (("shape", 0), (COLUMN + _OTHER_CASE, 0)),
]


class Relatives:
    """What the training text says about words like a given one. It never looks at the word itself."""

    def __init__(self, words: Sequence[str], counts: SparseRows, tags: Sequence[str]) -> None:
        """`counts` is (words, tags)."""
        by_word_then_count = np.lexsort((-counts.values, counts.rows))
        commonest = counts.columns[by_word_then_count[counts.starts[:-1]]]
        names = [tags[tag] for tag in commonest.tolist()]
        self._exact = dict(zip(words, names, strict=True))
        rarest_first = np.argsort(counts.row_sums(), kind="stable").tolist()  # so the commonest spelling wins
        self._folded = {words[n].lower(): names[n] for n in rarest_first}

    def described(self, words: Sequence[str]) -> Corpus:
        """Each word as a sentence of its own, with its relatives' tags as columns."""
        lowered = list(map(str.lower, words))
        columns = {
            _OTHER_CASE: Column.of(map(self._other_case, words, lowered)),
            _STEM: Column.of(map(self._stem, lowered)),
            _LAST_PART: Column.of(map(self._last_part, lowered)),
        }
        return Corpus(Column(tuple(words), np.arange(len(words))), np.arange(len(words) + 1), columns)

    def _other_case(self, word: str, lowered: str) -> str:
        if word.upper() == lowered:  # it has no letter case
            return _NO_RELATIVE
        if word == lowered:
            return self._exact.get(word.capitalize(), _NO_RELATIVE)
        return self._exact.get(lowered, _NO_RELATIVE)

    def _stem(self, word: str) -> str:
        for cut in range(1, min(len(word) - 2, 5)):
            if tag := self._folded.get(word[:-cut]):
                return f"{tag} + {word[-cut:]}"
        return _NO_RELATIVE

    def _last_part(self, word: str) -> str:
        """Of a compound, or of a word with a prefix."""
        _, hyphen, last = word.rpartition("-")
        if hyphen and (tag := self._folded.get(last)):
            return f"-{tag}"
        for start in range(2, min(len(word) - 3, 12)):
            if tag := self._folded.get(word[start:]):
                return tag
        return _NO_RELATIVE


@dataclass(frozen=True, eq=False)
class Speller:
    """P(tag | spelling) = exp(sum of the features' weights for the tag) / Z."""

    index: FeatureIndex
    weights: SparseRows  # (features, open tags)
    open_tags: Ints  # the tags that rare words have
    vectors: VectorFeatures | None = None  # how the word is used in raw text

    def __post_init__(self) -> None:
        freeze_fields(self, open_tags=np.int32)
        require(has_shape(self.weights, len(self.index), len(self.open_tags)), "spelling weights")
        require(len(self.open_tags) and set(self.index.columns) <= set(_RELATED), "spelling features")
        require(
            self.vectors is None or self.vectors.fits(len(self.open_tags)), "weights for the word vectors"
        )

    def guess(self, described: Corpus) -> Floats:
        """(words, open tags), with rows that sum to 1."""
        scores = scores_of(self.index.features(described), self.weights)
        if self.vectors is not None:
            self.vectors.add_to(scores, described)
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=1, keepdims=True)
        return scores
