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
PRUNED = "This tag was pruned: too many others fit the word better. Options › Prune turns that off."


@dataclass(frozen=True)
class ShowSentences:
    """The training sentences that match a search pattern."""

    pattern: str
    match_case: bool = True

    @classmethod
    def of(
        cls, *tokens: tuple[str | None, str | None], start: bool = False, end: bool = False
    ) -> "ShowSentences":
        """A run of (word, tag), where None matches anything, perhaps at the start or end of a sentence."""
        terms = []
        if start:
            terms.append(START)
        for word, tag in tokens:
            if tag is None:
                terms.append(escaped(word))
            else:
                terms.append(f"{escaped(word)}/{escaped(tag)}")
        if end:
            terms.append(END)
        return cls(" ".join(terms))

    @classmethod
    def of_tags(cls, tags: tuple[str, ...], *tokens: tuple[str | None, int]) -> "ShowSentences":
        """A run of (word, tag id). The boundary may stand at either end."""
        boundary = len(tags)
        ids = [tag for _, tag in tokens]
        inner = [(word, tags[tag]) for word, tag in tokens if tag != boundary]
        return cls.of(*inner, start=ids[0] == boundary, end=ids[-1] == boundary)


@dataclass(frozen=True)
class ShowEntry:
    """A cell of one of the model's tables."""

    table: str
    row: int
    column: int


Link = Callable[[], "Explanation"] | ShowSentences | ShowEntry
Links = tuple[tuple[str, Link], ...]  # each with its text
Role = Literal["transition", "word", "previous word", "vote"]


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
    is_score: bool = False  # a log that is shown as it is, because it is a sum of weights

    @classmethod
    def log(cls, label: str, log_value: float, link: Link | None = None, marked: bool = False) -> "Term":
        """A probability or score, given by its natural log."""
        return cls(label, float(log_value), link, True, marked)

    @classmethod
    def probability(cls, label: str, value: float, link: Link | None = None) -> "Term":
        """A probability, given as it is and kept as a log."""
        if value > 0:
            return cls.log(label, math.log(value), link)
        return cls.log(label, -math.inf, link)

    @classmethod
    def score(cls, label: str, value: float, link: Link | None = None) -> "Term":
        """A CRF's score. Scores add where probabilities multiply."""
        return cls(label, float(value), link, is_log=True, is_score=True)

    def alike(self, label: str, log_value: float, link: Link | None = None, marked: bool = False) -> "Term":
        """Another log, which is a score if this one is."""
        return Term(label, float(log_value), link, True, marked, is_score=self.is_score)

    def as_factor(self, role: Role, *tags: int) -> "Term":
        """Marked as the factor of a step that has this role and depends on these tags."""
        return replace(self, factor=Factor(role, tags))

    def text(self, base: float | None = None) -> str:
        """The value to five digits. A probability is shown as its log if there is a base."""
        if self.is_score and base is None:
            return notation.number(round(self.value, 3), 5)
        if self.is_log:
            return notation.in_base(self.value, base, 5)
        return notation.number(self.value, 5)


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
    """One number, and all that the inspector shows about it."""

    result: Term
    formula: str = ""  # with LaTeX between $ signs, so it never holds the user's words or tags
    workings: tuple[Working, ...] = ()
    notes: tuple[str, ...] = ()
    links: Links = ()


def fraction(above: str, below: str) -> str:
    """For a formula. Both parts are LaTeX."""
    return rf"$\dfrac{{{above}}}{{{below}}}$"


def smoothed_ratio(result: Term, parts: list[Term], wholes: list[Term]) -> tuple[Working, ...]:
    """result = sum of parts / sum of wholes, with no more steps than it takes."""
    numerator, adding_parts = _summed("numerator", parts)
    denominator, adding_wholes = _summed("denominator", wholes)
    workings = [*adding_parts, *adding_wholes]
    if denominator.value:
        workings.append(Working("ratio", (numerator, denominator), result))
    return tuple(workings)


def _summed(name: str, terms: list[Term]) -> tuple[Term, list[Working]]:
    if len(terms) == 1:
        return terms[0], []
    total = Term(name, sum(term.value for term in terms))
    return total, [Working("sum", tuple(terms), total)]
