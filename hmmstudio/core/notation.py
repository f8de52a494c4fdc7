"""How numbers and words are written for people."""

import math
import re

from hmmstudio.core.errors import StudioError

LOG_BASES = {"log₂": 2.0, "ln": math.e, "log₁₀": 10.0}
UNDEFINED = "undefined"


def probability(log_value: float, digits: int = 4) -> str:
    """Written from its logarithm, so that no probability is too small to print."""
    if not math.isfinite(log_value):
        return UNDEFINED if math.isnan(log_value) else "0" if log_value < 0 else "∞"
    exponent = math.floor(log_value / math.log(10))
    if -3 <= exponent < digits:
        return f"{math.exp(log_value):.{digits}g}"
    mantissa = round(math.exp(log_value - exponent * math.log(10)), digits - 1)
    if mantissa >= 10:
        mantissa, exponent = 1.0, exponent + 1
    return f"{mantissa:.{digits}g}e{exponent}"


def in_base(log_value: float, base: float | None, digits: int = 4) -> str:
    """A probability as itself (no base), or as its logarithm."""
    return probability(log_value, digits) if base is None else number(log_value / math.log(base), digits + 1)


def log_name(base: float) -> str:
    if base == math.e:
        return "ln"
    return f"log base {base:g}"


def number(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "−∞" if value < 0 else "∞"
    sign, size = "−" if value < 0 else "", abs(value)
    if size == int(size) or size >= 10 ** (digits - 1):
        return f"{sign}{size:,.0f}" if size < 1e15 else sign + probability(math.log(size), digits)
    return sign + probability(math.log(size), digits)


def percent(rate: float | None, decimals: int = 1) -> str:
    return UNDEFINED if rate is None or math.isnan(rate) else f"{100 * rate:.{decimals}f}%"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith(("ch", "ss")) else "s")


def quoted(text: str, limit: int = 40) -> str:
    return f'"{text}"' if len(text) <= limit else f'"{text[:limit]}…"'


def parse_number(text: str) -> float:
    """As people type probabilities: .5, 0,5, 1/3, 2e-4, 2×10^-4 or 50%."""
    value = parse_signed(text)
    if not 0 <= value < math.inf:
        raise StudioError(f"{quoted(text)} cannot be a probability: it must be finite, and zero or more")
    return value


def parse_signed(text: str) -> float:
    plain = re.sub(r"[x×*]10\^?", "e", "".join(text.split()).replace("−", "-").replace("∞", "inf"))
    if re.search(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)", plain):  # more than 1, so not a decimal comma
        plain = plain.replace(",", "")
    top, slash, bottom = plain.replace(",", ".").removesuffix("%").partition("/")
    try:
        value = float(top) / (float(bottom) if slash else 1) / (100 if plain.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if math.isnan(value):
        raise StudioError(
            f"{quoted(text)} is not a number; write a decimal such as 0.25 or a fraction such as 1/4"
        )
    return value
