"""Marks a whole trellis: the first wrong cell and its cause, and which later cells only inherit an error.

Each column is worked out again from the student's own neighbouring column: rightly, and in each usual wrong way.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.answers import Answer, Span, table_unit
from hmmstudio.core.explain.mistakes import Cause, advice, in_order, mistakes, reproduces, slips
from hmmstudio.core.explain.normalised import normalised
from hmmstudio.core.explain.recurrence import Recurrence, Step, candidate_tags
from hmmstudio.core.explain.scene import Cell
from hmmstudio.core.explain.trellis_text import Layout, layouts
from hmmstudio.core.models.tagger import Decoding
from hmmstudio.core.notation import LOG_BASES, in_base, plural
from hmmstudio.core.table import Sheet

Standing = Literal["right", "wrong", "inherited"]
_HARMLESS_DRIFT = 0.05  # how far carried rounding may take a cell that is still right
_SHORT_NUMBER_DRIFT = 0.002  # the same for a probability of one or two digits, whose own rounding is as large
_ALL_BUT_ZERO = 1e-12  # a table of nothing larger may hold logs of 1
_AS_WRITTEN = 1  # among a column's three versions: the least that it can stand for, as written, the most


class Form(NamedTuple):
    """What the student's numbers are."""

    name: str
    base: float | None = None  # under 1 for negative logs
    is_normalised: bool = False


class Mark(NamedTuple):
    """The verdict on one cell."""

    answer: Answer
    truth: float  # natural log
    standing: Standing
    causes: tuple[Cause, ...] = ()


@dataclass(frozen=True)
class Marking:
    """A marked trellis. `marks` has the cells that were filled in, in the order of the algorithm."""

    decoding: Decoding
    form: Form
    tags_down: bool
    marks: dict[Cell, Mark]
    blanks: int  # cells that were left blank, though paths pass through them

    def cells(self, standing: Standing) -> list[Cell]:
        return [cell for cell, mark in self.marks.items() if mark.standing == standing]

    @property
    def first_wrong(self) -> Cell | None:
        return next(iter(self.cells("wrong")), None)

    def place(self, cell: Cell) -> str:
        """The cell's name, for people."""
        words = self.decoding.words
        if cell.t == len(words):
            return "the final value"
        return f"{self.decoding.model.tags[cell.tag]} for word {cell.t + 1}, “{words[cell.t]}”"

    def remark(self, cell: Cell) -> str:
        """What the student is told about one cell."""
        mark = self.marks[cell]
        if mark.standing == "right":
            return f"Your {mark.answer.text} is right."
        comparison = f"You have {mark.answer.text}, and it should be {in_base(mark.truth, self.form.base)}."
        if mark.standing == "inherited":
            return f"{comparison} This step is right: it only inherits an earlier error."
        return f"{comparison} {advice(mark.causes)}"

    def sheet(self) -> Sheet:
        """A row for each cell that is not right."""
        rows = []
        for cell, mark in self.marks.items():
            if mark.standing == "right":
                continue
            why = "Inherited from an earlier cell."
            if mark.standing == "wrong":
                why = advice(mark.causes)
            rows.append((self.place(cell), mark.answer.text, in_base(mark.truth, self.form.base), why))
        return Sheet("Cells that are not right", ("cell", "yours", "right", "why"), rows)

    def headline(self) -> str:
        """The first wrong cell and its cause."""
        if self.first_wrong is None:
            return f"Your trellis is right: {plural(len(self.marks), 'cell')} checked."
        return f"First wrong cell: {self.place(self.first_wrong)}. {self.remark(self.first_wrong)}"

    def tally(self, new: str = "with a new error", inherited: str = "with an inherited error") -> str:
        """How the table was read, and how its cells came out."""
        counts = {
            "right": len(self.cells("right")),
            new: len(self.cells("wrong")),
            inherited: len(self.cells("inherited")),
            "left blank": self.blanks,
        }
        direction = "across"
        if self.tags_down:
            direction = "down"
        listed = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
        return f"Read as {self.form.name}, with the tags {direction}. Cells: {listed}."


