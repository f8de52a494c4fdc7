"""What a kind of model conditions on, as a small graph."""

from typing import NamedTuple

Node = tuple[str, int]  # "tag" or "word", and its offset from the present position


class StepNotation(NamedTuple):
    """How a recurrence writes the factors of a step."""

    first: str = "step(start → j)"  # into the first word
    into: str = "step(i → j)"  # into word t
    out_of: str = "step(i → j)"  # out of word t


class Structure(NamedTuple):
    """The formula of a kind of model, and what the present tag and word depend on in it."""

    formula: str
    into_tag: tuple[Node, ...]
    into_word: tuple[Node, ...] = ()
    directed: bool = True
    step: StepNotation = StepNotation()


NEARBY_WORDS = (("word", -1), ("word", 0), ("word", 1))
