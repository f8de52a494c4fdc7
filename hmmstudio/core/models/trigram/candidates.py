"""Which tags a word may have in a trigram HMM's lattice: those it was seen with, and the likely guesses."""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Bools, Floats, Ints, SparseRows

PRUNE_BELOW = 1e-3  # of the word's likeliest tag
PRUNE_SEEN_BELOW = 1e-4  # the same, for tags that the word was really seen with
MOST_CANDIDATES = 24  # guessed ones


class Guesses(NamedTuple):
    """What some words' spelling says about their tags."""

    values: Floats  # (words, tags that can be guessed)
    tags: Ints  # the ids that its columns stand for


def with_guesses(counts: SparseRows, guessed: Ints, guesses: Guesses, pruning: bool) -> SparseRows:
    """`counts`, (words, K), with the guesses added to the rows `guessed`."""
    kept = _worth_keeping(guesses, counts.take(guessed), pruning)
    rows, columns = np.divmod(np.flatnonzero(kept), len(guesses.tags))
    return SparseRows.count(
        np.append(counts.rows, guessed[rows]),
        np.append(counts.columns, guesses.tags[columns]),
        (len(counts), counts.width),
        np.append(counts.values, guesses.values[rows, columns]),
    )


def without_unlikely(counts: SparseRows) -> SparseRows:
    """Drops the tags that are negligible beside their word's likeliest."""
    return counts.where(counts.values >= PRUNE_SEEN_BELOW * counts.row_maxima()[counts.rows])


def _worth_keeping(guesses: Guesses, seen: SparseRows, pruning: bool) -> Bools:
    """A tag that the word was seen with always gets its share."""
    floor: Floats = np.zeros(len(seen))
    if pruning:
        floor = _floor(guesses.values, seen.row_maxima())
    kept = guesses.values > floor[:, None]
    column_of_tag = np.full(seen.width, -1)
    column_of_tag[guesses.tags] = np.arange(len(guesses.tags))
    seen = seen.where(column_of_tag[seen.columns] >= 0)
    kept[seen.rows, column_of_tag[seen.columns]] = True
    return kept


def _floor(guesses: Floats, highest_counts: Floats) -> Floats:
    """For each word, what a guess has to exceed."""
    floor = PRUNE_BELOW * np.maximum(guesses.max(axis=1), highest_counts)
    crowded = np.flatnonzero((guesses > floor[:, None]).sum(axis=1) > MOST_CANDIDATES)
    if len(crowded):
        last_kept = np.partition(guesses[crowded], -MOST_CANDIDATES)[:, -MOST_CANDIDATES]
        floor[crowded] = np.nextafter(last_kept, 0)
    return floor
