"""A learned guess at a word's tags from its spelling, and from its vector if it has one. It suits any language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, freeze_fields
from hmmstudio.core.bound import Bound, without_caches
from hmmstudio.core.compiled import kernel
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.features.index import MANY_WORDS, FeatureIndex
from hmmstudio.core.features.lookup import NONE, Weighing, weigh
from hmmstudio.core.features.templates import COLUMN, Template
from hmmstudio.core.features.vectors import VectorFeatures
from hmmstudio.core.lattice.log_sums import normalise
from hmmstudio.core.validation import has_shape, require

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

    def __init__(self, ids: Mapping[str, int], counts: SparseRows, tags: Sequence[str]) -> None:
        """`ids` gives each word's row of `counts`, which is (words, tags)."""
        highest = np.flatnonzero(counts.values == counts.row_maxima()[counts.rows])
        commonest = counts.columns[highest[np.searchsorted(highest, counts.starts[:-1])]]
        self._tag_of: list[str] = np.array(tags, object)[commonest].tolist()
        self._ids = ids
        self._folded = _commonest_spellings(ids, counts.row_sums().tolist())

    def of(self, word: str) -> dict[str, str]:
        """The tag of each kind of relative."""
        lowered = word.lower()
        return {
            _OTHER_CASE: self._other_case(word, lowered),
            _STEM: self._stem(lowered),
            _LAST_PART: self._last_part(lowered),
        }

    def described(self, words: Sequence[str]) -> Corpus:
        """Each word as a sentence of its own, with its relatives' tags as columns."""
        found = list(map(self.of, words))
        columns = {name: Column.of(tags[name] for tags in found) for name in _RELATED}
        return Corpus(Column(tuple(words), np.arange(len(words))), np.arange(len(words) + 1), columns)

    def _other_case(self, word: str, lowered: str) -> str:
        if word.upper() == lowered:  # it has no letter case
            return _NO_RELATIVE
        other = lowered
        if word == lowered:
            other = word.capitalize()
        if other in self._ids:
            return self._tag_of[self._ids[other]]
        return _NO_RELATIVE

    def _stem(self, word: str) -> str:
        for cut in range(1, min(len(word) - 2, 5)):
            if word[:-cut] in self._folded:
                return f"{self._tag_of[self._folded[word[:-cut]]]} + {word[-cut:]}"
        return _NO_RELATIVE

    def _last_part(self, word: str) -> str:
        """Of a compound, or of a word with a prefix."""
        _, hyphen, last = word.rpartition("-")
        if hyphen and last in self._folded:
            return f"-{self._tag_of[self._folded[last]]}"
        for start in range(2, min(len(word) - 3, 12)):
            if word[start:] in self._folded:
                return self._tag_of[self._folded[word[start:]]]
        return _NO_RELATIVE


def _commonest_spellings(ids: Mapping[str, int], totals: list[float]) -> dict[str, int]:
    """Looked up with a word in lower case, it gives the id of its commonest spelling; of equals, the last."""
    commonest = dict(ids)
    for word, n in ids.items():
        lowered = word.lower()
        if lowered != word:
            rival = commonest.setdefault(lowered, n)
            if rival != n and (totals[n], n) > (totals[rival], rival):
                commonest[lowered] = n
    return commonest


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

    __getstate__ = without_caches

    @cached_property
    def _guess(self) -> Bound[None]:
        return Bound(_fill_guesses, self.index.weighing(self.weights))

    @cached_property
    def _columns(self) -> list[tuple[str, dict[str, int]]]:
        return [(name, self.index.column_index(name)) for name in self.index.columns]

    def guess(self, words: Sequence[str], relatives: Relatives) -> Floats:
        """(words, open tags), with rows that sum to 1."""
        views = self._views(words, relatives)
        guesses = np.zeros((len(words), self.weights.width))
        if self.vectors is not None:
            self.vectors.add_to(guesses, relatives.described(words))
        self._guess.run(views.size * self.weights.width, views, guesses)
        return guesses

    def _views(self, words: Sequence[str], relatives: Relatives) -> Ints:
        """(words, views), with the relatives' tags as the last views."""
        if len(words) >= MANY_WORDS:
            views = self.index.read_words(words)
            found = list(map(relatives.of, words))
            for n, (name, column) in enumerate(self._columns, -len(self._columns)):
                views[:, n] = [column.get(tags[name], NONE) for tags in found]
            return views
        ids: list[int] = []
        for word in words:
            ids += self.index.word_ids(word)
            tags = relatives.of(word)
            for name, column in self._columns:
                ids.append(column.get(tags[name], NONE))
        return np.fromiter(ids, np.int32, len(ids)).reshape(len(words), len(self.index.labels))


@kernel
def _fill_guesses(weighing: Weighing, views: Ints, guesses: Floats) -> None:
    """`guesses` comes with what the vectors add to each score, and leaves with the probabilities."""
    scores = weigh(weighing, views, np.arange(len(views) + 1))
    for n in range(len(guesses)):
        for tag in range(weighing.size):
            guesses[n, tag] += scores[n, tag]
        normalise(guesses[n])
