"""Marks a student's value for a lattice cell, and names the likely cause of a wrong one."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmmstudio.core.explain.cells import view_at
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.notation import LOG_BASES, parse_signed

_CARRIED_ROUNDING = 0.015  # earlier cells may have been rounded too
_MOST_ROUNDING = 0.06  # however few digits were typed
_NUMBER = re.compile(
    r"[-−]?(?P<whole>\d*)[.,]?(?P<decimals>\d*)(?:(?:e|[x×*]10\^?)(?P<exponent>[-−+]?\d{1,3}))?"
)
_TRANSPOSED = "A was read the wrong way round: the row is the previous tag, and the column the next."
_NO_EMISSION = "The emission was left out: multiply by P(word | tag) too."
_NO_TRANSITION = "The transition was left out: multiply by P(tag | previous tag) too."
_NO_CELL = "The neighbouring cell was left out: each route starts from its value."


class Verdict(NamedTuple):
    """What the student is told."""

    right: bool
    message: str


class _Mistake(NamedTuple):
    log_value: float  # what it leads to
    cause: str


class _Answer(NamedTuple):
    value: float
    slack: float  # what its rounding alone can explain

    def agrees(self, log_truth: float, base: float | None) -> bool:
        """Whether it is that value as a log in this base, or with no base as a probability."""
        if base is None:
            return self._agrees_as_probability(log_truth)
        if log_truth == -math.inf:
            return self.value == -math.inf
        allowed = min(self.slack, _MOST_ROUNDING) + _CARRIED_ROUNDING / math.log(base)
        return abs(self.value - log_truth / math.log(base)) <= allowed

    def _agrees_as_probability(self, log_truth: float) -> bool:
        if log_truth == -math.inf:
            return self.value == 0
        truth = math.exp(min(log_truth, 700))  # more would overflow
        allowed = min(self.slack, _MOST_ROUNDING * truth) + _CARRIED_ROUNDING * truth
        return self.value > 0 and abs(self.value - truth) <= allowed


def mark(decoding: Decoding, view: str, t: int, tag: int, typed: str, base: float | None) -> Verdict:
    """The lattice is in logs of this base, or with no base in plain probabilities."""
    answer = _Answer(parse_signed(typed), _last_digit(typed))
    view = view_at(decoding, view, t)
    j = decoding.trellis.index_of(t, tag)
    truth = -math.inf
    if j is not None:
        truth = float(decoding.trellis.column(view, t)[j])
    if answer.agrees(truth, base):
        return Verdict(True, "Right.")
    if cause := _wrong_form(answer, truth, base):
        return Verdict(False, cause)
    if j is not None:
        for mistake in _mistakes(decoding, view, t, j):
            if answer.agrees(mistake.log_value, base):
                return Verdict(False, mistake.cause)
    if base is None and _has_right_digits(answer, truth):
        return Verdict(False, "The digits are right, but the power of ten is not.")
    return Verdict(False, "Not right. Check each factor against A and B, and the cell that you started from.")


def _last_digit(typed: str) -> float:
    """Half a unit in the last place typed."""
    match = _NUMBER.fullmatch("".join(typed.lower().split()))
    if match is None or not (match["whole"] + match["decimals"]).strip("0"):
        return 0.0
    exponent = int((match["exponent"] or "0").replace("−", "-"))
    return 0.5 * 10.0 ** min(exponent - len(match["decimals"]), 300)


def _wrong_form(answer: _Answer, truth: float, base: float | None) -> str | None:
    """The right value, but in another base or with the other sign."""
    wanted = next((name for name, each in LOG_BASES.items() if each == base), "plain probabilities")
    for name, other in (("a plain probability", None), *LOG_BASES.items()):
        if other != base and answer.agrees(truth, other):
            return f"That is the right value as {name}, but this lattice is in {wanted}."
    if base is not None and _Answer(-answer.value, answer.slack).agrees(truth, base):
        return "The sign is wrong: the log of a probability is negative."
    return None


def _has_right_digits(answer: _Answer, truth: float) -> bool:
    if not 0 < answer.value < math.inf or truth == -math.inf:
        return False
    shift = round((math.log(answer.value) - truth) / math.log(10))
    return _Answer(answer.value, answer.slack / 10).agrees(truth + shift * math.log(10), None)


def _mistakes(decoding: Decoding, view: str, t: int, j: int) -> Iterator[_Mistake]:
    """The usual wrong ways to work out candidate j's cell."""
    if view == "posterior":
        yield from _posterior_mistakes(decoding.trellis, t, j)
    elif not decoding.trellis.is_second_order:
        yield from _recurrence_mistakes(decoding, view, t, j)


def _posterior_mistakes(trellis: Trellis, t: int, j: int) -> Iterator[_Mistake]:
    joint = float(trellis.column("posterior", t)[j]) + trellis.total
    yield _Mistake(joint, "That is forward × backward; it still has to be divided by the total of all paths.")
    forward = trellis.column("forward", t)
    share = float(forward[j] - np.logaddexp.reduce(forward))
    yield _Mistake(share, "That uses the forward values alone; the backward ones count too.")


def _recurrence_mistakes(decoding: Decoding, view: str, t: int, j: int) -> Iterator[_Mistake]:
    """Each array has a log for each route, that is for each cell of the neighbouring column."""
    trellis = decoding.trellis
    tag = trellis.candidates(t)[j]
    if view == "backward":
        others = trellis.candidates(t + 1)
        cells = trellis.column(view, t + 1)
        transition, node, edge = trellis.factors(t + 1, 0, j, np.arange(len(others)))
        transposed = decoding.lattice.transition[others, tag]
    else:
        others = trellis.candidates(t - 1)
        cells = trellis.column(view, t - 1)
        transition, node, edge = trellis.factors(t, 0, np.arange(len(others)), j)
        transposed = decoding.lattice.transition[tag, others]
    if not len(others):
        return
    routes = cells + transition + node + edge
    if view == "viterbi":
        yield _Mistake(
            np.logaddexp.reduce(routes), "That is the sum over the routes; Viterbi takes only the largest."
        )
        advice = "another is larger"
    else:
        yield _Mistake(float(routes.max()), f"That is the largest route; the {view} algorithm sums them all.")
        advice = "add the others"
    combine = np.maximum.reduce if view == "viterbi" else np.logaddexp.reduce
    yield _Mistake(combine(cells + transposed + node + edge), _TRANSPOSED)
    yield _Mistake(combine(cells + transition + edge), _NO_EMISSION)
    yield _Mistake(combine(cells + node + edge), _NO_TRANSITION)
    yield _Mistake(combine(transition + node + edge), _NO_CELL)
    for route, other in zip(routes.tolist(), others.tolist(), strict=True):
        yield _Mistake(route, f"That is only the route through {decoding.tag_name(other, t - 1)}; {advice}.")