def mark_trellis(decoding: Decoding, view: str, text: str) -> Marking:
    """Of all the ways to read the table, the one that explains most of it is marked."""
    if view == "posterior":
        raise StudioError("Choose Viterbi, forward or backward: those are the trellises that can be marked.")
    if decoding.trellis.is_second_order:
        raise StudioError(
            "A trigram model has a cell for each pair of tags. Choose a bigram model to mark by."
        )
    markers = [
        _Marker(decoding, view, layout, form)
        for layout in layouts(text, decoding, view)
        for form in _forms(decoding, view, layout)
    ]
    plainly_right = [marker for marker in markers if marker.is_plainly_right()]
    return max((marker.marking() for marker in plainly_right or markers), key=_plausibility)


def _forms(decoding: Decoding, view: str, layout: Layout) -> Iterator[Form]:
    values = [answer.value for answer in layout.answers.values() if math.isfinite(answer.value)]
    is_mostly_negative = sum(value < 0 for value in values) > sum(value > 0 for value in values)
    if not is_mostly_negative:
        yield Form("probabilities")
        if view == "forward":
            yield Form("normalised probabilities", is_normalised=True)
    for name, base in LOG_BASES.items():
        if (
            min(values, default=0) < 0
            or max(values, default=0) < _ALL_BUT_ZERO
            or not decoding.model.generative
        ):
            yield Form(name, base)
        elif max(values) > 1:
            yield Form(f"−{name}", 1 / base)


def _plausibility(marking: Marking) -> tuple[float, ...]:
    """The share of cells that one cause at most accounts for, and then how many are right."""
    wrong = [marking.marks[cell] for cell in marking.cells("wrong")]
    causes = Counter(cause for mark in wrong for cause in mark.causes)
    unexplained = len(wrong) - max(causes.values(), default=0)
    return -unexplained / len(marking.marks), len(marking.cells("right")), len(marking.marks)


class _Evidence(NamedTuple):
    """What one cell agrees with."""

    answer: Answer
    truth: float
    is_right: bool
    follows: bool  # from the student's own cells, by the right rule
    was_carried: bool  # it follows from those cells just as they are written
    fitting: set[Cause]  # the mistakes that give it
    refuted: set[Cause]  # those that would have given something else
    slips: list[Cause]


