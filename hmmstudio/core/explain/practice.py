"""Marks a student's value for one lattice cell, and names the cause of a wrong one if a cause reproduces it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.explain.answers import Answer, Span
from hmmstudio.core.explain.cells import view_at
from hmmstudio.core.explain.mistakes import Cause, advice, in_order, mistakes, reproduces, slips
from hmmstudio.core.explain.normalised import normalised
from hmmstudio.core.explain.recurrence import Recurrence, Step, candidate_tags, to_digits
from hmmstudio.core.lattice.trellis import Trellis
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.notation import LOG_BASES

_CARRIED_ROUNDING = 0.015  # the factors may have been rounded in ways that are not tried
_CARRIED_DIGITS = (4, 3, 2)


class Verdict(NamedTuple):
    """What the student is told."""

    right: bool
    message: str


def mark(
    decoding: Decoding, view: str, t: int, tag: int, typed: str, base: float | None, scaled: bool = False
) -> Verdict:
    """The lattice is in logs of this base, or with no base in probabilities. `scaled` is normalised forward."""
    answer = Answer.read(typed, base)
    span = answer.span(base)
    cell = _AskedCell(decoding, view, t, tag, scaled)
    if span.holds(cell.truth) or cell.follows_from_rounded_factors(span):
        return Verdict(True, "Right.")
    if message := _other_form(answer, cell.truth, base):
        return Verdict(False, message)
    causes = cell.causes(span, base)
    if not causes and span.widened(_CARRIED_ROUNDING).holds(cell.truth):
        return Verdict(True, "Right.")
    causes = causes or cell.slips(answer, span, base)
    if not causes:
        return Verdict(False, f"Not right. {advice(causes)}")
    return Verdict(False, advice(causes))


class _AskedCell:
    """One cell's right value, and the step that leads to it."""

    def __init__(self, decoding: Decoding, view: str, t: int, tag: int, scaled: bool) -> None:
        self._trellis = trellis = decoding.trellis
        self._t = t
        self._tag = tag
        if view == "posterior":
            view = view_at(decoding, view, t)
        self._view = view
        self._scaled = scaled and t < len(trellis)
        self._recurrence = Recurrence(trellis, view, candidate_tags(trellis, np.array([tag])))
        self._j = int(np.searchsorted(self._recurrence.tags_at(t), tag))
        self.truth = -math.inf  # as the lattice shows a tag that is no candidate
        if trellis.index_of(t, tag) is not None:
            self.truth = float(self._column(t)[self._j])

    def _column(self, t: int) -> Floats:
        if self._scaled:
            return normalised(self._recurrence.truth(t))
        return self._recurrence.truth(t)

    def _steps(self) -> Iterator[Step]:
        """The exact step, and then with its factors as a student may have rounded them."""
        if self._view == "posterior" or self._trellis.is_second_order:
            return
        cells: Floats = np.zeros(1)
        if (source := self._recurrence.source(self._t)) is not None:
            cells = self._column(source)
        step = replace(self._recurrence.step(self._t, cells[None]), is_normalised=self._scaled)
        yield step
        shown = step.with_tables_as_shown()
        for digits in _CARRIED_DIGITS:
            yield replace(shown, cells=to_digits(step.cells, digits))

    def follows_from_rounded_factors(self, span: Span) -> bool:
        return any(reproduces(step.column()[:, self._j], span) for step in self._steps())

    def causes(self, span: Span, base: float | None) -> tuple[Cause, ...]:
        """Those that fit with the least rounding."""
        if self._view == "posterior":
            values = _posterior_mistakes(self._trellis, self._t, self._tag)
            return in_order([cause for cause, value in values.items() if span.holds(value)])
        for step in self._steps():
            fitting = [
                each.cause for each in mistakes(step, base) if reproduces(each.column[:, self._j], span)
            ]
            if fitting:
                return in_order(fitting)
        return ()

    def slips(self, answer: Answer, span: Span, base: float | None) -> tuple[Cause, ...]:
        for step in self._steps():
            if fitting := slips(step, self._j, answer, span, base):
                return in_order(fitting)
        return ()


def _posterior_mistakes(trellis: Trellis, t: int, tag: int) -> dict[Cause, float]:
    j = trellis.index_of(t, tag)
    if j is None:
        return {}
    return {
        Cause.NOT_DIVIDED: float(trellis.column("posterior", t)[j]) + trellis.total,
        Cause.FORWARD_ALONE: float(normalised(trellis.column("forward", t))[j]),
    }


def _other_form(answer: Answer, truth: float, base: float | None) -> str | None:
    """The right value, but in another base."""
    wanted = next((name for name, each in LOG_BASES.items() if each == base), "plain probabilities")
    for name, other in (("a plain probability", None), *LOG_BASES.items()):
        if other != base and answer.span(other).holds(truth):
            return f"That is the right value as {name}, but this lattice is in {wanted}."
    return None
