"""Fills the edges of a trigram HMM's lattice with what the neighbouring words say.

An entry is a (word, tag) that the lexicon stores, or -1 for one that it does not.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import in_place_kernel, inlined, kernel
from hmmstudio.core.lattice.sentence import Rows

_BOUNDARY = -1  # in place of a candidate, before and after the sentence


class Candidates(NamedTuple):
    """The tags that each token may have."""

    offsets: Ints  # of the sentences
    rows: Ints  # for each token
    starts: Ints  # for each row, its first candidate
    tags: Ints  # this and the next two are per candidate
    emission: Floats  # P(word | tag)
    entries: Ints


class PreviousTags(NamedTuple):
    """Sparse rows of the tags seen before each entry."""

    starts: Ints
    tags: Ints
    own: Floats  # C(previous tag, tag, word) / (C(previous tag, tag) + m)
    log_kept: Floats  # (K + 1, K + 1): log m / (C(previous tag, tag) + m)


class NextTags(NamedTuple):
    """Sparse rows of the tags seen after each entry."""

    starts: Ints
    tags: Ints
    log_lift: Floats
    unseen_log_lift: Floats  # per entry, for every other tag


class Neighbours(NamedTuple):
    """A `LexicalContext` as bare arrays."""

    starts: Ints  # for each word, its first entry
    tags: Ints  # per entry
    before: PreviousTags
    after: NextTags


@inlined
def _find(starts: Ints, columns: Ints, row: int, wanted: int) -> int:
    """Where a row stores the wanted column, or -1. It halves a long row, and scans a short one."""
    low = starts[row]
    high = starts[row + 1]
    while high - low > 8:
        middle = (low + high) // 2
        if columns[middle] <= wanted:
            low = middle
        else:
            high = middle
    for at in range(low, high):
        if columns[np.uint64(at)] == wanted:  # unsigned, to save the test for a negative index
            return at
    return -1


@kernel
def entries_of(words: Ints, tags: Ints, starts: Ints, columns: Ints) -> Ints:
    """Where each (word, tag) is in the lexicon, or -1."""
    found = np.full(len(words), -1, np.int64)
    for n in range(len(words)):
        if words[n] >= 0:
            found[n] = _find(starts, columns, words[n], tags[n])
    return found


@kernel
def candidates_of(neighbours: Neighbours, offsets: Ints, rows: Ints, nodes: Rows, words: Ints) -> Candidates:
    """`nodes` holds P(word | tag) for the vocabulary's `words` (-1 if unknown), and `rows` points into it."""
    owners = np.empty(len(nodes.tags), np.int32)
    for row in range(len(words)):
        for candidate in range(nodes.starts[row], nodes.starts[row + 1]):
            owners[candidate] = words[row]
    entries = entries_of(owners, nodes.tags, neighbours.starts, neighbours.tags)
    return Candidates(offsets, rows, nodes.starts, nodes.tags, nodes.values, entries)


@inlined
def _from_previous_tag(before: PreviousTags, candidates: Candidates, previous: int, j: int) -> float:
    """log P(word | previous tag, tag) / P(word | tag) = log(kept + own / P(word | tag)), for candidate j."""
    if j == _BOUNDARY or len(before.own) == 0:
        return 0.0
    log_kept = before.log_kept[previous, candidates.tags[j]]
    if candidates.entries[j] < 0:
        return log_kept
    seen = _find(before.starts, before.tags, candidates.entries[j], previous)
    if seen < 0:
        return log_kept
    return math.log(math.exp(log_kept) + before.own[seen] / candidates.emission[j])


@inlined
def _from_previous_word(after: NextTags, candidates: Candidates, i: int, tag: int) -> float:
    """The log of the lift that candidate i, with its word, gives the tag after it."""
    if i == _BOUNDARY or len(after.log_lift) == 0 or candidates.entries[i] < 0:
        return 0.0
    entry = candidates.entries[i]
    seen = _find(after.starts, after.tags, entry, tag)
    if seen < 0:
        return after.unseen_log_lift[entry]
    return after.log_lift[seen]


@inlined
def _span(candidates: Candidates, sentence: int, t: int) -> tuple[int, int]:
    """The first candidate of token t, and the one after its last."""
    if t < candidates.offsets[sentence] or t >= candidates.offsets[sentence + 1]:
        return _BOUNDARY, _BOUNDARY + 1
    row = candidates.rows[t]
    return candidates.starts[row], candidates.starts[row + 1]


@inlined
def _tag_of(candidates: Candidates, candidate: int, boundary: int) -> int:
    if candidate == _BOUNDARY:
        return boundary
    return candidates.tags[candidate]


@kernel
def edge_starts_of(candidates: Candidates) -> Ints:
    """Where each step's block of edges starts, and then where the last one ends."""
    sentences = len(candidates.offsets) - 1
    starts = np.zeros(len(candidates.rows) + sentences + 1, np.int64)
    for sentence in range(sentences):
        for t in range(candidates.offsets[sentence], candidates.offsets[sentence + 1] + 1):
            first_i, stop_i = _span(candidates, sentence, t - 1)
            first_j, stop_j = _span(candidates, sentence, t)
            starts[t + sentence + 1] = starts[t + sentence] + (stop_i - first_i) * (stop_j - first_j)
    return starts


@in_place_kernel
def fill_edges(
    candidates: Candidates,
    neighbours: Neighbours,
    first_sentence: int,
    stop_sentence: int,
    edge_starts: Ints,
    edge: Floats,
) -> None:
    """edge[i, j] = what tag i says about the word of j + what the word of i says about tag j, in logs."""
    before = neighbours.before
    after = neighbours.after
    boundary = len(before.log_kept) - 1
    for sentence in range(first_sentence, stop_sentence):
        for t in range(candidates.offsets[sentence], candidates.offsets[sentence + 1] + 1):
            first_i, stop_i = _span(candidates, sentence, t - 1)
            first_j, stop_j = _span(candidates, sentence, t)
            at = edge_starts[t + sentence]
            for i in range(first_i, stop_i):
                previous = _tag_of(candidates, i, boundary)
                for j in range(first_j, stop_j):
                    tag = _tag_of(candidates, j, boundary)
                    score = _from_previous_tag(before, candidates, previous, j)
                    edge[at] = score + _from_previous_word(after, candidates, i, tag)
                    at += 1
