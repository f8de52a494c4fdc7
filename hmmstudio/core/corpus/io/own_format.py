"""A corpus in the format that it was read in: its files' own text, with the changed tags put in."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io import retagging, row_edits
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.corpus.original import Excerpt, Original, ending_of
from hmmstudio.core.corpus.report import Source
from hmmstudio.core.corpus.treebank import Treebank, is_treebank
from hmmstudio.core.errors import StudioError
from hmmstudio.core.files import decode_text


@dataclass(frozen=True, eq=False)
class OwnFile:
    """One file of a corpus, as it would be written now."""

    source: Source
    original: Original
    lines: list[str]
    corpus: Corpus  # its sentences that are from this file

    @cached_property
    def _extent(self) -> Excerpt:
        assert self.corpus.extent is not None
        return self.corpus.extent

    @cached_property
    def _rows(self) -> list[int]:
        """All of the file's sentences, by their numbers in the whole corpus."""
        source_ids = self._extent.source_ids
        return np.flatnonzero(source_ids == source_ids[self._extent.taken[0]]).tolist()

    @property
    def is_whole(self) -> bool:
        return not len(self.corpus) or self._extent.taken.tolist() == self._rows

    @cached_property
    def heading(self) -> str:
        """What stands above every sentence, such as a table's header."""
        return "".join(self.lines[: self._heading_size])

    @cached_property
    def _heading_size(self) -> int:
        if is_treebank(self.source):
            return Treebank(self.lines).heading_size
        if not len(self.corpus):
            return 0
        return int(self._extent.first_lines[self._rows[0]]) - 1

    def passage(self, row: int) -> str:
        """A sentence of the whole corpus, with its comments and any set-aside sentences just above it."""
        start = self._heading_size
        if row > self._rows[0]:
            start = self._end_of(row - 1)
        return "".join(self.lines[start : self._end_of(row)])

    def _end_of(self, row: int) -> int:
        """A sentence runs to the first empty line before the next one, or else just to its last word."""
        if row == self._rows[-1]:
            return len(self.lines)
        last = int(self._extent.last_lines[row])
        between = range(last + 1, self._extent.first_lines[row + 1])
        return next((number for number in between if not self.lines[number - 1].strip()), last)

    def closed(self, text: str) -> str:
        """The text, ended so that another sentence can follow it."""
        ending = ending_of(self.lines[0]) or "\n"
        if text and not ending_of(text):
            text += ending
        last_line = text.removesuffix(ending).rpartition(ending)[-1]
        if self._parts_by_empty_lines and last_line.strip():
            text += ending
        return text

    @cached_property
    def _parts_by_empty_lines(self) -> bool:
        if is_treebank(self.source) or self.source.format == "columns" or not len(self.corpus):
            return True
        return any(not self.lines[self._end_of(row) - 1].strip() for row in self._rows[:-1])

    @cached_property
    def text(self) -> str:
        if self.is_whole:
            return "".join(self.lines)
        return self.heading + "".join(self.closed(self.passage(row)) for row in self._extent.taken.tolist())

    def with_tabs(self) -> "OwnFile":
        """A table, with all of its cells split by tabs."""
        delimiter = retagging.table_delimiter(self.corpus, self.lines)
        options = {**self.original.options, "format": "columns"}
        options.pop("separator", None)
        lines = [row_edits.with_tabs(line, delimiter) for line in self.lines]
        return replace(self, lines=lines, original=replace(self.original, options=options))


def own_files(corpus: Corpus) -> list[OwnFile] | None:
    """None if the corpus has no files, or if one of them cannot take the changes."""
    if corpus.source_ids is None or corpus.extent is None:
        return None
    files = []
    for number, source in enumerate(corpus.report.sources):
        progress.report(f"Writing {corpus.name}", number / len(corpus.report.sources))
        part = corpus.take(np.flatnonzero(corpus.source_ids == number))
        if not len(part) and corpus.excerpt is not None:
            continue
        file = next(_versions(part, source), None)
        if file is None:
            return None
        files.append(file)
    return files


def _versions(part: Corpus, source: Source) -> Iterator[OwnFile]:
    if source.original is None:
        return
    unchanged = OwnFile(source, source.original, source.original.lines(), part)
    versions = iter([unchanged])
    is_changed = bool(retagging.changes(part))
    if is_changed:
        versions = (
            replace(unchanged, lines=each) for each in retagging.retagged(part, source, unchanged.lines)
        )
    is_sure = is_treebank(source) or (unchanged.is_whole and not is_changed)
    yield from (each for each in versions if is_sure or reads_back(each.text, part, each))


def joined(corpus: Corpus, files: list[OwnFile]) -> str | None:
    """The files as one text, or None if that would read differently."""
    if len(files) == 1:
        return files[0].text
    pieces = [files[0].heading]
    if corpus.excerpt is None:
        pieces += [file.closed(file.text.removeprefix(files[0].heading)) for file in files]
    else:
        by_source = {id(file.source): file for file in files}
        for sentence, row in enumerate(corpus.excerpt.taken.tolist()):
            file = by_source[id(corpus.source(sentence))]
            pieces.append(file.closed(file.passage(row)))
    text = "".join(pieces)
    alike = all(is_treebank(file.source) and file.heading == files[0].heading for file in files)
    if alike or reads_back(text, corpus, files[0]):
        return text
    return None


def reads_back(text: str, corpus: Corpus, file: OwnFile) -> bool:
    """Whether the text, read as the file was, gives the corpus's sentences and tags."""
    text, _ = decode_text(text.encode(errors="replace"), corpus.name, "utf-8")
    settled = file.original.options
    number = corpus.report.column_numbers.get(corpus.tag_column or "")
    attempts: list[dict[str, Any]] = [{**settled, "tag_column": corpus.tag_column}, {**settled}]
    if number is not None:
        attempts.append({**settled, "tag_column": str(number)})
    for options in attempts:
        try:
            again = read_text(text, file.source.name, **options)
        except StudioError:
            continue
        if _holds_the_same(again, corpus):
            return True
    return False


def _holds_the_same(again: Corpus, corpus: Corpus) -> bool:
    if not np.array_equal(again.offsets, corpus.offsets) or again.is_tagged != corpus.is_tagged:
        return False
    if corpus.is_tagged and not corpus.tags.same_values(again.tags):
        return False
    shared = set(corpus.columns) & set(again.columns)
    return corpus.words.same_values(again.words) and all(
        corpus.columns[name].same_values(again.columns[name]) for name in shared
    )
