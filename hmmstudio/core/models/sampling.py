"""What the models that draw sentences at random share."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from hmmstudio.core.arrays import Floats

LENGTH_WITHOUT_END = 8
MAX_LENGTH = 200

Token = TypeVar("Token")
TaggedSentence = list[tuple[str, str]]  # (word, tag)


def draw(rng: np.random.Generator, weights: Floats) -> int | None:
    """A place, in proportion to the weights, which need not sum to 1. None if they are all zero."""
    running = np.cumsum(weights)
    if running[-1] <= 0:
        return None
    return int(np.searchsorted(running, rng.random() * running[-1], side="right"))


def draw_sentences(
    walk: Callable[[np.random.Generator], Iterator[Token]], has_end: bool, sentences: int, seed: int
) -> list[list[Token]]:
    """`walk` yields the tokens of one sentence. A model with no end state is stopped after a few."""
    rng = np.random.default_rng(seed)
    longest = MAX_LENGTH if has_end else LENGTH_WITHOUT_END
    return [list(islice(walk(rng), longest)) for _ in range(sentences)]
