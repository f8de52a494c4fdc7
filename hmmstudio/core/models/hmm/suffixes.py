"""Guesses an unknown word's tags from its shape and ending, going by the rare words of the training text.

The guess starts from the tags of all rare words, and is refined by ever closer neighbours: words of the
same shape, then those that also share the last letter, the last two, and so on; last comes the word
itself in another letter case. At each level,

    P(tag) = (neighbours' count of the tag + weight × P_before(tag)) / (neighbours' count + weight)
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows, gather_rows, ratio, sums_by

RARE = 10
LONGEST_SUFFIX = 8
WEIGHT = 4.0
CASE_WEIGHT = 1.0
CASE_VOTES = 4.0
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
    """One refinement, for the words in `members`: their neighbours' tag counts, and the guess after it."""

    depth: int  # 0 is the shape and n a suffix of n letters; -1 is another letter case
    members: Ints
    counts: Floats
    weight: float
    guess: Floats


class Endings:
    """A trie of suffixes, kept as a sorted list. A key is one character for a class of word, then the word
    backwards, so the words that share a class and an ending lie together. `counts` is (keys, tags)."""

    def __init__(self, keys: list[str], counts: SparseRows) -> None:
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self._keys = [keys[n] for n in order]
        self.counts = counts.take(np.array(order, np.int64))

    def neighbours(self, keys: list[str], members: Ints, depth: int) -> tuple[Ints, Floats]:
        """Those of `members` whose key's class and last `depth` letters were seen, and the tag counts there."""
        groups: dict[str, int] = {}
        members = np.array([n for n in members.tolist() if len(keys[n]) > depth], np.int64)
        group_of = np.array(
            [groups.setdefault(keys[n][: depth + 1], len(groups)) for n in members.tolist()], np.int64
        )
        bounds = [bisect_left(self._keys, prefix + end) for prefix in groups for end in ("", "\U0010ffff")]
        counts = _sum_spans(self.counts, self.counts.starts[np.array(bounds, np.int64)])
        found = counts.sum(axis=1)[group_of] > 0
        return members[found], counts[group_of[found]]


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
        self._endings = Endings([_key(words[n]) for n in rare.tolist()], votes)
        self._counts = counts
        self._by_case: dict[str, list[int]] = defaultdict(list)
        for n, word in enumerate(words):
            self._by_case[word.casefold()].append(n)
        self.rare_counts = self._endings.counts.column_sums()
        self.prior = ratio(self.rare_counts, self.rare_counts.sum())

    def __call__(self, words: Sequence[str]) -> Floats:
        """(words, tags), with rows that sum to 1."""
        guesses = np.tile(self.prior, (len(words), 1))
        for level in self.levels(words):
            guesses[level.members] = level.guess
        return guesses

    def levels(self, words: Sequence[str]) -> Iterator[Level]:
        """Each refinement that applies to any of the words, in order."""
        guesses = np.tile(self.prior, (len(words), 1))

        def refined(depth: int, members: Ints, counts: Floats, weight: float) -> Level:
            guess = (counts + weight * guesses[members]) / (counts.sum(axis=1, keepdims=True) + weight)
            guesses[members] = guess
            return Level(depth, members, counts, weight, guess)

        keys = [_key(word) for word in words]
        members: Ints = np.arange(len(words))
        for depth in range(LONGEST_SUFFIX + 1):
            members, counts = self._endings.neighbours(keys, members, depth)
            if len(members):
                yield refined(depth, members, counts, WEIGHT)
        members, counts = self._other_case(words)
        if len(members):
            yield refined(-1, members, counts, CASE_WEIGHT)

    def _other_case(self, words: Sequence[str]) -> tuple[Ints, Floats]:
        pairs = [
            (n, other) for n, word in enumerate(words) for other in self._by_case.get(word.casefold(), ())
        ]
        asking, others = np.array(pairs, np.int64).reshape(-1, 2).T
        members, places = np.unique(asking, return_inverse=True)
        rows = self._counts.take(others)
        shape = (len(members), self._counts.width)
        counts = SparseRows.count(places[rows.rows], rows.columns, shape, rows.values).dense()
        # A frequent word would drown the evidence of the letter case itself, so it counts as a few votes.
        totals = counts.sum(axis=1, keepdims=True)
        return members, ratio(counts * np.minimum(totals, CASE_VOTES), totals)


def _sum_spans(votes: SparseRows, bounds: Ints) -> Floats:
    """Tag totals over the entries bounds[0]:bounds[1], bounds[2]:bounds[3], and so on."""
    spans = len(bounds) // 2
    entries, offsets = gather_rows(bounds, np.arange(spans) * 2)
    cells = np.repeat(np.arange(spans) * votes.width, np.diff(offsets)) + votes.columns[entries]
    return sums_by(cells, votes.values[entries], spans * votes.width).reshape(spans, votes.width)
