"""Pieces are what a token is made of: a run of letters, a run of digits, or one other character.

In a script without spaces, each letter is a piece. Accents and other marks stay with the character before them.
"""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import regex

from hmmstudio.core.arrays import Bools, Ints, renumber
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.tokeniser import UNSPACED
from hmmstudio.core.segmenting.passages import Passages, code_points

_SPACE, _LETTER, _DIGIT, _MARK, _OTHER = range(5)
_IS_MARK = regex.compile(r"[\p{M}\p{Emoji_Modifier}\u00ad\u200c\u200d\U000e0020-\U000e007f]")
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
_JOINER = 0x200D  # makes one emoji of two


@cache
def _class_of(code: int) -> int:
    character = chr(code)
    if character.isspace():
        return _SPACE
    if _IS_MARK.match(character):
        return _MARK
    if character.isdecimal():
        return _DIGIT
    if character.isalpha() and not _IS_UNSPACED.match(character):
        return _LETTER
    return _OTHER


def is_mark(character: str) -> bool:
    """Whether it belongs to the character before it, as an accent does."""
    return _class_of(ord(character)) == _MARK


@cache
def script_of(character: str) -> str:
    """For a letter, its script and case. For anything else, what Unicode files it under."""
    if character.isalpha():
        script = unicodedata.name(character, "unnamed").split()[0].lower()
        if character.isupper():
            return f"{script} capital"
        return script
    if regex.match(r"\p{Sentence_Terminal}", character):
        return "final punctuation"
    category = unicodedata.category(character)
    return _CATEGORIES.get(category) or _CATEGORIES.get(category[0], "other")


_CATEGORIES = {
    "N": "digit",
    "M": "mark",
    "Pd": "dash",
    "Ps": "opening bracket",
    "Pe": "closing bracket",
    "Pi": "quotation mark",
    "Pf": "quotation mark",
    "P": "punctuation",
    "Sc": "currency sign",
    "S": "symbol",
}


@dataclass(frozen=True, eq=False)
class Pieces:
    """Piece n is `text[starts[n]:stops[n]]`. Each passage that has any is a sequence."""

    text: str
    starts: Ints
    stops: Ints
    offsets: Ints  # (sequences + 1,)

    @classmethod
    def of(cls, text: str, passages: Passages, also_at: Collection[int] = ()) -> "Pieces":
        """`also_at` has more positions at which a piece must end."""
        codes = code_points(text)
        distinct, ids = renumber(codes, int(codes.max(initial=0)) + 1)
        classes = np.array([_class_of(code) for code in distinct.tolist()], np.int8)[ids]
        classes = np.concatenate(([_SPACE], classes, [_SPACE]))
        marks = classes == _MARK
        base = classes[np.maximum.accumulate(np.where(marks, 0, np.arange(len(classes))))]
        visible = classes != _SPACE
        # From here on, entry n is about the place before character n.
        goes_on = marks[1:] | ((classes[1:] == base[:-1]) & (classes[1:] != _OTHER))
        goes_on[1:] |= (codes == _JOINER) & (classes[2:] == _OTHER)
        goes_on &= visible[:-1] & visible[1:]
        goes_on[list(also_at)] = False
        starts = np.flatnonzero(visible[1:] & ~goes_on)
        stops = np.flatnonzero(visible[:-1] & ~goes_on)
        offsets = np.unique(np.append(np.searchsorted(starts, passages.starts), len(starts)))
        return cls(text, starts, stops, offsets)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def corpus(self) -> Corpus:
        """With a piece for each word, and a passage for each sentence."""
        return Corpus(spans_of(self.text, self.starts, self.stops).normalised(), self.offsets)

    @cached_property
    def space_after(self) -> Bools:
        """(pieces,): the end of the text counts as a space."""
        return np.roll(self.starts, -1) != self.stops


def spans_of(text: str, starts: Ints, stops: Ints) -> Column:
    """Each `text[start:stop]`."""
    return Column.of([text[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)])
