"""What a format module provides.

A reader cuts a document into sentences of *records*, one record per token: a word/TAG string, or a row
of cells. Only distinct records are parsed, which is what makes reading fast.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from hmmstudio.core import progress
from hmmstudio.core.corpus.original import Original
from hmmstudio.core.corpus.tokeniser import Tokeniser, sentence_ends
from hmmstudio.core.errors import FileError

_BLOCK = 1 << 18
_HEAD = 1 << 15
_SPACES = re.compile("[ \t]+")
PUNCTUATION_NOTE = "Nothing marks where sentences end, so they were ended at final punctuation."


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    word_column: str | None = None
    tag_column: str | None = None
    preferred_column: str | None = None  # the tag column, if the file has it and no other is asked for
    strict: bool = False
    merge: bool = False  # read everything as one corpus, with no train, dev and test roles
    feature_columns: tuple[str, ...] = ()
    tokeniser: Callable[[str], list[str]] = field(default_factory=Tokeniser, compare=False)  # for plain text


@dataclass(frozen=True)
class Malformed:
    """A record, or the parse of one, that sets its sentence aside."""

    message: str


Fields = tuple[str, ...] | Malformed  # the word, then one value per column
RawSentence = tuple[int | Sequence[int], Sequence[Hashable]]  # its line, or each token's; its records


@dataclass
class Reading:
    sentences: Iterable[RawSentence]
    columns: dict[str, int] = field(default_factory=dict)  # name, and number in the file
    default: str | None = None  # the likeliest tag column
    parse: Callable[[Any], Fields] = tuple
    notes: list[str] = field(default_factory=list)
    contractions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    text: str
    encoding: str
    data: bytes | None = None  # what the text was decoded from

    def original(self, options: ReadOptions) -> Original:
        """What the corpus keeps of it."""
        if self.data is None:
            return Original(self.text.encode(errors="replace"), "utf-8", options.word_column)
        return Original(self.data, self.encoding, options.word_column)

    @cached_property
    def head(self) -> list[str]:
        """The first whole lines, from which the format is recognised."""
        lines = self.text[:_HEAD].split("\n", 400)
        return lines[:-1] if len(lines) > 400 or (len(self.text) > _HEAD and len(lines) > 1) else lines

    @cached_property
    def filled_head(self) -> list[str]:
        return [line for line in self.head if line and not line.isspace()]

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(chain.from_iterable(block.split("\n") for block in self.blocks("\n")), 1)

    def blocks(self, ending: str) -> Iterator[str]:
        """The text in pieces, cut at (and without) an `ending`."""
        start = 0
        while (stop := self.text.find(ending, start + _BLOCK)) >= 0:
            yield self.text[start:stop]
            start = stop + len(ending)
            progress.report(f"Reading {self.name.rpartition('/')[2]}", start / len(self.text))
        yield self.text[start:]


class Format(NamedTuple):
    name: str
    title: str
    confidence: Callable[[Document], float]  # from 0 to 1; at 1, no other format is asked
    read: Callable[[Document, ReadOptions], Reading]


def on_spaces(line: str) -> list[str]:
    """Unlike `split()`, this leaves no-break spaces and line separators inside their tokens."""
    line = line.strip(" \t")
    if "  " in line or "\t" in line:
        return _SPACES.split(line)
    return line.split(" ") if line else []


def find_column(wanted: str, numbers: dict[str, int], file: str) -> str:
    """The column with this name (in any letter case) or number."""
    for name, number in numbers.items():
        if name.casefold() == wanted.strip().casefold() or str(number) == wanted:
            return name
    known = ", ".join(name if name == str(n) else f"{name} ({n})" for name, n in numbers.items())
    raise FileError(file, f"there is no column {wanted!r}; there are: {known or 'none'}")


def cut_at_punctuation(
    sentences: Iterable[RawSentence], word_of: Callable[[Any], str]
) -> Iterator[RawSentence]:
    for lines, records in sentences:
        assert not isinstance(lines, int)
        words = ["_" if isinstance(record, Malformed) else word_of(record) or "_" for record in records]
        start = 0
        for stop in sentence_ends(words, cased=False):
            yield lines[start:stop], records[start:stop]
            start = stop
