"""The words that a model knows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np

from hmmstudio.core.arrays import Bools, Floats, freeze_fields
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.tokeniser import Tokeniser
from hmmstudio.core.models.checks import require


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: tuple[str, ...]
    counts: Floats
    contractions: Mapping[str, str] = field(default_factory=dict)
    ambiguous: Bools | None = None  # whether each word had several tags

    def __post_init__(self) -> None:
        freeze_fields(self, counts=np.float64, ambiguous=np.bool_)
        sides = [side for side in (self.counts, self.ambiguous) if side is not None]
        require(all(side.shape == (len(self.words),) for side in sides), "a count for each word")

    @classmethod
    def of(cls, corpus: Corpus) -> "Vocabulary":
        ambiguous = np.diff(corpus.lexicon.starts) > 1 if corpus.is_tagged else None
        return cls(
            corpus.words.labels, corpus.words.counts.astype(float), corpus.report.contractions, ambiguous
        )

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return Tokeniser(dict(zip(self.words, self.counts.tolist(), strict=True)), self.contractions)
