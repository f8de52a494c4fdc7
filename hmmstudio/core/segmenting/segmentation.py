"""A text with its sentences, tokens and words, as flat arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Bools, Ints
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus


class Token(NamedTuple):
    """`text[start:stop]`, and the words that a tagger reads for it."""

    start: int
    stop: int
    words: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Token n is `text[starts[n]:stops[n]]`. It neither starts nor ends with white space, though it may hold some.

    Only white space lies outside the tokens. `words` are spelled for the tagger (NFC, with the corpus's own
    quotation marks), so output takes a token's characters from `text`, and needs `words` only where it has several.
    """

    text: str
    starts: Ints  # (tokens,)
    stops: Ints  # (tokens,)
    words: Column
    word_offsets: Ints  # (tokens + 1,): each token's first word
    sentence_offsets: Ints  # (sentences + 1,): each sentence's first token
    starts_paragraph: Bools  # (sentences,)

    def __len__(self) -> int:
        return len(self.sentence_offsets) - 1

    @cached_property
    def corpus(self) -> Corpus:
        """The sentences of words, ready for `model.predict`."""
        return Corpus(self.words, self.word_offsets[self.sentence_offsets])

    @property
    def space_after(self) -> Bools:
        """(tokens,): whether white space, or the end of the text, follows each token."""
        return self.stops != np.append(self.starts[1:], -1)[: len(self.stops)]

    def forms(self) -> list[str]:
        """Each token, exactly as it was written."""
        spans = zip(self.starts.tolist(), self.stops.tolist(), strict=True)
        return [self.text[start:stop] for start, stop in spans]

    def token(self, index: int) -> Token:
        """One token, counted through the whole text."""
        words = self.words.values(self.word_offsets[index], self.word_offsets[index + 1])
        return Token(int(self.starts[index]), int(self.stops[index]), tuple(words))

    def tokens(self, sentence: int) -> list[Token]:
        """The tokens of one sentence."""
        return list(map(self.token, range(*self.sentence_offsets[sentence : sentence + 2])))
