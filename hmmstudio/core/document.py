"""Printed pages as data. One document is written as PDF, LaTeX, HTML or Markdown."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from hmmstudio.core.notation import visible

Style = Literal["plain", "name", "subscript", "superscript"]
_SCRIPT = re.compile(r"([_^]\{[^}]*\})")
_WIDE = re.compile(r"[^a-z0-9 .,:|()/]")
_SCRIPT_STYLES: dict[str, Style] = {"_{": "subscript", "^{": "superscript"}

# An A4 page, in millimetres.
MARGIN = 18
PAGE_WIDTH = 210 - 2 * MARGIN
PAGE_HEIGHT = 297 - 2 * MARGIN


class Span(NamedTuple):
    """A run of characters. A name is users' text: it may hold any sign, in any script."""

    characters: str
    style: Style = "plain"


Text = tuple[Span, ...]


def name(characters: str) -> Text:
    """A word, a tag or a title, which is never read as markup."""
    return (Span(visible(characters), "name"),)


def text(*parts: str | Text) -> Text:
    """The parts in a row. In a plain string, _{t} is a subscript and ^{2} a superscript."""
    spans: list[Span] = []
    for part in parts:
        if isinstance(part, str):
            spans += _spans(part)
        else:
            spans += part
    return tuple(spans)


@lru_cache(maxsize=4096)  # a key writes the same few pieces thousands of times
def _spans(marked: str) -> Text:
    return tuple(_span(piece) for piece in _SCRIPT.split(marked) if piece)


def _span(piece: str) -> Span:
    if _SCRIPT.fullmatch(piece):
        return Span(piece[2:-1], _SCRIPT_STYLES[piece[:2]])
    return Span(piece)


def length(text: Text) -> float:
    """Roughly how wide it is, in small letters. Capitals, signs and other scripts take more room."""
    characters = "".join(span.characters for span in text)
    return len(characters) + 0.6 * len(_WIDE.findall(characters))


def joined(separator: str, parts: Iterable[Text]) -> Text:
    """The parts, with the separator between them."""
    spans: list[Span] = []
    for part in parts:
        if spans:
            spans += _spans(separator)
        spans += part
    return tuple(spans)


@dataclass(frozen=True)
class Paragraph:
    """A heading stays with what follows it, a formula is set in, and a note is small."""

    text: Text
    role: Literal["body", "heading", "formula", "note"] = "body"


@dataclass(frozen=True)
class Grid:
    """A small table whose first column holds labels. It is never cut by a page break."""

    caption: Text
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    marked: frozenset[tuple[int, int]] = frozenset()  # the (row, column) of each cell that stands out
    box: tuple[int, int] | None = None  # the width and height, in millimetres, of cells to write in


@dataclass(frozen=True)
class Grids:
    """Side by side, as far as they fit."""

    grids: Sequence[Grid]


@dataclass(frozen=True)
class Listing:
    """A table that may run over several pages, with a rule between its groups of rows."""

    header: Sequence[Text]
    groups: Sequence[Sequence[Sequence[Text]]]


@dataclass(frozen=True)
class Blanks:
    """A line to write on after each prompt, side by side."""

    prompts: Sequence[Text]


Block = Paragraph | Grids | Listing | Blanks


@dataclass(frozen=True)
class Part:
    """It starts on a new page."""

    title: str
    corner: str  # at the right of the title
    blocks: Sequence[Block]
    is_one_page: bool = False  # if need be, it is set a little smaller


@dataclass(frozen=True)
class Document:
    """Its title is the only thing in a file that is not on a page."""

    title: str
    parts: Sequence[Part]
