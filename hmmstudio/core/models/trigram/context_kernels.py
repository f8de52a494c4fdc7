"""Fills the edges of a trigram HMM's lattice with what the neighbouring words say."""

import math

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import kernel

Rows = tuple[Ints, Ints, Floats]  # starts, columns and values of sparse rows


@kernel
def _find(columns: Ints, low: int, high: int, wanted: int) -> int:
    while high - low > 8:
        middle = (low + high) // 2
        low, high = (middle, high) if columns[middle] <= wanted else (low, middle)
    for at in range(low, high):
        if columns[np.uint64(at)] == wanted:
            return at
    return -1


@kernel
def entries_of(words: Ints, tags: Ints, starts: Ints, columns: Ints) -> Ints:
    """Where each (word, tag) is in the lexicon, or -1."""
    found = np.full(len(words), -1, np.int64)
    for n in range(len(words)):
        if words[n] >= 0:
            found[n] = _find(columns, starts[words[n]], starts[words[n] + 1], tags[n])
    return found


@kernel
def fill_edges(
    offsets: Ints,
    rows: Ints,
    nodes: Rows,
    entries: Ints,
    before: Rows,
    unseen_before: Floats,
    after: Rows,
    unseen_after: Floats,
    sentences: tuple[int, int],
    edge_starts: Ints,
    edge: Floats,
) -> None:
    """edge[i, j] = log(kept[i, j] + own / P(word | j)) for the word ahead, plus the factor of the word behind.

    `before` holds each lexicon entry's own part by previous tag, and `after` its log factor by next tag.
    """
    starts, tags, emission = nodes
    boundary = len(unseen_before) - 1
    for sentence in range(*sentences):
        for t in range(offsets[sentence], offsets[sentence + 1] + 1):
            first, last = t == offsets[sentence], t == offsets[sentence + 1]
            low, high = (0, 1) if last else (starts[rows[t]], starts[rows[t] + 1])
            earlier = (0, 1) if first else (starts[rows[t - 1]], starts[rows[t - 1] + 1])
            at = edge_starts[t + sentence]
            for i in range(*earlier):
                previous, behind = (boundary, -1) if first else (int(tags[i]), entries[i])
                for j in range(low, high):
                    tag, ahead, score = (boundary, -1, 0.0) if last else (int(tags[j]), entries[j], 0.0)
                    if len(before[2]) and not last:
                        seen = (
                            -1
                            if ahead < 0
                            else _find(before[1], before[0][ahead], before[0][ahead + 1], previous)
                        )
                        score = unseen_before[previous, tag]
                        if seen >= 0:
                            score = math.log(math.exp(score) + before[2][seen] / emission[j])
                    if len(after[2]) and behind >= 0:
                        seen = _find(after[1], after[0][behind], after[0][behind + 1], tag)
                        score += after[2][seen] if seen >= 0 else unseen_after[behind]
                    edge[at] = score
                    at += 1
