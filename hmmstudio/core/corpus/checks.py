"""Likely mistakes in a corpus."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.glossary import meaning
from hmmstudio.core.corpus.search import escaped
from hmmstudio.core.corpus.splits import Split
from hmmstudio.core.notation import plural, quoted
from hmmstudio.core.table import END, START

TYPO, TWO_WAYS, OVERLAP = "Tag looks like a typo", "Tagged in two ways", "Also in training"
_MOST_OF_EACH = 200
_JOINER = re.compile(r"[-+_.|]")


class Finding(NamedTuple):
    check: str
    detail: str
    pattern: str  # a search that shows it
    fix: tuple[str, str] | None = None  # a tag, and what it should probably be


def check(corpus: Corpus, split: Split) -> list[Finding]:
    checks = [likely_typos(corpus), tagged_two_ways(corpus)] if corpus.is_tagged else []
    return [
        finding for each in (*checks, held_out_in_training(split)) for finding in islice(each, _MOST_OF_EACH)
    ]


def likely_typos(corpus: Corpus) -> Iterator[Finding]:
    """Rare tags that differ from a common one in letter case, or by one slip and on the same words."""
    tags, counts, lexicon = corpus.tags.labels, corpus.tags.counts, corpus.lexicon
    parts = Counter(part for tag in tags for part in set(_JOINER.split(tag)))
    for rare in np.argsort(counts, kind="stable").tolist():
        progress.report("Checking the tags")
        rivals = [
            n for n in np.flatnonzero(counts > counts[rare]).tolist() if _plain(tags[n]) == _plain(tags[rare])
        ]
        if not rivals and counts[rare] <= 5 + corpus.tokens / 200_000 and not _is_regular(tags[rare], parts):
            common = np.flatnonzero(counts >= 5 * counts[rare]).tolist()
            shared = lexicon.take(lexicon.rows[lexicon.columns == rare]).column_sums()
            rivals = sorted((n for n in common if _one_slip(tags[rare], tags[n])), key=lambda n: -shared[n])
        if rivals:
            detail = f"{tags[rare]} ({plural(int(counts[rare]), 'token')}) may be {tags[rivals[0]]} ({counts[rivals[0]]:,})"
            yield Finding(TYPO, detail, f"*/{escaped(tags[rare])}", (tags[rare], tags[rivals[0]]))


def _is_regular(tag: str, parts: Counter[str]) -> bool:
    """A standard tag, or one built from pieces that other tags have too, as Brown's are."""
    return meaning(tag) is not None or all(parts[part] > 1 for part in _JOINER.split(tag))


def _plain(tag: str) -> str:
    return "".join(tag.casefold().split())


def _one_slip(typed: str, meant: str) -> bool:
    if abs(len(typed) - len(meant)) > 1 or not any(map(str.isalpha, meant)) or len(meant) < 2:
        return False
    typed, meant = typed.casefold(), meant.casefold()
    swapped = sorted(typed) == sorted(meant) and sum(map(str.__ne__, typed, meant)) == 2
    shared = sum(block.size for block in SequenceMatcher(None, typed, meant).get_matching_blocks())
    return swapped or shared >= max(len(typed), len(meant)) - 1


def tagged_two_ways(corpus: Corpus) -> Iterator[Finding]:
    """The same word between the same neighbours with the same tags, yet tagged differently itself."""
    words, tags = corpus.words, corpus.tags
    pairs = words.ids.astype(np.int64) * len(tags.labels) + tags.ids
    at = np.flatnonzero((np.diff(corpus.lexicon.starts) > 1)[words.ids])
    keys = [tags.ids[at], corpus.following(pairs, -1)[at], corpus.previous(pairs, -1)[at], words.ids[at]]
    order = np.lexsort(keys)
    new_phrase = np.any([np.diff(key[order], prepend=-2) != 0 for key in keys[1:]], axis=0)
    starts, sorted_tags = np.flatnonzero(new_phrase), keys[0][order]
    stops = np.append(starts[1:], len(order))[: len(starts)]
    mixed = np.flatnonzero(sorted_tags[starts] != sorted_tags[stops - 1])
    for phrase in mixed[np.argsort(starts[mixed] - stops[mixed], kind="stable")].tolist():
        position = int(at[order[starts[phrase]]])
        sentence = int(corpus.sentence_of(np.array(position)))
        span = range(
            max(position - 1, corpus.offsets[sentence]), min(position + 2, corpus.offsets[sentence + 1])
        )
        phrase_words, phrase_tags = words.values(span.start, span.stop), tags.values(span.start, span.stop)
        terms = [
            f"{escaped(word)}/{escaped(None if n == position else tag)}"
            for n, word, tag in zip(span, phrase_words, phrase_tags, strict=True)
        ]
        ids, counts = np.unique(sorted_tags[starts[phrase] : stops[phrase]], return_counts=True)
        ways = ", ".join(f"{tags.labels[ids[n]]} {counts[n]}×" for n in np.argsort(-counts))
        detail = f"{quoted(words.labels[words.ids[position]])} in {quoted(' '.join(phrase_words))}: {ways}"
        yield Finding(
            TWO_WAYS,
            detail,
            " ".join([START] * (span.start == position) + terms + [END] * (span.stop == position + 1)),
        )


def held_out_in_training(split: Split) -> Iterator[Finding]:
    held_out = split.held_out
    shared = np.flatnonzero(np.isin(held_out.fingerprints, split.train.fingerprints))
    shared = shared[np.unique(held_out.fingerprints[shared], return_index=True)[1]]
    for sentence in shared[np.argsort(-np.diff(held_out.offsets)[shared], kind="stable")].tolist():
        words = held_out.sentence(sentence)
        pattern = " ".join([START, *map(escaped, words[:20])] + [END] * (len(words) <= 20))
        yield Finding(OVERLAP, f"The held-out sentence {quoted(' '.join(words), 90)}", pattern)
