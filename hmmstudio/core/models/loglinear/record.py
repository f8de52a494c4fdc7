"""The stored form of MaxEnt, the MEMM and the CRF."""

from typing import ClassVar, Self

from hmmstudio.core.features.records import IndexRecord
from hmmstudio.core.models.loglinear.model import Crf, LogLinear, MaxEnt, Memm
from hmmstudio.core.models.loglinear.tables import LogLinearTables
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.records import FloatArray, SparseRecord


class LogLinearRecord(ModelRecord, frozen=True):
    model_class: ClassVar[type[LogLinear]]
    index: IndexRecord
    weights: SparseRecord
    transition: FloatArray
    candidates: int
    helpers: "dict[str, CrfRecord]"

    @classmethod
    def of(cls, model: LogLinearTables) -> Self:
        return cls(
            **cls.stored_basics(model),
            index=IndexRecord.of(model.index),
            weights=SparseRecord.of(model.weights),
            transition=model.transition,
            candidates=model.candidates,
            helpers={name: CrfRecord.of(helper) for name, helper in model.helpers.items()},
        )

    def restored(self) -> LogLinear:
        return self.model_class(
            **self.restored_basics(),
            index=self.index.restored(),
            weights=self.weights.restored(),
            transition=self.transition,
            candidates=self.candidates,
            helpers={name: helper.restored() for name, helper in self.helpers.items()},
        )


class MaxEntRecord(LogLinearRecord, frozen=True, tag="maxent"):
    model_class = MaxEnt


class MemmRecord(LogLinearRecord, frozen=True, tag="memm"):
    model_class = Memm


class CrfRecord(LogLinearRecord, frozen=True, tag="crf"):
    model_class = Crf
