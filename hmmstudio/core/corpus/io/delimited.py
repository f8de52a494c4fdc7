"""A token a row: columns split by tabs or spaces, and CSV or TSV from spreadsheets."""

import csv
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import islice, pairwise
from operator import itemgetter

from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.base import (
    PUNCTUATION_NOTE,
    Document,
    Format,
    Malformed,
    RawSentence,
    Reading,
    ReadOptions,
    cut_at_punctuation,
    on_spaces,
)
from hmmstudio.core.corpus.io.layout import Layout, Row, layout_of, mostly_tags, usual_width
from hmmstudio.core.corpus.limits import MAX_COLUMNS
from hmmstudio.core.corpus.tokeniser import Tokeniser
from hmmstudio.core.notation import plural, quoted

Splitter = Callable[[str], list[str]]
_METADATA = re.compile(r"#\s*[\w. -]+=\s|#\s*\w[\w -]*:\s|sep=.$")
_FENCE = re.compile(r"```\w*")  # around a table that was copied from a chat or a README
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")+"')


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip(" ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _on_tabs(line: str) -> list[str]:
    if "\t" in line:
        return _trimmed(line.split("\t"))
    return [] if line.startswith("#") and _METADATA.match(line) else on_spaces(line)


def _as_csv(delimiter: str, line: str) -> list[str]:
    """Each line is parsed alone, so that one stray quotation mark cannot swallow the rest of the file."""
    if '"' in line:
        try:
            return _trimmed(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)))
        except csv.Error:
            pass
    elif _METADATA.match(line):
        return []
    cells = line.split(delimiter)
    # Typed without quotes, the row for the delimiter itself starts with two of them.
    return _trimmed(
        [delimiter, *cells[2:]] if cells[:2] == ["", ""] and len(cells) == 3 and cells[2] else cells
    )


def _column_splitter(document: Document) -> Splitter:
    """A spreadsheet's TSV puts quotes around cells; in a CoNLL file a quotation mark is a word."""
    lines = [line for line in document.head if "\t" in line]
    if not lines or '"' not in document.text:
        return _on_tabs
    cells = [cell for line in lines for cell in line.split("\t") if cell]
    all_quoted = all(_QUOTED_CELL.fullmatch(cell) or cell.isdigit() or cell == '""' for cell in cells)
    raw_mark = re.search(r'(?<![^\t\n])"(?![^\t\n])', document.text)
    saved_mark = re.search(r'(?<![^\t\n])"[^"\t\n]*(""|[,;])[^\t\n]*"(?![^\t\n])', document.text)
    return partial(_as_csv, "\t") if all_quoted or (saved_mark and not raw_mark) else _on_tabs


def _csv_splitter(document: Document) -> Splitter:
    return max((partial(_as_csv, mark) for mark in ";,|"), key=partial(_fit, document))


def _fit(document: Document, split: Splitter) -> float:
    """How much the first lines, split this way, look like a table of words and tags."""
    lines = document.filled_head[:120]
    rows = [cells for cells in map(split, lines) if cells]
    if any(_heads(cells, rows[n + 1 :]) for n, cells in enumerate(rows[:30])):
        return 0.98
    width = usual_width([cells for cells in rows if not cells[0].startswith("#")] or rows)
    full = [cells for cells in rows if len(cells) == width]
    share = len(full) / max(sum(len(cells) == width or cells[0][:1] != "#" for cells in rows), 1)
    if width < 2:
        return 0.2 * (split is _on_tabs and share > 0.9 and _is_word_list([cells[0] for cells in full]))
    columns = [[cells[n] for cells in full] for n in range(width)]
    tabbed = sum("\t" in line.strip() for line in lines) > len(lines) / 2
    if not tabbed and any(value.count(" ") > 3 for column in columns[:2] for value in column[:3]):
        return 0  # clauses between commas
    tagged = any(map(mostly_tags, columns[1:])) or (width == 2 and len(full) > 2 and mostly_tags(columns[0]))
    if tagged and (tabbed or (width <= 12 if len(full) > 2 else width <= 5 and _plainly_tags(columns[-1]))):
        return 0.95 * share if share >= (0.5 if tabbed or len(rows) < 6 else 0.7) else 0
    few_values = len(full) >= 20 and width <= 4 and len(set(columns[-1])) <= 0.4 * len(full)
    pairs = width == 2 and len(full) >= 4 and not any(re.search(r" |\w[.?!]$", value) for value in columns[1])
    return 0.6 * share if share >= 0.8 and (tabbed or few_values or pairs) else 0


def _plainly_tags(values: list[str]) -> bool:
    """With only a row or two to go by, a sentence that ends in "OK?" must not pass."""
    return mostly_tags(values) and not any(re.search(r"\w[.?!]$", value) for value in values)


