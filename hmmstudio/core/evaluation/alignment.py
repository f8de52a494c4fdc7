"""Lines up two segmentations of one text by their characters, as the CoNLL 2018 scorer does.

Two words match if they cover the same characters. The words of a multiword token, such as German "im", cover
none of their own. So around such a token, the longest common subsequence of the words' spellings matches.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Ints, offsets_of
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.segmenting.segmentation import Segmentation


class Word(NamedTuple):
    """`start` and `stop` are its token's, among the `Spelling.characters`."""

    start: int
    stop: int
    is_multiword: bool
    form: str  # in lower case


def _visible(text: str) -> str:
    """Without white space, and decomposed, so that `é` is the same however it was typed."""
    return unicodedata.normalize("NFD", "".join(text.split()))


@dataclass(frozen=True, eq=False)
class Spelling:
    """A segmentation, measured in the characters that are not white space."""

    cut: Segmentation

    @cached_property
    def _forms(self) -> Column:
        forms = Column.of(self.cut.forms())
        return forms.relabelled(map(_visible, forms.labels))

    @cached_property
    def characters(self) -> str:
        """All the tokens, joined."""
        return "".join(self._forms.values())

    @cached_property
    def token_edges(self) -> Ints:
        """(tokens + 1,): where each token starts."""
        sizes = np.array([len(form) for form in self._forms.labels], np.int64)
        return offsets_of(sizes[self._forms.ids])

    @cached_property
    def sentence_edges(self) -> Ints:
        """(sentences + 1,): where each sentence starts."""
        return self.token_edges[self.cut.sentence_offsets]

    @cached_property
    def token_of_word(self) -> Ints:
        """(words,)"""
        return np.repeat(np.arange(len(self.cut.starts)), np.diff(self.cut.word_offsets))

    def words(self) -> list[Word]:
        """In the order of the text."""
        tokens = self.token_of_word
        is_multiword = np.diff(self.cut.word_offsets)[tokens] > 1
        forms = self.cut.words.relabelled(_visible(label).lower() for label in self.cut.words.labels)
        starts = self.token_edges[tokens].tolist()
        stops = self.token_edges[tokens + 1].tolist()
        return list(map(Word, starts, stops, is_multiword.tolist(), forms.values()))


class Match(NamedTuple):
    """A gold word and a found word that count as the same, by their positions."""

    gold: int
    found: int


def matching_sentences(gold: Spelling, found: Spelling) -> int:
    """How many sentences start and end at the same characters in both."""
    _, in_gold, in_found = np.intersect1d(gold.sentence_edges, found.sentence_edges, return_indices=True)
    return int(((np.diff(in_gold) == 1) & (np.diff(in_found) == 1)).sum())


def matching_words(gold: list[Word], found: list[Word]) -> list[Match]:
    """In the order of the text."""
    matches = []
    g = 0
    f = 0
    while g < len(gold) and f < len(found):
        if gold[g].is_multiword or found[f].is_multiword:
            in_gold, in_found = _multiword_stretch(gold, found, g, f)
            matches += _common_subsequence(gold, found, in_gold, in_found)
            g = in_gold.stop
            f = in_found.stop
        elif gold[g].start == found[f].start and gold[g].stop == found[f].stop:
            matches.append(Match(g, f))
            g += 1
            f += 1
        elif gold[g].start <= found[f].start:
            g += 1
        else:
            f += 1
    return matches


def _multiword_stretch(gold: list[Word], found: list[Word], g: int, f: int) -> tuple[range, range]:
    """The words on each side of the shortest stretch from here that no multiword token runs out of."""
    if gold[g].is_multiword:
        end = gold[g].stop
        if not found[f].is_multiword and found[f].start < gold[g].start:
            f += 1
    else:
        end = found[f].stop
        if gold[g].start < found[f].start:
            g += 1
    first = Match(g, f)
    while _is_inside(gold, g, end) or _is_inside(found, f, end):
        if g < len(gold) and (f == len(found) or gold[g].start <= found[f].start):
            word = gold[g]
            g += 1
        else:
            word = found[f]
            f += 1
        if word.is_multiword:
            end = max(end, word.stop)
    return range(first.gold, g), range(first.found, f)


def _is_inside(words: list[Word], position: int, end: int) -> bool:
    if position == len(words):
        return False
    word = words[position]
    if word.is_multiword:
        return word.start < end
    return word.stop <= end


def _common_subsequence(gold: list[Word], found: list[Word], in_gold: range, in_found: range) -> list[Match]:
    """longest[g, f] = 1 + longest[g + 1, f + 1] if the two are spelled alike, or else the best with one skipped."""
    longest: dict[tuple[int, int], int] = {}
    for g in reversed(in_gold):
        for f in reversed(in_found):
            if gold[g].form == found[f].form:
                longest[g, f] = 1 + longest.get((g + 1, f + 1), 0)
            else:
                longest[g, f] = max(longest.get((g + 1, f), 0), longest.get((g, f + 1), 0))
    matches = []
    g = in_gold.start
    f = in_found.start
    while g in in_gold and f in in_found:
        if gold[g].form == found[f].form:
            matches.append(Match(g, f))
            g += 1
            f += 1
        elif longest[g, f] == longest.get((g + 1, f), 0):
            g += 1
        else:
            f += 1
    return matches


@dataclass(frozen=True, eq=False)
class Alignment:
    """Two segmentations of the same characters. Gold word `gold_words[n]` matches found word `found_words[n]`."""

    gold: Spelling
    found: Spelling
    gold_words: Ints  # (matches,)
    found_words: Ints  # (matches,)

    @classmethod
    def of(cls, gold: Spelling, found: Spelling) -> "Alignment":
        """Their characters must be the same."""
        matches = np.array(matching_words(gold.words(), found.words()), np.int64).reshape(-1, 2)
        return cls(gold, found, *matches.T)
