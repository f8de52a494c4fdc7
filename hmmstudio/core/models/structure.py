"""What a kind of model conditions on, as a small graph."""

from typing import NamedTuple

Node = tuple[str, int]  # "tag" or "word", and its offset from the present position


class Structure(NamedTuple):
    formula: str
    into_tag: tuple[Node, ...]
    into_word: tuple[Node, ...] = ()
    directed: bool = True


NEARBY_WORDS = (("word", -1), ("word", 0), ("word", 1))
