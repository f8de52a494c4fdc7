"""From values to colours, on ramps that rise evenly in perceived lightness."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from hmmstudio.core.arrays import Bools, Floats, log

# Linear RGB to the cone responses of the OKLab colour space. Mixing their cube roots is mixing in OKLab.
_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
_WIDEST_RATIO = 1e5


@cache
def ramp(anchors: tuple[str, ...]) -> Floats:
    """256 RGB colours, from 0 to 255, through the anchors."""
    roots = np.cbrt(
        np.array([[each.redF(), each.greenF(), each.blueF()] for each in map(QColor, anchors)]) ** 2.2
        @ _CONES.T
    )
    lightness = roots @ [0.2105, 0.7936, -0.0041]
    stops = (lightness - lightness[0]) / (lightness[-1] - lightness[0])
    mixed = np.column_stack([np.interp(np.linspace(0, 1, 256), stops, cone) for cone in roots.T])
    return 255 * np.clip(mixed**3 @ np.linalg.inv(_CONES).T, 0, 1) ** (1 / 2.2)


@dataclass(frozen=True)
class ColourScale:
    low: float
    high: float
    logarithmic: bool = False

    @classmethod
    def spanning(cls, low: float, high: float, unit: str) -> "ColourScale":
        if unit == "log":
            return cls(max(low, high - 40), high)
        if unit == "weight":
            return cls(0.0, max(-low, high))
        return cls(max(low, high / _WIDEST_RATIO), high, True) if high > 50 * low else cls(0.0, high)

    def places(self, values: Floats) -> NDArray[np.uint8]:
        low, high, values = (
            log(each) if self.logarithmic else np.asarray(each) for each in (self.low, self.high, values)
        )
        along = (values - low) / (high - low) if high > low else np.ones(values.shape)
        return (255 * np.clip(np.nan_to_num(along), 0, 1)).astype(np.uint8)


def is_dark(colours: Floats) -> Bools:
    return colours @ [0.299, 0.587, 0.114] < 140
