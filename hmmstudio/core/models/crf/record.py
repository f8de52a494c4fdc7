"""The stored form of the CRF tagger."""

from dataclasses import replace
from typing import Any, Self

import msgspec

from hmmstudio.core.models.crf.model import FLOOR, GuidedCrf
from hmmstudio.core.models.loglinear.record import LogLinearRecord
from hmmstudio.core.models.trigram.record import TrigramRecord
from hmmstudio.core.records import restored, stored


class GuidedCrfRecord(LogLinearRecord, frozen=True, tag="crf"):
    model_class = GuidedCrf
    hmm: TrigramRecord | None = None
    power: float = 0.0
    floor: float = FLOOR
    hmm_prunes: bool = False

    @classmethod
    def of(cls, model: Any) -> Self:
        return msgspec.structs.replace(
            super().of(model),
            hmm=stored(TrigramRecord, model.hmm),
            power=model.power,
            floor=model.floor,
            hmm_prunes=model.hmm_prunes,
        )

    def restored(self) -> GuidedCrf:
        plain: Any = super().restored()
        hmm = restored(self.hmm)
        return replace(plain, hmm=hmm, power=self.power, floor=self.floor, hmm_prunes=self.hmm_prunes)
