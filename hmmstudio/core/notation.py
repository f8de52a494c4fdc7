"""How numbers and words are written for people."""

import math
import re

from hmmstudio.core.errors import StudioError

LOG_BASES = {"log₂": 2.0, "ln": math.e, "log₁₀": 10.0}
UNDEFINED = "–"  # where there is no number, as for a precision of 0 / 0

_NUMBER = re.compile(r"[-−+]?\.?\d(?:[\d.,/:]*\d)?(?:[eE][-−+]?\d+)?[%k]?")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def probability(log_value: float, digits: int = 4) -> str:
    """Written from its logarithm, so that no probability is too small to print."""
    if math.isnan(log_value):
        return UNDEFINED
    if log_value == -math.inf:
        return "0"
    if log_value == math.inf:
        return "∞"
    exponent = math.floor(log_value / math.log(10))
    if -3 <= exponent < digits:
        return f"{math.exp(log_value):.{digits}g}"
    mantissa = round(math.exp(log_value - exponent * math.log(10)), digits - 1)
    if mantissa >= 10:
        mantissa = 1.0
        exponent += 1
    return f"{mantissa:.{digits}g}e{exponent}"


def in_base(log_value: float, base: float | None, digits: int = 4) -> str:
    """A probability as itself (no base), or as its logarithm."""
    if base is None:
        return probability(log_value, digits)
    return number(log_value / math.log(base), digits + 1)


def log_name(base: float) -> str:
    if base == math.e:
        return "ln"
    return f"log base {base:g}"


def number(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return UNDEFINED
    if value < 0:
        return "−" + number(-value, digits)
    if math.isinf(value):
        return "∞"
    is_whole = value == int(value) or value >= 10 ** (digits - 1)
    if is_whole and value < 1e15:
        return f"{abs(value):,.0f}"  # a float zero can have a sign
    return probability(math.log(value), digits)


def percent(rate: float | None, decimals: int = 1) -> str:
    if rate is None or math.isnan(rate):
        return UNDEFINED
    return f"{100 * rate:.{decimals}f}%"


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    if noun.endswith(("ch", "ss")):
        return f"{count:,} {noun}es"
    return f"{count:,} {noun}s"


def has_number(text: str) -> bool:
    return _NUMBER.search(text) is not None


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters, then "…". A number stays whole or goes: 2.689e-12 is not 2.689."""
    if len(text) <= limit:
        return text
    for found in _NUMBER.finditer(text):
        if found.end() > limit:
            limit = min(limit, found.start())
            break
    return text[:limit] + "…"


def visible(text: str) -> str:
    r"""Control characters written out, as \x1b or \t. Raw, they cannot be seen and they break markup."""
    return _UNPRINTABLE.sub(lambda found: found.group().encode("unicode_escape").decode(), text)


def quoted(text: str, limit: int = 40) -> str:
    return f'"{shortened(text, limit)}"'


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
