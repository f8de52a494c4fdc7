"""Gathers the readers' records into the flat arrays of a corpus."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, count, islice, repeat
from operator import itemgetter
from typing import Any

import numpy as np

from hmmstudio.core.arrays import Ints, offsets_of
from hmmstudio.core.corpus.corpus import Column, Corpus
from hmmstudio.core.corpus.io.base import Fields, Malformed, Reading
from hmmstudio.core.corpus.limits import MAX_PROBLEMS, MAX_TOKEN_LENGTH
from hmmstudio.core.corpus.report import Problem, Report, Source
from hmmstudio.core.errors import FileError
from hmmstudio.core.notation import quoted

_SENTENCES_AT_ONCE = 50  # few enough to be freed before the garbage collector has to look at them


def _checked(fields: Fields) -> Fields:
    if isinstance(fields, Malformed) or (fields[0] and max(map(len, fields)) <= MAX_TOKEN_LENGTH):
        return fields
    longest = quoted(max(fields, key=len))
    return Malformed(
        f"{longest} has over {MAX_TOKEN_LENGTH:,} characters" if fields[0] else "the word is missing"
    )


def _token_lines(lines: Sequence[Any], lengths: list[int]) -> Ints:
    if set(map(type, lines)) == {int}:
        return np.repeat(np.array(lines, np.int32), lengths)
    each = (
        repeat(line, length) if isinstance(line, int) else line
        for line, length in zip(lines, lengths, strict=True)
    )
    return np.fromiter(chain.from_iterable(each), np.int32, sum(lengths))


class CorpusBuilder:
    """The first file names the columns. Later files are matched to them by name."""

    def __init__(self, columns: dict[str, int], tag_column: str | None) -> None:
        self.columns, self.tag_column = columns, tag_column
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
            lengths, known = list(map(len, records)), len(ids)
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
        return () if order == tuple(range(1 + len(reading.columns))) else order

    def _parse(self, records: list[Hashable], parse: Callable[[Any], Fields], order: tuple[int, ...]) -> None:
        parsed: list[Any] = [record if type(record) is Malformed else parse(record) for record in records]
        sound = Malformed not in map(type, parsed) and all(map(itemgetter(0), parsed))
        if sound and not order and max(map(len, chain.from_iterable(parsed)), default=0) <= MAX_TOKEN_LENGTH:
            self._fields += parsed
            return
        for fields in map(_checked, parsed):
            if isinstance(fields, Malformed):
                self._faults[len(self._fields)] = fields.message
                self._fields.append(("",) * (1 + len(self.columns)))
            else:
                self._fields.append(tuple(fields[n] if n >= 0 else "" for n in order) or fields)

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
        faulty = (
            np.flatnonzero(np.isin(records, list(self._faults), kind="table"))
            if self._faults
            else records[:0]
        )
        return corpus, {
            position: Problem(*corpus.place(position), self._faults[records[position]])
            for position in faulty[:MAX_PROBLEMS].tolist()
        }
