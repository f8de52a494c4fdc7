"""The stored form of the baseline."""

from typing import Self

from hmmstudio.core.models.baseline.model import Baseline
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.records import SparseRecord


class BaselineRecord(ModelRecord, frozen=True, tag="baseline"):
    counts: SparseRecord

    @classmethod
    def of(cls, model: Baseline) -> Self:
        return cls(**cls.stored_basics(model), counts=SparseRecord.of(model.counts))

    def restored(self) -> Baseline:
        return Baseline(**self.restored_basics(), counts=self.counts.restored())
