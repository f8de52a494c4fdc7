"""The stored form of a bigram HMM."""

from typing import Self

from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.records import FloatArray, Record, SparseRecord, restored, stored


class TransitionsRecord(Record, frozen=True):
    probabilities: FloatArray
    has_end: bool
    counts: FloatArray | None
    added: FloatArray | None
    smoothing: str

    @classmethod
    def of(cls, a: Transitions) -> "TransitionsRecord":
        return cls(a.probabilities, a.has_end, a.counts, a.added, a.smoothing)

    def restored(self) -> Transitions:
        return Transitions(self.probabilities, self.has_end, self.counts, self.added, self.smoothing)


class EmissionsRecord(Record, frozen=True):
    weights: SparseRecord
    denominators: FloatArray
    unknown: FloatArray
    smoothing: str
    added: float
    has_counts: bool
    typed: SparseRecord | None = None

    @classmethod
    def of(cls, b: Emissions) -> "EmissionsRecord":
        return cls(
            weights=SparseRecord.of(b.weights),
            denominators=b.denominators,
            unknown=b.unknown,
            smoothing=b.smoothing,
            added=b.added,
            has_counts=b.has_counts,
            typed=stored(SparseRecord, b.typed),
        )

    def restored(self) -> Emissions:
        b = Emissions(
            weights=self.weights.restored(),
            denominators=self.denominators,
            unknown=self.unknown,
            smoothing=self.smoothing,
            added=self.added,
            has_counts=self.has_counts,
            typed=restored(self.typed),
        )
        b.validate()
        return b


class HmmRecord(ModelRecord, frozen=True, tag="bigram-hmm"):
    transitions: TransitionsRecord
    emissions: EmissionsRecord
    guesses: bool

    @classmethod
    def of(cls, model: Hmm) -> Self:
        return cls(
            **cls.stored_basics(model),
            transitions=TransitionsRecord.of(model.transitions),
            emissions=EmissionsRecord.of(model.emissions),
            guesses=model.guesses,
        )

    def restored(self) -> Hmm:
        return Hmm(
            **self.restored_basics(),
            transitions=self.transitions.restored(),
            emissions=self.emissions.restored(),
            guesses=self.guesses,
        )
