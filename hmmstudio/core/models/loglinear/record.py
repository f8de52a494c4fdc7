"""The stored form of MaxEnt, the MEMM and the CRF."""

from typing import ClassVar, Self

from hmmstudio.core.features.records import IndexRecord, VectorsRecord
from hmmstudio.core.models.loglinear.model import Crf, LogLinear, MaxEnt, Memm
from hmmstudio.core.models.loglinear.tables import LogLinearTables
from hmmstudio.core.models.records import ModelRecord
from hmmstudio.core.records import FloatArray, SparseRecord, restored, stored


class LogLinearRecord(ModelRecord, frozen=True):
    model_class: ClassVar[type[LogLinear]]
    index: IndexRecord
    weights: SparseRecord
    transition: FloatArray
    candidates: int
    helpers: "dict[str, CrfRecord]"
    vectors: VectorsRecord | None = None

    @classmethod
    def of(cls, model: LogLinearTables) -> Self:
        return cls(
            **cls.stored_basics(model),
            index=IndexRecord.of(model.index),
            weights=SparseRecord.of(model.weights),
            transition=model.transition,
            candidates=model.candidates,
            helpers={name: CrfRecord.of(helper) for name, helper in model.helpers.items()},
            vectors=stored(VectorsRecord, model.vectors),
        )

    def restored(self) -> LogLinear:
        return self.model_class(
            **self.restored_basics(),
            index=self.index.restored(),
            weights=self.weights.restored(),
            transition=self.transition,
            candidates=self.candidates,
            helpers={name: helper.restored() for name, helper in self.helpers.items()},
            vectors=restored(self.vectors),
        )


class MaxEntRecord(LogLinearRecord, frozen=True, tag="maxent"):
    model_class = MaxEnt


class MemmRecord(LogLinearRecord, frozen=True, tag="memm"):
    model_class = Memm


class CrfRecord(LogLinearRecord, frozen=True, tag="crf"):
    model_class = Crf
