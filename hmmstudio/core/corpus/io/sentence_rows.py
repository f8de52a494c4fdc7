"""A sentence per row of a spreadsheet: its words and tags as two texts or two lists, or as word/TAG in one cell."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from hmmstudio.core.corpus.io import headers, slash
from hmmstudio.core.corpus.io.base import CERTAIN, Document, Format, Offer, Reading, ReadOptions, on_spaces
from hmmstudio.core.corpus.io.cells import as_csv
from hmmstudio.core.corpus.io.fields import numbered, reading_of_lists
from hmmstudio.core.corpus.io.layout import usual_width
from hmmstudio.core.corpus.io.literals import parsed, read_values, strings
from hmmstudio.core.corpus.io.plausibility import tag_shape
from hmmstudio.core.corpus.io.tokens import likely_separators
from hmmstudio.core.corpus.limits import MAX_COLUMNS
from hmmstudio.core.errors import FileError

_DELIMITERS = ("\t", ",", ";", "|||", "|")
_QUOTED_ITEM = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_SAMPLE_ROWS = 12
# A line of word/TAG throughout, whatever commas it holds.
_ALL_TAGGED = re.compile(r"\s*+(?>[^\s,;|]+/|[^\s\w\"]+/)\S*+( ++(?=\S+?/\S)\S++)*+ *$")


class _Sheet(NamedTuple):
    delimiter: str
    first_line: int  # of the sentences
    width: int
    columns: dict[str, int]  # the name and place of each column that has a value per token


def _values(cell: str) -> list[str]:
    """The items of a list as Python, numpy or JSON writes it, or else the tokens of a text."""
    if cell.startswith(("['", '["', "[(", "[[")) and re.match(r"""\[('[^']*'|"[^"]*") +['"]""", cell):
        return [single or double for single, double in _QUOTED_ITEM.findall(cell)]
    if cell.startswith("[") and cell.endswith("]"):
        if isinstance(items := parsed(cell), list):
            return strings(items)
        if ", " in cell and " , " not in cell:
            return cell[1:-1].split(", ")
    return on_spaces(cell)


def _sheet(document: Document) -> _Sheet | None:
    lines = [
        (number, line) for number, line in enumerate(document.head[: 2 * _SAMPLE_ROWS], 1) if line.strip()
    ]
    del lines[_SAMPLE_ROWS:]
    if all(_ALL_TAGGED.match(line) for _, line in lines[:2]):
        return None
    for delimiter in _DELIMITERS:
        if delimiter == "|" and all("|" in token for token in on_spaces(lines[0][1][:200])[1:-1]):
            continue  # word|TAG
        if sum(delimiter in line.strip() for _, line in lines) <= 0.6 * len(lines):
            continue
        rows = [(number, as_csv(delimiter, line)) for number, line in lines]
        width = usual_width([cells for _, cells in rows])
        full = [(number, cells) for number, cells in rows if len(cells) == width]
        if 1 < width <= MAX_COLUMNS and len(full) > 0.6 * len(rows) and (sheet := _sheet_of(full, delimiter)):
            return sheet
    return None


def _sheet_of(rows: list[tuple[int, list[str]]], delimiter: str) -> _Sheet | None:
    first_line, titles = rows[0]
    has_header = len(rows) > 1 and _is_header(titles, rows[1:])
    names = numbered(len(titles))
    if has_header:
        rows = rows[1:]
        first_line += 1
        if len(set(titles)) == len(titles):
            names = [title or number for title, number in zip(titles, names, strict=True)]
    else:
        first_line = 1
    cells = list(zip(*(row for _, row in rows), strict=True))
    lists = [[_values(cell) for cell in column] for column in cells]
    long = [place for place, column in enumerate(lists) if sum(map(len, column)) >= 2 * len(rows)]
    places = _aligned(lists, long, has_header) or _tagged_cell(cells, long, has_header)
    if not places:
        return None
    return _Sheet(delimiter, first_line, len(titles), {names[place]: place for place in places})


