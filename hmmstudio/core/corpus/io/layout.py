"""Works out from the first rows of a table its header, its ids and its likeliest column of words."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from hmmstudio.core.corpus.glossary import looks_like_tag
from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.base import ReadOptions, find_column
from hmmstudio.core.corpus.io.plausibility import Values, tag_shape
from hmmstudio.core.corpus.limits import MAX_COLUMNS
from hmmstudio.core.errors import FileError

Row = tuple[int, list[str]]  # a line number, and its cells without the empty ones at the end
_HEADER_DEPTH = 30
_WORD_NUMBER = re.compile(r"(?:\d+-)?(\d{1,11})(?:\.0)?")


@dataclass(frozen=True)
class Layout:
    """Columns are given by their places, from 0."""

    header: list[str] | None
    header_line: int  # 0 if there is none
    names: list[str]
    word: int
    word_is_named: bool
    others: list[int]  # every column that could be the tag column
    sentence: int | None  # a new value here starts a sentence
    counter: int | None  # the word's number; starting again starts a sentence
    gaps_end_sentences: bool  # false where ids or numbering do, so that a stray empty row is harmless
    notes: list[str]


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells."""
    widths = Counter(len(cells) for cells in rows if cells)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def mostly_tags(values: list[str]) -> bool:
    """Whether the values are plainly spelt like tags, which no column of prose is."""
    return tag_shape(values) >= 0.7


def layout_of(rows: list[Row], options: ReadOptions, file: str) -> Layout:
    """Raises FileError if the rows are no table."""
    filled = [(number, cells) for number, cells in rows if cells]
    header_line, header = _find_header(filled, options) or (0, None)
    body = [cells for number, cells in filled if number > header_line]
    width = len(header or ()) or usual_width(body)
    if width > MAX_COLUMNS:
        raise FileError(file, f"a table may have at most {MAX_COLUMNS} columns")
    if width == 0:
        raise FileError(file, "the file is empty (no sentences)")
    titles = header or [""] * width
    names = _names(titles)
    padded = [cells + [""] * width for cells in body if header or len(cells) == width]
    values = [[cells[place] for cells in padded] for place in range(width)]
    used = [place for place in range(width) if any(values[place]) or titles[place]]

    word = next((place for place in used if headers.is_word_name(names[place])), None)
    numbers = {name: number for number, name in enumerate(names, 1)}
    if options.word_column:
        word = numbers[find_column(options.word_column, numbers, file)] - 1
    sentence, counter = _id_columns(names, values, used, word)
    if options.tag_column is not None and counter is not None and options.tag_column == str(counter + 1):
        counter = None
    content = [place for place in used if place not in (sentence, counter)] or [0]
    word_is_named = word is not None
    if word is None:
        wordy = [place for place in content if not Values(values[place]).is_numeric]
        if len(wordy) < 2:
            wordy = content
        word = wordy[0]
    gaps = sentence is None and (counter is None or not _starts_again(values[counter]))
    others = [place for place in content if place != word]
    notes = _header_notes(header, header_line, filled)
    return Layout(header, header_line, names, word, word_is_named, others, sentence, counter, gaps, notes)


def _header_notes(header: list[str] | None, line: int, filled: list[Row]) -> list[str]:
    if header is None:
        return []
    if not headers.is_header(header):
        return [f"Line {line} does not look like the rows below it, so it was read as the header."]
    if (line, header) != filled[0]:
        return [f"Line {line} was read as the header."]
    return []


def _find_header(filled: list[Row], options: ReadOptions) -> Row | None:
    given = (options.word_column, options.tag_column)
    asked = {name.casefold() for name in given if name and not name.isdigit()}
    for number, cells in filled[:_HEADER_DEPTH]:
        if headers.is_header(cells) or (asked and asked <= {cell.casefold() for cell in cells}):
            return number, cells
    width = usual_width([cells for _, cells in filled])
    full = [(number, cells) for number, cells in filled if len(cells) == width]
    if len(full) < 4 or width < 2:
        return None
    if any(map(_has_a_title, zip(*(cells for _, cells in full), strict=True))):
        return full[0]
    return None


def _has_a_title(column: tuple[str, ...]) -> bool:
    """A word above nothing but tags, or above nothing but numbers."""
    first, *others = column
    if not first.replace(" ", "").isalpha() or looks_like_tag(first) or first.upper() in others:
        return False
    if all(map(str.isdecimal, others)):
        return _counts_words(others)
    return all(map(looks_like_tag, others)) and any(map(str.isupper, others))


def _names(cells: list[str]) -> list[str]:
    """A column with no name of its own is called by its number."""
    names: list[str] = []
    for number, cell in enumerate(cells, 1):
        if cell and cell not in names:
            names.append(cell)
        else:
            names.append(str(number))
    return names


def _id_columns(
    names: list[str], values: list[list[str]], used: list[int], word: int | None
) -> tuple[int | None, int | None]:
    """The column that names the sentences, and the one that numbers their words."""
    sentence = next((place for place in used if headers.is_sentence_name(names[place])), None)
    counter = None
    for place in used:
        if place in (sentence, word) or headers.is_document_name(names[place]):
            continue
        if word is None and place in used[-2:]:  # these two are the words and tags, unless there are no tags
            if place != used[-1] and _numbers_words(values[place], values[used[-1]]):
                counter = place
            break
        if word is not None and place > word and names[place].casefold() != "id":
            continue
        if _counts_words(values[place]):
            if counter is None or min(values[place][1:], default="") in ("0", "1"):
                counter = place
        elif sentence is None and _names_sentences(values[place]):
            sentence = place
        elif word is None:
            break
    return sentence, counter


def _numbers_words(numbers: list[str], words: list[str]) -> bool:
    """Stricter than `_counts_words`, because symbols such as 1, 2 and 3 may be the words themselves."""
    if len(numbers) < 3 or not _counts_words(numbers) or mostly_tags(words):
        return False
    counts = _word_numbers(numbers)
    return counts[0] <= 1 and all(after in (before + 1, counts[0]) for before, after in pairwise(counts))


def word_number(cell: str) -> int | None:
    """3, a spreadsheet's 3.0, or WebAnno's 7-3: the third word of the seventh sentence."""
    if match := _WORD_NUMBER.fullmatch(cell):
        return int(match[1])
    return None


def _word_numbers(cells: list[str]) -> list[int]:
    return [number for number in map(word_number, cells) if number is not None]


def _starts_again(cells: list[str]) -> bool:
    numbers = _word_numbers(cells)
    return len(set(numbers)) < len(numbers)


def _counts_words(values: list[str]) -> bool:
    numbers = _word_numbers(values)
    if len(numbers) < 0.8 * len(values):  # a stray cell does not turn the numbers into words
        return False
    if 0 < sum("-" in value for value in values) < len(numbers):  # ranges, as in CoNLL-U
        return False
    neighbours = pairwise(map(word_number, values))
    steps = [after - before for before, after in neighbours if before is not None and after is not None]
    if any(step < 0 for step in steps):
        return steps.count(1) >= 0.4 * len(steps) and steps.count(1) >= sum(step >= 0 for step in steps) * 0.7
    return steps.count(1) >= 0.9 * len(steps)


def _names_sentences(values: list[str]) -> bool:
    """Ids hold a digit, and each comes in one run: on every row of its sentence, or only on the first."""
    runs = [value for before, value in pairwise(["", *values]) if value and value != before]
    return (
        bool(runs)
        and len(runs) == len(set(runs)) < len(values)
        and all(re.search(r"\d", run) for run in runs)
    )
