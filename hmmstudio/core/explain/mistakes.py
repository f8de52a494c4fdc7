"""The usual wrong ways to fill a column. A cause is named only when working that way gives the student's number."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.explain.answers import Answer, Span
from hmmstudio.core.explain.recurrence import Step
from hmmstudio.core.notation import LOG_BASES

_CERTAIN = np.zeros((1, 1))


class Cause(Enum):
    """Each value is what the student is told."""

    SUM_FOR_MAX = "That is the sum over the routes; Viterbi takes only the largest."
    MAX_FOR_SUM = "That is only the largest route; this algorithm sums them all."
    GREEDY = "That is a greedy choice: it goes on from the largest cell before it. Compare whole routes."
    TRANSPOSED = "A was read the wrong way round: the row is the previous tag, and the column the next."
    NO_EMISSION = "The emission was left out: multiply by P(word | tag) too."
    EARLIER_EMISSION = "The emission was taken from the previous word: use the word that the step leads to."
    NO_START = "The start was left out: multiply by P(tag | start) too."
    NO_END = "The end was left out: multiply by P(end | tag) too."
    NO_TRANSITION = "The transition was left out: multiply by P(tag | previous tag) too."
    NO_CELL = "The neighbouring cell was left out: each route starts from its value."
    MIXED_BASES = "Logs of different bases were mixed: take A, B and the cells in one base."
    SUMMED_LOGS = "The routes' logs were added, which multiplies them. Sum their probabilities."
    EARLY_ROUNDING = "Numbers were rounded too early: keep three or four significant digits, or work in logs."
    ONE_ROUTE = "That is the value of one route alone: every route has to be taken into account."
    SIGN = "The sign is wrong: the log of a probability is negative."
    POWER_OF_TEN = "The digits are right, but the power of ten is not."
    NOT_DIVIDED = "That is forward × backward; it still has to be divided by the total of all paths."
    FORWARD_ALONE = "That uses the forward values alone; the backward ones count too."
    NOT_NORMALISED = "That is the value before normalising: divide by the sum of the column."


class Mistake(NamedTuple):
    """One wrong way, and the column that it leads to."""

    cause: Cause
    column: Floats  # (versions, J)


def mistakes(step: Step, base: float | None) -> Iterator[Mistake]:
    """Those that can be made at this step. A cause comes once for each way of making it."""
    if step.view == "viterbi":
        yield Mistake(Cause.SUM_FOR_MAX, replace(step, view="forward").column())
        yield from _greedy_choices(step)
    else:
        yield Mistake(Cause.MAX_FOR_SUM, step.scaled(step.routes().max(axis=1)))
    yield Mistake(Cause.TRANSPOSED, replace(step, transition=step.transposed).column())
    yield Mistake(Cause.NO_EMISSION, replace(step, emission=_CERTAIN).column())
    for emission in step.earlier_emissions:
        yield Mistake(Cause.EARLIER_EMISSION, replace(step, emission=emission).column())
    without_transition = replace(step, transition=_CERTAIN).column()
    if step.from_start:
        yield Mistake(Cause.NO_START, without_transition)
    if step.into_end:
        yield Mistake(Cause.NO_END, without_transition)
    yield Mistake(Cause.NO_TRANSITION, without_transition)
    yield Mistake(Cause.NO_CELL, replace(step, cells=np.zeros_like(step.cells)).column())
    if step.is_normalised:
        yield Mistake(Cause.NOT_NORMALISED, replace(step, is_normalised=False).column())
    if base is not None:
        yield from _log_mistakes(step, base)


def _greedy_choices(step: Step) -> Iterator[Mistake]:
    """One for each cell that may be the largest."""
    routes = step.routes()
    largest = step.cells.min(axis=0).max()
    for i in np.flatnonzero(step.cells.max(axis=0) >= largest - 1e-9):
        yield Mistake(Cause.GREEDY, routes[:, i])


def _log_mistakes(step: Step, base: float) -> Iterator[Mistake]:
    for other in LOG_BASES.values():
        factor = abs(math.log(base)) / math.log(other)  # a log in the other base, read as one in this
        if not math.isclose(factor, 1):
            with_a = replace(step, transition=step.transition * factor)
            with_b = replace(step, emission=step.emission * factor)
            with_both = replace(with_a, emission=with_b.emission, edge=step.edge * factor)
            for mixed in (with_a, with_b, with_both):
                yield Mistake(Cause.MIXED_BASES, mixed.column())
    if step.view != "viterbi":
        yield Mistake(Cause.SUMMED_LOGS, step.routes().sum(axis=1))


def reproduces(values: Floats, span: Span) -> bool:
    """Whether a value between the least and the greatest of these lies in the span."""
    return bool(values.min() <= span.high and values.max() >= span.low)


def slips(step: Step, j: int, answer: Answer, span: Span, base: float | None) -> list[Cause]:
    """Slips of the pen in cell j. They fit by chance more easily, so they are tried when nothing else fits."""
    if answer.log_value(base) == -math.inf:
        return []
    right = step.column()[:, j]
    routes = step.routes()[:, :, j]
    if not step.is_normalised and any(reproduces(route, span) for route in routes.T):
        return [Cause.ONE_ROUTE]
    if base is not None and reproduces(-right, span):
        return [Cause.SIGN]
    if base is None and math.isfinite(span.low) and np.isfinite(right).all():
        powers = round((span.low - right.mean()) / math.log(10))
        if powers and reproduces(right + powers * math.log(10), span):
            return [Cause.POWER_OF_TEN]
    return []


def in_order(causes: Collection[Cause]) -> tuple[Cause, ...]:
    """Each once. At the start or the end, the transition that was left out goes by that name."""
    kept = set(causes)
    if kept & {Cause.NO_START, Cause.NO_END}:
        kept.discard(Cause.NO_TRANSITION)
    return tuple(cause for cause in Cause if cause in kept)


def advice(causes: tuple[Cause, ...]) -> str:
    """For the student. Where several mistakes give the same number, none is picked."""
    if not causes:
        return "None of the usual mistakes gives that. Check each factor, and the cell that you started from."
    if len(causes) == 1:
        return causes[0].value
    listed = " ".join(f"({number}) {cause.value}" for number, cause in enumerate(causes, 1))
    return f"Each of these mistakes gives that number. {listed}"