class _Marker:
    """Marks the table under one reading of it."""

    def __init__(self, decoding: Decoding, view: str, layout: Layout, form: Form) -> None:
        self._decoding = decoding
        self._layout = layout
        self._form = form
        self._answers = layout.answers
        if form.is_normalised:  # the total does not follow from the last column
            self._answers = {
                cell: each for cell, each in layout.answers.items() if cell.t < len(decoding.words)
            }
        tags = candidate_tags(decoding.trellis, np.array([cell.tag for cell in self._answers]))
        self._recurrence = Recurrence(decoding.trellis, view, tags)
        self._view = view
        self._unit = table_unit(self._answers.values())

    def _written(self, t: int) -> Iterator[tuple[int, Cell, Answer]]:
        """The cells of a column that are filled in, each with its row."""
        for j, tag in enumerate(self._recurrence.tags_at(t).tolist()):
            if (answer := self._answers.get(Cell(t, tag))) is not None:
                yield j, Cell(t, tag), answer

    def _span(self, answer: Answer) -> Span:
        return answer.span(self._form.base, self._unit)

    def _truth(self, t: int) -> Floats:
        if self._form.is_normalised:
            return normalised(self._recurrence.truth(t))
        return self._recurrence.truth(t)

    def is_plainly_right(self) -> bool:
        """Whether every cell is the right value, rounded."""
        for t in self._recurrence.order():
            truth = self._truth(t)
            if not all(self._span(answer).holds(truth[j]) for j, _, answer in self._written(t)):
                return False
        return True

    def marking(self) -> Marking:
        evidence: dict[Cell, _Evidence] = {}
        blanks = 0
        cells: Floats = np.zeros((3, 1))
        for t in self._recurrence.order():
            step = self._recurrence.step(t, cells)
            step = replace(step, is_normalised=self._form.is_normalised)
            evidence |= self._column_evidence(t, step)
            cells = self._own_column(t, step)
            blanks += self._blanks(t)
        marks = _judged(evidence)
        return Marking(self._decoding, self._form, self._layout.tags_down, marks, blanks)

    def _blanks(self, t: int) -> int:
        trellis = self._decoding.trellis
        if t == len(trellis):
            return 0
        possible = trellis.candidates(t)[trellis.column(self._view, t) > -np.inf]
        return sum(Cell(t, tag) not in self._answers for tag in possible.tolist())

    def _own_column(self, t: int, step: Step) -> Floats:
        """(3, rows). A blank stands for what follows from the cells before it."""
        cells = np.sort(step.column(), axis=0)
        for j, _, answer in self._written(t):
            span = self._span(answer)
            if span.high < math.inf:  # which it is not if it is no probability
                cells[:, j] = span.low, answer.log_value(self._form.base), span.high
        return cells

    def _column_evidence(self, t: int, step: Step) -> dict[Cell, _Evidence]:
        base = self._form.base
        truth = self._truth(t)
        right = np.stack([step.column(), step.with_tables_as_shown().column()])
        wrong_ways = list(mistakes(step, base))
        has_died = all(answer.log_value(base) == -math.inf for _, _, answer in self._written(t))
        evidence = {}
        for j, cell, answer in self._written(t):
            span = self._span(answer)
            loose = span.widened(self._rounding_of_terms(answer))
            follows = any(reproduces(column[:, j], loose) for column in right)
            was_carried = any(loose.holds(column[_AS_WRITTEN, j]) for column in right)
            drifted = span.widened(self._harmless_drift(answer))
            is_right = span.holds(truth[j]) or (follows and drifted.holds(truth[j]))
            if has_died:  # a whole column of zeros is never a harmless rounding
                is_right = truth[j] == -math.inf
            if self._is_unused(cell) and answer.log_value(base) == -math.inf:
                is_right = True
            fitting = {each.cause for each in wrong_ways if reproduces(each.column[:, j], loose)}
            refuted = {each.cause for each in wrong_ways} - fitting
            if not follows:  # a mistake that cannot be made at this step does not explain it either
                refuted = set(Cause) - fitting
            if has_died and not is_right and span.holds(truth[j]):  # rounding alone explains this zero
                was_carried = True
                fitting = set()
            slipped = []
            if not is_right and not fitting:
                slipped = slips(step, j, answer, span, base)
            evidence[cell] = _Evidence(
                answer, float(truth[j]), bool(is_right), follows, was_carried, fitting, refuted, slipped
            )
        return evidence

    def _harmless_drift(self, answer: Answer) -> float:
        """To carry fewer than three digits is to round early, once that changes a digit."""
        is_short = abs(answer.value) < 100 * answer.unit
        if is_short and self._form.base is None and not self._form.is_normalised:
            return _SHORT_NUMBER_DRIFT
        return _HARMLESS_DRIFT

    def _is_unused(self, cell: Cell) -> bool:
        """In backward, no path uses the cell of a tag that cannot emit its word, so it may be left at zero."""
        return self._view == "backward" and self._decoding.trellis.index_of(cell.t, cell.tag) is None

    def _rounding_of_terms(self, answer: Answer) -> float:
        """In logs, those of A and B are rounded too before they are added. Columns are normalised when rounded."""
        if self._form.base is not None:
            return min(answer.unit, max(self._unit, 0.01)) * abs(math.log(self._form.base))
        if self._form.is_normalised:
            return min(answer.unit * 10, _HARMLESS_DRIFT)
        return 0.0


def _judged(evidence: dict[Cell, _Evidence]) -> dict[Cell, Mark]:
    """Where several causes give a cell, the rest of the table decides: the one that fewest cells refute."""
    refutations = Counter(cause for each in evidence.values() for cause in each.refuted)
    refutations[Cause.EARLY_ROUNDING] = sum(not each.follows for each in evidence.values())
    marks = {}
    spoiled_at: int | None = None  # the first position with an error
    for cell, each in evidence.items():
        if each.is_right:
            marks[cell] = Mark(each.answer, each.truth, "right")
        elif each.follows and spoiled_at not in (None, cell.t):
            marks[cell] = Mark(each.answer, each.truth, "inherited")
        else:
            marks[cell] = Mark(each.answer, each.truth, "wrong", _likeliest(each, refutations))
            if spoiled_at is None:
                spoiled_at = cell.t
    return marks


def _likeliest(cell: _Evidence, refutations: Counter[Cause]) -> tuple[Cause, ...]:
    fewest = min((refutations[cause] for cause in cell.fitting), default=math.inf)
    if cell.was_carried and refutations[Cause.EARLY_ROUNDING] <= fewest:
        return (Cause.EARLY_ROUNDING,)
    return in_order([cause for cause in cell.fitting if refutations[cause] == fewest] or cell.slips)
