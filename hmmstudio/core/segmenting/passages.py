"""What the layout of a text settles: a passage is a stretch that no sentence runs out of."""

import re
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Bools, Ints
from hmmstudio.core.corpus.io.text import is_wrapped

_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_GAP = re.compile(rf"(?:{_LINE_BREAK.pattern})\s*")
_LINES_TO_JUDGE = 200
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # the last space is U+3000


class Passages(NamedTuple):
    """Passage n runs from `starts[n]` to the next one, and may hold nothing but white space."""

    starts: Ints
    paragraphs: Ints  # the paragraph that each is in

    def of(self, positions: Ints) -> Ints:
        """The passage that each of these characters is in."""
        return np.searchsorted(self.starts, positions, side="right") - 1

    def paragraph_starts(self, sentence_starts: Ints) -> Bools:
        """For sentences that start at these characters, whether each is the first of its paragraph."""
        return np.diff(self.paragraphs[self.of(sentence_starts)], prepend=-1) > 0


def one_passage() -> Passages:
    """The whole of any text."""
    return Passages(np.zeros(1, np.int64), np.zeros(1, np.int64))


def find_passages(text: str, wrapped: bool | None) -> Passages:
    """A blank line ends a paragraph. Any other line break ends a sentence, unless the text is hard-wrapped."""
    if wrapped is None:
        head = _LINE_BREAK.split(text, _LINES_TO_JUDGE)[:_LINES_TO_JUDGE]
        wrapped = is_wrapped([line for line in head if line.strip()])
    starts = [0]
    paragraphs = [0]
    for gap in _GAP.finditer(text):
        ends_paragraph = len(_LINE_BREAK.findall(gap[0])) > 1 or "\u2029" in gap[0]
        if ends_paragraph or not wrapped:
            starts.append(gap.end())
            paragraphs.append(paragraphs[-1] + ends_paragraph)
    return Passages(np.array(starts), np.array(paragraphs))


def code_points(text: str) -> Ints:
    """(characters,)"""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def is_space(codes: Ints) -> Bools:
    """`str.isspace`, for each code point."""
    return _IS_SPACE.take(codes, mode="clip")
