"""What the formats with a token a row share: recognising a table, and cutting it into sentences."""

import re
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice, pairwise
from operator import itemgetter
from unicodedata import normalize

from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.base import UNSURE, Document, Malformed, RawSentence, Reading, ReadOptions
from hmmstudio.core.corpus.io.boundaries import (
    ended_somehow,
    is_marker,
    is_marker_row,
    is_markup,
    own_markers,
)
from hmmstudio.core.corpus.io.cells import Splitter
from hmmstudio.core.corpus.io.layout import Layout, Row, layout_of, mostly_tags, usual_width, word_number
from hmmstudio.core.corpus.io.text import is_unspaced_prose
from hmmstudio.core.corpus.limits import MAX_COLUMNS
from hmmstudio.core.corpus.tokeniser import Tokeniser, is_final
from hmmstudio.core.notation import plural, quoted

_FENCE = re.compile(r"```\w*|\|[-:| ]*---[-:| ]*\|")  # in a table that was copied from a chat or a README
# TnT's comments, CaboCha's chunks, and the phrases of the NEGRA export format
_ASIDE = re.compile(r"%%( |$)|\* \d+ -?\d+[A-Z]\b|#(FORMAT|BOS) \d|#[5-9]\d\d\t")
_ASIDES_HINT = re.compile(r"\A(%%|#FORMAT )|^(\* 0 -?\d+[A-Z]\b|#BOS \d)", re.MULTILINE)
_ENDS_LIKE_PROSE = re.compile(r"\w[.?!]$")
_HEAD_ROWS = 400


def fit(document: Document, split: Splitter, is_spaced: bool = False) -> float:
    """How much the first lines, split this way, look like a table and not like prose.

    `is_spaced` says that the split is at tabs or spaces.
    """
    every_row = [cells for _, cells in islice(_rows(document.opening, split), 160)]
    rows = [cells for cells in every_row if cells]
    if is_spaced and all(cells[0] == cells[-1] == "|" for cells in rows):  # Markdown, which is read as CSV
        return 0
    if any(_is_heading(cells, rows[n + 1 :]) for n, cells in enumerate(rows[:30])):
        return 0.98
    width = usual_width([cells for cells in rows if not cells[0].startswith("#")] or rows)
    full = [cells for cells in rows if len(cells) == width]
    share = len(full) / max(sum(len(cells) == width or cells[0][:1] != "#" for cells in rows), 1)
    if width < 2:
        if is_spaced and share > 0.9 and _is_word_list([cells[0] for cells in full]):
            return 0.55
        return 0
    columns = [list(column) for column in zip(*full, strict=True)]
    lines = [line for line in document.filled_head[:120] if not is_markup(line) and line[0] not in "#%*"]
    has_tabs = sum("\t" in line.strip() for line in lines) > len(lines) / 2
    if has_tabs and is_spaced and share >= 0.5:
        return 0.95 * max(share, 0.6)
    if any(value.count(" ") > 3 or "\t" in value for column in columns[:2] for value in column[:3]):
        return 0  # clauses between commas
    if is_unspaced_prose([" ".join(cells[:2]) for cells in rows]):
        return 0
    if _has_tags(columns) and (share >= 0.7 or (share >= 0.5 and len(rows) < 6)):
        return 0.95 * max(share, 0.6)
    if share < 0.8 or len(full) < 4 or width > 6 or any(map(_ENDS_LIKE_PROSE.search, columns[-1][:3])):
        return 0
    # Sentences of one length can look like this, but they have no gaps and no row for a full stop.
    gaps = sum(bool(before) and not after for before, after in pairwise(every_row[:-1]))
    has_stop_rows = any(is_final(cell) for cells in full for cell in cells[:-1])
    if 0 < gaps < len(full) / 2 or has_stop_rows or (width == 2 and " " not in "".join(columns[1])):
        return 0.6
    if len(full) >= 6:
        return UNSURE
    return 0


def _has_tags(columns: list[list[str]]) -> bool:
    if len(columns[0]) > 2:
        if len(columns) > 3 or len(set(columns[0])) == 1:
            columns = columns[1:]  # every sentence may start with "I"
        return len(columns) < 12 and any(map(mostly_tags, columns))
    if any(" " in cell for column in columns[1:] for cell in column):
        return False
    if len(columns) > 2 and all(len(cell) == 1 for column in columns for cell in column):
        return False  # a sequence of symbols
    # With only a row or two to go by, a sentence that ends in "OK?" must not pass.
    return (
        len(columns) <= 5 and mostly_tags(columns[-1]) and not any(map(_ENDS_LIKE_PROSE.search, columns[-1]))
    )


def _is_heading(cells: list[str], below: list[list[str]]) -> bool:
    """A line of prose can hold "word" and "tag" too, but not above rows of its own width."""
    if not (1 < len(cells) <= MAX_COLUMNS and headers.is_header(cells)):
        return False
    if len(below) < 3:
        return 3 * sum(map(headers.is_known_name, cells)) >= len(cells)
    width = usual_width(below)
    fitting = sum(width - 1 <= len(row) <= max(width, len(cells)) for row in below)
    return 1 < width <= len(cells) + 1 and fitting > 0.7 * len(below)


