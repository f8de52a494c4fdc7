"""Gathers the readers' records into the flat arrays of a corpus."""

from array import array
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from hmmstudio.core.arrays import offsets_of
from hmmstudio.core.corpus.corpus import Column, Corpus, normalised
from hmmstudio.core.corpus.formats.base import Fields, Malformed, Reading
from hmmstudio.core.corpus.limits import MAX_PROBLEMS, MAX_TOKEN_LENGTH
from hmmstudio.core.corpus.report import Problem, Report, Source
from hmmstudio.core.errors import FileError
from hmmstudio.core.notation import quoted


class _RecordIds(dict[Hashable, int]):
    """Parses a record the first time that it is looked up."""

    def __init__(
        self, parse: Callable[[Any], Fields], order: tuple[int, ...], builder: "CorpusBuilder"
    ) -> None:
        self.parse, self.order, self.builder = parse, order, builder

    def __missing__(self, record: Hashable) -> int:
        fields = record if isinstance(record, Malformed) else self.parse(record)
        if not isinstance(fields, Malformed):
            if not fields[0]:
                fields = Malformed("the word is missing")
            elif max(map(len, fields)) > MAX_TOKEN_LENGTH:
                fields = Malformed(f"{quoted(max(fields, key=len))} has over {MAX_TOKEN_LENGTH:,} characters")
            elif self.order:
                fields = tuple(fields[n] if n >= 0 else "" for n in self.order)
        self[record] = number = len(self.builder.fields)
        if isinstance(fields, Malformed):
            self.builder.faults[number] = fields.message
            fields = ("",) * (1 + len(self.builder.columns))
        self.builder.fields.append(fields)
        return number


class CorpusBuilder:
    """The first file names the columns. Later files are matched to them by name."""

    def __init__(self, columns: dict[str, int], tag_column: str | None) -> None:
        self.columns, self.tag_column = columns, tag_column
        self.fields: list[tuple[str, ...]] = []
        self.faults: dict[int, str] = {}
        self._ids: dict[Hashable, _RecordIds] = {}
        self._records, self._lines, self._lengths = array("i"), array("i"), array("i")
        self._sources: list[Source] = []
        self._source_ends: list[int] = []
        self._notes: dict[str, None] = {}
        self._contractions: dict[str, str] = {}

    def add(self, source: Source, reading: Reading, tag_column: str | None) -> None:
        lookup = self._record_ids(reading, tag_column).__getitem__
        for lines, records in reading.sentences:
            self._records.fromlist(list(map(lookup, records)))
            self._lines.extend(array("i", (lines,)) * len(records) if isinstance(lines, int) else lines)
            self._lengths.append(len(records))
            if len(self.faults) > MAX_PROBLEMS:
                first = next(iter(self.faults.values()))
                raise FileError(
                    source.name, f"over {MAX_PROBLEMS:,} tokens are malformed; in the first, {first}"
                )
        self._sources.append(source)
        self._source_ends.append(len(self._lengths))
        self._notes.update(dict.fromkeys(reading.notes))
        self._contractions.update(reading.contractions)

    def _record_ids(self, reading: Reading, tag_column: str | None) -> _RecordIds:
        places = {name.casefold(): n for n, name in enumerate(reading.columns, 1)}
        if self.tag_column is not None and tag_column is not None:
            places[self.tag_column.casefold()] = list(reading.columns).index(tag_column) + 1
        order = (0, *(places.get(name.casefold(), -1) for name in self.columns))
        order = () if order == tuple(range(1 + len(reading.columns))) else order
        return self._ids.setdefault((reading.parse, order), _RecordIds(reading.parse, order, self))

    def finish(self, name: str, left_out: dict[str, str]) -> tuple[Corpus, dict[int, Problem]]:
        """Every sentence, good or not, and the problem at each malformed token."""
        records = np.frombuffer(self._records, np.int32)
        distinct = [Column.of(fields[n] for fields in self.fields) for n in range(1 + len(self.columns))]
        distinct[0] = distinct[0].relabelled(map(normalised, distinct[0].labels))
        words, *others = (Column(column.labels, column.ids[records]) for column in distinct)
        corpus = Corpus(
            words,
            offsets_of(self._lengths),
            dict(zip(self.columns, others, strict=True)),
            name=name,
            lines=np.frombuffer(self._lines, np.int32),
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
            np.flatnonzero(np.isin(records, list(self.faults), kind="table")) if self.faults else records[:0]
        )
        return corpus, {
            position: Problem(*corpus.place(position), self.faults[records[position]])
            for position in faulty[:MAX_PROBLEMS].tolist()
        }
