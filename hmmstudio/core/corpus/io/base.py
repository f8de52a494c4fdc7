"""What a format module provides.

A format *offers* the ways in which it could read a document, and `judging` chooses among all offers.
A reader cuts a document into sentences of *records*, one record per token: a word/TAG string, or a row
of cells. Only distinct records are parsed, which is what makes reading fast.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress, count, repeat
from typing import Any, NamedTuple

from hmmstudio.core import progress
from hmmstudio.core.corpus.original import SETTLING_OPTIONS, Original
from hmmstudio.core.corpus.tokeniser import Tokeniser
from hmmstudio.core.errors import FileError

_BLOCK = 1 << 18
_HEAD_CHARACTERS = 1 << 15
_HEAD_LINES = 400
_RARE_SPACES = "\r\v\f\x1c\x1d\x1e\x1f"
_SPACES = re.compile("[ \t]+")

CERTAIN = 1.0  # the fit of an unmistakable syntax: no later format is asked
UNSURE = 0.5  # plain text can look like this too
CUTS = ("last", "first", "every")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a corpus. Whatever is None is worked out from the file."""

    format: str | None = None
    encoding: str | None = None
    word_column: str | None = None
    tag_column: str | None = None
    preferred_column: str | None = None  # the tag column, if the file has it and no other is asked for
    strict: bool = False
    merge: bool = False  # read everything as one corpus, with no train, dev and test roles
    feature_columns: tuple[str, ...] = ()
    tokeniser: Callable[[str], list[str]] = field(default_factory=Tokeniser, compare=False)  # for plain text
    separator: str | None = None  # between a word and its tag, or between cells
    cut: str | None = None  # one of CUTS: at which of its separators a word/TAG token is cut
    no_tags: bool = False  # no column is the tag column
    cut_text: "Callable[[Document], CutText] | None" = field(
        default=None, compare=False
    )  # outranks tokeniser


@dataclass(frozen=True)
class Malformed:
    """A record, or the parse of one, that sets its sentence aside."""

    message: str


Fields = tuple[str, ...] | Malformed  # the word, then one value per column
RawSentence = tuple[int | Sequence[int], Sequence[Hashable]]  # its line, or each token's; its records


class CutText(NamedTuple):
    """Plain text as a segmenter has cut it."""

    sentences: list[RawSentence]
    cuts: bytes  # as in `Original`


@dataclass
class Reading:
    """A document cut into records, and what the file itself says of their fields."""

    sentences: Iterable[RawSentence]
    columns: dict[str, int] = field(default_factory=dict)  # name, and number in the file
    default: str | None = None  # the tag column, if the file names one
    parse: Callable[[Any], Fields] = tuple
    notes: list[str] = field(default_factory=list)
    contractions: dict[str, str] = field(default_factory=dict)
    word_number: int = 1
    word_is_named: bool = False  # if not, another column may turn out to hold the words
    cuts: bytes = b""  # as in `Original`


@dataclass(frozen=True, eq=False)
class Document:
    """The text of one file."""

    name: str
    text: str
    encoding: str
    data: bytes | None = None  # what the text was decoded from

    def original(self, options: ReadOptions, cuts: bytes = b"") -> Original:
        """What the corpus keeps of it."""
        settled = {name: value for name in SETTLING_OPTIONS if (value := getattr(options, name))}
        if self.data is None:
            return Original(self.text.encode(errors="replace"), "utf-8", settled, cuts)
        return Original(self.data, self.encoding, settled, cuts)

    @cached_property
    def head(self) -> list[str]:
        """The first whole lines, from which the format is recognised."""
        lines = self.text[:_HEAD_CHARACTERS].split("\n", _HEAD_LINES)
        if len(lines) > _HEAD_LINES or (len(self.text) > _HEAD_CHARACTERS and len(lines) > 1):
            lines.pop()
        return lines

    @cached_property
    def filled_head(self) -> list[str]:
        """The head without its empty lines."""
        return [line for line in self.head if line and not line.isspace()]

    @cached_property
    def opening(self) -> "Document":
        """The head as a document of its own."""
        if len(self.head) < _HEAD_LINES and len(self.text) <= _HEAD_CHARACTERS:
            return replace(self)
        return replace(self, text="\n".join(self.head))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, from 1."""
        return enumerate(chain.from_iterable(block.split("\n") for block in self.blocks("\n")), 1)

    def filled_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each line that has any tokens: its number, and its tokens."""
        split = splitter_for(self.text)
        first = 1
        for block in self.blocks("\n"):
            lines = list(map(str.strip, block.split("\n"), repeat(" \t")))
            yield from zip(compress(count(first), lines), map(split, filter(None, lines)), strict=True)
            first += len(lines)

    def blocks(self, ending: str) -> Iterator[str]:
        """The text in pieces, cut at (and without) an `ending`."""
        start = 0
        while (stop := self.text.find(ending, start + _BLOCK)) >= 0:
            yield self.text[start:stop]
            start = stop + len(ending)
            progress.report(f"Reading {self.name.rpartition('/')[2]}", start / len(self.text))
        yield self.text[start:]


class Offer(NamedTuple):
    """One way in which a format could read a document."""

    fit: float  # how well the syntax fits, from 0 to 1. Whether the result makes sense is judged elsewhere
    separator: str | None = None
    cut: str | None = None


class Format(NamedTuple):
    """A line of the registry."""

    name: str
    title: str
    offers: Callable[[Document], list[Offer]]
    read: Callable[[Document, ReadOptions], Reading]
    fixed_columns: bool = False  # the format itself says which field is the word and which the tag
    nested: bool = False  # the first lines alone are not a valid document


def offer_if(fits: object, fit: float = CERTAIN) -> list[Offer]:
    """The offers of a format that has only one way to read."""
    if fits:
        return [Offer(fit)]
    return []


def on_spaces(line: str) -> list[str]:
    """Unlike `split()`, this leaves no-break spaces and line separators inside their tokens."""
    line = line.strip(" \t")
    if "  " in line or "\t" in line:
        return _SPACES.split(line)
    if not line:
        return []
    return line.split(" ")


def splitter_for(text: str) -> Callable[[str], list[str]]:
    """`on_spaces`, or the quicker `split` if that cuts this text's lines in the same places."""
    if text.isascii() and not any(space in text for space in _RARE_SPACES):
        return str.split
    return on_spaces


def find_column(wanted: str, numbers: dict[str, int], file: str) -> str:
    """The column with this name (in any letter case) or number."""
    known = []
    for name, number in numbers.items():
        if name.casefold() == wanted.strip().casefold() or str(number) == wanted:
            return name
        if name == str(number):
            known.append(name)
        else:
            known.append(f"{name} ({number})")
    raise FileError(file, f"there is no column {wanted!r}; there are: {', '.join(known) or 'none'}")
