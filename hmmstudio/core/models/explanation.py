"""Explanations are data: a number, its formula, the working behind it, and where each term leads."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from hmmstudio.core import notation
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.table import END, START

GIVEN = "This probability was given, not estimated from counts."
EXPECTED = "These are expected counts: each possible tagging is counted in proportion to its probability."


@dataclass(frozen=True)
class ShowSentences:
    """The training sentences that match a search pattern."""

    pattern: str
    match_case: bool = True

    @classmethod
    def of(
        cls, *tokens: tuple[str | None, str | None], start: bool = False, end: bool = False
    ) -> "ShowSentences":
        terms = [escaped(word) if tag is None else f"{escaped(word)}/{escaped(tag)}" for word, tag in tokens]
        return cls(" ".join([START] * start + terms + [END] * end))


@dataclass(frozen=True)
class ShowEntry:
    table: str
    row: int
    column: int


Link = Callable[[], "Explanation"] | ShowSentences | ShowEntry


Role = Literal["transition", "word", "previous word"]


class Factor(NamedTuple):
    """Which factor of a step a term is. At one position of a sentence, equal factors have equal values."""

    role: Role
    tags: tuple[int, ...]  # the ones that it depends on


@dataclass(frozen=True)
class Term:
    """A number with a label for people, and a link to where it comes from."""

    label: str
    value: float
    link: Link | None = None
    is_log: bool = False  # `value` is the natural log of a probability or score
    marked: bool = False  # the winner among its rivals
    factor: Factor | None = None  # set on the terms of a path

    @classmethod
    def log(cls, label: str, log_value: float, link: Link | None = None, marked: bool = False) -> "Term":
        return cls(label, float(log_value), link, True, marked)

    @classmethod
    def probability(cls, label: str, value: float, link: Link | None = None) -> "Term":
        return cls.log(label, math.log(value) if value > 0 else -math.inf, link)

    def as_factor(self, role: Role, *tags: int) -> "Term":
        """Marked as the factor of a step that has this role and depends on these tags."""
        return replace(self, factor=Factor(role, tags))

    def text(self, base: float | None = None) -> str:
        return notation.in_base(self.value, base, 5) if self.is_log else notation.number(self.value, 5)


@dataclass(frozen=True)
class Working:
    """`operation` on the terms gives `result`: product, sum, max, exp (of the sum), or ratio (the last term
    divides the product of the others). A list has no result."""

    operation: str
    terms: tuple[Term, ...]
    result: Term | None = None
    title: str = ""


@dataclass(frozen=True)
class Explanation:
    result: Term
    formula: str = ""
    workings: tuple[Working, ...] = ()
    notes: tuple[str, ...] = ()
    links: tuple[tuple[str, Link], ...] = ()


def smoothed_ratio(result: Term, parts: list[Term], wholes: list[Term]) -> tuple[Working, ...]:
    """result = sum of parts / sum of wholes, with no more steps than it takes."""
    sums, ends = [], []
    for name, terms in (("numerator", parts), ("denominator", wholes)):
        ends.append(terms[0] if len(terms) == 1 else Term(name, sum(term.value for term in terms)))
        if len(terms) > 1:
            sums.append(Working("sum", tuple(terms), ends[-1]))
    return (*sums, Working("ratio", tuple(ends), result)) if ends[1].value else tuple(sums)
