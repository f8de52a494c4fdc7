"""Guesses an unknown word's tags from its shape and ending, going by the rare words of the training text.

The guess starts from the tags of all rare words, and is refined by ever closer neighbours: words of the
same shape, then those that also share the last letter, the last two, and so on; last comes the word
itself in another letter case. At each level,

    P(tag) = (neighbours' count of the tag + weight × P_before(tag)) / (neighbours' count + weight)
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, SparseRows, ratio, sums_by

RARE = 10
LONGEST_SUFFIX = 8
WEIGHT = 4.0
CASE_WEIGHT = 1.0
CASE_VOTES = 4.0
_MOST_REMEMBERED_CELLS = 1_000_000
SHAPES = (
    "in lower case, or in a script without case",
    "with a capital first",
    "in capitals",
    "with a hyphen",
    "with a hyphen and a capital",
    "of digits and punctuation",
    "of letters and digits",
    "of punctuation alone",
    "of letters and punctuation",
)


class Shape(IntEnum):
    """The kinds of character in a word. `SHAPES` describes them, in the same order."""

    LOWER_CASE = 0
    CAPITALISED = 1
    CAPITALS = 2
    HYPHENATED = 3
    CAPITALISED_HYPHENATED = 4
    NUMBER = 5
    LETTERS_AND_DIGITS = 6
    PUNCTUATION = 7
    LETTERS_AND_PUNCTUATION = 8


def shape_of(word: str) -> Shape:
    """Digits count first, then punctuation, then letter case."""
    if not word.isalpha():
        has_letters = any(map(str.isalpha, word))
        if any(map(str.isdigit, word)):
            return Shape.LETTERS_AND_DIGITS if has_letters else Shape.NUMBER
        if not has_letters:
            return Shape.PUNCTUATION
        if "-" in word:
            return Shape.CAPITALISED_HYPHENATED if word[0].isupper() else Shape.HYPHENATED
        if any(mark in word for mark in "@/:_"):
            return Shape.LETTERS_AND_PUNCTUATION
    if not word[:1].isupper():
        return Shape.LOWER_CASE
    if word.isupper() and len(word) > 1:
        return Shape.CAPITALS
    return Shape.CAPITALISED


def _key(word: str) -> str:
    """Sorted by this, the words that share a shape and an ending lie together."""
    return f"{shape_of(word)}{word[: -LONGEST_SUFFIX - 1 : -1].lower()}"


class Level(NamedTuple):
    """One refinement: the tag counts of a word's neighbours, and the guess after them. Both are (tags,)."""

    depth: int  # 0 is the shape and n a suffix of n letters; -1 is another letter case
    counts: Floats
    weight: float
    guess: Floats


Refinement = Callable[[int, Floats, Floats], Level]  # from the depth, the counts and the guess so far


class Endings:
    """A trie of suffixes, kept as a sorted list. A key is one character for a class of word, then the word
    backwards, so the words that share a class and an ending lie together. `counts` is (keys, tags)."""

    def __init__(self, keys: list[str], counts: SparseRows, refined: Refinement) -> None:
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self._keys = [keys[n] for n in order]
        self.counts = counts.take(np.array(order, np.int64))
        self._refined = refined
        self._recent: dict[str, Level] = {}

    def levels(self, key: str, depths: range, prior: Floats) -> list[Level]:
        """A level for each depth, until no other word has the key's class and that many of its letters."""
        levels = []
        guess = prior
        for depth in depths[: max(len(key) - depths.start, 0)]:
            ending = key[: depth + 1]
            level = self._recent.get(ending) or self._new_level(ending, guess)
            if level is None:
                break
            levels.append(level)
            guess = level.guess
        return levels

    def _new_level(self, ending: str, guess: Floats) -> Level | None:
        first = bisect_left(self._keys, ending)
        if first == len(self._keys) or not self._keys[first].startswith(ending):
            return None
        stop = bisect_left(self._keys, ending + "\U0010ffff", first + 1)
        entries = slice(self.counts.starts[first], self.counts.starts[stop])
        counts = sums_by(self.counts.columns[entries], self.counts.values[entries], self.counts.width)
        if not np.count_nonzero(counts):
            return None
        level = self._refined(len(ending) - 1, counts, guess)
        if len(self._recent) * max(len(counts), 50) > _MOST_REMEMBERED_CELLS:
            self._recent.clear()
        self._recent[ending] = level
        return level


def last_guesses(words: Sequence[str], levels_of: Callable[[str], list[Level]], prior: Floats) -> Floats:
    """(words, tags). Words that end alike are taken together, while their levels are still remembered."""
    guesses = np.empty((len(words), len(prior)))
    for n in sorted(range(len(words)), key=lambda n: words[n][::-1]):
        levels = levels_of(words[n])
        guesses[n] = levels[-1].guess if levels else prior
    return guesses


def _refined(depth: int, counts: Floats, guess: Floats, weight: float = WEIGHT) -> Level:
    return Level(depth, counts, weight, (counts + weight * guess) / (counts.sum() + weight))


class SuffixGuesser:
    """Made from the training words and their tag counts, (words, tags)."""

    def __init__(self, words: Sequence[str], counts: SparseRows) -> None:
        totals = counts.row_sums()
        # Each word has one vote, shared among its tags. In a tiny corpus no word may be rare.
        rare = np.flatnonzero((totals > 0) & (totals <= RARE + 0.5))
        if not len(rare):
            rare = np.flatnonzero(totals > 0)
        votes = counts.take(rare)
        votes = votes.with_values(votes.values / totals[rare][votes.rows])
        self._endings = Endings([_key(words[n]) for n in rare.tolist()], votes, _refined)
        self._counts = counts
        self._by_case: dict[str, list[int]] = defaultdict(list)
        for n, word in enumerate(words):
            self._by_case[word.casefold()].append(n)
        self.rare_counts = self._endings.counts.column_sums()
        self.prior = ratio(self.rare_counts, self.rare_counts.sum())

    def __call__(self, words: Sequence[str]) -> Floats:
        """(words, tags), with rows that sum to 1."""
        return last_guesses(words, self.levels, self.prior)

    def levels(self, word: str) -> list[Level]:
        """Each refinement that applies to the word, in order."""
        levels = self._endings.levels(_key(word), range(LONGEST_SUFFIX + 1), self.prior)
        if others := self._by_case.get(word.casefold()):
            guess = levels[-1].guess if levels else self.prior
            levels.append(_refined(-1, self._votes_of(others), guess, CASE_WEIGHT))
        return levels

    def _votes_of(self, words: list[int]) -> Floats:
        counts = np.zeros(self._counts.width)
        for word in words:
            tags, values = self._counts.row(word)
            counts[tags] += values
        total = counts.sum()
        if total == 0:
            return counts
        # A frequent word would drown the evidence of the letter case itself, so it counts as a few votes.
        return counts * min(total, CASE_VOTES) / total
