"""The stored form of a trigram HMM."""

from typing import Self

from hmmstudio.core.features.records import IndexRecord, VectorsRecord
from hmmstudio.core.models.hmm.record import TransitionsRecord
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.models.trigram.lexical_context import LexicalContext
from hmmstudio.core.models.trigram.model import TrigramHmm
from hmmstudio.core.models.trigram.speller import Speller
from hmmstudio.core.records import FloatArray, IntArray, Record, SparseRecord, restored, stored


class SpellerRecord(Record, frozen=True):
    index: IndexRecord
    weights: SparseRecord
    open_tags: IntArray
    vectors: VectorsRecord | None = None

    @classmethod
    def of(cls, speller: Speller) -> "SpellerRecord":
        vectors = stored(VectorsRecord, speller.vectors)
        return cls(
            IndexRecord.of(speller.index), SparseRecord.of(speller.weights), speller.open_tags, vectors
        )

    def restored(self) -> Speller:
        return Speller(self.index.restored(), self.weights.restored(), self.open_tags, restored(self.vectors))


class ContextRecord(Record, frozen=True):
    lexicon: SparseRecord
    bigram: FloatArray
    before: SparseRecord
    after: SparseRecord
    caution_before: float
    caution_after: float
    damping: float

    @classmethod
    def of(cls, context: LexicalContext) -> "ContextRecord":
        return cls(
            lexicon=SparseRecord.of(context.lexicon),
            bigram=context.bigram,
            before=SparseRecord.of(context.before),
            after=SparseRecord.of(context.after),
            caution_before=context.caution_before,
            caution_after=context.caution_after,
            damping=context.damping,
        )

    def restored(self) -> LexicalContext:
        return LexicalContext(
            lexicon=self.lexicon.restored(),
            bigram=self.bigram,
            before=self.before.restored(),
            after=self.after.restored(),
            caution_before=self.caution_before,
            caution_after=self.caution_after,
            damping=self.damping,
        )


class TrigramRecord(ModelRecord, frozen=True, tag="trigram-hmm"):
    bigrams: TransitionsRecord
    contexts: IntArray
    trigrams: SparseRecord
    shares: FloatArray
    lexicon: SparseRecord
    speller: SpellerRecord | None
    spelling_weight: float
    context: ContextRecord | None
    pruning: bool
    smoothed: SparseRecord | None
    brants_suffixes: bool = False

    @classmethod
    def of(cls, model: TrigramHmm) -> Self:
        return cls(
            **cls.stored_basics(model),
            bigrams=TransitionsRecord.of(model.bigrams),
            contexts=model.contexts,
            trigrams=SparseRecord.of(model.trigrams),
            shares=model.shares,
            lexicon=SparseRecord.of(model.lexicon),
            speller=stored(SpellerRecord, model.speller),
            spelling_weight=model.spelling_weight,
            context=stored(ContextRecord, model.context),
            pruning=model.pruning,
            smoothed=stored(SparseRecord, model.smoothed),
            brants_suffixes=model.brants_suffixes,
        )

    def restored(self) -> TrigramHmm:
        return TrigramHmm(
            **self.restored_basics(),
            bigrams=self.bigrams.restored(),
            contexts=self.contexts,
            trigrams=self.trigrams.restored(),
            shares=self.shares,
            lexicon=self.lexicon.restored(),
            speller=restored(self.speller),
            spelling_weight=self.spelling_weight,
            context=restored(self.context),
            pruning=self.pruning,
            smoothed=restored(self.smoothed),
            brants_suffixes=self.brants_suffixes,
        )
