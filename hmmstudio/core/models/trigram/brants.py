"""The suffix model of the TnT tagger (Brants 2000, section 2.3), which guesses an unknown word's tags.

The guess starts from the tags of the whole training text, and is refined by ever longer suffixes:

    P(tag | last n letters) = (C(tag, last n letters) / C(last n letters) + θ × P(tag | last n − 1)) / (1 + θ)

It stops at the longest suffix that was seen. C counts the tokens of rare words, and words with a capital
first are counted apart from the others. θ is the standard deviation of the tags' probabilities.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows
from hmmstudio.core.models.hmm.suffixes import Endings, Level, last_guesses

RARE = 10
LONGEST_SUFFIX = 10


def is_capitalised(word: str) -> bool:
    """Which of the two sets of suffix counts a word belongs to."""
    return word[:1].isupper()


def _key(word: str) -> str:
    letter_case = "A" if is_capitalised(word) else "a"
    return letter_case + word[-LONGEST_SUFFIX:][::-1]


def _refined(theta: float, length: int, counts: Floats, guess: Floats) -> Level:
    return Level(length, counts, theta, (counts / counts.sum() + theta * guess) / (1 + theta))


class BrantsGuesser:
    """Made from the training words and their tag counts, (words, tags)."""

    def __init__(self, words: Sequence[str], counts: SparseRows) -> None:
        self.tag_counts = counts.column_sums()
        self.prior = self.tag_counts / self.tag_counts.sum()
        self.theta = 0.0
        if len(self.prior) > 1:
            self.theta = float(self.prior.std(ddof=1))
        rare = np.flatnonzero(counts.row_sums() <= RARE)
        refined = partial(_refined, self.theta)
        self._endings = Endings([_key(words[n]) for n in rare.tolist()], counts.take(rare), refined)

    def __call__(self, words: Sequence[str]) -> Floats:
        """P(tag | suffix), as (words, tags)."""
        return last_guesses(words, self.levels, self.prior)

    def levels(self, word: str) -> list[Level]:
        """One refinement for each length of suffix that the word shares with a rare word."""
        return self._endings.levels(_key(word), range(1, LONGEST_SUFFIX + 1), self.prior)
