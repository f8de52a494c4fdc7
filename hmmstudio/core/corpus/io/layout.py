"""Works out from the first rows of a table which column holds what."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from hmmstudio.core.corpus.glossary import looks_like_tag
from hmmstudio.core.corpus.io import headers
from hmmstudio.core.corpus.io.base import ReadOptions, find_column
from hmmstudio.core.corpus.limits import MAX_COLUMNS
from hmmstudio.core.errors import FileError

Row = tuple[int, list[str]]  # a line number, and its cells without the empty ones at the end
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
_HEADER_DEPTH = 30


@dataclass(frozen=True)
class Layout:
    header: Row | None
    names: list[str]
    word: int
    tags: list[int]  # every column that could be the tag column
    default: int | None
    sentence: int | None  # a new value here starts a sentence
    counter: int | None  # the word's number; starting again starts a sentence
    gaps_end_sentences: bool  # false where ids or numbering do, so that a stray empty row is harmless
    notes: list[str]


def usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(cells) for cells in rows if cells)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def mostly_tags(values: list[str]) -> bool:
    return sum(map(looks_like_tag, values)) >= 0.7 * len(values) > 0 and any(
        map(str.isalpha, "".join(values))
    )


def layout_of(rows: list[Row], options: ReadOptions, file: str) -> Layout:
    filled = [row for row in rows if row[1]]
    header = _find_header(filled, options)
    body = [cells for number, cells in filled if header is None or number > header[0]]
    width = len(header[1]) if header else usual_width(body)
    if width > MAX_COLUMNS:
        raise FileError(file, f"a table may have at most {MAX_COLUMNS} columns")
    if width == 0:
        raise FileError(file, "the file is empty (no sentences)")
    names = _names(header[1] if header else [""] * width)
    body = [cells for cells in body if header or len(cells) == width]
    values = [[cells[n] if n < len(cells) else "" for cells in body] for n in range(width)]
    used = [n for n in range(width) if any(values[n]) or (header and header[1][n])]

    numbers = {name: n for n, name in enumerate(names, 1)}
    word = next((n for n in used if headers.is_word_name(names[n])), None)
    if options.word_column:
        word = numbers[find_column(options.word_column, numbers, file)] - 1
    sentence, counter = _id_columns(names, values, used, word)
    content = [n for n in used if n not in (sentence, counter)] or [0]
    notes = [f"Line {header[0]} was read as the header."] if header and header != filled[0] else []
    if word is None:
        wordy = [n for n in content if not _mostly_numbers(values[n])]
        word = wordy[0] if len(wordy) > 1 else content[0]
        if len(content) == 2 and _tags_come_first(values[content[0]], values[content[1]]):
            word = content[1]
            notes.append("The first column looks like the tags, so the second was read as the words.")
    if header and not headers.is_header(header[1]):
        notes.append(f"Line {header[0]} does not look like the rows below it, so it was read as the header.")
    gaps = sentence is None and (counter is None or len(set(values[counter])) == len(values[counter]))
    tags = [n for n in content if n != word]
    return Layout(
        header, names, word, tags, _default_tag(names, values, tags), sentence, counter, gaps, notes
    )


def _find_header(filled: list[Row], options: ReadOptions) -> Row | None:
    asked = {
        name.casefold() for name in (options.word_column, options.tag_column) if name and not name.isdigit()
    }
    for row in filled[:_HEADER_DEPTH]:
        if headers.is_header(row[1]) or (asked and asked <= {cell.casefold() for cell in row[1]}):
            return row
    width = usual_width([cells for _, cells in filled])
    full = [row for row in filled if len(row[1]) == width]
    if len(full) < 4 or width < 2:
        return None
    first, *others = (cells[-1] for _, cells in full)
    odd_one_out = first.isalpha() and not looks_like_tag(first) and all(map(looks_like_tag, others))
    return full[0] if odd_one_out and first.upper() not in others else None


def _names(cells: list[str]) -> list[str]:
    return [cell if cell and cell not in cells[:n] else str(n + 1) for n, cell in enumerate(cells)]


def _id_columns(
    names: list[str], values: list[list[str]], used: list[int], word: int | None
) -> tuple[int | None, int | None]:
    sentence = next((n for n in used if headers.is_sentence_name(names[n])), None)
    counter = None
    for n in used[:-2] if word is None else used:
        if n in (sentence, word) or (word is not None and n > word and names[n].casefold() != "id"):
            continue
        if _counts_words(values[n]):
            counter = n if counter is None or min(values[n][1:], default="") in ("0", "1") else counter
        elif sentence is None and _names_sentences(values[n]):
            sentence = n
        elif word is None:
            break
    return sentence, counter


def _counts_words(values: list[str]) -> bool:
    values = [value.removesuffix(".0") for value in values]
    if not all(value.isdecimal() and len(value) < 12 for value in values):
        return False
    steps = [int(after) - int(before) for before, after in pairwise(values)]
    restarts = any(step < 0 for step in steps)
    return steps.count(1) >= (0.4 if restarts else 0.9) * len(steps)


def _names_sentences(values: list[str]) -> bool:
    """Ids hold a digit, and each comes in one run: on every row of its sentence, or only on the first."""
    runs = [value for before, value in pairwise(["", *values]) if value and value != before]
    return (
        bool(runs)
        and len(runs) == len(set(runs)) < len(values)
        and all(re.search(r"\d", run) for run in runs)
    )


def _mostly_numbers(values: list[str]) -> bool:
    return sum(_NUMBER.fullmatch(value) is not None for value in values) > 0.7 * len(values)


def _tags_come_first(first: list[str], second: list[str]) -> bool:
    return mostly_tags(first) and not mostly_tags(second) and len(set(first)) <= len(set(second))


def _default_tag(names: list[str], values: list[list[str]], tags: list[int]) -> int | None:
    if named := headers.likeliest_tag_column([names[n] for n in tags]):
        return names.index(named)
    labels = [
        n for n in tags if not all(_NUMBER.fullmatch(value) or value in ("", "_") for value in values[n])
    ]
    return (labels or tags)[-1] if tags else None
