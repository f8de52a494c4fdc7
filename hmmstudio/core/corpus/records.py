"""The stored form of a corpus. File names lose the folders that led to them, which are nobody else's business."""

import codecs
from pathlib import PurePath

import numpy as np

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.original import SETTLING_OPTIONS, Excerpt, Original
from hmmstudio.core.corpus.report import Problem, Report, Source, shared_folder_length
from hmmstudio.core.corpus.tagmap import TagEdit, TagMap
from hmmstudio.core.records import IntArray, Record, restored, stored


class TagEditRecord(Record, frozen=True):
    title: str
    renames: dict[str, str]
    covers_all: bool
    strips_brown: bool


def stored_edits(edits: TagMap) -> list[TagEditRecord]:
    return [
        TagEditRecord(each.title, dict(each.renames), each.covers_all, each.strips_brown) for each in edits
    ]


def restored_edits(records: list[TagEditRecord]) -> TagMap:
    return tuple(TagEdit(each.title, each.renames, each.covers_all, each.strips_brown) for each in records)


class ColumnRecord(Record, frozen=True):
    labels: tuple[str, ...]
    ids: IntArray

    @classmethod
    def of(cls, column: Column) -> "ColumnRecord":
        return cls(column.labels, column.ids)

    def restored(self) -> Column:
        column = Column(self.labels, self.ids)
        column.validate()
        return column


class OriginalRecord(Record, frozen=True):
    data: IntArray  # the file's bytes
    encoding: str
    options: dict[str, str]
    cuts: IntArray | None = None  # as bytes too

    @classmethod
    def of(cls, original: Original) -> "OriginalRecord":
        cuts = None
        if original.cuts:
            cuts = np.frombuffer(original.cuts, np.uint8)
        return cls(original.array, original.encoding, dict(original.options), cuts)

    def restored(self) -> Original:
        codecs.lookup(self.encoding)  # an unknown one is damage, and is better found now than on saving
        if not set(self.options) <= set(SETTLING_OPTIONS):
            raise ValueError("a reading option is unknown")
        cuts = b""
        if self.cuts is not None:
            cuts = self.cuts.tobytes()
        return Original(self.data.tobytes(), self.encoding, self.options, cuts)


class ExcerptRecord(Record, frozen=True):
    taken: IntArray
    source_ids: IntArray
    first_lines: IntArray
    last_lines: IntArray

    @classmethod
    def of(cls, excerpt: Excerpt) -> "ExcerptRecord":
        return cls(excerpt.taken, excerpt.source_ids, excerpt.first_lines, excerpt.last_lines)

    def restored(self) -> Excerpt:
        return Excerpt(self.taken, self.source_ids, self.first_lines, self.last_lines)


class SourceRecord(Record, frozen=True):
    name: str
    format: str
    encoding: str
    role: str | None
    original: OriginalRecord | None = None

    @classmethod
    def of(cls, source: Source, name: str) -> "SourceRecord":
        return cls(name, source.format, source.encoding, source.role, stored(OriginalRecord, source.original))

    def restored(self) -> Source:
        return Source(self.name, self.format, self.encoding, self.role, restored(self.original))


class ProblemRecord(Record, frozen=True):
    file: str
    line: int
    message: str


class ReportRecord(Record, frozen=True):
    sources: list[SourceRecord]
    problems: list[ProblemRecord]
    set_aside: int
    left_out: dict[str, str]
    notes: tuple[str, ...]
    column_numbers: dict[str, int]
    contractions: dict[str, str]

    @classmethod
    def of(cls, report: Report) -> "ReportRecord":
        cut = shared_folder_length([source.name for source in report.sources])
        return cls(
            sources=[SourceRecord.of(each, each.name[cut:]) for each in report.sources],
            problems=[ProblemRecord(each.file[cut:], each.line, each.message) for each in report.problems],
            set_aside=report.set_aside,
            left_out={PurePath(name).name: why for name, why in report.left_out.items()},
            notes=report.notes,
            column_numbers=dict(report.column_numbers),
            contractions=dict(report.contractions),
        )

    def restored(self) -> Report:
        return Report(
            sources=tuple(each.restored() for each in self.sources),
            problems=tuple(Problem(each.file, each.line, each.message) for each in self.problems),
            set_aside=self.set_aside,
            left_out=self.left_out,
            notes=self.notes,
            column_numbers=self.column_numbers,
            contractions=self.contractions,
        )


class CorpusRecord(Record, frozen=True):
    words: ColumnRecord
    offsets: IntArray
    columns: dict[str, ColumnRecord]
    tag_column: str | None
    name: str
    lines: IntArray | None
    source_ids: IntArray | None
    report: ReportRecord
    tag_map: list[TagEditRecord]
    as_read: dict[str, ColumnRecord] = {}
    excerpt: ExcerptRecord | None = None

    @classmethod
    def of(cls, corpus: Corpus) -> "CorpusRecord":
        return cls(
            words=ColumnRecord.of(corpus.words),
            offsets=corpus.offsets,
            columns={name: ColumnRecord.of(column) for name, column in corpus.columns.items()},
            tag_column=corpus.tag_column,
            name=corpus.name,
            lines=corpus.lines,
            source_ids=corpus.source_ids,
            report=ReportRecord.of(corpus.report),
            tag_map=stored_edits(corpus.tag_map),
            as_read={name: ColumnRecord.of(column) for name, column in corpus.as_read.items()},
            excerpt=stored(ExcerptRecord, corpus.excerpt),
        )

    def restored(self) -> Corpus:
        corpus = Corpus(
            words=self.words.restored(),
            offsets=self.offsets,
            columns={name: column.restored() for name, column in self.columns.items()},
            tag_column=self.tag_column,
            name=self.name,
            lines=self.lines,
            source_ids=self.source_ids,
            report=self.report.restored(),
            tag_map=restored_edits(self.tag_map),
            as_read={name: column.restored() for name, column in self.as_read.items()},
            excerpt=restored(self.excerpt),
        )
        corpus.validate()
        return corpus
