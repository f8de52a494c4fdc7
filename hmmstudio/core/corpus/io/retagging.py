"""Puts changed tags into the text of the file that they were read from, and touches nothing else.

CoNLL-U says where each tag is. In any other format a tag is looked for beside its word, in each of the
arrangements that files use. The caller keeps the first result that reads back right.
"""

import html
import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io import row_edits
from hmmstudio.core.corpus.io.escapes import escaped_tags, escaped_words
from hmmstudio.core.corpus.report import Source
from hmmstudio.core.corpus.treebank import Treebank, is_feature, is_treebank

_LINES_AHEAD = 20  # how far below its token's line a field may stand
_SAMPLE_ROWS = 50


class _Field(NamedTuple):
    """A token's word, or its value in one column."""

    line: int
    old: str
    new: str


def changes(corpus: Corpus) -> dict[str, Ints]:
    """For each column that has changed since it was read, the positions at which it has."""
    found = {name: before.differences(corpus.columns[name]) for name, before in corpus.as_read.items()}
    return {name: positions for name, positions in found.items() if len(positions)}


def retagged(corpus: Corpus, source: Source, lines: list[str]) -> Iterator[list[str]]:
    """The file's lines with the changes made, in each way that is possible. `corpus` is from this file alone."""
    if is_treebank(source):
        attempts: Iterator[list[str] | None] = iter([_in_treebank(corpus, lines)])
    else:
        attempts = _in_any_format(corpus, source, lines)
    return filter(None, attempts)


def table_delimiter(corpus: Corpus, lines: list[str]) -> str:
    """What splits the rows that the corpus's tokens are on."""
    return row_edits.delimiter_of([lines[number - 1] for number in _lines_of(corpus)[:_SAMPLE_ROWS]])


def _lines_of(corpus: Corpus) -> Ints:
    assert corpus.lines is not None
    return corpus.lines


def _fields(corpus: Corpus, name: str, positions: Ints) -> list[_Field]:
    after = corpus.columns[name]
    before = corpus.as_read.get(name, after)
    rows = zip(
        _lines_of(corpus)[positions].tolist(),
        before.take(positions).values(),
        after.take(positions).values(),
        strict=True,
    )
    return [_Field(*row) for row in rows]


def _in_treebank(corpus: Corpus, lines: list[str]) -> list[str] | None:
    treebank = Treebank(lines)
    for name, positions in changes(corpus).items():
        column = name
        if name == "tag" and not treebank.has(name):  # the first tags of a file that had none
            column = "upos"
        forbidden = "[\t\r\n]"
        if is_feature(column):
            forbidden = "[\t\r\n|]"
        for field in _fields(corpus, name, positions):
            if not treebank.has(column) or re.search(forbidden, field.new):
                return None
            treebank.set_value(field.line, column, field.new)
    return treebank.lines


def _in_any_format(corpus: Corpus, source: Source, lines: list[str]) -> Iterator[list[str] | None]:
    numbers = corpus.report.column_numbers
    if not set(changes(corpus)) <= set(numbers):
        return
    token_lines = _lines_of(corpus)
    if len(np.unique(token_lines)) == corpus.tokens:
        yield _in_table(corpus, lines)

    changed_lines = token_lines[np.concatenate(list(changes(corpus).values()))]
    positions = np.flatnonzero(np.isin(token_lines, changed_lines))
    positions = positions[np.argsort(token_lines[positions], kind="stable")]
    pairs = zip(token_lines[positions].tolist(), corpus.words.take(positions).values(), strict=True)
    words = [_Field(line, word, word) for line, word in pairs]
    names = sorted(set(corpus.columns) & set(numbers), key=numbers.__getitem__)
    columns = [_fields(corpus, name, positions) for name in names]
    for arranged in (_token_by_token, _list_by_list):
        for place in range(len(columns) + 1):
            yield _replaced(arranged([*columns[:place], words, *columns[place:]]), source, lines)


def _in_table(corpus: Corpus, lines: list[str]) -> list[str] | None:
    delimiter = table_delimiter(corpus, lines)
    lines = list(lines)
    for name, positions in changes(corpus).items():
        number = corpus.report.column_numbers[name]
        for field in _fields(corpus, name, positions):
            row = row_edits.with_cell(lines[field.line - 1], delimiter, number, field.old, field.new)
            if row is None:
                return None
            lines[field.line - 1] = row
    return lines


def _token_by_token(columns: list[list[_Field]]) -> list[_Field]:
    """As in `word/TAG/lemma word/TAG/lemma`."""
    return [field for token in zip(*columns, strict=True) for field in token]


def _list_by_list(columns: list[list[_Field]]) -> list[_Field]:
    """As in a line that holds a list of words and then a list of tags."""
    return sorted((field for column in columns for field in column), key=lambda field: field.line)


def _replaced(fields: list[_Field], source: Source, lines: list[str]) -> list[str] | None:
    """Finds the fields in this order, and changes those that differ. None if one is not there."""
    starts = [0, *accumulate(map(len, lines))]
    text = "".join(lines)
    spellings = {value: _spellings(value, source) for each in fields for value in (each.old, each.new)}
    edits: list[tuple[int, int, str]] = []
    cursor = 0
    for field in fields:
        if not field.old:
            continue
        cursor = max(cursor, starts[field.line - 1])
        limit = starts[min(field.line + _LINES_AHEAD, len(lines))]
        spans = [_find(text, each, cursor, limit) for each in spellings[field.old]]
        span = min(filter(None, spans), default=None)
        if span is None:
            return None
        start, cursor = span
        if field.new != field.old:
            edits.append((start, cursor, spellings[field.new][0]))
    return _edited(lines, starts, edits)


def _edited(lines: list[str], starts: list[int], edits: list[tuple[int, int, str]]) -> list[str]:
    """Each edit is a span of the whole text, and what replaces it."""
    lines = list(lines)
    rows = np.searchsorted(starts, [start for start, _, _ in edits], side="right") - 1
    for row, (start, stop, new) in reversed(list(zip(rows.tolist(), edits, strict=True))):
        lines[row] = lines[row][: start - starts[row]] + new + lines[row][stop - starts[row] :]
    return lines


def _find(text: str, value: str, cursor: int, limit: int) -> tuple[int, int] | None:
    """The next place where the value stands whole, not as part of a longer word."""
    start = text.find(value, cursor, limit)
    while start >= 0:
        stop = start + len(value)
        if not text[start - 1 : start].isalnum() and not text[stop : stop + 1].isalnum():
            return start, stop
        start = text.find(value, start + 1, limit)
    return None


def _spellings(value: str, source: Source) -> list[str]:
    """How a file may write a value. A new tag is written in the first way."""
    forms = [value, unicodedata.normalize("NFD", value)]
    if "json" in source.format:
        spellings = [
            json.dumps(form, ensure_ascii=only_ascii) for form in forms for only_ascii in (False, True)
        ]
        if value.isdecimal():
            spellings.insert(0, value)
    elif "xml" in source.format:
        spellings = [html.escape(value), html.escape(value, quote=False), *forms]
    elif source.format == "slash":
        spellings = [*escaped_tags([value]), *escaped_words([value]), value.replace("/", "\\/"), *forms]
    else:
        spellings = [*forms, value.replace("/", "\\/")]
    return list(dict.fromkeys(spellings))