def _heads(cells: list[str], below: list[list[str]]) -> bool:
    """A line of prose can hold "word" and "tag" too, but not above rows of its own width."""
    if not (1 < len(cells) <= MAX_COLUMNS and headers.is_header(cells)):
        return False
    if len(below) < 3:
        return 3 * sum(map(headers.is_known_name, cells)) >= len(cells)
    width = usual_width(below)
    return 1 < width <= len(cells) + 1 and sum(
        width - 1 <= len(row) <= max(width, len(cells)) for row in below
    ) > 0.7 * len(below)


def _is_word_list(words: list[str]) -> bool:
    tokenise = Tokeniser()
    return len(words) > 3 and sum(len(tokenise(word)) == 1 for word in words) > 0.7 * len(words)


def _rows(document: Document, split: Splitter) -> Iterator[Row]:
    parsed: dict[str, list[str]] = {}
    for number, line in document.lines():
        if (cells := parsed.get(line)) is None:
            cells = split(line)
            cells = [] if cells[:1] == ["-DOCSTART-"] or _FENCE.fullmatch(line) else cells
            if len(parsed) < 1 << 17:
                parsed[line] = cells
        yield number, cells


def _read(choose: Callable[[Document], Splitter], document: Document, options: ReadOptions) -> Reading:
    split = choose(document)
    head = list(islice(_rows(document, split), 400))
    layout = layout_of(head, options, document.name)
    skip = layout.header[0] if layout.header else 0
    body = [bool(cells) for number, cells in head if number > skip]
    double_spaced = sum(body) > 3 and not any(before and after for before, after in pairwise(body))

    rows: Iterable[Row] = islice(_rows(document, split), skip, None)
    reading = Reading(
        _sentences(_single_spaced(rows) if double_spaced else rows, layout),
        {layout.names[n]: n + 1 for n in layout.tags},
        None if layout.default is None else layout.names[layout.default],
        notes=layout.notes,
    )
    if layout.sentence is None:
        reading.sentences = _ended_somehow(reading.sentences, reading.notes)
    return reading


def _single_spaced(rows: Iterable[Row]) -> Iterator[Row]:
    after_data = False
    for row in rows:
        if row[1] or not after_data:
            yield row
        after_data = bool(row[1])


def _ended_somehow(sentences: Iterable[RawSentence], notes: list[str]) -> Iterator[RawSentence]:
    remaining = iter(sentences)
    first = list(islice(remaining, 2))
    if len(first) == 1 and len(first := list(cut_at_punctuation(first, itemgetter(0)))) > 1:
        notes.append(PUNCTUATION_NOTE)
    yield from first
    yield from remaining


def _sentences(rows: Iterable[Row], layout: Layout) -> Iterator[RawSentence]:
    width, kept = len(layout.names), [layout.word, *layout.tags]
    header = layout.header[1] if layout.header else None
    lines: list[int] = []
    records: list[Hashable] = []
    record: tuple[str, ...] | Malformed | None
    sentence_id, counted = "", -1
    for number, cells in rows:
        if not cells or cells == header:
            ends, record = layout.gaps_end_sentences, None
        elif len(cells) != width and not records and cells[0].startswith("#") and len(cells) > 1:
            continue  # a comment
        else:
            ends = False
            padded = cells if len(cells) >= width else cells + [""] * (width - len(cells))
            if layout.sentence is not None and padded[layout.sentence] not in ("", sentence_id):
                ends, sentence_id = True, padded[layout.sentence]
            if (
                layout.counter is not None
                and (count := padded[layout.counter].removesuffix(".0")).isdecimal()
                and len(count) < 12
            ):
                ends, counted = ends or int(count) <= counted, int(count)
            record = tuple([padded[n] for n in kept])
            if len(cells) > width or (header is None and 1 < len(cells) < width):
                found = f"{plural(len(cells), 'column')}, not {width}"
                record = Malformed(f"the row {quoted(' '.join(cells))} has {found}")
            elif not padded[layout.word] and (layout.default is None or not padded[layout.default]):
                ends, record = ends or layout.gaps_end_sentences, None
        if ends and records:
            yield lines, records
            lines, records = [], []
        if record is not None:
            lines.append(number)
            records.append(record)
    if records:
        yield lines, records


def _format(name: str, title: str, choose: Callable[[Document], Splitter]) -> Format:
    return Format(name, title, lambda document: _fit(document, choose(document)), partial(_read, choose))


COLUMNS = _format("columns", "Columns split by tabs or spaces", _column_splitter)
CSV = _format("csv", "CSV or a spreadsheet", _csv_splitter)
