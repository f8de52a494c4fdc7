"""The stored form of a learned segmenter."""

import numpy as np

from hmmstudio.core.features.records import IndexRecord
from hmmstudio.core.records import FloatArray, IntArray, Record, SparseRecord, restored, stored
from hmmstudio.core.segmenting.boundaries import Boundaries
from hmmstudio.core.segmenting.chain import Chain
from hmmstudio.core.segmenting.learned import LearnedSegmenter
from hmmstudio.core.segmenting.spelling import Analysis, unsplit
from hmmstudio.core.segmenting.splitting import Splitter
from hmmstudio.core.validation import require


class ChainRecord(Record, frozen=True):
    index: IndexRecord
    weights: SparseRecord
    transition: FloatArray

    @classmethod
    def of(cls, chain: Chain) -> "ChainRecord":
        return cls(IndexRecord.of(chain.index), SparseRecord.of(chain.weights), chain.transition)

    def restored(self) -> Chain:
        return Chain(self.index.restored(), self.weights.restored(), self.transition)


class SegmenterRecord(Record, frozen=True):
    boundaries: ChainRecord
    usual_case: dict[str, str]
    splitter: ChainRecord | None
    tokens: tuple[str, ...]
    counts: IntArray  # of each token
    splits: dict[str, list[tuple[Analysis, int]]]  # every analysis of the tokens that are ever split, counted

    @classmethod
    def of(cls, segmenter: LearnedSegmenter) -> "SegmenterRecord":
        seen = segmenter.splitter.seen
        return cls(
            boundaries=ChainRecord.of(segmenter.boundaries.chain),
            usual_case=segmenter.boundaries.usual_case,
            splitter=stored(ChainRecord, segmenter.splitter.chain),
            tokens=tuple(seen),
            counts=np.array([sum(counts.values()) for counts in seen.values()]),
            splits={token: list(each.items()) for token, each in seen.items() if [*each] != [unsplit(token)]},
        )

    def restored(self) -> LearnedSegmenter:
        require(
            self.counts.shape == (len(self.tokens),) and (self.counts > 0).all(), "a count for each token"
        )
        require(all(map(str.strip, self.tokens)), "tokens that are not blank")
        seen = {}
        for token, count in zip(self.tokens, self.counts.tolist(), strict=True):
            seen[token] = {unsplit(token): count}
        for token, counted in self.splits.items():
            require(counted != [] and all(_fits(token, *each) for each in counted), "words for each token")
            seen[token] = dict(counted)
        boundaries = Boundaries(self.boundaries.restored(), self.tokens, self.usual_case)
        return LearnedSegmenter(boundaries, Splitter(seen, restored(self.splitter)))


def _fits(token: str, analysis: Analysis, count: int) -> bool:
    has_words = all(size > 0 and words for size, words in analysis)
    return count > 0 and has_words and sum(size for size, _ in analysis) == len(token)
