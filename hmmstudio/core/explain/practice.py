"""Marks a student's value for a lattice cell, and names the likely cause of a wrong one."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.notation import LOG_BASES, parse_signed

_CARRIED_ROUNDING = 0.015  # earlier cells may have been rounded too


class Verdict(NamedTuple):
    right: bool
    message: str


def mark(decoding: Decoding, view: str, t: int, tag: int, typed: str, base: float | None) -> Verdict:
    trellis, value = decoding.trellis, parse_signed(typed)
    view = "forward" if t == len(trellis) and view != "viterbi" else view
    j = trellis.index_of(t, tag)
    truth = -math.inf if j is None else float(trellis.column(view, t)[j])
    slack = _last_digit(typed)
    if _agrees(value, slack, truth, base):
        return Verdict(True, "Right.")
    for name, other in (("a plain probability", None), *LOG_BASES.items()):
        if other != base and _agrees(value, slack, truth, other):
            wanted = next((name for name, each in LOG_BASES.items() if each == base), "plain probabilities")
            return Verdict(False, f"That is the right value as {name}, but this lattice is in {wanted}.")
    if base is not None and _agrees(-value, slack, truth, base):
        return Verdict(False, "The sign is wrong: the log of a probability is negative.")
    for mistaken, cause in _mistakes(decoding, view, t, j) if j is not None else ():
        if _agrees(value, slack, mistaken, base):
            return Verdict(False, cause)
    if base is None and 0 < value < math.inf and truth > -math.inf:
        shift = round((math.log(value) - truth) / math.log(10))
        if _agrees(value, slack / 10, truth + shift * math.log(10), None):
            return Verdict(False, "The digits are right, but the power of ten is not.")
    return Verdict(False, "Not right. Check each factor against A and B, and the cell that you started from.")


def _last_digit(typed: str) -> float:
    """Half a unit in the last place typed: what rounding alone can explain."""
    match = re.fullmatch(
        r"[-−]?(\d*)[.,]?(\d*)(?:(?:e|[x×*]10\^?)([-−+]?\d{1,3}))?", "".join(typed.lower().split())
    )
    if match is None or not (match[1] + match[2]).strip("0"):
        return 0.0
    return 0.5 * 10.0 ** min(int((match[3] or "0").replace("−", "-")) - len(match[2]), 300)


def _agrees(value: float, slack: float, log_truth: float, base: float | None) -> bool:
    if log_truth == -math.inf:
        return value == (0 if base is None else -math.inf)
    if base is not None:
        return abs(value - log_truth / math.log(base)) <= min(slack, 0.06) + _CARRIED_ROUNDING / math.log(
            base
        )
    truth = math.exp(min(log_truth, 700))
    return value > 0 and abs(value - truth) <= min(slack, 0.06 * truth) + _CARRIED_ROUNDING * truth


def _mistakes(decoding: Decoding, view: str, t: int, j: int) -> Iterator[tuple[float, str]]:
    trellis, table = decoding.trellis, decoding.lattice.transition
    if view == "posterior":
        joint = float(trellis.column("posterior", t)[j]) + trellis.total
        yield joint, "That is forward × backward; it still has to be divided by the total of all paths."
        forward = trellis.column("forward", t)
        yield (
            float(forward[j] - np.logaddexp.reduce(forward)),
            "That uses the forward values alone; the backward ones count too.",
        )
    if view == "posterior" or trellis.is_second_order:
        return
    tag = trellis.candidates(t)[j]
    if view == "backward":
        others, cells = trellis.candidates(t + 1), trellis.cells(view, t + 1)[0]
        transition, node, edge = trellis.factors(t + 1, 0, j, np.arange(len(others)))
        transposed = table[others, tag]
    else:
        others, cells = trellis.candidates(t - 1), trellis.cells(view, t - 1)[0]
        transition, node, edge = trellis.factors(t, 0, np.arange(len(others)), j)
        transposed = table[tag, others]
    if not len(others):
        return
    right, wrong = (np.maximum, np.logaddexp) if view == "viterbi" else (np.logaddexp, np.maximum)
    routes = cells + transition + node + edge
    swapped = (
        "That is the sum over the routes; Viterbi takes only the largest."
        if view == "viterbi"
        else f"That is the largest route; the {view} algorithm sums them all."
    )
    yield wrong.reduce(routes), swapped
    yield (
        right.reduce(cells + transposed + node + edge),
        "A was read the wrong way round: the row is the previous tag, and the column the next.",
    )
    yield right.reduce(cells + transition + edge), "The emission was left out: multiply by P(word | tag) too."
    yield (
        right.reduce(cells + node + edge),
        "The transition was left out: multiply by P(tag | previous tag) too.",
    )
    yield (
        right.reduce(transition + node + edge),
        "The neighbouring cell was left out: each route starts from its value.",
    )
    for route, other in zip(routes.tolist(), others.tolist(), strict=True):
        yield (
            route,
            f"That is only the route through {decoding.tag_name(other, t - 1)}; "
            + ("another is larger." if view == "viterbi" else "add the others."),
        )
