"""The stored form of a feature index, and of word vectors."""

from hmmstudio.core.features.index import FeatureIndex, Slot
from hmmstudio.core.features.vectors import VectorFeatures, WordVectors
from hmmstudio.core.records import FloatArray, IntArray, Record


class SlotRecord(Record, frozen=True):
    views: tuple[str, ...]
    offsets: tuple[int, ...]
    keys: IntArray


class IndexRecord(Record, frozen=True):
    slots: list[SlotRecord]
    labels: dict[str, tuple[str, ...]]
    usual: dict[str, str]
    of_words: dict[str, IntArray] = {}

    @classmethod
    def of(cls, index: FeatureIndex) -> "IndexRecord":
        slots = [SlotRecord(slot.views, slot.offsets, slot.keys) for slot in index.slots]
        return cls(slots, dict(index.labels), dict(index.usual), dict(index.of_words))

    def restored(self) -> FeatureIndex:
        slots = tuple(Slot(slot.views, slot.offsets, slot.keys) for slot in self.slots)
        index = FeatureIndex(slots, self.labels, self.usual, self.of_words)
        index.validate()
        return index


class VectorsRecord(Record, frozen=True):
    words: tuple[str, ...]
    counts: IntArray
    values: FloatArray
    weights: FloatArray

    @classmethod
    def of(cls, features: VectorFeatures) -> "VectorsRecord":
        vectors = features.vectors
        return cls(vectors.words, vectors.counts, vectors.values, features.weights)

    def restored(self) -> VectorFeatures:
        vectors = WordVectors(self.words, self.counts, self.values)
        vectors.validate()
        return VectorFeatures(vectors, self.weights)