def _is_word_list(words: list[str]) -> bool:
    if any(all(mark in word for word in words) for mark in ",;|/"):
        return False  # each row is two fields
    tokenise = Tokeniser()
    return len(words) > 3 and sum(len(tokenise(word)) == 1 for word in words) > 0.7 * len(words)


def _rows(document: Document, split: Splitter, markers: Iterable[str] = ()) -> Iterator[Row]:
    """A row that stands between sentences has no cells. Other markup gives no row."""
    parsed: dict[str, list[str]] = {}
    start = document.text[:5000]
    closes_sentences = "\n</s>" in start  # then an empty row is only a stray one
    has_asides = _ASIDES_HINT.search(start) is not None
    for number, line in document.lines():
        if (cells := parsed.get(line)) is None:
            if is_markup(line) and not is_marker(line.rstrip()):
                continue
            if (closes_sentences and not line.strip()) or (has_asides and _ASIDE.match(line)):
                continue
            cells = split(line)
            if cells and _is_boundary(line, cells, markers):
                cells = []
            if len(parsed) < 1 << 17:
                parsed[line] = cells
        yield number, cells


def _is_boundary(line: str, cells: list[str], markers: Iterable[str]) -> bool:
    if cells[0] in ("-DOCSTART-", "#EOS") or is_markup(line) or (line[0] in "`|" and _FENCE.fullmatch(line)):
        return True
    if (
        len(cells) > 1 and cells[0].islower() and cells[0].isalpha()
    ):  # as most rows are, and it is quick to see
        return False
    return is_marker_row(cells) or (cells[0] in markers and len(set(cells)) == 1)


def read(document: Document, split: Splitter, options: ReadOptions) -> Reading:
    """The table, with its header, ids and markers taken out."""
    first_rows = [split(line) for line in document.opening.text.strip("\n").split("\n")]
    markers = own_markers(first_rows)
    head = list(islice(_rows(document, split, markers), _HEAD_ROWS))
    layout = layout_of(head, options, document.name)
    rows: Iterable[Row] = _rows(document, split, markers)
    if layout.header_line:
        head = [(number, cells) for number, cells in head if number > layout.header_line]
        rows = ((number, cells) for number, cells in rows if number > layout.header_line)
    filled = [bool(cells) for _, cells in head]
    if sum(filled) > 3 and not any(before and after for before, after in pairwise(filled)):
        rows = _single_spaced(rows)
    columns = {layout.names[place]: place + 1 for place in layout.others}
    sentences = _sentences(rows, layout)
    if layout.sentence is None:
        sentences = ended_somehow(sentences, layout.notes)
    return Reading(
        sentences,
        columns,
        headers.likeliest_tag_column(list(columns)),
        notes=layout.notes,
        word_number=layout.word + 1,
        word_is_named=layout.word_is_named,
    )


def _single_spaced(rows: Iterable[Row]) -> Iterator[Row]:
    after_data = False
    for number, cells in rows:
        if cells or not after_data:
            yield number, cells
        after_data = bool(cells)


def _sentences(rows: Iterable[Row], layout: Layout) -> Iterator[RawSentence]:
    width = len(layout.names)
    kept = [layout.word, *layout.others]
    lines: list[int] = []
    records: list[Hashable] = []
    record: tuple[str, ...] | Malformed | None
    sentence_id = ""
    counted = -1
    has_no_ids = layout.sentence is None and layout.counter is None and len(kept) > 1
    pick = itemgetter(*kept)
    for number, cells in rows:
        if has_no_ids and len(cells) == width and cells[layout.word] and cells != layout.header:
            lines.append(number)  # the usual row
            records.append(pick(cells))
            continue
        ends = False
        if not cells or cells == layout.header:
            record = None
        elif len(cells) != width and not records and cells[0].startswith("#") and len(cells) > 1:
            continue  # a comment
        else:
            padded = cells
            if len(cells) < width:
                padded = cells + [""] * (width - len(cells))
            if layout.sentence is not None and padded[layout.sentence] not in ("", sentence_id):
                ends = normalize("NFKC", padded[layout.sentence]) != normalize("NFKC", sentence_id)
                sentence_id = padded[layout.sentence]
            if layout.counter is not None and (count := word_number(padded[layout.counter])) is not None:
                ends = ends or count <= counted
                counted = count
            record = tuple([padded[place] for place in kept])
            if len(cells) > width or (layout.header is None and 1 < len(cells) < width):
                found = f"{plural(len(cells), 'column')}, not {width}"
                record = Malformed(f"the row {quoted(' '.join(cells))} has {found}")
            elif not padded[layout.word] and not any(record[-1:]):
                record = None
        if records and (ends or (record is None and layout.gaps_end_sentences)):
            yield lines, records
            lines = []
            records = []
        if record is not None:
            lines.append(number)
            records.append(record)
    if records:
        yield lines, records
