"""The stored form of an HMM that emits on arcs."""

from typing import Self

from hmmstudio.core.models.arcs.model import ArcHmm
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.records import FloatArray


class ArcHmmRecord(ModelRecord, frozen=True, tag="arc-hmm"):
    arcs: FloatArray
    start: int
    counts: FloatArray | None
    added: FloatArray | None

    @classmethod
    def of(cls, model: ArcHmm) -> Self:
        return cls(
            **cls.stored_basics(model),
            arcs=model.arcs,
            start=model.start,
            counts=model.counts,
            added=model.added,
        )

    def restored(self) -> ArcHmm:
        return ArcHmm(
            **self.restored_basics(), arcs=self.arcs, start=self.start, counts=self.counts, added=self.added
        )
