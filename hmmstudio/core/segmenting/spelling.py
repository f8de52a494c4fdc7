"""Between a token as it is written and its words, which need not spell it: German "im" is "in dem"."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import compress
from typing import NamedTuple

from hmmstudio.core.prefixes import shared_length
from hmmstudio.core.segmenting.cuts import CutKind

# Most tokens are one part. Two tokens with nothing between them to tell them apart, as in "5pm", are two.
Part = tuple[int, tuple[str, ...]]  # how many characters, and their words
Analysis = tuple[Part, ...]


class Join(IntEnum):
    """What follows a character of a token."""

    NONE = 0
    TOKEN = 1
    WORD = 2
    UNWRITTEN = 3
    RESPELLED = 4

    @property
    def kind(self) -> CutKind:
        """The cut that it makes."""
        return {Join.NONE: CutKind.NONE, Join.TOKEN: CutKind.TOKEN}.get(self, CutKind.SPLIT)

    @property
    def label(self) -> str:
        """For people."""
        return _LABELS[self]


_LABELS = {
    Join.NONE: "the word goes on",
    Join.TOKEN: "a token follows",
    Join.WORD: "a word follows",
    Join.UNWRITTEN: "an unwritten word follows",
    Join.RESPELLED: "words follow that are spelled otherwise",
}


def words_of(analysis: Analysis) -> list[str]:
    """Of all its parts."""
    return [word for _, words in analysis for word in words]


def unsplit(token: str) -> Analysis:
    """One token of one word."""
    return ((len(token), (token,)),)


class _Step(NamedTuple):
    """`token[start:stop]` stands for these words, and the join follows character `at`, counted from 1."""

    join: Join
    start: int
    at: int
    stop: int
    words: tuple[str, ...]


def _steps(token: str, analysis: Analysis) -> Iterator[_Step]:
    """Words are taken off the front while they match. What is left over is respelled, as a whole."""
    start = 0
    for size, words in analysis:
        end = start + size
        while len(words) > 1 and end - start > 1:
            stop = start + len(words[0])
            if not _comes_off(token[start:end].lower(), words):
                shared = shared_length(token[start:end], words[0])
                yield _Step(Join.RESPELLED, start, start + max(min(shared, end - start - 1), 1), end, words)
                break
            if len(words) > 2 and token[stop] != words[1][:1] and token[stop] == words[2][:1]:
                step = _Step(Join.UNWRITTEN, start, stop, stop, words[:2])
            else:
                step = _Step(Join.WORD, start, stop, stop, words[:1])
            yield step
            words = words[len(step.words) :]
            start = stop
        if end < len(token):
            yield _Step(Join.TOKEN, start, end, end, words)
        start = end


def _comes_off(written: str, words: tuple[str, ...]) -> bool:
    """Whether the first of several words is written as it is. The last two come off only together."""
    first = words[0].lower()
    if len(words) == 2:
        return written == first + words[1].lower()
    return written.startswith(first) and len(written) > len(first)


def joins_of(token: str, analysis: Analysis) -> list[Join]:
    """What follows each character."""
    joins = [Join.NONE] * len(token)
    for step in _steps(token, analysis):
        joins[step.at - 1] = step.join
    return joins


class _Edit(NamedTuple):
    """Take `dropped` characters off the end, add `added` to make the first word, and follow it with `others`."""

    dropped: int
    added: str
    others: tuple[str, ...]


class Spellings:
    """The edits that the corpus makes, by the join and the written ending that they apply to."""

    def __init__(self, analyses: Mapping[str, Analysis]) -> None:
        self._edits: dict[tuple[int, str, str], Counter[_Edit]] = defaultdict(Counter)
        for token, analysis in analyses.items():
            for step in _steps(token, analysis):
                if step.join >= Join.UNWRITTEN:
                    self._count(token, step)

    def _count(self, token: str, step: _Step) -> None:
        written = token[step.start : step.stop]
        kept = shared_length(written, step.words[0])
        edit = _Edit(len(written) - kept, step.words[0][kept:], step.words[1:])
        head = token[step.start : step.at].lower()
        tail = token[step.at : step.stop].lower()
        for context in range(max(step.at - step.start - kept, 0), len(head) + 1):
            self._edits[step.join, head[len(head) - context :], tail][edit] += 1

    def _respelled(self, join: int, head: str, tail: str) -> list[str] | None:
        """By the most frequent edit for this tail, after the longest end of `head` that the corpus has."""
        if join < Join.UNWRITTEN:
            return None
        for start in range(len(head) + 1):
            if edits := self._edits.get((join, head[start:].lower(), tail.lower())):
                edit = max(edits, key=edits.__getitem__)
                written = head + tail
                return [written[: len(written) - edit.dropped] + edit.added, *edit.others]
        return None

    def analysis(self, token: str, joins: Sequence[int]) -> Analysis:
        """Undoes `joins_of`. Where the corpus shows no edit, the words are as they are written."""
        if not any(joins):
            return unsplit(token)
        parts: list[Part] = []
        words: list[str] = []
        part_start = 0
        start = 0
        for at, join in compress(enumerate(joins[:-1], 1), joins):  # those that are not Join.NONE
            head = token[start:at]
            if join == Join.RESPELLED and not any(joins[at:]):
                last = self._respelled(join, head, token[at:]) or [head, token[at:]]
                return (*parts, (len(token) - part_start, (*words, *last)))
            words += self._respelled(join, head, "") or [head]
            start = at
            if join == Join.TOKEN:
                parts.append((at - part_start, tuple(words)))
                words = []
                part_start = at
        return (*parts, (len(token) - part_start, (*words, token[start:])))
