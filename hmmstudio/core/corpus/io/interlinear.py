r"""A line of words above a line of tags: plain, or with Toolbox's markers such as \tx and \ps."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.base import (
    Document,
    Format,
    Malformed,
    Offer,
    Reading,
    ReadOptions,
    offer_if,
    on_spaces,
)
from hmmstudio.core.corpus.io.fields import numbered, reading_of_lists
from hmmstudio.core.corpus.io.plausibility import tag_shape
from hmmstudio.core.corpus.io.text import is_unspaced_prose
from hmmstudio.core.errors import FileError

_TIER = re.compile(r"\\(\w+)(?:[ \t]+(.*))?")
_TAG_TIERS = ("ps", "pos", "p")
_NOT_TOKENS = ("ref", "id", "ft", "f", "fte", "nt", "_sh")  # references, translations and notes
_Tiers = dict[str, list[str]]


def _is_toolbox(document: Document) -> bool:
    lines = document.filled_head[:40]
    return sum(_TIER.fullmatch(line) is not None for line in lines) > max(0.7 * len(lines), 1)


def _offers(document: Document) -> list[Offer]:
    if _is_toolbox(document):
        return offer_if(len(_tier_names(document)) > 1)
    height = _height(document)
    blocks = [rows for _, rows in _plain_blocks(document.opening, height)][:20]
    aligned = [rows for rows in blocks if len(rows) == height and len(set(map(len, rows))) == 1]
    if len(aligned) < 0.7 * len(blocks) or all(len(rows[0]) < 3 for rows in aligned):
        return []
    widths = {len(rows[0]) for rows in aligned}
    if len(widths) == 1 and headers.is_header([cell.strip('"') for cell in aligned[0][0]]):
        return []  # a table
    shapes = [tag_shape([token for rows in aligned for token in rows[tier]]) for tier in range(height)]
    if max(shapes) - min(shapes) >= 0.4:
        return [Offer(0.97)]
    if is_unspaced_prose(document.filled_head):
        return []
    return offer_if(len(aligned) == len(blocks) > 2 and len(widths) > 1, 0.6)


def _height(document: Document) -> int:
    """How many lines a sentence has: as many as a paragraph, or else two."""
    runs = groupby(document.head, lambda line: bool(line.strip()))
    heights = Counter(len(list(lines)) for filled, lines in runs if filled)
    if set(heights) == {3}:
        return 3
    return 2


def _plain_blocks(document: Document, height: int) -> Iterator[tuple[int, list[list[str]]]]:
    rows: list[list[str]] = []
    first = 0
    for number, line in document.lines():
        if tokens := on_spaces(line):
            rows.append(tokens)
            first = first or number
        if len(rows) == height or (rows and not tokens):
            yield first, rows
            rows = []
            first = 0
    if rows:
        yield first, rows


def _toolbox_records(document: Document) -> Iterator[tuple[int, _Tiers]]:
    r"""A record starts at \ref, and a long one repeats its tiers. With no \ref, a repeat starts a record."""
    has_references = "\\ref" in document.opening.text
    tiers: _Tiers = {}
    first = 0
    for number, line in document.lines():
        if (match := _TIER.fullmatch(line.rstrip())) is None:
            continue
        marker, content = match.groups("")
        if tiers and (marker == "ref" or (marker in tiers and not has_references)):
            yield first, tiers
            tiers = {}
        if marker not in _NOT_TOKENS:
            if not tiers:
                first = number
            tiers.setdefault(marker, []).extend(on_spaces(content))
    if tiers:
        yield first, tiers


def _tier_names(document: Document) -> list[str]:
    """The tiers that line up with the tags. Where those are of morphemes, the whole words do not."""
    records = [tiers for _, tiers in _toolbox_records(document.opening)]
    markers = Counter(marker for tiers in records for marker in tiers)
    usual = [marker for marker, count in markers.items() if count > len(records) / 2]
    if not usual:
        return []
    guide = next((marker for marker in usual if marker in _TAG_TIERS), usual[0])
    return [
        marker
        for marker in usual
        if sum(len(tiers.get(marker, ())) == len(tiers.get(guide, ())) for tiers in records)
        > 0.6 * len(records)
    ]


def _plain_sentences(document: Document, height: int) -> Iterator[tuple[int, list[list[str]] | Malformed]]:
    for number, rows in _plain_blocks(document, height):
        if len(rows) == height:
            yield number, rows
        else:
            yield number, Malformed(f"the sentence should have {height} lines")


def _read(document: Document, options: ReadOptions) -> Reading:
    if not _is_toolbox(document):
        height = _height(document)
        return reading_of_lists(_plain_sentences(document, height), numbered(height), options, document.name)
    names = _tier_names(document)
    if not names:
        raise FileError(document.name, r"it has no lines of words, such as \tx")
    sentences = (
        (line, [tiers.get(name, []) for name in names]) for line, tiers in _toolbox_records(document)
    )
    reading = reading_of_lists(sentences, names, options, document.name)
    reading.default = next((name for name in reading.columns if name in _TAG_TIERS), reading.default)
    return reading


FORMAT = Format("interlinear", "Words above their tags, or Toolbox", _offers, _read)