def _is_header(titles: list[str], below: list[tuple[int, list[str]]]) -> bool:
    if not all(re.fullmatch(r"[^\W\d][\w :#.-]{0,30}|", title) for title in titles):
        return False
    if any(map(headers.is_known_name, titles)):
        return True
    return not any(" " in title for title in titles) and all(" " in "".join(cells) for _, cells in below[:3])


def _aligned(lists: list[list[list[str]]], long: list[int], has_header: bool) -> list[int]:
    """Two or more columns with equally many values in each row, of which one could hold tags."""
    # Each only once: a long line of prose has hundreds of cells between its commas.
    for lengths in dict.fromkeys(tuple(map(len, lists[guide])) for guide in long):
        places = []
        for place in long:
            equal = sum(len(values) == length for values, length in zip(lists[place], lengths, strict=True))
            if equal > 0.6 * len(lengths):
                places.append(place)
        if len(places) < 2:
            continue
        tokens = [[value for values in lists[place] for value in values] for place in places]
        shapes = list(map(tag_shape, tokens))
        if has_header or max(shapes) - min(shapes) >= 0.4 or (len(lengths) > 2 and len(set(lengths)) > 1):
            return places
    return []


def _tagged_cell(cells: list[tuple[str, ...]], long: list[int], has_header: bool) -> list[int]:
    """One column of whole tagged sentences, beside ids and the like."""
    tagged = []
    for place in long:
        tokens = on_spaces(" ".join(cells[place]))[:40]
        held = max(likely_separators(tokens).values(), key=len, default=[])
        if len(held) > 0.8 * len(tokens) or all(cell.startswith(("[(", "[[")) for cell in cells[place]):
            tagged.append(place)
    if len(tagged) != 1:
        return []
    ids = cells[0]
    has_ids = len(set(ids)) == len(ids) > 1 and all(re.fullmatch(r"[\w.:-]*\d[\w.:-]*", each) for each in ids)
    is_a_number_cut = all(re.match(r"\d{3}\W", cell) for cell in cells[tagged[0]])  # 1,000/CD
    if has_header or (has_ids and not is_a_number_cut):
        return tagged
    return []


def _rows(document: Document, sheet: _Sheet) -> Iterator[tuple[int, list[str]]]:
    for number, line in document.lines():
        if (
            number >= sheet.first_line
            and not line.startswith("```")
            and (cells := as_csv(sheet.delimiter, line))
        ):
            if len(cells) > sheet.width:
                raise FileError(document.name, f"the row has {len(cells)} cells, not {sheet.width}", number)
            yield number, cells + [""] * (sheet.width - len(cells))


def _one_column(document: Document, sheet: _Sheet) -> Document:
    """The cells of the one tagged column, each on the line of its row."""
    (place,) = sheet.columns.values()
    lines = [""] * (document.text.count("\n") + 1)
    for number, cells in _rows(document, sheet):
        lines[number - 1] = cells[place]
    return replace(document, text="\n".join(lines))


def _offers(document: Document) -> list[Offer]:
    sheet = _sheet(document)
    if sheet is None:
        return []
    if len(sheet.columns) > 1:
        return [Offer(CERTAIN)]
    return slash.FORMAT.offers(_one_column(document.opening, sheet)) or [Offer(CERTAIN)]


def _read(document: Document, options: ReadOptions) -> Reading:
    sheet = _sheet(document)
    if sheet is None:
        raise FileError(document.name, "its rows do not each hold a sentence's words and as many tags")
    if len(sheet.columns) > 1:
        places = sheet.columns.values()
        sentences = (
            (line, [_values(cells[place]) for place in places]) for line, cells in _rows(document, sheet)
        )
        names = list(sheet.columns)
        if all(map(str.isdecimal, names)):
            names = numbered(len(names))
        return reading_of_lists(sentences, names, options, document.name)
    column = _one_column(document, sheet)
    if column.text.lstrip().startswith(("[(", "[[")):
        return read_values(
            ((line, parsed(cell)) for line, cell in column.lines() if cell), options, document.name
        )
    return slash.FORMAT.read(column, options)


FORMAT = Format("rows", "A sentence per row of a spreadsheet", _offers, _read)
