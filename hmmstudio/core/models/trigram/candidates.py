"""Which tags a word may have in a trigram HMM's lattice: those it was seen with, and the likely guesses.

Words are given by their ids. The id of an unknown word is -1, and so it gets the last of the `weights`.
"""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.compiled import inlined, kernel
from hmmstudio.core.lattice.sentence import Rows

PRUNE_BELOW = 1e-3  # of the word's likeliest tag
PRUNE_SEEN_BELOW = 1e-4  # the same, for tags that the word was really seen with
MOST_CANDIDATES = 24  # guessed ones


class Guesses(NamedTuple):
    """What some words' spelling says about their tags."""

    values: Floats  # (words, tags that can be guessed)
    tags: Ints  # the ids that its columns stand for, rising


class Lexicon(NamedTuple):
    """What a model knows about its V words."""

    counts: Rows  # (V, K): C(tag, word)
    weights: Floats  # (V + 1,): how many sightings a word's spelling counts for
    totals: Floats  # (K,): C(tag)
    pruning: bool


@kernel
def with_guesses(lexicon: Lexicon, words: Ints, guesses: Guesses) -> Rows:
    """C(tag, word) + weight × P(tag | spelling). `guesses` has a row for each word whose weight is not zero."""
    room = guesses.values.size + 1
    for word in words:
        seen = _entries(lexicon.counts, word)
        room += seen.stop - seen.start
    rows = Rows(np.zeros(len(words) + 1, np.int64), np.empty(room, np.int32), np.empty(room))
    _fill_rows(lexicon, words, guesses, np.empty(len(guesses.tags)), rows)
    return Rows(rows.starts, rows.tags[: rows.starts[-1]], rows.values[: rows.starts[-1]])


@inlined
def _fill_rows(lexicon: Lexicon, words: Ints, guesses: Guesses, shares: Floats, rows: Rows) -> None:
    counts = lexicon.counts
    guessed = 0
    for n in range(len(words)):
        entries = _entries(counts, words[n])
        seen = Rows(counts.starts, counts.tags[entries], counts.values[entries])
        weight = lexicon.weights[words[n]]
        width = 0
        floor = 0.0
        if weight > 0:
            width = len(shares)
            for k in range(width):
                shares[k] = weight * guesses.values[guessed, k]
            guessed += 1
            if lexicon.pruning:
                floor = _floor(shares, seen.values)
        rows.starts[n + 1] = _merge(seen, guesses.tags[:width], shares, floor, rows, rows.starts[n])


@inlined
def _entries(counts: Rows, word: int) -> slice:
    if word < 0:
        return slice(0, 0)
    return slice(counts.starts[word], counts.starts[word + 1])


@inlined
def _highest(values: Floats) -> float:
    highest = 0.0
    for value in values:
        highest = max(highest, value)
    return highest


@inlined
def _floor(shares: Floats, counts: Floats) -> float:
    """What a guess has to exceed: too many are cut down to the best `MOST_CANDIDATES`, and their equals."""
    floor = PRUNE_BELOW * max(_highest(shares), _highest(counts))
    if _count_above(shares, floor) <= MOST_CANDIDATES:
        return floor
    too_high = np.inf
    for share in shares:
        if floor < share < too_high:
            if _count_above(shares, share) >= MOST_CANDIDATES:
                floor = share
            else:
                too_high = share
    return floor


@inlined
def _count_above(values: Floats, level: float) -> int:
    count = 0
    for n in range(len(values)):
        count += values[n] > level
    return count


@inlined
def _merge(seen: Rows, tags: Ints, shares: Floats, floor: float, rows: Rows, at: int) -> int:
    """Write one row from `at` on, and return its end. A tag that the word was seen with always gets its share."""
    i = 0
    k = 0
    while i < len(seen.tags) or k < len(tags):
        is_seen = i < len(seen.tags) and (k == len(tags) or seen.tags[i] <= tags[k])
        is_guessed = k < len(tags) and (not is_seen or seen.tags[i] == tags[k])
        rows.values[at] = 0.0
        if is_seen:
            rows.tags[at] = seen.tags[i]
            rows.values[at] += seen.values[i]
            i += 1
        if is_guessed:
            rows.tags[at] = tags[k]
            rows.values[at] += shares[k]
            k += 1
        if is_seen or rows.values[at] > floor:
            at += 1
    return at


@kernel
def emissions(lexicon: Lexicon, words: Ints, guesses: Guesses) -> Rows:
    """score(word | tag) = count / C(tag), for each word's candidates."""
    rows = with_guesses(lexicon, words, guesses)
    kept = _divide_and_prune(lexicon, rows)
    return Rows(rows.starts, rows.tags[:kept], rows.values[:kept])


@inlined
def _divide_and_prune(lexicon: Lexicon, rows: Rows) -> int:
    """Pruning drops the tags that are negligible beside their word's likeliest. Returns how many are left."""
    start = 0
    kept = 0
    for n in range(len(rows.starts) - 1):
        stop = rows.starts[n + 1]
        least = 0.0
        if lexicon.pruning:
            least = PRUNE_SEEN_BELOW * _highest(rows.values[start:stop])
        for entry in range(start, stop):
            tag = rows.tags[entry]
            count = rows.values[entry]
            if count >= least:
                rows.tags[kept] = tag
                rows.values[kept] = 0.0
                if lexicon.totals[tag] > 0:
                    rows.values[kept] = count / lexicon.totals[tag]
                kept += 1
        rows.starts[n + 1] = kept
        start = stop
    return kept


@kernel
def in_logs(rows: Rows) -> Rows:
    """The same in a lattice of many sentences as for one, to the last digit, so that ties fall alike."""
    logs = np.empty(len(rows.values))
    for entry in range(len(logs)):
        logs[entry] = np.log(rows.values[entry])
    return Rows(rows.starts, rows.tags, logs)
