"""The tags that the user has given to single tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import UNTAGGED, Corpus
from hmmstudio.core.corpus.tagmap import TagEdit


@dataclass(frozen=True, eq=False)
class Labels:
    """In the order in which they were given. A position counts tokens from the start of the corpus."""

    positions: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    tags: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.tags)

    def with_tag(self, positions: Ints | Sequence[int], tag: str) -> "Labels":
        given = np.unique(np.asarray(positions, np.int64))
        kept = self.subset(np.flatnonzero(~np.isin(self.positions, given)))
        return Labels(np.concatenate([kept.positions, given]), kept.tags + (tag,) * len(given))

    def subset(self, numbers: Ints) -> "Labels":
        if len(numbers) == len(self):
            return self
        return Labels(self.positions[numbers], tuple(self.tags[number] for number in numbers.tolist()))

    def edited(self, edit: TagEdit) -> "Labels":
        renamed = {tag: edit(tag) for tag in set(self.tags)} | {UNTAGGED: UNTAGGED}
        return Labels(self.positions, tuple(renamed[tag] for tag in self.tags))

    def carried_over(self, before: Corpus, after: Corpus) -> "Labels":
        """To a file's new version, where the sentence is still there and the file's own tag is as it was."""
        positions = same_tokens(before, after, self.positions, by_line=False)
        holds = positions >= 0
        if before.is_tagged and after.is_tagged:
            old_tags = before.tags.ids_in(after.tags.index)[before.tags.ids[self.positions]]
            holds &= old_tags == after.tags.ids[positions]
        return Labels(positions, self.tags).subset(np.flatnonzero(holds))


def same_sentences(part: Corpus, whole: Corpus, by_line: bool = True) -> Ints:
    """For each sentence of `part`, its number in `whole`, or -1. Equal sentences are matched in order."""
    if part.words is whole.words:
        return np.arange(len(part))
    wanted = _keys(part, by_line)
    keys = _keys(whole, by_line)
    order = np.argsort(keys, kind="stable")
    found = order.take(np.searchsorted(keys[order], wanted) + _earlier_equals(wanted), mode="clip")
    return np.where(keys[found] == wanted, found, -1)


def same_tokens(part: Corpus, whole: Corpus, positions: Ints, by_line: bool = True) -> Ints:
    """For these tokens of `part`, their positions in `whole`, or -1."""
    sentences = part.sentence_of(positions)
    there = same_sentences(part, whole, by_line)[sentences]
    return np.where(there >= 0, whole.offsets[there] + positions - part.offsets[sentences], -1)


def _keys(corpus: Corpus, by_line: bool) -> Ints:
    """A hash of each sentence's words and, with `by_line`, of its place in its file."""
    if not by_line or corpus.lines is None or corpus.source_ids is None:
        return corpus.fingerprints
    lines = corpus.lines.take(corpus.offsets[:-1], mode="clip").astype(np.int64)
    return corpus.fingerprints ^ (lines << 24) ^ corpus.source_ids


def _earlier_equals(keys: Ints) -> Ints:
    """For each key, how many before it are the same."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts
