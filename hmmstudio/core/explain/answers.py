"""A number as a student wrote it, and the values that it can stand for."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from hmmstudio.core.arrays import log
from hmmstudio.core.explain.expressions import value_of
from hmmstudio.core.notation import parse_signed

_DECIMAL = re.compile(
    r"[-−+]?(?=[.,]?\d)\d*(?:[.,](?P<decimals>\d*))?"
    r"(?:(?:e|[x×]10\^?|\*10\^)(?P<exponent>[-−+]?\d{1,3}))?(?P<percent>%)?"
)
_INFINITY = re.compile(r"[-−+]?(inf|infinity|∞)")
_MOST_ROUNDING = 0.05  # what two significant digits can lose, or one decimal of a log
_ARITHMETIC = 1e-6  # what a program in single precision can lose
_STANDS_FOR_INFINITY = 9999  # programs write such a log for a probability of zero


class Span(NamedTuple):
    """The natural logs from `low` to `high`."""

    low: float
    high: float

    def holds(self, log_value: float) -> bool:
        return self.low <= log_value <= self.high

    def widened(self, by: float) -> "Span":
        return Span(self.low - by, self.high + by)


class Answer(NamedTuple):
    """A probability, or a log of one. Which it is, is the `base`: None, or one under 1 for negative logs."""

    text: str
    value: float
    unit: float  # of the last digit; 0 for the result of arithmetic
    has_exponent: bool = False

    @classmethod
    def read(cls, text: str, base: float | None = None) -> "Answer":
        """A number or an expression. Of `.5*.2 = .1`, the last part counts. Raises StudioError."""
        text = text.rpartition("=")[-1].strip()
        compact = "".join(text.lower().split())
        if _INFINITY.fullmatch(compact):
            return cls(text, parse_signed(compact), 0.0)
        decimal = _DECIMAL.fullmatch(compact)
        if decimal is None:
            return cls(text, value_of(text, base), 0.0)
        place = int((decimal["exponent"] or "0").replace("−", "-")) - len(decimal["decimals"] or "")
        if decimal["percent"]:
            place -= 2
        value = parse_signed(compact.replace(",", "."))
        return cls(text, value, 10.0 ** min(place, 300), decimal["exponent"] is not None)

    def log_value(self, base: float | None) -> float:
        """As a natural log. Not a number if no probability is written so."""
        if base is None:
            if self.value < 0:
                return math.nan
            return float(log(self.value))
        if abs(self.value) >= _STANDS_FOR_INFINITY:
            return -math.inf
        return self.value * math.log(base)

    def span(self, base: float | None, place: float = 0.0) -> Span:
        """What rounds to it, or is cut short to it. `place` is the `table_unit` of the table around it.

        One digit alone is taken to be nearly exact, unless the whole table is as coarse.
        """
        centre = self.log_value(base)
        if math.isnan(centre) or math.isinf(self.value) or (base is not None and math.isinf(centre)):
            return Span(centre, centre)
        size = abs(self.value)
        most = _MOST_ROUNDING
        if base is None:
            most *= size
        coarse = min(place, self.unit) / 2
        smallest = size - max(min(self.unit / 2, most), coarse)
        largest = size + max(min(self.unit, most), coarse)
        if base is None:
            ends = log([max(smallest, 0), largest]).tolist()
        else:
            scale = math.copysign(1, self.value) * math.log(base)
            ends = [smallest * scale, largest * scale]
        noise = _ARITHMETIC
        if math.isfinite(centre):
            noise *= max(1, abs(centre))
        return Span(min(ends), max(ends)).widened(noise)


def table_unit(answers: Iterable[Answer]) -> float:
    """The decimal place that a table may have been rounded to, or 0. A bare 0 or 1 says nothing of that."""
    units = []
    for answer in answers:
        if answer.has_exponent:
            return 0.0
        if answer.unit and not (answer.unit == 1 and answer.value in (0, 1)):
            units.append(answer.unit)
    return min(units, default=0.0)
