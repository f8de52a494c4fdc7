"""The words that a model knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, repeat

import numpy as np

from hmmstudio.core.arrays import Bools, Floats, Ints, freeze_fields
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.tokeniser import Tokeniser
from hmmstudio.core.validation import require


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """V words, each with how often the training text has it. A word's id is its place here."""

    words: tuple[str, ...]
    counts: Floats  # (V,)
    contractions: Mapping[str, str] = field(default_factory=dict)
    ambiguous: Bools | None = None  # (V,): whether each word had several tags

    def __post_init__(self) -> None:
        freeze_fields(self, counts=np.float64, ambiguous=np.bool_)
        for values in (self.counts, self.ambiguous):
            require(values is None or values.shape == (len(self.words),), "a count for each word")

    @classmethod
    def of(cls, corpus: Corpus) -> "Vocabulary":
        """Every word of the corpus."""
        ambiguous = None
        if corpus.is_tagged:
            ambiguous = np.diff(corpus.lexicon.starts) > 1
        counts = corpus.words.counts.astype(float)
        return cls(corpus.words.labels, counts, corpus.report.contractions, ambiguous)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's id."""
        return dict(zip(self.words, count()))

    @cached_property
    def tokeniser(self) -> Tokeniser:
        """Cuts text as the training text was cut."""
        return Tokeniser(dict(zip(self.words, self.counts.tolist(), strict=True)), self.contractions)

    def ids_of(self, words: Sequence[str], unknown: int = -1) -> Ints:
        """An id for each of these words."""
        return np.fromiter(map(self.index.get, words, repeat(unknown)), np.int64, len(words))

    def word_in_row(self, row: int) -> str | None:
        """The word of a table's row. None for the row after the last, which is for all unknown words."""
        if row < len(self.words):
            return self.words[row]
        return None

    def unseen(self, words: tuple[str, ...]) -> list[str]:
        """Those of these words that are not in the vocabulary."""
        if words == self.words:
            return []
        return [word for word in words if word not in self.index]
