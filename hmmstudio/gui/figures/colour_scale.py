"""From values to colours, on ramps that rise evenly in perceived lightness."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from hmmstudio.core.arrays import Bools, Floats, log

# Linear RGB to the cone responses of the OKLab colour space. Mixing their cube roots is mixing in OKLab.
_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
_WIDEST_RATIO = 1e5
_CURVES: dict[str, Callable[[Any], Floats]] = {"": np.asarray, "log": log, "√": np.sqrt}


@cache
def ramp(anchors: tuple[str, ...]) -> Floats:
    """(256, 3): RGB colours, from 0 to 255, through the anchors."""
    colours = np.array([[each.redF(), each.greenF(), each.blueF()] for each in map(QColor, anchors)])
    roots = np.cbrt(colours**2.2 @ _CONES.T)
    lightness = roots @ [0.2105, 0.7936, -0.0041]
    stops = (lightness - lightness[0]) / (lightness[-1] - lightness[0])
    mixed = np.column_stack([np.interp(np.linspace(0, 1, 256), stops, cone) for cone in roots.T])
    return 255 * np.clip(mixed**3 @ np.linalg.inv(_CONES).T, 0, 1) ** (1 / 2.2)


@dataclass(frozen=True)
class ColourScale:
    """The values at the two ends of a ramp, and the curve between them."""

    low: float
    high: float
    curve: str = ""  # "log" or "√"; empty for a linear scale

    @classmethod
    def spanning(cls, low: float, high: float, unit: str, skewed: bool = True) -> "ColourScale":
        """Word frequencies and counts are skewed enough to need logs; rows of A are not."""
        if unit == "log":
            return cls(max(low, high - 40), high)
        if unit == "weight" or high <= 50 * low:
            return cls(0.0, max(-low, high))
        if skewed:
            return cls(max(low, high / _WIDEST_RATIO), high, "log")
        return cls(0.0, high, "√")

    def places(self, values: Floats) -> NDArray[np.uint8]:
        """Each value's place on a ramp, from 0 to 255."""
        bend = _CURVES[self.curve]
        low = bend(self.low)
        high = bend(self.high)
        along = np.ones(values.shape)
        if high > low:
            along = (bend(values) - low) / (high - low)
        return (255 * np.clip(np.nan_to_num(along), 0, 1)).astype(np.uint8)


def is_dark(colours: Floats) -> Bools:
    """Which colours, (..., 3), need light text on them."""
    return colours @ [0.299, 0.587, 0.114] < 140
