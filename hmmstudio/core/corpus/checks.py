"""Likely mistakes in a corpus."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.corpus.splits import Split
from hmmstudio.core.notation import plural, quoted
from hmmstudio.core.table import END, START

TYPO = "Tag looks like a typo"
TWO_WAYS = "Tagged in two ways"
OVERLAP = "Also in training"
_MOST_OF_EACH = 200
_JOINER = re.compile(r"[-+_.|$*]")  # in Brown, $ marks a possessive and * a negation


class Finding(NamedTuple):
    """One row of the checks."""

    check: str
    detail: str
    pattern: str  # a search that shows it
    fix: tuple[str, str] | None = None  # a tag, and what it should probably be


def check(corpus: Corpus, split: Split) -> list[Finding]:
    """The first findings of each check."""
    checks = [held_out_in_training(split)]
    if corpus.labelled_tokens:
        checks = [likely_typos(corpus), tagged_two_ways(corpus), *checks]
    return [finding for each in checks for finding in islice(each, _MOST_OF_EACH)]


def likely_typos(corpus: Corpus) -> Iterator[Finding]:
    """Rare tags that differ from a common one in letter case, or by one slip and on the same words."""
    tags = corpus.tags.labels
    counts = corpus.lexicon.column_sums().astype(int)
    parts = Counter(part for tag in tags for part in set(_JOINER.split(tag)))
    most_slips = 5 + corpus.labelled_tokens / 1_000_000
    for rare in np.argsort(counts, kind="stable").tolist():
        progress.report("Checking the tags")
        if not counts[rare]:
            continue
        commoner = np.flatnonzero(counts > counts[rare]).tolist()
        rivals = [tag for tag in commoner if _plain(tags[tag]) == _plain(tags[rare])]
        if not rivals and counts[rare] <= most_slips and not _is_regular(tags[rare], parts):
            rivals = _tags_one_slip_away(corpus, rare)
        if rivals:
            meant = rivals[0]
            detail = f"{tags[rare]} ({plural(int(counts[rare]), 'token')}) may be {tags[meant]} ({counts[meant]:,})"
            yield Finding(TYPO, detail, f"*/{escaped(tags[rare])}", (tags[rare], tags[meant]))


def _tags_one_slip_away(corpus: Corpus, rare: int) -> list[int]:
    """The likeliest first. A tag that recurs, and only on words of its own, is meant as it stands."""
    tags = corpus.tags.labels
    lexicon = corpus.lexicon
    counts = lexicon.column_sums()
    shared = lexicon.take(lexicon.rows[lexicon.columns == rare]).column_sums()
    common = np.flatnonzero(counts >= 5 * counts[rare]).tolist()
    near = [tag for tag in common if _one_slip(tags[rare], tags[tag])]
    return sorted((tag for tag in near if shared[tag] or counts[rare] == 1), key=lambda tag: -shared[tag])


def _is_regular(tag: str, parts: Counter[str]) -> bool:
    """A standard tag, or one built from pieces that other tags have too, as Brown's are."""
    pieces = list(filter(None, _JOINER.split(tag)))
    return meaning(tag) is not None or all(parts[piece] > 1 for piece in pieces)


def _plain(tag: str) -> str:
    return "".join(tag.casefold().split())


def _one_slip(typed: str, meant: str) -> bool:
    if abs(len(typed) - len(meant)) > 1 or not any(map(str.isalpha, meant)) or len(meant) < 2:
        return False
    typed = typed.casefold()
    meant = meant.casefold()
    swapped = sorted(typed) == sorted(meant) and sum(map(str.__ne__, typed, meant)) == 2
    shared = sum(block.size for block in SequenceMatcher(None, typed, meant).get_matching_blocks())
    return swapped or shared >= max(len(typed), len(meant)) - 1


def tagged_two_ways(corpus: Corpus) -> Iterator[Finding]:
    """The same word between the same neighbours with the same tags, yet tagged differently itself."""
    words = corpus.words
    tags = corpus.tags
    pairs = words.ids.astype(np.int64) * len(tags.labels) + tags.ids
    at = np.flatnonzero((np.diff(corpus.lexicon.starts) > 1)[words.ids] & corpus.is_labelled)
    keys = [tags.ids[at], corpus.following(pairs, -1)[at], corpus.previous(pairs, -1)[at], words.ids[at]]
    order = np.lexsort(keys)
    new_phrase = np.any([np.diff(key[order], prepend=-2) != 0 for key in keys[1:]], axis=0)
    starts = np.flatnonzero(new_phrase)
    sorted_tags = tags.ids[at][order]
    stops = np.append(starts[1:], len(order))[: len(starts)]
    mixed = np.flatnonzero(sorted_tags[starts] != sorted_tags[stops - 1])
    for phrase in mixed[np.argsort(starts[mixed] - stops[mixed], kind="stable")].tolist():
        position = int(at[order[starts[phrase]]])
        yield _two_ways(corpus, position, sorted_tags[starts[phrase] : stops[phrase]])


def _two_ways(corpus: Corpus, position: int, given: Ints) -> Finding:
    """`given` holds the tag that the word at `position` has in each occurrence of its phrase."""
    sentence = int(corpus.sentence_of(np.array(position)))
    start = max(position - 1, corpus.offsets[sentence])
    stop = min(position + 2, corpus.offsets[sentence + 1])
    words = corpus.words.values(start, stop)
    tags: list[str | None] = list(corpus.tags.values(start, stop))
    tags[position - start] = None
    terms = [f"{escaped(word)}/{escaped(tag)}" for word, tag in zip(words, tags, strict=True)]
    if start == position:
        terms.insert(0, START)
    if stop == position + 1:
        terms.append(END)
    ids, counts = np.unique(given, return_counts=True)
    ways = ", ".join(f"{corpus.tags.labels[ids[n]]} {counts[n]}×" for n in np.argsort(-counts))
    detail = f"{quoted(words[position - start])} in {quoted(' '.join(words))}: {ways}"
    return Finding(TWO_WAYS, detail, " ".join(terms))


def held_out_in_training(split: Split) -> Iterator[Finding]:
    """Held-out sentences that the training part has too, the longest first."""
    held_out = split.held_out
    shared = np.flatnonzero(np.isin(held_out.fingerprints, split.train.fingerprints))
    shared = shared[np.unique(held_out.fingerprints[shared], return_index=True)[1]]
    for sentence in shared[np.argsort(-np.diff(held_out.offsets)[shared], kind="stable")].tolist():
        words = held_out.sentence(sentence)
        terms = [START, *map(escaped, words[:20])]
        if len(words) <= 20:
            terms.append(END)
        pattern = " ".join(terms)
        yield Finding(OVERLAP, f"The held-out sentence {quoted(' '.join(words), 90)}", pattern)
