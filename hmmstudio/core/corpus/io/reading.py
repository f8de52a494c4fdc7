"""The way in: paths and options to a corpus."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from hmmstudio.core import progress
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io import conllu, entries, workbook
from hmmstudio.core.corpus.io.base import Document, Reading, ReadOptions, find_column
from hmmstudio.core.corpus.io.builder import CorpusBuilder
from hmmstudio.core.corpus.io.registry import format_of
from hmmstudio.core.corpus.io.screening import choose_tags, is_blank, without_malformed
from hmmstudio.core.corpus.io.selection import Candidate, select
from hmmstudio.core.corpus.limits import MAX_BYTES
from hmmstudio.core.corpus.report import Source
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.files import EXAMPLE_PREFIX, PathLike, decode_text

_EMPTY = "the file is empty (no sentences)"
_PREVIEW = 40_000  # characters


@dataclass(frozen=True)
class Loaded:
    """A corpus with all its columns, before sentences with no tag in the chosen one are set aside."""

    everything: Corpus
    tag_column: str | None

    def corpus(self, strict: bool = False) -> Corpus:
        corpus = choose_tags(self.everything, self.tag_column)
        if strict and (problems := corpus.report.problems):
            raise FileError(problems[0].file, problems[0].message, problems[0].line)
        return corpus


def read_corpus(paths: PathLike | Sequence[PathLike], *more: PathLike, **options: Any) -> Corpus:
    """Read files, folders, archives or an example. The options are the fields of `ReadOptions`."""
    for name in ("word_column", "tag_column"):
        if options.get(name) is not None:
            options[name] = str(options[name])
    chosen = ReadOptions(**options)
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    return load([*listed, *more], chosen).corpus(chosen.strict)


def read_text(text: str, name: str = "text", **options: Any) -> Corpus:
    """Read a corpus that is already in memory."""
    chosen, document = ReadOptions(**options), Document(name, text, "utf-8")
    return _build([Candidate(document, format_of(document, chosen.format), None)], name, chosen, {}).corpus()


def preview(paths: Sequence[PathLike], options: ReadOptions) -> Corpus:
    """The start of the first file, quickly."""
    with entries.opened(paths) as found:
        first = next(_candidates(found, options, {}), None)
    if first is None:
        raise FileError(str(paths[0]), "there is no corpus file in it")
    text = first.document.text
    cuts = [cut for ending in ("\n\n", "\n") if (cut := text.find(ending, _PREVIEW, 2 * _PREVIEW)) > 0]
    document = replace(first.document, text=text[: cuts[0]] if cuts else text)
    return _build([replace(first, document=document)], _name(paths), options, {}).corpus()


def load(paths: Sequence[PathLike], options: ReadOptions) -> Loaded:
    if not paths:
        raise StudioError("No corpus was named.")
    left_out: dict[str, str] = {}
    with entries.opened(paths) as found:
        candidates = select(list(_candidates(found, options, left_out)), options.merge, left_out)
    if not candidates:
        reasons = "".join(f"\n  {name}: {why}" for name, why in list(left_out.items())[:5])
        raise FileError(str(paths[0]), f"there is no corpus file in it{reasons}")
    return _build(candidates, _name(paths), options, left_out)


def _candidates(
    found: list[entries.Entry], options: ReadOptions, left_out: dict[str, str]
) -> Iterator[Candidate]:
    allowance = MAX_BYTES
    for done, entry in enumerate(found):
        progress.report("Opening the files", done / len(found))
        if entry.is_documentation:
            left_out[entry.name] = "it is not data"
            continue
        data = entry.read(allowance)
        allowance -= len(data)
        try:
            for document in _documents(data, entry.name, options):
                chosen = "csv" if document.encoding == workbook.ENCODING else options.format
                yield Candidate(document, format_of(document, chosen), entry.container)
        except FileError as error:
            if entry.container is None and not (error.message == _EMPTY and len(found) > 1):
                raise
            left_out[entry.name] = error.message


def _documents(data: bytes, name: str, options: ReadOptions) -> list[Document]:
    if workbook.is_workbook(data):
        documents = workbook.sheets_of(data, name)
    else:
        documents = [Document(name, *decode_text(data, name, options.encoding), data)]
    if not any(re.search(r"\S", document.text) for document in documents):
        raise FileError(name, _EMPTY)
    return documents


def _build(candidates: list[Candidate], name: str, options: ReadOptions, left_out: dict[str, str]) -> Loaded:
    builder, total = None, len(candidates)
    candidates.reverse()
    while candidates:  # each text is let go as soon as it is read
        candidate = candidates.pop()
        document = candidate.document
        if total > 1:
            progress.report(f"Reading {name}", 1 - len(candidates) / total)
        reading = candidate.format.read(document, options)
        tag_column = _tag_column(reading, candidate, options)
        builder = builder or CorpusBuilder(reading.columns, tag_column)
        if (tag_column is None) != (builder.tag_column is None):
            raise FileError(document.name, "files with tags and files without cannot be read as one corpus")
        if document.encoding == "cp1252" and options.encoding is None:
            reading.notes.append(
                "Some text is not Unicode and was read as Windows-1252. If letters look wrong, choose its encoding."
            )
        spreadsheet = document.encoding == workbook.ENCODING
        described = ("xlsx", "utf-8") if spreadsheet else (candidate.format.name, document.encoding)
        role = None if options.merge else candidate.role
        builder.add(Source(document.name, *described, role, document.original(options)), reading, tag_column)
    assert builder is not None
    corpus = without_malformed(*builder.finish(name, left_out))
    if not len(corpus):
        raise FileError(corpus.report.sources[0].name, _EMPTY)
    return _with_usable_columns(corpus, builder.tag_column, insist=options.tag_column is not None)


def _tag_column(reading: Reading, candidate: Candidate, options: ReadOptions) -> str | None:
    if options.tag_column is None:
        preferred = (options.preferred_column or "").casefold()
        return next((name for name in reading.columns if name.casefold() == preferred), reading.default)
    if candidate.format is conllu.FORMAT:
        return conllu.column_name(options.tag_column, candidate.document.name)
    return find_column(options.tag_column, reading.columns, candidate.document.name)


def _with_usable_columns(corpus: Corpus, tag_column: str | None, insist: bool) -> Loaded:
    usable = {name: column for name, column in corpus.columns.items() if not is_blank(column)}
    if tag_column not in usable and tag_column is not None:
        if insist or corpus.report.format != "conllu":
            return Loaded(corpus, tag_column)
        tag_column = next(iter(usable), None)
    return Loaded(replace(corpus, columns=usable), tag_column)


def _name(paths: Sequence[PathLike]) -> str:
    names = [PurePath(os.path.abspath(path)).name.removeprefix(EXAMPLE_PREFIX) for path in paths]
    stems = [PurePath(name.removesuffix(".gz")).stem for name in names]
    shared = os.path.commonprefix(stems)
    if len(set(stems)) > 1:
        shared = re.sub(r"[-_. ][^-_. ]*$", "", shared)
    return shared if len(shared) > 2 or len(stems) == 1 else f"{stems[0]} and {len(stems) - 1} more"
