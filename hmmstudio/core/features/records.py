"""The stored form of a feature index."""

from hmmstudio.core.features.index import FeatureIndex, Slot
from hmmstudio.core.records import IntArray, Record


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
