"""Gathers the readers' records into the flat arrays of a corpus."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, count, islice
from operator import itemgetter
from typing import Any

import numpy as np

from hmmstudio.core.arrays import Ints, offsets_of
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import Fields, Malformed, Reading
from hmmstudio.core.corpus.limits import MAX_PROBLEMS, MAX_TOKEN_LENGTH
from hmmstudio.core.corpus.report import Problem, Report, Source
from hmmstudio.core.errors import FileError
from hmmstudio.core.notation import quoted

_SENTENCES_AT_ONCE = 128  # few enough to be freed before the garbage collector has to look at them


def _checked(fields: Fields) -> Fields:
    if isinstance(fields, Malformed):
        return fields
    if not fields[0]:
        return Malformed("the word is missing")
    longest = max(fields, key=len)
    if len(longest) > MAX_TOKEN_LENGTH:
        return Malformed(f"{quoted(longest)} has over {MAX_TOKEN_LENGTH:,} characters")
    return fields


def _parsed(record: Hashable, parse: Callable[[Any], Fields]) -> Fields:
    if isinstance(record, Malformed):
        return record
    return parse(record)


def _token_lines(lines: Sequence[Any], lengths: list[int]) -> Ints:
    """Each sentence gives one line for all its tokens, or a line for each."""
    kinds = set(map(type, lines))
    if kinds == {int}:
        return np.repeat(np.array(lines, np.int32), lengths)
    if int in kinds:
        lines = list(map(_line_of_each_token, lines, lengths))
    return np.fromiter(chain.from_iterable(lines), np.int32, sum(lengths))


def _line_of_each_token(lines: int | Sequence[int], length: int) -> Sequence[int]:
    if isinstance(lines, int):
        return [lines] * length
    return lines


def _reordered(fields: tuple[str, ...], order: tuple[int, ...]) -> tuple[str, ...]:
    """The place -1 stands for a column that this file lacks."""
    if not order:
        return fields
    padded = (*fields, "")
    return tuple(padded[place] for place in order)


class CorpusBuilder:
    """The first file names the columns. Later files are matched to them by name."""

    def __init__(self, columns: dict[str, int], tag_column: str | None) -> None:
        self.columns = columns
        self.tag_column = tag_column
        self._fields: list[tuple[str, ...]] = []  # of each distinct record
        self._faults: dict[int, str] = {}
        self._ids: dict[Hashable, dict[Hashable, int]] = {}
        self._next_id = count().__next__
        self._records: list[Ints] = [np.empty(0, np.int32)]
        self._lines: list[Ints] = [np.empty(0, np.int32)]
        self._lengths: list[int] = []
        self._sources: list[Source] = []
        self._source_ends: list[int] = []
        self._notes: dict[str, None] = {}
        self._contractions: dict[str, str] = {}

    def add(self, source: Source, reading: Reading, tag_column: str | None) -> None:
        order = self._order(reading, tag_column)
        ids = self._ids.setdefault((reading.parse, order), defaultdict(self._next_id))
        sentences = iter(reading.sentences)
        while batch := list(islice(sentences, _SENTENCES_AT_ONCE)):
            lines, records = zip(*batch, strict=True)
            lengths = list(map(len, records))
            known = len(ids)
            self._records.append(
                np.fromiter(map(ids.__getitem__, chain.from_iterable(records)), np.int32, sum(lengths))
            )
            self._lines.append(_token_lines(lines, lengths))
            self._lengths += lengths
            self._parse(list(islice(reversed(ids), len(ids) - known))[::-1], reading.parse, order)
            if len(self._faults) > MAX_PROBLEMS:
                first = next(iter(self._faults.values()))
                raise FileError(
                    source.name, f"over {MAX_PROBLEMS:,} tokens are malformed; in the first, {first}"
                )
        self._sources.append(source)
        self._source_ends.append(len(self._lengths))
        self._notes.update(dict.fromkeys(reading.notes))
        self._contractions.update(reading.contractions)

    def _order(self, reading: Reading, tag_column: str | None) -> tuple[int, ...]:
        """Where this file has the word and each column, or nothing if it has them just as the first file does."""
        places = {name.casefold(): n for n, name in enumerate(reading.columns, 1)}
        if self.tag_column is not None and tag_column is not None:
            places[self.tag_column.casefold()] = list(reading.columns).index(tag_column) + 1
        order = (0, *(places.get(name.casefold(), -1) for name in self.columns))
        if order == tuple(range(1 + len(reading.columns))):
            return ()
        return order

    def _parse(self, records: list[Hashable], parse: Callable[[Any], Fields], order: tuple[int, ...]) -> None:
        parsed: list[Any]
        if Malformed in map(type, records):
            parsed = [_parsed(record, parse) for record in records]
        else:
            parsed = list(map(parse, records))
        sound = Malformed not in map(type, parsed) and all(map(itemgetter(0), parsed))
        if sound and not order and max(map(len, chain.from_iterable(parsed)), default=0) <= MAX_TOKEN_LENGTH:
            self._fields += parsed
            return
        for fields in map(_checked, parsed):
            if isinstance(fields, Malformed):
                self._faults[len(self._fields)] = fields.message
                self._fields.append(("",) * (1 + len(self.columns)))
            else:
                self._fields.append(_reordered(fields, order))

    def finish(self, name: str, left_out: dict[str, str]) -> tuple[Corpus, dict[int, Problem]]:
        """Every sentence, good or not, and the problem at each malformed token."""
        records = np.concatenate(self._records)
        distinct = [Column.of(map(itemgetter(n), self._fields)) for n in range(1 + len(self.columns))]
        distinct[0] = distinct[0].normalised()
        words, *others = (Column(column.labels, column.ids[records]) for column in distinct)
        corpus = Corpus(
            words,
            offsets_of(self._lengths),
            dict(zip(self.columns, others, strict=True)),
            name=name,
            lines=np.concatenate(self._lines),
            source_ids=np.repeat(np.arange(len(self._sources)), np.diff([0, *self._source_ends])),
            report=Report(
                tuple(self._sources),
                left_out=left_out,
                notes=tuple(self._notes),
                column_numbers=self.columns,
                contractions=self._contractions,
            ),
        )
        if not self._faults:
            return corpus, {}
        faulty = np.flatnonzero(np.isin(records, list(self._faults), kind="table"))
        return corpus, {
            position: Problem(*corpus.place(position), self._faults[records[position]])
            for position in faulty[:MAX_PROBLEMS].tolist()
        }
